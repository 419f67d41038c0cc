//! Exit statuses, and errors as the user sees them.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;

use heapfold_report::text::escape;

/// How a command ended. The numbers are part of the interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    OverBudget = 1,
    Usage = 2,
    Unreadable = 3,
    /// The findings come from a damaged dump.
    Partial = 4,
    /// A process could not be attached to, or an output could not be written.
    Environment = 5,
}

/// What every command returns.
pub type Outcome = Result<Status, Failure>;

/// An error with its cause and the next step.
#[derive(Debug)]
pub struct Failure {
    status: Status,
    message: String,
    help: Option<String>,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), help: None }
    }

    /// The arguments ask for something impossible.
    pub fn usage(message: impl Display) -> Self {
        Self::new(Status::Usage, message)
    }

    /// An input file cannot be used.
    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::new(Status::Unreadable, format_args!("cannot read {}: {cause}", path.display()))
    }

    /// An output file cannot be written.
    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::new(Status::Environment, format_args!("cannot write {}: {cause}", path.display()))
    }

    /// Adds what to do next.
    pub fn help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// Prints the error and returns its status.
    pub fn report(&self) -> Status {
        let mut stderr = io::stderr().lock();
        _ = writeln!(stderr, "error: {self}");
        for line in self.help.iter().flat_map(|help| help.lines()) {
            _ = writeln!(stderr, "  help: {}", escape(line));
        }
        self.status
    }
}

/// The cause, without the next step.
impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escape(&self.message))
    }
}

/// Prints a warning, which leaves the exit status as it is.
pub fn warn(message: impl Display) {
    _ = writeln!(io::stderr(), "warning: {}", escape(&message.to_string()));
}

/// Tells the user what is happening, apart from the findings.
pub fn note(message: impl Display) {
    _ = writeln!(io::stderr(), "note: {}", escape(&message.to_string()));
}
