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
#![warn(missing_docs)]

mod threads;

mod source;

mod diagnostic;

mod units;

mod math;

mod geometry;

mod contour;

mod syntax;

mod model;

mod sema;

mod lower;

mod solve;

mod prove;

mod dynamics;

mod analysis;

mod report;

mod draw;

mod exchange;

mod ide;

mod api;

mod lsp;

mod cli;

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub mod benchmarks;

#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;

pub use analysis::Verdict;
pub use api::{Check, Checker, Diagnostic, Error, Location, Outcome, Report, render};
#[doc(hidden)]
pub use cli::run_command;
pub use report::Format;
