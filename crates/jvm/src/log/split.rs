//! Gathers one file's lines into cycles, and starts a new piece wherever the log does not simply go on.

use std::mem;

use super::chain::Chain;
use super::cycle::{Cycle, Field};
use super::line::{Line, Startup};
use super::piece::{Piece, Position};

/// More fields than one cycle prints.
const MAX_LOOSE_FIELDS: usize = 32;

pub(super) struct Splitter<'a> {
    file: usize,
    chain: &'a mut Chain,
    piece: Piece,
    cycle: Cycle,
    /// No cycle has begun in this file yet.
    at_head: bool,
    /// The kinds of start-up line in `piece`. A second of one kind comes from another run.
    startup_lines: Vec<mem::Discriminant<Startup>>,
    /// The start-up lines that come next are JDK 8's repeat at the top of a rotated file.
    rotated: bool,
}

impl<'a> Splitter<'a> {
    pub fn new(file: usize, chain: &'a mut Chain) -> Self {
        let piece = Piece::in_file(file);
        Self { file, chain, piece, cycle: Cycle::default(), at_head: true, startup_lines: Vec::new(), rotated: false }
    }

    #[inline]
    pub fn take(&mut self, line: Line) {
        match line {
            Line::Summary(summary) => {
                self.end_cycle();
                self.cycle = Cycle::new(summary);
                (self.at_head, self.rotated) = (false, false);
            }
            Line::Field(field) => self.take_field(field),
            Line::Startup(startup) => self.take_startup(startup),
            Line::Rotated => self.rotated = true,
            Line::TableScan(seconds) => self.piece.note_table_scan(seconds),
        }
    }

    pub fn finish(mut self) {
        self.end_cycle();
        self.end_piece();
    }

    #[inline]
    fn take_field(&mut self, field: Field) {
        // A second `Total` block means that a summary line is missing.
        if matches!(field, Field::TotalHeader { .. }) && self.cycle.number().is_some() {
            self.end_cycle();
            self.at_head = false;
        }
        if self.at_head && self.piece.loose_fields.len() < MAX_LOOSE_FIELDS {
            self.piece.loose_fields.push(field);
        }
        self.cycle.apply(field);
    }

    fn take_startup(&mut self, startup: Startup) {
        // `VM.log` with a wrong selector warns in mid-run, so that warning alone does not start a run.
        if !self.rotated && !matches!(startup, Startup::SelectorMatchedNothing) {
            self.end_cycle();
            let kind = mem::discriminant(&startup);
            if self.piece.has_cycles() || self.startup_lines.contains(&kind) {
                self.end_piece();
            }
            self.startup_lines.push(kind);
            self.piece.has_startup = true;
        }
        let setup = &mut self.piece.setup;
        match startup {
            Startup::Jdk(jdk) => setup.jdk = Some(jdk),
            Startup::Collector(collector) => setup.collector = Some(collector),
            Startup::Options { collector, flag } => {
                (setup.collector, setup.flag) = (collector, Some(flag));
                self.rotated = false;
            }
            Startup::Enabled | Startup::ThreadStarted => setup.flag = Some(true),
            Startup::Refused => setup.refused = true,
            Startup::SelectorMatchedNothing => setup.selector_matched_nothing = true,
        }
    }

    fn end_cycle(&mut self) {
        let position = Position::of(&self.cycle);
        if position.format.is_some() || self.cycle.table.is_some() {
            if !self.piece.last.may_precede(&position) || self.piece.last.leaves_gap_before(&position) {
                self.end_piece();
            }
            self.piece.push(&self.cycle);
        }
        self.cycle = Cycle::default();
    }

    fn end_piece(&mut self) {
        self.chain.add(mem::replace(&mut self.piece, Piece::in_file(self.file)));
        self.startup_lines.clear();
    }
}
