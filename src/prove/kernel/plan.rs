//! Equations in blocks, each of which fixes its own unknowns from the given variables and from earlier blocks.

use std::ops::Deref;

use super::arithmetic::{Tape, Var};

/// As many equations as unknowns.
pub struct Equations {
    /// In rising order.
    pub unknowns: Vec<Var>,
    /// Staged on the unknowns.
    pub residuals: Tape,
    /// The Jacobian's entries by rows, also those of variables outside the block.
    pub slopes: Tape,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub row: usize,
    pub var: Var,
    /// `None` for a variable outside the block.
    pub column: Option<usize>,
}

/// No unknown is in two blocks, and no block reads an unknown of a later one.
pub struct Plan<B> {
    blocks: Vec<B>,
    /// For each variable that is solved for, its block and its column there.
    owners: Vec<Option<(usize, usize)>>,
    given: Vec<Var>,
}

impl<B: Deref<Target = Equations>> Plan<B> {
    /// `None` unless the blocks are in such an order.
    pub fn ordered(blocks: Vec<B>, variables: usize) -> Option<Self> {
        let (mut owners, mut is_given) = (vec![None; variables], vec![false; variables]);
        for (index, block) in blocks.iter().enumerate() {
            for (column, var) in block.unknowns.iter().enumerate() {
                let is_new = owners[var.index()].replace((index, column)).is_none() && !is_given[var.index()];
                is_new.then_some(())?;
            }
            block.residuals.inputs().for_each(|var| is_given[var.index()] = owners[var.index()].is_none());
        }
        let given = (0..variables as u32).map(Var).filter(|var| is_given[var.index()]).collect();
        Some(Self { blocks, owners, given })
    }

    /// Lets some given variables differ between enclosures that are joined. The equations must mean the same whatever
    /// those are, as they do for the bounds of a stretch between two knots.
    pub fn with_hints(mut self, is_hint: impl Fn(Var) -> bool) -> Self {
        self.given.retain(|&var| !is_hint(var));
        self
    }

    pub fn blocks(&self) -> &[B] {
        &self.blocks
    }

    pub fn owner(&self, var: Var) -> Option<(usize, usize)> {
        self.owners.get(var.index()).copied().flatten()
    }

    /// The variables that are read, and not solved for.
    pub fn given(&self) -> &[Var] {
        &self.given
    }
}
