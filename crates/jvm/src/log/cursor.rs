//! Reads the numbers in a log line, with a point or a comma as the decimal mark.

/// No figure in a log is longer, and this many digits fit in an `i64`, which converts to a float fastest.
const MAX_DIGITS: usize = 18;

/// A position in a line. A method that returns `None` leaves it anywhere.
/// The methods are inlined by force, which keeps the position in registers.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl Cursor<'_> {
    /// Steps over `text` if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        let next = self.0.split_at_checked(text.len()).filter(|(next, _)| *next == text.as_bytes());
        next.map(|(_, rest)| self.0 = rest).is_some()
    }

    /// Steps over `text`, which must come next.
    #[inline(always)]
    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Steps past the next `byte` on this line.
    #[inline(always)]
    pub fn skip_past(&mut self, byte: u8) -> Option<()> {
        let at = self.0.iter().position(|&next| next == byte || next == b'\n')?;
        (self.0[at] == byte).then(|| self.0 = &self.0[at + 1..])
    }

    /// What is left of the line. In a container's JSON log, a backslash begins its escaped end.
    pub fn rest_of_line(&self) -> &[u8] {
        let end = self.0.iter().position(|byte| b"\r\n\\\"".contains(byte));
        self.0[..end.unwrap_or(self.0.len())].trim_ascii_end()
    }

    /// A whole number, after any padding.
    #[inline(always)]
    pub fn count(&mut self) -> Option<u64> {
        while let [b' ', rest @ ..] = self.0 {
            self.0 = rest;
        }
        self.digits().map(|(value, _)| value)
    }

    /// A number such as `12.5` or `12,5`.
    #[inline(always)]
    pub fn decimal(&mut self) -> Option<f64> {
        const TENTHS: [f64; 10] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9];
        let whole = self.count()?.cast_signed() as f64;
        let [b'.' | b',', b'0'..=b'9', ..] = self.0 else { return Some(whole) };
        self.0 = &self.0[1..];
        let (fraction, places) = self.digits()?;
        Some(whole + fraction.cast_signed() as f64 * TENTHS.get(places)?)
    }

    /// A size such as `5488.9K`, in bytes.
    #[inline(always)]
    pub fn size(&mut self) -> Option<u64> {
        let figure = self.decimal()?;
        let unit = match self.0.split_off_first()? {
            b'B' => 1,
            b'K' => 1 << 10,
            b'M' => 1 << 20,
            b'G' => 1 << 30,
            _ => return None,
        };
        Some((figure * f64::from(unit) + 0.5) as u64)
    }

    /// A time such as `0.040ms`, `43.4 ms` or `0.0375 secs`, in seconds.
    #[inline(always)]
    pub fn seconds(&mut self) -> Option<f64> {
        let figure = self.decimal()?;
        if self.eat("ms") || self.eat(" ms") { Some(figure * 1e-3) } else { self.eat(" secs").then_some(figure) }
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<(u64, usize)> {
        let (mut value, mut length) = (0u64, 0);
        while let Some(digit @ b'0'..=b'9') = self.0.get(length) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            length += 1;
        }
        self.0 = &self.0[length..];
        (1..=MAX_DIGITS).contains(&length).then_some((value, length))
    }
}
