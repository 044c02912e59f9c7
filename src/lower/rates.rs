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
    /// Those that hold the actuators, in a layer that lets the drives go.
    pub holding: Vec<Row>,
}

impl System<'_> {
    /// Writes every `rate` in the unknowns, and every load if something `can_hold` it. No row may be added afterwards.
    pub fn lower_rates(&mut self, can_hold: bool) {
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
                Opaque::Distance { curve, point, path } => Opaque::Distance { curve, point: point.map(resolve), path },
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
                Opaque::Load(what) if can_hold => {
                    let load = self.lower_load(what);
                    rates.insert(var, load);
                    continue;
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

    /// Adds the layer that tells which way a drive runs where it is no coordinate of the motion.
    pub fn lower_tangent(&mut self) {
        self.layer(Vec::new());
    }

    pub fn has_tangent(&self) -> bool {
        self.layers.iter().any(|layer| layer.along.is_empty())
    }

    /// The derivative along a drive, or along the tangent.
    pub(super) fn derivative(&mut self, expr: Expr, drive: Option<usize>) -> Expr {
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
        self.layers.push(Layer { along, slopes, rows: Vec::new(), holding: Vec::new() });
        for row in &mut rows {
            row.residual = self.derivative(row.residual, drive);
            (row.miss, row.side, row.bar, row.gradient) = (row.residual, None, None, self.gradient(row.residual));
        }
        self.layers[layer].rows = rows;
        layer
    }
}
