//! Reads `lib/modules`, the image that holds a JDK's classes from 9 on.
//!
//! A header is followed by an index, then by the resources. The index has a perfect hash table in two parts, a
//! record of attributes for each resource, and the strings that those name. Only the index is read whole.

use std::fs::File;
use std::io::Result;
use std::path::Path;

use flate2::read::ZlibDecoder;
use rawzip::{FileReader, ReaderAt};

use crate::{MAX_FILE_BYTES, invalid, read_up_to};

const MAGIC: u32 = 0xCAFE_DADA;
const HEADER_BYTES: usize = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

/// A compressed resource starts with a magic number, two sizes, the method's name, its settings and a flag.
const COMPRESSED_HEADER_BYTES: usize = 29;
const METHOD_NAME_AT: usize = 20;

pub(crate) struct Image {
    file: FileReader,
    big_endian: bool,
    /// The header and the index.
    index: Vec<u8>,
    slots: usize,
    strings_at: usize,
}

/// A resource, whose full name is `/module/parent/base.extension`.
struct Location<'a> {
    module: &'a str,
    /// The name within the module.
    name: String,
    offset: u64,
    compressed_bytes: u64,
    bytes: u64,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self> {
        let file = FileReader::from(File::open(path)?);
        let header = read_range(&file, 0, HEADER_BYTES as u64)?;
        let big_endian = header.starts_with(&MAGIC.to_be_bytes());
        let mut image = Self { file, big_endian, index: header, slots: 0, strings_at: 0 };
        let [magic, _version, _flags, _resources, slots, locations, strings] =
            std::array::from_fn(|word| image.word(&image.index, 4 * word).map_or(0, u64::from));
        if magic != u64::from(MAGIC) || slots == 0 {
            return Err(invalid("it is not a JDK's image of modules"));
        }
        let strings_at = HEADER_BYTES as u64 + 8 * slots + locations;
        image.index = read_range(&image.file, 0, strings_at + strings)?;
        (image.slots, image.strings_at) = (slots as usize, strings_at as usize);
        Ok(image)
    }

    /// The file of this name, such as `java/lang/String.class`, from whichever module has it.
    pub fn find(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let Some((package, _)) = file.rsplit_once('/') else { return Ok(None) };
        let Some(modules) = self.locate("packages", &package.replace('/', ".")) else { return Ok(None) };
        // For each module that has the package: a word of flags, and the module's name.
        let modules = self.read(&modules)?;
        let mut names = modules.chunks(8).filter_map(|pair| self.string(self.word(pair, 4)?.into()));
        names.find_map(|module| self.locate(module, file)).map(|location| self.read(&location)).transpose()
    }

    /// Adds the name of every file.
    pub fn list(&self, files: &mut Vec<String>) {
        let locations = (0..self.slots).filter_map(|slot| self.location(slot));
        files.extend(locations.filter(|at| !matches!(at.module, "packages" | "modules")).map(|at| at.name));
    }

    fn locate(&self, module: &str, name: &str) -> Option<Location<'_>> {
        let full_name = format!("/{module}/{name}");
        let step = |hash: u32, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte);
        let slot = |seed| (full_name.bytes().fold(seed, step) & 0x7FFF_FFFF) as usize % self.slots;
        // The first table holds either the slot, negated, or the seed of a second hash.
        let redirect = self.word(&self.index, HEADER_BYTES + 4 * slot(HASH_MULTIPLIER))?;
        let location = self.location(if redirect.cast_signed() < 0 { !redirect as usize } else { slot(redirect) })?;
        (location.module == module && location.name == name).then_some(location)
    }

    fn location(&self, slot: usize) -> Option<Location<'_>> {
        let offset = self.word(&self.index, HEADER_BYTES + 4 * (self.slots + slot.min(self.slots)))?;
        let mut record = self.index.get(HEADER_BYTES + 8 * self.slots..)?.get(offset as usize..)?;
        let mut attributes = [0; 32];
        // Each attribute is five bits of kind, three of length, and a big-endian number. Kind 0 ends the record.
        while let head @ 8.. = *record.split_off_first()? {
            let number = record.split_off(..=usize::from(head & 7))?;
            attributes[usize::from(head >> 3)] = number.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        }
        let [_, module, parent, base, extension, offset, compressed_bytes, bytes, ..] = attributes;
        let (parent, extension) = (self.string(parent)?, self.string(extension)?);
        let separator = |beside: &str, separator| if beside.is_empty() { "" } else { separator };
        let name = [parent, separator(parent, "/"), self.string(base)?, separator(extension, "."), extension].concat();
        Some(Location { module: self.string(module)?, name, offset, compressed_bytes, bytes })
    }

    fn read(&self, location: &Location) -> Result<Vec<u8>> {
        let start = location.offset.saturating_add(self.index.len() as u64);
        if location.compressed_bytes == 0 {
            return read_range(&self.file, start, location.bytes);
        }
        let packed = read_range(&self.file, start, location.compressed_bytes)?;
        let method = self.word(&packed, METHOD_NAME_AT).and_then(|name| self.string(name.into()));
        match (method, packed.get(COMPRESSED_HEADER_BYTES..)) {
            (Some("zip"), Some(deflated)) => read_up_to(ZlibDecoder::new(deflated), MAX_FILE_BYTES),
            _ => Err(invalid("jlink compressed it by a method other than zip; use the JDK that it was linked from")),
        }
    }

    fn string(&self, offset: u64) -> Option<&str> {
        let rest = self.index.get(self.strings_at..)?.get(usize::try_from(offset).ok()?..)?;
        std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()
    }

    fn word(&self, bytes: &[u8], at: usize) -> Option<u32> {
        let word = *bytes.get(at..)?.first_chunk()?;
        Some(if self.big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }
}

fn read_range(file: &FileReader, start: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length.min(MAX_FILE_BYTES) as usize];
    let is_whole = length <= MAX_FILE_BYTES && file.read_exact_at(&mut bytes, start).is_ok();
    if is_whole { Ok(bytes) } else { Err(invalid("the image is damaged or cut short")) }
}
