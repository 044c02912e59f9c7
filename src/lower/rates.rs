//! `rate`: the derivatives of the unknowns are further unknowns, and those of the equations further equations.

use rustc_hash::FxHashMap;

use super::{Opaque, Role, Row, System};
use crate::math::{Expr, Var};
use crate::units::Dim;

/// One derivative of everything that moves.
pub struct Layer {
    /// The drives that it is taken along, in rising order; none for the tangent of a one-drive motion, whose length
    /// is left open.
    pub along: Vec<usize>,
    /// The derivative of each unknown.
    pub slopes: FxHashMap<Var, Var>,
    /// The derivative of each of the system's rows.
    pub rows: Vec<Row>,
}

/// A place where the measure under a `rate` may jump.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The measure, and the drive that the rate is taken along.
    pub measure: Expr,
    pub drive: usize,
    /// Zero at the place.
    pub surface: Expr,
    /// How far something jumps there.
    pub step: Expr,
    pub source: JumpSource,
}

#[derive(Clone, Copy, Debug)]
pub enum JumpSource {
    /// The step is the measure's own. The drive crosses the surface forward where this is positive.
    Measure { pace: Expr },
    /// The step is in the derivative of an equation, which the measure may be worked out from.
    Row { row: usize },
    /// The measure is itself a rate that has no bound there.
    Impulse,
}

impl System<'_> {
    /// Writes every `rate` in the unknowns. No row may be added afterwards.
    pub fn lower_rates(&mut self) {
        let mut rates: FxHashMap<Var, Expr> = FxHashMap::default();
        let mut copied = FxHashMap::default();
        for var in self.vars() {
            let Role::Opaque(opaque) = self.role(var).clone() else { continue };
            let graph = &self.graph;
            let mut resolve =
                |expr| graph.import(graph, expr, &mut copied, |v| rates.get(&v).copied().unwrap_or(graph.var(v)));
            let resolved = match opaque {
                Opaque::Lowest(measure) => Opaque::Lowest(resolve(measure)),
                Opaque::Extent(solid, direction) => Opaque::Extent(solid, direction.map(resolve)),
                Opaque::Rate(measure, drive) => {
                    let measure = resolve(measure);
                    let scaled = self.derivative(measure, Some(drive));
                    let smooth = self.graph.times(1.0 / self.variable(self.drives[drive]).unit, scaled);
                    let jumps = self.jumps(measure, drive);
                    // The rate's own variable lives on as its impulse.
                    rates.insert(
                        var,
                        if jumps.is_empty() { smooth } else { self.graph.add(smooth, self.graph.var(var)) },
                    );
                    Opaque::Impulse(jumps)
                }
                _ => continue,
            };
            self.variables[var.index()].role = Role::Opaque(resolved);
        }
        for symbol in self.symbols.iter_mut().flatten() {
            if let crate::math::Node::Var(var) = self.graph.node(*symbol) {
                *symbol = rates.get(&var).copied().unwrap_or(*symbol);
            }
        }
        if !rates.is_empty() {
            self.copied.borrow_mut().clear();
        }
    }

    /// Every place where `measure` may jump as the mechanism moves.
    fn jumps(&mut self, measure: Expr, drive: usize) -> Vec<Jump> {
        let moves = |system: &Self, surface: Expr| !system.gradient(surface).is_empty();
        let mut jumps = Vec::new();
        for switch in self.graph.switches(measure) {
            if moves(self, switch.surface) {
                let source = JumpSource::Measure { pace: self.derivative(switch.crossing, Some(drive)) };
                jumps.push(Jump { measure, drive, surface: switch.surface, step: switch.step, source });
            }
        }
        let mut orders = Vec::new();
        for var in self.graph.variables(&[measure]) {
            match self.role(var) {
                Role::Opaque(Opaque::Impulse(inner)) => {
                    jumps.extend(inner.iter().map(|&jump| Jump { source: JumpSource::Impulse, ..jump }))
                }
                &Role::Slope { layer, .. } => orders.push(self.layers[layer].along.len()),
                _ => {}
            }
        }
        // A kink in an equation makes the derivatives of the unknowns jump.
        let highest = orders.into_iter().max().unwrap_or(0);
        for own in self.layers.iter().filter(|it| (1..=highest).contains(&it.along.len())) {
            for (row, derived) in own.rows.iter().enumerate() {
                let switches = self.graph.switches(derived.residual).into_iter().filter(|it| moves(self, it.surface));
                let source = JumpSource::Row { row };
                jumps.extend(switches.map(|it| Jump { measure, drive, surface: it.surface, step: it.step, source }));
            }
        }
        jumps
    }

    /// Adds the layer that tells which way a drive runs where it is no coordinate of the motion.
    pub fn lower_tangent(&mut self) {
        self.layer(Vec::new());
    }

    /// The derivative along a drive, or along the tangent.
    fn derivative(&mut self, expr: Expr, drive: Option<usize>) -> Expr {
        let mut rates = FxHashMap::default();
        for var in self.graph.variables(&[expr]) {
            let (of, mut along) = match (self.role(var), drive) {
                (Role::Drive(_), Some(drive)) => {
                    rates.insert(var, if self.drives[drive] == var { Expr::ONE } else { Expr::ZERO });
                    continue;
                }
                (&Role::Slope { of, layer }, _) => (of, self.layers[layer].along.clone()),
                (role, _) if role.moves() => (var, Vec::new()),
                _ => continue,
            };
            along.extend(drive);
            along.sort_unstable();
            let layer = self.layer(along);
            rates.insert(var, self.graph.var(self.layers[layer].slopes[&of]));
        }
        self.graph.derivative(expr, |var| rates.get(&var).copied().unwrap_or(Expr::ZERO))
    }

    fn layer(&mut self, along: Vec<usize>) -> usize {
        if let Some(known) = self.layers.iter().position(|layer| layer.along == along) {
            return known;
        }
        let (drive, rest) = along.split_last().map_or((None, &[][..]), |(&drive, rest)| (Some(drive), rest));
        let mut rows = if rest.is_empty() {
            self.rows.clone()
        } else {
            let parent = self.layer(rest.to_vec());
            self.layers[parent].rows.clone()
        };
        let layer = self.layers.len();
        let mut slopes = FxHashMap::default();
        for of in self.vars() {
            if self.role(of).moves() && (drive.is_none() || !matches!(self.role(of), Role::Drive(_))) {
                slopes.insert(of, self.add_variable(String::new(), Role::Slope { of, layer }, Dim::NONE, 0.0));
            }
        }
        self.layers.push(Layer { along, slopes, rows: Vec::new() });
        for row in &mut rows {
            row.residual = self.derivative(row.residual, drive);
            (row.miss, row.side, row.bar, row.gradient) = (row.residual, None, None, self.gradient(row.residual));
        }
        self.layers[layer].rows = rows;
        layer
    }
}
