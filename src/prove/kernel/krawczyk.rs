//! Encloses the solution of a plan over a box of its given variables, block by block.
//!
//! A block's solution is written `p(t) + C(t)·ε`, where `p` is its Taylor polynomial and `C` approximates the inverse of
//! its Jacobian. If `ε ↦ ε − F(p + C·ε)` is a contraction that maps `|ε| ≤ r` into itself, there is a solution for every
//! `t`, and no other in the tube over which the Jacobian was bounded. Later blocks see the error as `C·ε`, not as a box,
//! so it grows along a chain only as fast as the mechanism itself amplifies it.
//!
//! Where `F` may step inside the tube, the step counts as a miss. The enclosure then holds the solutions on both sides.

use std::ops::Deref;

use smallvec::SmallVec;

use super::arithmetic::{Column, Interval, Square, Straddle, Taylor, Var, largest, up, with_slots};
use super::moving::Number;
use super::plan::{Equations, Plan};

/// Proposes solutions. Nothing that it says is believed.
pub trait Predictor<B> {
    /// A block's solution at the centre of the box. Blocks are asked for in order.
    fn centre(&mut self, block: &B) -> Option<Centre>;
    /// The solution all over the box, if there is a formula for it. `values` has all that the block reads.
    fn closed_form(&self, block: &B, values: &[Taylor], slots: &mut Vec<Taylor>) -> Option<[Taylor; 2]>;
    /// An `x` with `matrix·x = right`.
    fn solve(&self, matrix: &Square, right: &[f64]) -> Option<Column>;
}

pub struct Centre {
    pub unknowns: Column,
    /// Each entry of the Jacobian, and the inverse of its square part.
    pub slopes: SmallVec<[f64; 12]>,
    pub inverse: Square,
}

/// A solution that is known to lie in the box. The enclosure must be of that same solution.
pub(super) struct Tether<'a> {
    pub values: &'a [Interval],
    /// Where it lies, in the box's own coordinates, and how far off that may be.
    pub point: SmallVec<[f64; 4]>,
    pub doubt: f64,
}

pub(super) struct Krawczyk<'a, B, P> {
    pub plan: &'a Plan<B>,
    pub predictor: &'a mut P,
    /// The total degree of the polynomials.
    pub degree: usize,
    pub anchor: Option<&'a Tether<'a>>,
    /// The variables that are wanted, with all that they are worked out from. `None` for all.
    pub needs: Option<&'a [bool]>,
}

/// A block's error.
#[derive(Default)]
struct Tube {
    /// `C`, by rows.
    inverse: Vec<Taylor>,
    /// `r`
    errors: Column,
    /// `|C|·r`
    radii: Column,
}

/// A row, an earlier block and one of that block's `ε`, with the derivative of the row by it.
type Gain = ((usize, usize, usize), Taylor);

/// Covers the rounding of a sum of products of non-negative numbers.
const PAD: f64 = 1.0 + 1e-11;

/// A tube starts at so many times its first estimate, and grows by the second factor, so many times at most.
const FIRST_REACH: f64 = 2.0;
const GROWTH: f64 = 1.4;
const MOST_GROWTHS: usize = 4;
const MOST_TILTS: usize = 72;
/// Residuals below this are rounding, which no further round removes.
const CONVERGED: f64 = 1e-15;
/// The share by which the errors are asked to exceed the least that would do, so that the test is strict.
const SPARE: f64 = 1e-9;

impl<B: Deref<Target = Equations>, P: Predictor<B>> Krawczyk<'_, B, P> {
    /// Sets `values` for the plan's unknowns. At each point of the box they then hold a solution, which is the only one
    /// in its tube, and which is the anchor's at the anchor's point. What is not wanted, or not shown, is left unknown.
    ///
    /// Fails with the first block that cannot be enclosed; the values of those before it are good.
    pub fn run(&mut self, values: &mut [Taylor]) -> Result<(), usize> {
        let mut tubes: Vec<Tube> = Vec::with_capacity(self.plan.blocks().len());
        let (plan, needs) = (self.plan, self.needs);
        let is_wanted = |block: &B| needs.is_none_or(|needs| block.unknowns.iter().any(|var| needs[var.index()]));
        for block in plan.blocks() {
            match is_wanted(block).then(|| with_slots(|slots| self.enclose(block, values, &tubes, slots))) {
                Some(None) => break,
                tube => tubes.push(tube.flatten().unwrap_or_default()),
            }
        }
        for (index, block) in self.plan.blocks().iter().enumerate() {
            for (column, var) in block.unknowns.iter().enumerate() {
                let polynomial = std::mem::replace(&mut values[var.index()], Taylor::unknown());
                if let Some(&radius) = tubes.get(index).and_then(|tube| tube.radii.get(column)) {
                    values[var.index()] = polynomial.widen(radius);
                }
            }
        }
        if tubes.len() == self.plan.blocks().len() { Ok(()) } else { Err(tubes.len()) }
    }

    fn enclose(&mut self, block: &B, values: &mut [Taylor], tubes: &[Tube], slots: &mut Vec<Taylor>) -> Option<Tube> {
        let size = block.unknowns.len();
        let Centre { unknowns, slopes, inverse } = self.predictor.centre(block)?;
        let misses = self.expand(block, &unknowns, &inverse, values, slots);
        let radius_of =
            |var: Var| self.plan.owner(var).and_then(|(block, column)| tubes.get(block)?.radii.get(column).copied());

        let mut rough = misses.clone();
        for (entry, slope) in block.entries.iter().zip(&slopes) {
            rough[entry.row] += slope.abs() * radius_of(entry.var).unwrap_or(0.0);
        }
        let rough = inverse.times(&rough, f64::abs);
        let reach =
            |(var, rough): (&Var, &f64)| (FIRST_REACH * rough).max(self.distance_to_anchor(*var, &values[var.index()]));
        let mut reach: Column = block.unknowns.iter().zip(&rough).map(reach).collect();
        let mut is_tilted = false;
        for _ in 0..MOST_GROWTHS {
            largest(reach.iter().copied()).is_finite().then_some(())?;
            let in_tube =
                |var: Var| match block.unknowns.binary_search(&var).ok().map(|c| reach[c]).or_else(|| radius_of(var)) {
                    Some(radius) => values[var.index()].clone().widen(radius),
                    None => values[var.index()].clone(),
                };
            let slopes: SmallVec<[&Taylor; 8]> = block.slopes.run(slots, &in_tube).collect();
            let straddle = |var: Var| Straddle { point: values[var.index()].clone(), tube: in_tube(var) };
            let misses = match block.residuals.has_choices() {
                true => block.residuals.evaluate(straddle).iter().map(|it| it.point.magnitude()).collect(),
                false => misses.clone(),
            };
            let attempt = |inverse: Vec<Taylor>| {
                let misses = self.with_inherited(block, &slopes, tubes, &misses)?;
                let errors = contract(block, &slopes, &inverse, &misses, |it, right| self.predictor.solve(it, right))?;
                Some((inverse, errors))
            };
            // A constant inverse is far cheaper, but follows the Jacobian over only a small box.
            let constant = (!is_tilted).then(|| attempt(preconditioner(block, &slopes, &inverse))).flatten();
            is_tilted = constant.is_none() && size > 2;
            let (inverse, errors) =
                constant.or_else(|| attempt(tilted(block, &slopes, &inverse).filter(|_| is_tilted)?))?;
            let radius =
                |row: &[Taylor]| up(row.iter().zip(&errors).map(|(c, r)| c.magnitude() * r).sum::<f64>() * PAD);
            let radii: Column = inverse.chunks(size).map(radius).collect();
            if radii.iter().zip(&reach).all(|(radius, reach)| radius <= reach) {
                return Some(Tube { inverse, errors, radii });
            }
            reach.iter_mut().zip(radii).for_each(|(reach, radius)| *reach = reach.max(GROWTH * radius));
        }
        None
    }

    /// Sets the unknowns to their Taylor polynomials, and bounds each row's residual there.
    fn expand(
        &self,
        block: &B,
        centre: &[f64],
        inverse: &Square,
        values: &mut [Taylor],
        slots: &mut Vec<Taylor>,
    ) -> Column {
        block.unknowns.iter().zip(centre).for_each(|(var, &value)| values[var.index()] = Taylor::constant(value));
        let mut rounds = self.degree;
        if let Some(solution) = self.predictor.closed_form(block, values, slots) {
            block.unknowns.iter().zip(solution).for_each(|(var, value)| values[var.index()] = value.polynomial());
            rounds = 0;
        }
        // Each round with the inverse at the centre gains one order.
        for round in 0.. {
            let residuals: SmallVec<[&Taylor; 8]> =
                block.residuals.rerun(slots, round == 0, |var| values[var.index()].clone()).collect();
            if round == rounds
                || residuals.iter().all(|residual| residual.magnitude() - residual.remainder() < CONVERGED)
            {
                return residuals.iter().map(|residual| residual.magnitude()).collect();
            }
            for (column, var) in block.unknowns.iter().enumerate() {
                let mut value = std::mem::replace(&mut values[var.index()], Taylor::unknown());
                for (row, residual) in residuals.iter().enumerate().filter(|&(row, _)| inverse[(column, row)] != 0.0) {
                    value.add_scaled(-inverse[(column, row)], residual);
                }
                values[var.index()] = value.polynomial();
            }
        }
        Column::new()
    }

    /// A tube of this radius holds the anchor.
    fn distance_to_anchor(&self, var: Var, polynomial: &Taylor) -> f64 {
        let Some(anchor) = self.anchor else { return 0.0 };
        let drift = polynomial.deviation() * anchor.doubt * (self.degree + 1) as f64;
        (polynomial.range_at(&anchor.point).widen(drift) - anchor.values[var.index()]).magnitude()
    }

    /// Adds to each row's miss what the errors of earlier blocks can do to it. `None` if one of those was left out.
    fn with_inherited(&self, block: &Equations, slopes: &[&Taylor], tubes: &[Tube], misses: &[f64]) -> Option<Column> {
        let mut gains: SmallVec<[Gain; 8]> = SmallVec::new();
        for (entry, &slope) in block.entries.iter().zip(slopes).filter(|(entry, _)| entry.column.is_none()) {
            let Some((source, column)) = self.plan.owner(entry.var) else { continue };
            let tube = Some(&tubes[source]).filter(|tube| !tube.errors.is_empty())?;
            for (which, factor) in tube.inverse[column * tube.errors.len()..][..tube.errors.len()].iter().enumerate() {
                let key = (entry.row, source, which);
                match gains.iter_mut().rev().take_while(|gain| gain.0.0 == entry.row).find(|gain| gain.0 == key) {
                    Some((_, gain)) => gain.add_scaled(1.0, &(slope * factor)),
                    None => gains.push((key, slope * factor)),
                }
            }
        }
        let mut total = Column::from_slice(misses);
        gains
            .iter()
            .for_each(|&((row, source, which), ref gain)| total[row] += gain.magnitude() * tubes[source].errors[which]);
        Some(total)
    }
}

/// The inverse of the Jacobian: as polynomials for a small block, and else its value at the centre.
fn preconditioner(block: &Equations, slopes: &[&Taylor], at_centre: &Square) -> Vec<Taylor> {
    let zero = Taylor::constant(0.0);
    let own = |row: usize, column: usize| {
        let index = block.entries.iter().position(|entry| entry.row == row && entry.column == Some(column));
        index.map_or(&zero, |index| slopes[index])
    };
    match block.unknowns.len() {
        1 => vec![own(0, 0).clone().polynomial().recip().polynomial()],
        2 => {
            let (a, b, c, d) = (own(0, 0), own(0, 1), own(1, 0), own(1, 1));
            let scale = (&(a * d) - &(b * c)).polynomial().recip();
            let entry = |slope: &Taylor, scale: &Taylor| (slope * scale).polynomial();
            let opposite = -&scale;
            vec![entry(d, &scale), entry(b, &opposite), entry(c, &opposite), entry(a, &scale)]
        }
        _ => at_centre.entries.iter().map(|&entry| Taylor::constant(entry)).collect(),
    }
}

/// The inverse to first order, `C − C·(J − J₀)·C`. `None` with one variable, where short steps are cheaper, or very many.
fn tilted(block: &Equations, slopes: &[&Taylor], at_centre: &Square) -> Option<Vec<Taylor>> {
    let basis = slopes.iter().map(|slope| slope.basis()).find(|basis| (2..=MOST_TILTS).contains(&basis.variables()))?;
    let size = at_centre.size;
    let change = |axis: usize| {
        let (mut pushed, mut change) = (vec![0.0; size * size], vec![0.0; size * size]);
        let add = |sums: &mut [f64], factor: f64, row: &[f64]| {
            sums.iter_mut().zip(row).for_each(|(sum, it)| *sum += factor * it)
        };
        for (entry, slope) in block.entries.iter().zip(slopes) {
            let Some(column) = entry.column else { continue };
            add(&mut pushed[entry.row * size..], slope.slope(axis), &at_centre.entries[column * size..][..size]);
        }
        for (index, &entry) in at_centre.entries.iter().enumerate() {
            add(&mut change[index / size * size..], -entry, &pushed[index % size * size..][..size]);
        }
        change
    };
    let changes: Vec<Vec<f64>> = (0..basis.variables()).map(change).collect();
    let entry = |(index, &centre): (usize, &f64)| {
        Taylor::affine(basis, centre, changes.iter().map(|it: &Vec<f64>| it[index]).enumerate())
    };
    Some(at_centre.entries.iter().enumerate().map(entry).collect())
}

/// An `r` with `misses + |I − J·C|·r < r`, which also shows that the map contracts.
fn contract(
    block: &Equations,
    slopes: &[&Taylor],
    inverse: &[Taylor],
    misses: &[f64],
    solve: impl Fn(&Square, &[f64]) -> Option<Column>,
) -> Option<Column> {
    let size = misses.len();
    let (mut spill, mut rest) = (Square::zeros(size), Square::zeros(size));
    let mut first = 0;
    for (row, entries) in block.entries.chunk_by(|a, b| a.row == b.row).enumerate() {
        for which in 0..size {
            let mut sum = Taylor::constant(-f64::from(row == which));
            for (entry, &slope) in entries.iter().zip(&slopes[first..]) {
                let Some(factor) = entry.column.map(|column| &inverse[column * size + which]) else { continue };
                sum.add_product(factor, slope);
            }
            spill[(row, which)] = sum.magnitude();
            rest[(row, which)] = f64::from(row == which) - spill[(row, which)];
        }
        first += entries.len();
    }
    let least = SPARE * largest(misses.iter().copied());
    let errors = solve(&rest, &misses.iter().map(|miss| miss * (1.0 + SPARE) + least).collect::<Column>())?;
    let spilt = spill.times(&errors, |entry| entry);
    (0..size).all(|row| errors[row] > 0.0 && (misses[row] + spilt[row]) * PAD < errors[row]).then_some(errors)
}
