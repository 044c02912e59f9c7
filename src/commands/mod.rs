//! What the commands other than `check` work out. None of it prints.

mod animation;
mod assembly;
mod band;
mod curves;
mod layers;
mod lower;
mod pairs;
mod playback;
mod size;
mod solve;
mod survey;
mod table;
mod tolerances;
mod trace;

pub use animation::{Animation, Line, Still, animation};
pub use assembly::{Assembly, assembly};
pub use band::band;
pub use curves::Curve;
pub use layers::{Stacking, layers, stacking};
pub use lower::lowering;
pub use pairs::{Meeting, Pair, pairs, pairs_as_outcome};
pub use playback::study_animation;
pub use size::size;
pub use solve::{Solution, solve};
pub use survey::survey;
pub use table::Table;
pub use tolerances::{Advice, Analysis, Scattered, tolerances};
pub use trace::trace;

/// Text for a person to read.
#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    /// False if it says that there is no stack, or no size that passes.
    pub is_success: bool,
}
