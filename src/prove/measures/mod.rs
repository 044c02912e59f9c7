//! What each measure is over a box: the kernel's [`Measure`](super::kernel::Measure), for formulas and shapes.

pub mod builds;
pub mod chains;
mod curves;
mod forms;
pub mod gaps;
mod margin;
pub mod objective;
mod pieces;
pub mod posed;
mod profile;
pub mod question;
mod reaches;
mod scan;
pub mod scene;
mod swept;
mod track;
