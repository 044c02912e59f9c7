//! Checks mechanisms written in the `.mech` language, and proves their assertions over the whole motion.
//!
//! ```
//! use mechcheck::{Checker, Format, Verdict};
//!
//! let source = "
//!     units mm
//!     param reach = 20
//!     pin O at (0, 0)
//!     pin A near (20, 0)
//!     link arm(O, A) { length: reach }
//!     drive theta = angle(arm) in 0deg .. 180deg
//!     assert A.y <= 25
//!     report height = A.y
//! ";
//! let outcome = Checker::new().set("reach", "30").check_text("arm.mech", source)?;
//!
//! assert!(!outcome.passed());
//! assert!(outcome.checks().all(|check| check.verdict() == Verdict::Refuted));
//! assert!(outcome.reports().all(|height| (height.max() - 0.030).abs() < 1e-8));
//! print!("{}", mechcheck::render([&outcome], Format::Human));
//! # Ok::<(), mechcheck::Error>(())
//! ```
//!
//! | feature, each on by default | what it adds |
//! | --- | --- |
//! | `fs` | `Checker::check_file`, and the files that a source names. Without it, each of those is a diagnostic. |
//! | `meshes` | Meshes in OBJ, glTF, GLB and 3MF, beside STL and DAE. |
//! | `threads` | Studies that run side by side. Results are the same without it. |
//! | `cli` | The `mech` command, with its language server, pictures, imports and exports. |
#![warn(missing_docs)]
// The stages offer more than the library alone asks of them.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod threads;

mod source;

mod diagnostic;

mod units;

mod linalg;

mod math;

mod geometry;

mod contour;

mod meshes;

mod syntax;

mod model;

mod sema;

mod lower;

mod solve;

mod prove;

mod dynamics;

mod check;

#[cfg(feature = "tools")]
mod commands;

mod report;

#[cfg(feature = "tools")]
mod draw;

#[cfg(feature = "tools")]
mod exchange;

#[cfg(feature = "tools")]
mod ide;

mod api;

#[cfg(feature = "cli")]
mod lsp;

#[cfg(feature = "cli")]
mod cli;

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub mod benchmarks;

#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;

#[cfg(feature = "playground")]
#[doc(hidden)]
pub mod playground;

#[cfg(feature = "scripting")]
#[doc(hidden)]
pub mod scripting;

pub use api::simulation::{Energy, Event, Simulation};
pub use api::{Check, Checker, Diagnostic, Error, Location, Outcome, Report, render};
pub use check::Verdict;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command;
pub use report::Format;
