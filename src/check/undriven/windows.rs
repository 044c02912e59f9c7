//! Looks for a narrow window in which an undriven freedom changes a measure that is level everywhere else.
//!
//! Such a measure hides a part that does change: one side of a `min`, a condition, or a pair that is not the nearest.
//! Each of those is a lead. A compass search follows it over the freedoms, the drives and the tolerances to where it
//! takes over, so the width of the window does not matter.

use rustc_hash::FxHashSet;

use super::Watched;
use super::roaming::{LEAST_STRIDE, Rover};
use crate::check::evaluator::Evaluator;
use crate::lower::{Cause, Opaque, PairSet, Role, Row};
use crate::math::{Binary, Expr, Interval, Node, Unary, Var};
use crate::model::{ConstraintKind, Solid};
use crate::prove::{Cell, Objective};
use crate::solve::{Jitter, State};

/// Leads beyond this many, the farthest from taking over, are not followed.
const MOST_LEADS: usize = 32;
/// The pairs of one clearance that are looked at for leads.
const MOST_PAIRS: usize = 4096;
/// A lead is followed from its best pose on so many of the paths.
const STARTS: usize = 3;
/// The poses that one search may try, for each of its axes.
const TRIES: usize = 160;
/// In radians or in the system's lengths. A window of the resolution's own width is wider.
const SHORTEST: f64 = 1e-8;
/// How far a freedom is followed, in the same units: hundreds of turns, or of the mechanism's sizes.
const FARTHEST: f64 = 4096.0;
/// The share of a rival that is left out of a lead. It keeps a slope there after the lead has taken over.
const SLOPE: f64 = 1e-3;
/// How far past its edge a gate is tried, as a share of how far off it began.
const AJAR: f64 = 1e-5;

/// A hidden part of a measure. It is nearer to taking over where `own − rival` is less.
struct Lead {
    own: Objective,
    /// An index into the rivals. Without one, `own` takes over at zero, from either side.
    rival: Option<usize>,
    holds: Vec<Var>,
    /// Whether it follows only the drives and tolerances, and may let the holds take effect.
    is_gate: bool,
}

#[derive(Default)]
struct Leads {
    leads: Vec<Lead>,
    rivals: Vec<Objective>,
}

impl Evaluator<'_> {
    /// The holds that change a measure in some window, if one is found.
    pub(super) fn window(&self, watched: &Watched, holds: &[Var]) -> Option<Vec<Var>> {
        let Leads { leads, rivals } = self.leads(watched.measure, holds);
        let score = |lead: &Lead, state: &[f64]| {
            let pose = Cell::of_state(state);
            let rival = lead.rival.map_or(0.0, |rival| watched.inquiry.estimate(&rivals[rival], &pose));
            watched.inquiry.estimate(&lead.own, &pose) - (1.0 - SLOPE) * rival
        };
        let mut trails: Vec<(f64, &Lead, f64, Vec<State>)> = Vec::new();
        for lead in &leads {
            let paths = self.paths(&lead.holds);
            let own = |state: &State| watched.inquiry.estimate(&lead.own, &Cell::of_state(state));
            let varies = |path: &Vec<State>| {
                let (first, mut others) = (own(&path[0]), path[1..].iter().step_by(1 + path.len() / 3).map(own));
                others.any(|other| (other - first).abs() > 1e-9 * first.abs().max(other.abs()).max(1e-3))
            };
            if !lead.is_gate && !paths.iter().rev().step_by(2).any(varies) {
                continue;
            }
            let sign = if lead.rival.is_none() && own(&paths[0][0]) < 0.0 { -1.0 } else { 1.0 };
            let best = |path: &Vec<State>| {
                let scored = path.iter().map(|state| (sign * score(lead, state), state));
                scored.filter(|it| !it.0.is_nan()).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| (it.0, it.1.clone()))
            };
            let mut starts: Vec<(f64, State)> = paths.iter().filter_map(best).collect();
            starts.sort_by(|a, b| a.0.total_cmp(&b.0));
            if let Some(&(least, _)) = starts.first() {
                trails.push((least, lead, sign, starts.into_iter().take(STARTS).map(|it| it.1).collect()));
            }
        }
        trails.sort_by(|a, b| a.0.total_cmp(&b.0));
        let opens = |(_, lead, sign, starts): &(f64, &Lead, f64, Vec<State>)| {
            let to_its_end = |start: &State| self.follow(watched, lead, start, |state| sign * score(lead, state));
            // Another gate may shut again soon after this one opens.
            let just_past = |start: &State| {
                let past = AJAR * score(lead, start).abs();
                self.follow(watched, lead, start, |state| (sign * score(lead, state) + past).abs())
            };
            starts.iter().any(to_its_end) || lead.is_gate && starts.first().is_some_and(just_past)
        };
        trails.into_iter().take(MOST_LEADS).find(opens).map(|(_, lead, ..)| lead.holds.clone())
    }

    /// Goes downhill on `score`, and tells whether a move of the freedoms alone changed the measure on the way.
    fn follow(&self, watched: &Watched, lead: &Lead, start: &State, score: impl Fn(&[f64]) -> f64) -> bool {
        let (system, motion) = (self.system(), &self.prover.motion);
        let Some(chart) = self.prover.atlas.chart(&system.drives, start) else { return false };
        let free = lead.holds.iter().map(|&hold| (hold, Interval::point(start[hold.index()]).widen(FARTHEST), 0.1));
        let given = system.drives.iter().zip(&motion.ranges).chain(system.tolerances.iter().zip(&motion.builds));
        let matters =
            |var: Var| [&lead.own, &watched.objective].iter().any(|it| !self.prover.among(it, &[var]).is_empty());
        let given = given.filter(|(var, _)| matters(**var)).map(|(&var, &range)| (var, range, range.width() / 8.0));
        let mut axes: Vec<(Var, Interval, f64)> = free.chain(given).collect();
        let (mut here, mut least, mut held) = (start.clone(), score(start), watched.value(start));
        for turn in 0..TRIES * axes.len() {
            let index = turn % axes.len();
            let (var, range, stride) = axes[index];
            if stride.abs() < SHORTEST {
                continue;
            }
            let target = range.nearest(here[var.index()] + stride);
            let mut walk = chart.plan.walk(&here, &[(var, target)], |state| chart.strain(state) <= 1.0);
            chart.rates.iter().for_each(|rates| _ = rates.solve(&mut walk.state));
            let found = if walk.has_arrived { score(&walk.state) } else { f64::NAN };
            let is_free = index < lead.holds.len();
            if is_free && walk.has_arrived && stride.abs() >= LEAST_STRIDE && watched.differs(&walk.state, &here, held)
            {
                return true;
            }
            if found < least {
                (least, held, here) = (found, watched.value(&walk.state), walk.state);
                axes[index].2 *= 2.0;
            } else {
                axes[index].2 *= -0.5;
            }
        }
        let ways = Rover::new(self, &lead.holds).both_ways(&here, 8, &mut Jitter::new(), 1);
        ways.iter().any(|path| watched.changes_along(path))
    }

    /// Those of a measure, and of the equations that its pose comes from, that any of `holds` can change or be let through by.
    fn leads(&self, measure: Expr, holds: &[Var]) -> Leads {
        let (system, graph, prover) = (self.system(), &self.system().graph, self.prover);
        let (mut leads, mut rivals) = (Vec::new(), Vec::new());
        let (mut gates, given) = (Vec::new(), [&system.drives[..], &system.tolerances].concat());
        let mut add_either = |own: Objective, rival: Option<usize>, may_gate: bool| {
            let moved = prover.among(&own, holds);
            if !moved.is_empty() {
                leads.push(Lead { own, rival, holds: moved, is_gate: false });
            } else if may_gate && !prover.among(&own, &given).is_empty() {
                gates.push(Lead { own, rival, holds: holds.to_vec(), is_gate: true });
            }
        };
        let is_written = |cause: Cause| matches!(cause, Cause::Constraint(it) if matches!(system.model.constraints[it].kind, ConstraintKind::Equation));
        let (written, built): (Vec<_>, Vec<_>) = system.rows.iter().partition(|row| is_written(row.cause));
        let residuals = |rows: &[&Row]| rows.iter().map(|row| row.residual).collect::<Vec<_>>();
        // The roots and quotients of a mate lead only to where its formula is singular.
        let of_mates: FxHashSet<Expr> = graph.reachable(&residuals(&built)).into_iter().collect();
        let reached = graph.reachable(&[residuals(&written), vec![measure]].concat());
        for expr in reached.into_iter().filter(|expr| !of_mates.contains(expr)) {
            let node = graph.node(expr);
            let may_gate = !matches!(
                node,
                Node::Var(_) | Node::Binary(Binary::Guard, ..) | Node::Unary(Unary::Sqrt | Unary::Floor, _)
            );
            let mut add = |own: Objective, rival: Option<usize>| add_either(own, rival, may_gate);
            match node {
                Node::Binary(Binary::Min | Binary::Max, a, b) => add(self.objective(graph.sub(a, b)), None),
                Node::Select(a, ..)
                | Node::Binary(Binary::Guard, a, _)
                | Node::Unary(Unary::Abs | Unary::Exp | Unary::Recip | Unary::Sqrt, a) => add(self.objective(a), None),
                Node::Unary(Unary::Floor, a) => {
                    // Far enough in either direction lies the next step.
                    for end in [-FARTHEST, FARTHEST] {
                        add(self.objective(graph.sub(a, graph.constant(end))), None);
                    }
                }
                Node::Piece(spline, _, at) => {
                    // A table is level before its first knot and after its last.
                    let knots = &graph.spline(spline).knots;
                    for &knot in knots.iter().step_by(1 + knots.len() / MOST_LEADS).chain(knots.last()) {
                        add(self.objective(graph.sub(at, graph.constant(knot))), None);
                    }
                }
                Node::Var(var) => match *system.role(var) {
                    Role::Opaque(Opaque::Clearance(query)) => {
                        rivals.push(self.objective(expr));
                        let pairs = self.loose_pairs(&prover.solids.pairs(query), holds);
                        let rival = Some(rivals.len() - 1);
                        pairs.into_iter().for_each(|pair| add(Objective::of_gap(prover, pair, 1.0), rival));
                    }
                    Role::Opaque(Opaque::Overlap(a, b)) => {
                        let set = prover.solids.pairs(crate::model::GapQuery::Between(a, b));
                        let pairs = self.loose_pairs(&set, holds);
                        pairs.into_iter().for_each(|pair| add(Objective::of_gap(prover, pair, 1.0), None));
                    }
                    Role::Opaque(Opaque::Extent(solid, direction)) => {
                        rivals.push(self.objective(graph.neg(expr)));
                        let parts: Vec<Solid> =
                            prover.solids.items(solid).into_iter().map(|it| prover.solids.solid(it)).collect();
                        for part in parts {
                            add(Objective::of_extent(prover, part, direction, -1.0), Some(rivals.len() - 1));
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        leads.append(&mut gates);
        Leads { leads, rivals }
    }

    /// Each pair of a set, as a set of its own, in which a held freedom moves an item.
    fn loose_pairs(&self, set: &PairSet, holds: &[Var]) -> Vec<PairSet> {
        let (solids, second) = (&self.prover.solids, set.second.as_ref().unwrap_or(&set.first));
        let is_loose = |item: usize| {
            let reach = Objective::of_extent(self.prover, solids.solid(item), [Expr::ONE, Expr::ZERO, Expr::ZERO], 1.0);
            !self.prover.among(&reach, holds).is_empty()
        };
        let loose: Vec<bool> = (0..solids.count()).map(is_loose).collect();
        let counts = |a: usize, b: usize| {
            (loose[a] || loose[b]) && (set.second.is_some() || a < b) && solids.counts(set, [a, b])
        };
        let pairs = set.first.iter().flat_map(|&a| second.iter().filter(move |&&b| counts(a, b)).map(move |&b| [a, b]));
        let alone = |[a, b]: [usize; 2]| PairSet::between(vec![a], vec![b]);
        pairs.take(MOST_PAIRS).map(alone).collect()
    }
}
