//! The stack of each thread, which gives a root in a frame its name.

use hashbrown::HashMap;

use crate::cursor::{Cursor, Need};
use crate::names::LOAD_CLASS;
use crate::outline::Collect;
use crate::{ObjectId, SymbolId};

const FRAME: u8 = 0x04;
const TRACE: u8 = 0x05;

/// A method that a thread is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The method's class.
    pub class: ObjectId,
    /// The method's name.
    pub method: SymbolId,
    /// The source line, where it is known.
    pub line: Option<u32>,
}

/// Every thread's stack.
#[derive(Default)]
pub struct Stacks {
    classes_by_serial: HashMap<u32, ObjectId>,
    frames: HashMap<ObjectId, Frame>,
    traces: HashMap<u32, Box<[ObjectId]>>,
}

impl Stacks {
    /// The frame at this depth of the trace that a thread's root names.
    pub fn frame(&self, trace: u32, depth: u32) -> Option<Frame> {
        self.frames.get(self.traces.get(&trace)?.get(depth as usize)?).copied()
    }
}

impl Collect for Stacks {
    fn record(&mut self, tag: u8, mut body: Cursor) -> Result<(), Need> {
        match tag {
            LOAD_CLASS => _ = self.classes_by_serial.insert(body.u32()?, body.id()?),
            FRAME => {
                let (id, method, _signature, _source) = (body.id()?, SymbolId(body.id()?.0), body.id()?, body.id()?);
                let class = self.classes_by_serial.get(&body.u32()?).copied().unwrap_or_default();
                let line = Some(body.u32()?).filter(|line| line.cast_signed() > 0);
                self.frames.insert(id, Frame { class, method, line });
            }
            TRACE => {
                let (serial, _thread, depth) = (body.u32()?, body.u32()?, body.u32()?);
                self.traces.insert(serial, (0..depth).map(|_| body.id()).collect::<Result<_, _>>()?);
            }
            _ => {}
        }
        Ok(())
    }
}
