//! A measure, prepared for bounding: its smooth parts on a tape, and its kinks in a tree.
//!
//! A Taylor model of `min(a, b)` is only first-order where they meet. Keeping `a` and `b` apart keeps their full order.

use std::cell::RefCell;
use std::rc::Rc;

use super::posed::Seen;
use super::scene::Prover;
use crate::lower::{Opaque, PairSet, Role};
use crate::math::{Binary, Expr, Node, Tape, Unary, Var, Vec3, down};
use crate::model::{BodyId, Solid};
use crate::prove::chart::Chart;

pub struct Objective {
    pub tree: Bound,
    pub tape: Tape,
    /// What the tape gives.
    pub outputs: Vec<Expr>,
    pub gaps: Vec<Rc<PairSet>>,
    /// For each of those, whether every overlap is bad enough, however deep.
    pub asks_only_sign: Vec<bool>,
    /// The unknowns and tolerances that it reads in each pose, and the tolerances that it reads through `lowest`.
    pub inputs: Vec<Var>,
    /// The `lowest`s that it reads.
    pub lowests: Vec<Var>,
    pub is_pose_free: bool,
    pub has_mesh: bool,
    /// No value of it is less, by its very form.
    pub least: f64,
    /// How many plain evaluations its size is worth.
    pub weight: u64,
    /// For each chart, every variable that the inputs are worked out from.
    needs: RefCell<Vec<(Rc<Chart>, Needs)>>,
}

/// A mark for each variable.
type Needs = Rc<[bool]>;

pub enum Bound {
    Constant(f64),
    /// An output of the tape.
    Smooth(usize),
    /// A multiple of one of the gaps.
    Gap(usize, f64),
    /// A multiple of an extent, whose direction is three outputs of the tape from this one on.
    Extent(Solid, usize, f64),
    Sum(Box<Bound>, Box<Bound>),
    Least(Vec<Bound>),
    Greatest(Vec<Bound>),
}

impl Bound {
    /// The greatest multiple of a length of shapes in it.
    pub fn steepest(&self) -> f64 {
        match self {
            Self::Constant(_) | Self::Smooth(_) => 0.0,
            Self::Gap(_, factor) | Self::Extent(_, _, factor) => factor.abs(),
            Self::Sum(a, b) => a.steepest() + b.steepest(),
            Self::Least(parts) | Self::Greatest(parts) => parts.iter().map(Self::steepest).fold(0.0, f64::max),
        }
    }
}

/// What a `where` asks of a pose. Margins are in units of the resolution.
#[derive(Clone, Default)]
pub struct Filter(pub Vec<Requirement>);

#[derive(Clone)]
pub struct Requirement {
    pub margin: Rc<Objective>,
    /// Whether the margin must be zero, not just at least zero.
    pub is_equality: bool,
}

struct Builder<'a> {
    prover: &'a Prover<'a>,
    outputs: Vec<Expr>,
    gaps: Vec<Rc<PairSet>>,
    items: Vec<Seen>,
    /// Shared parts of an expression are visited again and again, so the tree's size is capped.
    visits: usize,
}

/// With more pairs than this, they are found by sweeping along an axis.
pub const MOST_LISTED: usize = 24;
const DEEPEST: usize = 64;
const MOST_VISITS: usize = 4096;
/// So many steps of a tape, or nodes of a tree, count as one step of the budget.
const TAPE_PER_STEP: usize = 128;
const NODES_PER_STEP: usize = 16;

impl<'a> Builder<'a> {
    fn new(prover: &'a Prover<'a>) -> Self {
        Self { prover, outputs: Vec::new(), gaps: Vec::new(), items: Vec::new(), visits: 0 }
    }

    fn smooth(&mut self, expr: Expr, factor: f64) -> Bound {
        let graph = &self.prover.system().graph;
        let output = graph.times(factor, expr);
        if let Some(value) = graph.value(output).filter(|value| value.is_finite()) {
            return Bound::Constant(value);
        }
        self.outputs.push(self.prover.system().staged(output, false));
        Bound::Smooth(self.outputs.len() - 1)
    }

    fn any(&mut self, expr: Expr, factor: f64, depth: usize) -> Bound {
        self.kinked(expr, factor, depth).unwrap_or_else(|| self.smooth(expr, factor))
    }

    /// The tree of `factor · expr`, unless it has no kink at its top.
    fn kinked(&mut self, expr: Expr, factor: f64, depth: usize) -> Option<Bound> {
        let system = self.prover.system();
        (self.visits < MOST_VISITS && depth < DEEPEST && factor.is_normal()).then(|| self.visits += 1)?;
        let mut choice = |parts: [(Expr, f64); 2], is_least: bool| {
            let parts = parts.map(|(part, factor)| self.any(part, factor, depth + 1)).into();
            Some(if is_least { Bound::Least(parts) } else { Bound::Greatest(parts) })
        };
        match system.graph.node(expr) {
            Node::Unary(Unary::Abs, a) => choice([(a, factor), (a, -factor)], factor < 0.0),
            Node::Binary(op @ (Binary::Min | Binary::Max), a, b) => {
                choice([(a, factor), (b, factor)], (op == Binary::Min) == (factor > 0.0))
            }
            Node::Unary(Unary::Neg, a) => self.kinked(a, -factor, depth + 1),
            Node::Binary(Binary::Mul, a, b) => {
                let (constant, other) =
                    system.graph.value(a).map(|c| (c, b)).or(system.graph.value(b).map(|c| (c, a)))?;
                self.kinked(other, factor * constant, depth + 1)
            }
            Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                let second = if op == Binary::Add { factor } else { -factor };
                let (left, right) = (self.kinked(a, factor, depth + 1), self.kinked(b, second, depth + 1));
                (left.is_some() || right.is_some()).then(|| {
                    let left = left.unwrap_or_else(|| self.smooth(a, factor));
                    Bound::Sum(left.into(), right.unwrap_or_else(|| self.smooth(b, second)).into())
                })
            }
            Node::Var(var) => match *system.role(var) {
                Role::Opaque(Opaque::Clearance(query)) => Some(self.gap(self.prover.solids.pairs(query), factor)),
                Role::Opaque(Opaque::Extent(solid, direction)) => Some(self.extent(solid, direction, factor)),
                _ => None,
            },
            _ => None,
        }
    }

    fn extent(&mut self, solid: Solid, direction: Vec3, factor: f64) -> Bound {
        self.reads(solid);
        self.outputs.extend(direction);
        Bound::Extent(solid, self.outputs.len() - 3, factor)
    }

    fn reads(&mut self, solid: Solid) {
        self.items.extend(self.prover.solids.items(solid).into_iter().map(|item| (item, BodyId::GROUND)));
    }

    fn reads_pairs(&mut self, pairs: &PairSet) {
        let (first, system) = (&pairs.first, self.prover.system());
        match pairs.second.as_ref().filter(|second| first.len() * second.len() <= MOST_LISTED) {
            Some(second) => {
                let all = first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b]));
                self.items.extend(all.flat_map(|pair| pair.map(|item| (item, system.base_of(pair)))));
            }
            None => {
                self.items.extend(first.iter().chain(pairs.second.iter().flatten()).map(|&item| (item, BodyId::GROUND)))
            }
        }
    }

    fn gap(&mut self, pairs: PairSet, factor: f64) -> Bound {
        self.reads_pairs(&pairs);
        self.gaps.push(Rc::new(pairs));
        Bound::Gap(self.gaps.len() - 1, factor)
    }

    fn finish(mut self, tree: Bound) -> Objective {
        let (prover, system) = (self.prover, self.prover.system());
        let tape = Tape::new(&system.graph, &self.outputs);
        let (mut inputs, mut lowests) = (Vec::new(), Vec::new());
        let mut waiting: Vec<Var> = tape.inputs().collect();
        while let Some(var) = waiting.pop() {
            match system.role(var) {
                &Role::Opaque(Opaque::Clearance(query)) => self.reads_pairs(&prover.solids.pairs(query)),
                &Role::Opaque(Opaque::Overlap(a, b)) => [a, b].into_iter().for_each(|solid| self.reads(solid)),
                Role::Opaque(Opaque::Extent(solid, direction)) => {
                    self.reads(*solid);
                    waiting.extend(system.graph.variables(direction));
                }
                Role::Opaque(Opaque::Distance { point, path, .. }) => {
                    waiting.extend(system.graph.variables(&[*point, *path].concat()));
                }
                Role::Opaque(Opaque::Lowest(_)) => lowests.push(var),
                Role::Opaque(Opaque::Impulse(jumps)) => {
                    let surfaces: Vec<Expr> = jumps.iter().map(|jump| jump.surface).collect();
                    waiting.extend(system.graph.variables(&surfaces));
                }
                Role::Opaque(_) | Role::Assembled(_) | Role::Turns(_) | Role::Stretch | Role::Argument => {}
                _ => inputs.push(var),
            }
        }
        self.items.iter().for_each(|&item| inputs.extend(prover.item(item).inputs()));
        let is_pose_free = inputs.iter().all(|var| matches!(system.role(*var), Role::Tolerance));
        for &lowest in &lowests {
            inputs.extend(prover.tolerances_under(lowest).into_iter().filter(|&var| !system.is_play(var)));
        }
        inputs.sort_unstable();
        inputs.dedup();
        let weight = (tape.step_count() / TAPE_PER_STEP + self.visits / NODES_PER_STEP) as u64;
        Objective {
            weight,
            least: f64::NEG_INFINITY,
            tree,
            tape,
            outputs: self.outputs,
            asks_only_sign: vec![false; self.gaps.len()],
            gaps: self.gaps,
            inputs,
            lowests,
            is_pose_free,
            has_mesh: self
                .items
                .iter()
                .any(|it| system.model.shapes.get(it.0).is_some_and(|it| it.form.mesh().is_some())),
            needs: RefCell::default(),
        }
    }
}

impl Objective {
    /// For an expression of the system.
    pub fn new(prover: &Prover, expr: Expr) -> Self {
        let mut builder = Builder::new(prover);
        let tree = builder.any(expr, 1.0, 0);
        Self { least: prover.system().graph.span(expr).lo, ..builder.finish(tree) }
    }

    /// For a multiple of the gap between two solids.
    pub fn of_gap(prover: &Prover, pairs: PairSet, factor: f64) -> Self {
        let mut builder = Builder::new(prover);
        let tree = builder.gap(pairs, factor);
        builder.finish(tree).into_margin()
    }

    /// For a multiple of how far a solid reaches in a direction.
    pub fn of_extent(prover: &Prover, solid: Solid, direction: Vec3, factor: f64) -> Self {
        let mut builder = Builder::new(prover);
        let tree = builder.extent(solid, direction, factor);
        builder.finish(tree)
    }

    /// For a margin, which passes at about zero. Where any overlap fails it, depths are then left to the pieces.
    ///
    /// Bounds that show it to pass stay true. Those below may be too high, if it [`Self::may_understate_depth`].
    pub fn into_margin(mut self) -> Self {
        fn mark(bound: &Bound, offset: f64, marks: &mut [bool]) {
            match bound {
                &Bound::Gap(gap, factor) => marks[gap] = factor > 0.0 && offset <= 0.0,
                Bound::Sum(a, b) => {
                    if let (&Bound::Constant(value), rest) | (rest, &Bound::Constant(value)) = (&**a, &**b) {
                        mark(rest, offset + value, marks);
                    }
                }
                Bound::Least(parts) | Bound::Greatest(parts) => parts.iter().for_each(|part| mark(part, offset, marks)),
                _ => {}
            }
        }
        mark(&self.tree, 0.0, &mut self.asks_only_sign);
        self
    }

    /// Has the search go through the poses, and heed the `where`, even if the value is the same in all of them.
    pub fn over_poses(self) -> Self {
        Self { is_pose_free: false, ..self }
    }

    pub fn may_understate_depth(&self, prover: &Prover) -> bool {
        let is_compound = |set: &PairSet| {
            let other = set.second.as_ref().unwrap_or(&set.first);
            let pairs = set.first.iter().map(|&a| [a, a]).chain(other.iter().map(|&b| [b, b]));
            pairs.into_iter().any(|pair| prover.solids.is_compound(set, pair))
        };
        self.gaps.iter().zip(&self.asks_only_sign).any(|(set, &is_by_pieces)| is_by_pieces && is_compound(set))
    }

    /// Marks every variable that it depends on in a chart.
    pub fn needs(&self, chart: &Rc<Chart>, variables: usize) -> Needs {
        let mut known = self.needs.borrow_mut();
        if let Some((_, needs)) = known.iter().find(|(other, _)| Rc::ptr_eq(other, chart)) {
            return Rc::clone(needs);
        }
        let mut needs = vec![false; variables];
        let always = chart.given.iter().chain(chart.tangent.as_ref().map(|tangent| &tangent.of_drive));
        self.inputs.iter().chain(always).for_each(|var| needs[var.index()] = true);
        chart.spread_needs(&mut needs);
        known.push((Rc::clone(chart), needs.into()));
        Rc::clone(&known[known.len() - 1].1)
    }

    /// If it is a multiple of one clearance plus a constant: those two. The constant is rounded down.
    pub fn as_gap(&self) -> Option<(f64, f64)> {
        let (mut bound, mut offset) = (&self.tree, 0.0);
        while let Bound::Sum(a, b) = bound {
            let ((&Bound::Constant(value), rest) | (rest, &Bound::Constant(value))) = (&**a, &**b) else { return None };
            (bound, offset) = (rest, down(offset + value));
        }
        if let &Bound::Gap(0, factor) = bound { (factor > 0.0).then_some((factor, offset)) } else { None }
    }

    /// The clearances at its top, as in `clearance(a, b) >= 1 and …`.
    pub fn pair_sets(&self) -> &[Rc<PairSet>] {
        &self.gaps
    }
}
