//! Reads big-endian values from a slice, and says how long the slice would have to be when it runs out.

use heapfold_layout::BasicType;

use crate::ObjectId;

/// The bytes ended early: this many, from the cursor's start, are needed to go on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need(pub usize);

pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    pub position: usize,
    pub id_bytes: usize,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], id_bytes: usize) -> Self {
        Self { bytes, position: 0, id_bytes }
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Need> {
        let end = self.position + length;
        let taken = self.bytes.get(self.position..end).ok_or(Need(end))?;
        self.position = end;
        Ok(taken)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// Splits off a fixed-size part, so that its fields cost one bounds check between them.
    #[inline(always)]
    pub fn part(&mut self, length: usize) -> Result<Self, Need> {
        Ok(Self::new(self.take(length)?, self.id_bytes))
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Need> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    #[inline(always)]
    pub fn u8(&mut self) -> Result<u8, Need> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline(always)]
    pub fn u16(&mut self) -> Result<u16, Need> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline(always)]
    pub fn u32(&mut self) -> Result<u32, Need> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline(always)]
    pub fn id(&mut self) -> Result<ObjectId, Need> {
        self.value(BasicType::Reference).map(ObjectId)
    }

    #[inline(always)]
    pub fn value(&mut self, ty: BasicType) -> Result<u64, Need> {
        match ty.width(self.id_bytes as u32) {
            1 => self.u8().map(u64::from),
            2 => self.u16().map(u64::from),
            4 => self.u32().map(u64::from),
            _ => self.array().map(u64::from_be_bytes),
        }
    }
}
