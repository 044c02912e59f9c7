//! The variables and the operations that formulas are made of.

/// An input of a tape. Its meaning is up to the tape's owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

impl Var {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Recip,
    /// Takes anything below zero as zero. Wrap it in a [`Binary::Guard`] where that is a mistake.
    Sqrt,
    Sin,
    Cos,
    Exp,
    Ln,
    Abs,
    Floor,
    /// Some number that is no larger in size than its constant operand: what folding may have lost. It is never folded,
    /// and is zero in floats.
    Doubt,
    /// Its operand, where that chooses among formulas of which either may be taken at their common edge, as a law's are.
    Seam,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Atan2,
    Min,
    Max,
    /// The second operand where the first is at least zero; undefined elsewhere.
    Guard,
}
