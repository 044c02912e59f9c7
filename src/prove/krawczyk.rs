//! Encloses the solution of a plan over a box of its given variables, block by block.
//!
//! A block's solution is written `p(t) + C(t)·ε`, where `p` is its Taylor polynomial and `C` approximates the inverse of
//! its Jacobian. If `ε ↦ ε − F(p + C·ε)` is a contraction that maps `|ε| ≤ r` into itself, there is a solution for every
//! `t`, and no other in the tube over which the Jacobian was bounded. Later blocks see the error as `C·ε`, not as a box,
//! so it grows along a chain only as fast as the mechanism itself amplifies it.

use smallvec::SmallVec;

use crate::math::{Interval, Taylor, Var, up, with_slots};
use crate::solve::{Block, Column, Plan, Square, largest};

/// A solution that is known to lie in the box. The enclosure must be of that same solution.
pub struct Anchor<'a> {
    pub values: &'a [Interval],
    /// Where it lies, in the box's own coordinates, and how far off that may be.
    pub point: SmallVec<[f64; 4]>,
    pub doubt: f64,
}

pub struct Encloser<'a> {
    pub plan: &'a Plan,
    /// The total degree of the polynomials.
    pub degree: usize,
    pub anchor: Option<&'a Anchor<'a>>,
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

impl Encloser<'_> {
    /// Fills `values` for the plan's unknowns, starting from `centre`, which it refines.
    ///
    /// Fails with the first block that cannot be enclosed; the values of those before it are good.
    pub fn run(&self, centre: &mut [f64], values: &mut [Taylor]) -> Result<(), usize> {
        let mut tubes: Vec<Tube> = Vec::with_capacity(self.plan.blocks.len());
        let is_wanted =
            |block: &Block| self.needs.is_none_or(|needs| block.unknowns.iter().any(|var| needs[var.index()]));
        for block in &self.plan.blocks {
            match is_wanted(block).then(|| with_slots(|slots| self.enclose(block, centre, values, &tubes, slots))) {
                Some(None) => break,
                tube => tubes.push(tube.flatten().unwrap_or_default()),
            }
        }
        for (index, block) in self.plan.blocks.iter().enumerate() {
            for (column, var) in block.unknowns.iter().enumerate() {
                let polynomial = std::mem::replace(&mut values[var.index()], Taylor::unknown());
                if let Some(&radius) = tubes.get(index).and_then(|tube| tube.radii.get(column)) {
                    values[var.index()] = polynomial.widen(radius);
                }
            }
        }
        if tubes.len() == self.plan.blocks.len() { Ok(()) } else { Err(tubes.len()) }
    }

    fn enclose(
        &self,
        block: &Block,
        centre: &mut [f64],
        values: &mut [Taylor],
        tubes: &[Tube],
        slots: &mut Vec<Taylor>,
    ) -> Option<Tube> {
        let size = block.unknowns.len();
        block.solve(centre).then_some(())?;
        let slopes = block.slopes_at(centre);
        let inverse = block.own_slopes(&slopes).inverse()?;
        let misses = self.expand(block, centre, &inverse, values, slots);
        let radius_of =
            |var: Var| self.plan.owner(var).and_then(|(block, column)| tubes.get(block)?.radii.get(column).copied());

        let mut rough = misses.clone();
        for (entry, slope) in block.entries.iter().zip(&slopes) {
            rough[entry.row] += slope.abs() * radius_of(entry.var).unwrap_or(0.0);
        }
        let rough = inverse.times(&rough, f64::abs);
        let reach = |(var, rough): (&Var, &f64)| (2.0 * rough).max(self.distance_to_anchor(*var, &values[var.index()]));
        let mut reach: Column = block.unknowns.iter().zip(&rough).map(reach).collect();
        for _ in 0..4 {
            largest(reach.iter().copied()).is_finite().then_some(())?;
            let in_tube =
                |var: Var| match block.unknowns.binary_search(&var).ok().map(|c| reach[c]).or_else(|| radius_of(var)) {
                    Some(radius) => values[var.index()].clone().widen(radius),
                    None => values[var.index()].clone(),
                };
            let slopes: SmallVec<[&Taylor; 8]> = block.slopes.run(slots, in_tube).collect();
            let inverse = preconditioner(block, &slopes, &inverse);
            let errors = contract(block, &slopes, &inverse, &self.with_inherited(block, &slopes, tubes, &misses))?;
            let radius =
                |row: &[Taylor]| up(row.iter().zip(&errors).map(|(c, r)| c.magnitude() * r).sum::<f64>() * PAD);
            let radii: Column = inverse.chunks(size).map(radius).collect();
            if radii.iter().zip(&reach).all(|(radius, reach)| radius <= reach) {
                return Some(Tube { inverse, errors, radii });
            }
            reach.iter_mut().zip(radii).for_each(|(reach, radius)| *reach = reach.max(1.4 * radius));
        }
        None
    }

    /// Sets the unknowns to their Taylor polynomials, and bounds each row's residual there.
    fn expand(
        &self,
        block: &Block,
        centre: &[f64],
        inverse: &Square,
        values: &mut [Taylor],
        slots: &mut Vec<Taylor>,
    ) -> Column {
        block.unknowns.iter().for_each(|var| values[var.index()] = Taylor::constant(centre[var.index()]));
        let mut rounds = self.degree;
        if let Some(closed_form) = block.dyad.as_ref().or(block.on_line.as_ref()) {
            let parts: SmallVec<[&Taylor; 5]> = closed_form.run(slots, |var| values[var.index()].clone()).collect();
            let offset =
                |axis: usize| (centre[block.unknowns[axis].index()] - parts[axis].centre()) * parts[2 + axis].centre();
            let height = parts[4].sqrt();
            // A root that is too near zero comes back as a bare interval.
            if height.deviation().max(1e-3 * height.centre()) > 2.0 * height.remainder() {
                let height = height.scale((offset(0) + offset(1)).signum());
                for (axis, var) in block.unknowns.iter().enumerate() {
                    values[var.index()] = (parts[axis] + &(&height * parts[2 + axis])).polynomial();
                }
                rounds = 0;
            }
        }
        // Each round with the inverse at the centre gains one order.
        for round in 0.. {
            let residuals: SmallVec<[&Taylor; 8]> =
                block.residuals.rerun(slots, round == 0, |var| values[var.index()].clone()).collect();
            if round == rounds || residuals.iter().all(|residual| residual.magnitude() - residual.remainder() < 1e-15) {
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

    fn distance_to_anchor(&self, var: Var, polynomial: &Taylor) -> f64 {
        let Some(anchor) = self.anchor else { return 0.0 };
        let drift = polynomial.deviation() * anchor.doubt * (self.degree + 1) as f64;
        (polynomial.range_at(&anchor.point).widen(drift) - anchor.values[var.index()]).magnitude()
    }

    /// Adds to each row's miss what the errors of earlier blocks can do to it.
    fn with_inherited(&self, block: &Block, slopes: &[&Taylor], tubes: &[Tube], misses: &[f64]) -> Column {
        let mut gains: SmallVec<[Gain; 8]> = SmallVec::new();
        for (entry, &slope) in block.entries.iter().zip(slopes).filter(|(entry, _)| entry.column.is_none()) {
            let Some((source, column)) = self.plan.owner(entry.var) else { continue };
            let tube = &tubes[source];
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
        total
    }
}

/// The inverse of the Jacobian: as polynomials for a small block, and else its value at the centre.
fn preconditioner(block: &Block, slopes: &[&Taylor], at_centre: &Square) -> Vec<Taylor> {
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

/// An `r` with `misses + |I − J·C|·r < r`, which also shows that the map contracts.
fn contract(block: &Block, slopes: &[&Taylor], inverse: &[Taylor], misses: &[f64]) -> Option<Column> {
    let size = misses.len();
    let (mut spill, mut rest) = (Square::zeros(size), Square::zeros(size));
    let mut first = 0;
    for (row, entries) in block.entries.chunk_by(|a, b| a.row == b.row).enumerate() {
        for which in 0..size {
            let mut sum = Taylor::constant(-f64::from(row == which));
            for (entry, &slope) in entries.iter().zip(&slopes[first..]) {
                let Some(factor) = entry.column.map(|column| &inverse[column * size + which]) else { continue };
                if size > 2 { sum.add_scaled(factor.centre(), slope) } else { sum.add_scaled(1.0, &(slope * factor)) }
            }
            spill[(row, which)] = sum.magnitude();
            rest[(row, which)] = f64::from(row == which) - spill[(row, which)];
        }
        first += entries.len();
    }
    let least = 1e-9 * largest(misses.iter().copied());
    let errors = rest.solve(&misses.iter().map(|miss| miss * (1.0 + 1e-9) + least).collect::<Column>())?;
    let spilt = spill.times(&errors, |entry| entry);
    (0..size).all(|row| errors[row] > 0.0 && (misses[row] + spilt[row]) * PAD < errors[row]).then_some(errors)
}
