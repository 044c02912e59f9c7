//! Shows by algebra that an expression is zero whatever its variables are.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::graph::{Binary, Expr, Graph, Node, Unary};

/// For each product of atoms, in rising order, its coefficient and the summed size of all that went into that.
type Polynomial = BTreeMap<Vec<Expr>, (f64, f64)>;

/// Multiplying out stops here. The identities of planar things have a few dozen terms.
const MOST_TERMS: usize = 2000;
/// A coefficient that is this small beside its parts has cancelled but for rounding.
const CANCELLED: f64 = 1e-13;

fn term(atoms: Vec<Expr>, value: f64) -> Polynomial {
    Polynomial::from([(atoms, (value, value.abs()))])
}

fn add_term(sum: &mut Polynomial, atoms: Vec<Expr>, (value, size): (f64, f64), circles: &[[Expr; 2]]) {
    let squared = |&[_, sin]: &[Expr; 2]| atoms.windows(2).position(|pair| pair == [sin, sin]);
    if let Some((at, &[cos, _])) = circles.iter().find_map(|circle| Some((squared(circle)?, circle))) {
        let rest = [&atoms[..at], &atoms[at + 2..]].concat();
        let mut with_cosines = [&rest[..], &[cos, cos]].concat();
        with_cosines.sort_unstable();
        add_term(sum, rest, (value, size), circles);
        return add_term(sum, with_cosines, (-value, size), circles);
    }
    let entry = sum.entry(atoms).or_default();
    *entry = (entry.0 + value, entry.1 + size);
}

impl Graph {
    /// Whether `expr` multiplies out to nothing, given the cosine and the sine of each of some angles. Terms whose
    /// coefficients are below `noise` count as nothing. False says nothing.
    pub fn is_identically_zero(&self, expr: Expr, circles: &[[Expr; 2]], noise: f64) -> bool {
        let mut expanded: FxHashMap<Expr, Polynomial> = FxHashMap::default();
        for node in self.reachable(&[expr]) {
            let constant = |operand: Expr| match expanded[&operand].first_key_value() {
                None => Some(0.0),
                Some((atoms, &(value, _))) => (atoms.is_empty() && expanded[&operand].len() == 1).then_some(value),
            };
            let mut sum = Polynomial::new();
            let mut add = |operand: Expr, sign: f64| {
                for (atoms, &(value, size)) in &expanded[&operand] {
                    add_term(&mut sum, atoms.clone(), (sign * value, size), &[]);
                }
            };
            match self.node(node) {
                Node::Const(bits) => sum = term(Vec::new(), f64::from_bits(bits)),
                Node::Unary(Unary::Neg, a) => add(a, -1.0),
                Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                    add(a, 1.0);
                    add(b, if op == Binary::Add { 1.0 } else { -1.0 });
                }
                Node::Binary(Binary::Mul, a, b) if expanded[&a].len() * expanded[&b].len() <= MOST_TERMS => {
                    for (of_a, a) in &expanded[&a] {
                        for (of_b, b) in &expanded[&b] {
                            let mut atoms = [&of_a[..], of_b].concat();
                            atoms.sort_unstable();
                            add_term(&mut sum, atoms, (a.0 * b.0, a.1 * b.1), circles);
                        }
                    }
                }
                other => {
                    let folded = match other {
                        Node::Unary(op, a) => constant(a).map(|a| self.unary(op, self.constant(a))),
                        Node::Binary(op, a, b) => constant(a)
                            .zip(constant(b))
                            .map(|(a, b)| self.binary(op, self.constant(a), self.constant(b))),
                        _ => None,
                    };
                    sum = folded
                        .and_then(|it| self.value(it))
                        .map_or(term(vec![node], 1.0), |value| term(Vec::new(), value));
                }
            }
            sum.retain(|_, &mut (value, size)| value.abs() > CANCELLED * size || value.is_nan());
            expanded.insert(node, sum);
        }
        expanded[&expr].values().all(|(value, _)| value.abs() <= noise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Var;

    #[test]
    fn a_turn_keeps_lengths_and_a_kink_is_no_identity() {
        let graph = Graph::default();
        let [cos, sin, x] = [0, 1, 2].map(|index| graph.var(Var(index)));
        let frame = graph.planar_frame([x, x, Expr::ZERO], cos, sin);
        let [p, q] = [[0.3, 0.4, 0.0], [0.0; 3]].map(|point| graph.point_from(&frame, graph.vector(point)));
        let excess = |length: f64| graph.sub(graph.norm(graph.minus(p, q)), graph.constant(length));
        assert!(graph.is_identically_zero(excess(0.5), &[[cos, sin]], 1e-15));
        assert!(!graph.is_identically_zero(excess(0.5), &[], 1e-15));
        assert!(!graph.is_identically_zero(excess(0.500_001), &[[cos, sin]], 1e-15));
        assert!(!graph.is_identically_zero(graph.sub(graph.abs(x), x), &[], 1e-15));
    }
}
