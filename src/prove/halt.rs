//! What can keep a motion from being enclosed.

use crate::solve::State;

/// Why there is no motion.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The mechanism stops at `pose` on the way to `beyond`, of which only drives and tolerances count.
    Locks { drive: Option<usize>, pose: State, beyond: State },
    /// The drive has no range, and neither comes back to its start nor meets limits.
    NeedsRange(usize),
    /// The motion could not be enclosed beyond this pose.
    Lost(State),
}
