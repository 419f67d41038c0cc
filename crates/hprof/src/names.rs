//! The symbol table, and the name of each class.

use std::borrow::Cow;
use std::range::Range;

use hashbrown::HashMap;

use crate::ObjectId;
use crate::cursor::{Cursor, Need};
use crate::outline::Collect;

const UTF8: u8 = 0x01;
pub(crate) const LOAD_CLASS: u8 = 0x02;

/// The id of a name in the symbol table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u64);

/// Names by id. Most symbols are never asked for, so they stay undecoded until they are.
#[derive(Default)]
pub struct Names {
    text: Vec<u8>,
    symbols: HashMap<SymbolId, Range<usize>>,
    classes: HashMap<ObjectId, SymbolId>,
}

impl Names {
    /// A symbol's text, if the dump has it.
    pub fn symbol(&self, id: SymbolId) -> Option<Cow<'_, str>> {
        Some(simd_cesu8::mutf8::decode_lossy(&self.text[*self.symbols.get(&id)?]))
    }

    /// A class's name as the dump spells it, such as `java/lang/String`.
    pub fn class(&self, id: ObjectId) -> Option<Cow<'_, str>> {
        self.symbol(*self.classes.get(&id)?)
    }

    pub(crate) fn is_class(&self, id: ObjectId) -> bool {
        self.classes.contains_key(&id)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.symbols.is_empty() && self.classes.is_empty()
    }

    pub(crate) fn extend(&mut self, later: Self) {
        for (id, range) in later.symbols {
            self.add_symbol(id, &later.text[range]);
        }
        self.classes.extend(later.classes);
    }

    fn add_symbol(&mut self, id: SymbolId, text: &[u8]) {
        let start = self.text.len();
        self.text.extend_from_slice(text);
        self.symbols.insert(id, Range { start, end: self.text.len() });
    }
}

impl Collect for Names {
    fn record(&mut self, tag: u8, mut body: Cursor) -> Result<(), Need> {
        match tag {
            UTF8 => self.add_symbol(SymbolId(body.id()?.0), body.rest()),
            LOAD_CLASS => {
                let (_serial, class, _trace, name) = (body.u32()?, body.id()?, body.u32()?, body.id()?);
                self.classes.insert(class, SymbolId(name.0));
            }
            _ => {}
        }
        Ok(())
    }
}
