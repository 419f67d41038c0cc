//! What pages are made of. A part with markup of its own has a template of the same name.

mod bars;
mod grid;
mod plot;
mod text;
mod treemap;

pub use bars::{Bar, Bars};
pub use grid::{Grid, rows_that_fit};
pub use plot::Plot;
pub use text::Text;
pub use treemap::Treemap;

/// What a colour says.
#[derive(Clone, Copy)]
pub enum Tone {
    Neutral,
    Gain,
    Loss,
    Result,
}

impl Tone {
    pub fn of_saving(bytes: i64) -> Self {
        match bytes {
            ..0 => Self::Loss,
            0 => Self::Neutral,
            1.. => Self::Gain,
        }
    }

    /// Its class in the style sheet.
    pub fn class(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Gain => "gain",
            Self::Loss => "loss",
            Self::Result => "result",
        }
    }
}
