//! Turns a saved file into blocks of whole UTF-8 lines, whether it is gzipped or UTF-16.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// Small enough to stay in the processor's cache between the read and the scan.
const BLOCK_BYTES: usize = 128 * 1024;
const SNIFFED_BYTES: usize = 512;
const NO_BREAK_SPACE: &str = "\u{a0}";
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const HPROF_MAGIC: &[u8] = b"JAVA PROFILE ";

/// Why a file could not be read as text.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    /// The file begins with an HPROF header.
    #[error("it is a heap dump")]
    HeapDump,
    /// The file holds NUL bytes among its first characters.
    #[error("it is not text: it is binary, packed with something other than gzip, or UTF-16 with no byte-order mark")]
    Binary,
    /// Reading or inflating failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Returns the first bytes of `input`, and a reader that yields them again and then the rest.
fn peek<R: Read>(mut input: R, bytes: usize) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::with_capacity(bytes);
    input.by_ref().take(bytes as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(input)))
}

/// Unpacks and decodes `input`, and refuses it unless it begins like text.
pub fn decode<'a>(input: impl Read + 'a) -> Result<impl Read + 'a, TextError> {
    let (magic, input) = peek(input, GZIP_MAGIC.len())?;
    let unpacked: Box<dyn Read> =
        if magic == GZIP_MAGIC { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
    let (head, text) = peek(decoded, SNIFFED_BYTES)?;
    if head.starts_with(HPROF_MAGIC) {
        return Err(TextError::HeapDump);
    }
    // logrotate's `copytruncate` leaves a run of NULs at the start of a good log.
    if head.iter().skip_while(|&&byte| byte == 0).any(|&byte| byte == 0) {
        return Err(TextError::Binary);
    }
    Ok(text)
}

/// Calls `visit` with blocks that end where a line does. Only a line longer than a block is split.
pub(crate) fn for_each_block(input: impl Read, mut visit: impl FnMut(&[u8])) -> Result<(), TextError> {
    let mut text = decode(input)?;
    // Text that was pasted from a web page or a mail has no-break spaces among its plain ones.
    let mut visit = |block: &[u8]| match memchr::memmem::find(block, NO_BREAK_SPACE.as_bytes()) {
        Some(_) => visit(String::from_utf8_lossy(block).replace(NO_BREAK_SPACE, " ").as_bytes()),
        None => visit(block),
    };
    let mut buffer = vec![0; BLOCK_BYTES];
    let mut filled = 0;
    loop {
        let read = match text.read(&mut buffer[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => result?,
        };
        filled += read;
        if read == 0 {
            visit(&buffer[..filled]);
            return Ok(());
        }
        if filled == buffer.len() {
            let end = memchr::memrchr2(b'\n', b'\r', &buffer).map_or(filled, |last| last + 1);
            visit(&buffer[..end]);
            buffer.copy_within(end.., 0);
            filled -= end;
        }
    }
}
