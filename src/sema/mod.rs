//! From source text to a [`Model`]: names, dimensions, parts and loops.
//!
//! Every statement becomes a *slot* that is evaluated when first needed, so the order of declarations never matters.
//! Throughout, `None` stands for a mistake that has been reported already: it spreads in silence.

mod build;
mod checker;
mod claims;
mod dropped;
mod facts;
mod finish;
mod index;
pub mod kinds;
mod limits;
mod load;
mod names;
mod params;
mod sorting;
mod studies;
mod suspect;
#[cfg(test)]
mod tests;
mod unsigned;
mod values;
mod zones;

pub use build::table_file;
pub use index::{Definition, Index, Role};
pub use load::{beside, no_such_param, tidy};

use crate::diagnostic::Diagnostic;
use crate::math::Graph;
use crate::model::Model;
use crate::source::{FileId, Files, Sources};
use checker::Checker;

/// A new value for the `param` with this path.
#[derive(Clone, Debug)]
pub struct Override {
    pub name: String,
    pub value: OverrideValue,
}

#[derive(Clone, Debug)]
pub enum OverrideValue {
    /// An expression, whose plain numbers are in the units of the file that declares the `param`.
    Text(String),
    /// In the SI unit of the `param`'s dimension. It has no tolerance if `low == high`.
    Si { nominal: f64, low: f64, high: f64 },
}

#[derive(Debug)]
pub struct Analysed {
    pub model: Model,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// Empty unless it was asked for.
    pub index: Index,
    /// One message for each override that names no `param` or has a bad value.
    pub bad_overrides: Vec<String>,
}

/// Parses and checks `root`. The files that it uses, and the text of each override, are added to `sources`.
pub fn analyse(
    sources: &mut Sources,
    root: FileId,
    files: &dyn Files,
    overrides: &[Override],
    is_indexed: bool,
    is_live: bool,
) -> Analysed {
    let program = load::Program::load(sources, root, files, overrides);
    let mut lengths = None;
    loop {
        let graph = Graph::default();
        let mut checker = Checker::new(&program, sources, files, &graph, lengths.take());
        checker.things.is_live = is_live;
        checker.check_program();
        // Only its uses show that a plain `param` is a length, and a tolerance on one must be in metres from the start.
        lengths = checker.lengths_for_second_pass();
        if lengths.is_none() {
            let mut analysed = checker.finish(is_indexed);
            analysed.model.graph = graph;
            return analysed;
        }
    }
}
