//! The outline that every page shares.

use std::io;

use askama::Template;
use heapfold_model::units::bytes;

use super::parts::{Bars, Grid, Plot, Text, Tone, Treemap};
use crate::text::verdict::{FLAG, Ruling};

const STYLE: &str = concat!(
    include_str!("../../web/src/page.css"),
    include_str!("../../web/src/charts.css"),
    include_str!("../../web/src/tables.css"),
    include_str!("../../web/src/treemap.css")
);
const TABLES_SCRIPT: &str = include_str!("../../web/src/tables.js");

/// A report, ready to be written.
#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    pub(super) kind: &'static str,
    pub(super) subject: Text,
    pub(super) facts: Vec<Text>,
    /// What makes the figures less than exact, or the page unsafe to share.
    pub(super) warnings: Vec<Text>,
    pub(super) sections: Vec<Section>,
}

pub(super) struct Section {
    id: &'static str,
    title: &'static str,
    blocks: Vec<Block>,
}

pub(super) enum Block {
    /// The sentence to read first.
    Lead(Text),
    Note(Text),
    List(Vec<Text>),
    Command(Text),
    Tiles(Vec<Tile>),
    Ruling {
        decision: Text,
        lines: Vec<Text>,
        tone: Tone,
    },
    Labelled(Vec<(&'static str, Text)>),
    Grid(Grid),
    Bars(Bars),
    Plot(Plot),
    Treemap(Treemap),
}

/// A headline figure.
pub(super) struct Tile {
    pub label: &'static str,
    pub figure: String,
    pub note: String,
    pub tone: Tone,
}

impl Page {
    pub(super) fn new(kind: &'static str, subject: impl Into<Text>, facts: impl IntoIterator<Item = String>) -> Self {
        Self { kind, subject: subject.into(), facts: texts(facts), warnings: Vec::new(), sections: Vec::new() }
    }

    /// Adds a section, unless it has nothing in it.
    pub(super) fn section(&mut self, id: &'static str, title: &'static str, blocks: impl IntoIterator<Item = Block>) {
        let blocks: Vec<_> = blocks.into_iter().collect();
        if !blocks.is_empty() {
            self.sections.push(Section { id, title, blocks });
        }
    }

    /// Writes the page as UTF-8.
    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.write_into(out)
    }
}

impl Block {
    pub fn note(text: impl Into<Text>) -> Self {
        Self::Note(text.into())
    }

    pub fn ruling(ruling: Ruling, tone: Tone) -> Self {
        Self::Ruling { decision: ruling.decision.into(), lines: texts(ruling.lines), tone }
    }

    pub fn labelled(lines: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        Self::Labelled(lines.into_iter().map(|(label, line)| (label, line.into())).collect())
    }
}

pub(super) fn texts(texts: impl IntoIterator<Item = String>) -> Vec<Text> {
    texts.into_iter().map(Text::from).collect()
}

impl Tile {
    /// What the flag saves, costs and leaves. `note` says how the saving is known.
    pub fn of_flag(saved_bytes: u64, table_bytes: u64, net_bytes: i64, note: &str) -> Vec<Self> {
        let tile = |label, figure, note: &str, tone| Self { label, figure, note: note.to_owned(), tone };
        vec![
            tile("Heap saved", bytes(saved_bytes), note, Tone::Neutral),
            tile("HotSpot's table", bytes(table_bytes), "native memory", Tone::Neutral),
            tile("Net saving", bytes(net_bytes), "the heap saved, less the table", Tone::of_saving(net_bytes)),
        ]
    }
}
