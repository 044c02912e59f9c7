//! The kernel: only what is in here can make a bound, a witness or a verdict. It uses nothing else of the crate.
//!
//! | type | what having one proves | made by |
//! | --- | --- | --- |
//! | [`Enclosure`], [`Anchor`] | These models hold one branch of the equations. | the Krawczyk test |
//! | [`Cover`] | These cells hold that branch over the whole box. | [`Cover::check`] |
//! | [`LowerBound`] | No pose has less. | a [`Ledger`] whose boxes are all closed |
//! | [`Witness`], `UpperBound` | This pose has no more. | [`Candidate::confirm`] |
//! | [`Verdict`] | The assertion holds, or fails, on these assumptions. | [`Verdict::on`] |
//!
//! Their fields are private. Solvers, searches and directions only propose: a fault in them costs time, or gives
//! `undecided`. What the kernel is told and cannot check is the question itself: the equations, and the [`Measure`].

pub mod arithmetic;
mod cover;
mod disc;
mod enclosure;
pub mod gap;
mod krawczyk;
mod ledger;
mod margin;
mod measure;
pub mod moving;
mod patch;
mod plan;
pub mod region;
pub mod swing;
pub mod terms;
#[cfg(test)]
mod tests;
mod verdict;
mod witness;

pub use cover::{Cover, Place, Run};
pub use disc::Disc;
pub use enclosure::{Anchor, Enclosure};
pub use krawczyk::{Centre, Predictor};
pub use ledger::{Floor, Ledger, LowerBound, Open, Sight};
pub use margin::Margin;
pub use measure::{Measure, View};
pub use patch::Patch;
pub use plan::{Entry, Equations, Plan};
pub use verdict::{Assumption, Evidence, FAILS, PASSES, Ruling, Verdict};
pub use witness::{ADMITTED_OUTSIDE, Candidate, FARTHEST_REACH, ROUNDING_OUTSIDE, Witness};
