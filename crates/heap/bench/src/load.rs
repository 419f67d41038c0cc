//! The texts to store. They are made beforehand and lie end to end, as in a parser's buffer.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Lifetime {
    /// Every string is kept
    Once,
    /// The latest fifth is kept
    Window,
    /// Each string is dropped 16 allocations later
    Young,
}

impl Lifetime {
    pub fn kept(self, strings: usize) -> usize {
        match self {
            Self::Once => strings,
            Self::Window => strings / 5,
            Self::Young => 16,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Values {
    Uniform(usize),
    /// Value `n` is about as frequent as `1 / n`.
    Zipf,
    Distinct,
}

impl FromStr for Values {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "zipf" => Ok(Self::Zipf),
            "distinct" => Ok(Self::Distinct),
            count => count.parse().map(Self::Uniform),
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uniform(count) => count.fmt(f),
            Self::Zipf => f.write_str("zipf"),
            Self::Distinct => f.write_str("distinct"),
        }
    }
}

pub struct Texts {
    all: String,
    length: usize,
}

impl Texts {
    /// `strings` texts, whose values are numbered from `first_value`.
    pub fn new(strings: usize, length: usize, values: Values, first_value: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut all = String::with_capacity(strings * length);
        for index in 0..strings {
            let value = first_value
                + match values {
                    Values::Uniform(count) => random.usize(..count),
                    Values::Zipf => (strings as f64).powf(random.f64()) as usize,
                    Values::Distinct => index,
                };
            all.extend(std::iter::repeat_n('x', length - 7));
            all.extend((0..7).map(|digit| char::from(b'a' + (value >> (4 * digit) & 15) as u8)));
        }
        Self { all, length }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.all[index * self.length..][..self.length]
    }
}
