//! Single stages, for the benchmarks to time. Each returns a count that shows that the work was done.

use crate::check::{self, Options, Program};
use crate::commands;
use crate::source::NoFiles;

/// A file that names no other.
pub struct Compiled(Program);

impl Compiled {
    /// Parses `text`, and checks its names and dimensions.
    pub fn new(text: &str) -> Self {
        Self(check::compile("workload.mech", text, &NoFiles, &Options::default()))
    }

    /// How many diagnostics that gave.
    pub fn diagnostics(&self) -> usize {
        self.0.diagnostics.len()
    }

    /// Assembles, encloses the motion and gives every verdict, with or without the margins of those that pass.
    pub fn verdicts(&self, with_margins: bool) -> usize {
        check::check(&self.0, &Options { skips_margins: !with_margins, ..Options::default() }).checks.len()
    }

    /// Solves so many positions.
    pub fn positions(&self, steps: usize) -> usize {
        commands::trace(&self.0, None, steps, &Options::default()).map_or(0, |table| table.rows().len())
    }
}
