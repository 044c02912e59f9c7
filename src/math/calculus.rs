//! Derivatives, taken on the graph.

use rustc_hash::FxHashMap;

use super::graph::{Binary, Expr, Graph, Node, Unary, Var};

/// With more variables than this, a gradient is found in one pass whatever its choices.
const MOST_FORWARD: usize = 32;

impl Graph {
    /// The partial derivatives of `expr` that are not identically zero, by rising variable.
    pub fn gradient(&self, expr: Expr) -> Vec<(Var, Expr)> {
        self.gradient_keeping(expr, |node| matches!(node, Node::Unary(Unary::Seam, _)))
    }

    /// The same, where each derivative of a choice is a choice of derivatives. Its enclosure then shrinks with its box,
    /// and a side that is not taken need have no value.
    pub fn gradient_by_cases(&self, expr: Expr) -> Vec<(Var, Expr)> {
        self.gradient_keeping(expr, |node| {
            matches!(node, Node::Select(..) | Node::Binary(Binary::Min | Binary::Max, ..))
        })
    }

    fn gradient_keeping(&self, expr: Expr, is_choice: impl Fn(Node) -> bool) -> Vec<(Var, Expr)> {
        let nodes = self.part(&[expr]).nodes;
        if nodes.iter().any(|own| is_choice(self.node(own.expr)))
            && let Some(vars) = Some(self.variables(&[expr])).filter(|vars| vars.len() <= MOST_FORWARD)
        {
            return vars
                .into_iter()
                .map(|var| (var, self.slope_by(expr, var)))
                .filter(|it| it.1 != Expr::ZERO)
                .collect();
        }
        let (mut weights, mut gradient) = (vec![Expr::ZERO; nodes.len()], Vec::new());
        weights[nodes.len() - 1] = Expr::ONE;
        for (place, current) in nodes.iter().enumerate().rev() {
            let (weight, node) = (weights[place], self.node(current.expr));
            if weight == Expr::ZERO {
                continue;
            } else if let Node::Var(var) = node {
                gradient.push((var, weight));
            }
            for (position, _) in own_operands(node).filter(|&(_, operand)| self.value(operand).is_none()) {
                let sum = &mut weights[current.operands[position] as usize];
                *sum = self.add(*sum, self.chain(current.expr, position, weight));
            }
        }
        gradient.sort_unstable();
        gradient
    }

    /// The slope by each variable, if `expr` is made of sums and of products with constants alone.
    pub fn constant_slopes(&self, expr: Expr) -> Option<FxHashMap<Var, f64>> {
        let nodes = self.part(&[expr]).nodes;
        let (mut weights, mut slopes) = (vec![0.0; nodes.len()], FxHashMap::default());
        weights[nodes.len() - 1] = 1.0;
        for (place, current) in nodes.iter().enumerate().rev() {
            let factors = match self.node(current.expr) {
                Node::Const(_) => continue,
                Node::Var(var) => {
                    slopes.insert(var, weights[place]);
                    continue;
                }
                Node::Unary(Unary::Neg, _) => [-1.0, 0.0],
                Node::Binary(Binary::Add, ..) => [1.0, 1.0],
                Node::Binary(Binary::Sub, ..) => [1.0, -1.0],
                Node::Binary(Binary::Mul, a, b) => {
                    self.value(b).map(|it| [it, 0.0]).or(self.value(a).map(|it| [0.0, it]))?
                }
                _ => return None,
            };
            (0..2).for_each(|position| {
                weights[current.operands[position] as usize] += weights[place] * factors[position]
            });
        }
        Some(slopes)
    }

    /// Whether `expr` is `var` times a positive constant, plus something without `var`.
    pub fn is_rising_in(&self, expr: Expr, var: Var) -> bool {
        let steps = |node| {
            matches!(
                self.node(node),
                Node::Select(..) | Node::Piece(..) | Node::Unary(Unary::Floor, _) | Node::Binary(Binary::Guard, ..)
            )
        };
        let slope =
            self.gradient(expr).into_iter().find(|&(other, _)| other == var).and_then(|(_, slope)| self.value(slope));
        slope.is_some_and(|slope| slope > 0.0) && !self.reachable(&[expr]).into_iter().any(steps)
    }

    /// The derivative of `expr` when each variable changes at `rate(var)`.
    pub fn derivative(&self, expr: Expr, mut rate: impl FnMut(Var) -> Expr) -> Expr {
        let nodes = self.part(&[expr]).nodes;
        let mut rates: Vec<Expr> = Vec::with_capacity(nodes.len());
        for current in &nodes {
            let of_operand = |position: usize| rates[current.operands[position] as usize];
            let total = match self.node(current.expr) {
                Node::Var(var) => rate(var),
                Node::Select(condition, ..) => self.select(condition, of_operand(1), of_operand(2)),
                Node::Binary(Binary::Min, a, b) => self.select(self.sub(b, a), of_operand(0), of_operand(1)),
                Node::Binary(Binary::Max, a, b) => self.select(self.sub(a, b), of_operand(0), of_operand(1)),
                node => {
                    let moving = own_operands(node).filter(|&(position, _)| of_operand(position) != Expr::ZERO);
                    self.sum(moving.map(|(position, _)| self.chain(current.expr, position, of_operand(position))))
                }
            };
            rates.push(total);
        }
        rates[nodes.len() - 1]
    }

    /// `weight` times the partial derivative of `expr` by its operand at `position`.
    fn chain(&self, expr: Expr, position: usize, weight: Expr) -> Expr {
        let zero = Expr::ZERO;
        let by_sign = |sign: Expr, when_positive: bool| {
            if when_positive { self.select(sign, weight, zero) } else { self.select(sign, zero, weight) }
        };
        match (self.node(expr), position) {
            (Node::Unary(Unary::Neg, _), _) | (Node::Binary(Binary::Sub, ..), 1) => self.neg(weight),
            (Node::Binary(Binary::Add | Binary::Sub, ..) | Node::Unary(Unary::Seam, _), _) => weight,
            (Node::Piece(spline, x, at), 0) => {
                self.mul(weight, self.piece(self.add_spline(self.spline(spline).derivative()), x, at))
            }
            (Node::Unary(Unary::Recip, _), _) => self.neg(self.mul(weight, self.square(expr))),
            (Node::Unary(Unary::Sqrt, _), _) => self.div(self.times(0.5, weight), expr),
            (Node::Unary(Unary::Sin, a), _) => self.mul(weight, self.cos(a)),
            (Node::Unary(Unary::Cos, a), _) => self.neg(self.mul(weight, self.sin(a))),
            (Node::Unary(Unary::Exp, _), _) => self.mul(weight, expr),
            (Node::Unary(Unary::Ln, a), _) => self.div(weight, a),
            (Node::Unary(Unary::Abs, a), _) => self.select(a, weight, self.neg(weight)),
            (Node::Binary(Binary::Mul, a, b), _) if a == b => self.mul(self.times(2.0, weight), a),
            (Node::Binary(Binary::Mul, a, b), _) => self.mul(weight, if position == 0 { b } else { a }),
            (Node::Binary(Binary::Atan2, y, x), _) => {
                let lever = if position == 0 { x } else { self.neg(y) };
                self.div(self.mul(weight, lever), self.add(self.square(x), self.square(y)))
            }
            (Node::Binary(Binary::Min, a, b), _) => by_sign(self.sub(b, a), position == 0),
            (Node::Binary(Binary::Max, a, b), _) => by_sign(self.sub(a, b), position == 0),
            (Node::Binary(Binary::Guard, condition, _), 1) => self.binary(Binary::Guard, condition, weight),
            (Node::Select(condition, ..), 1 | 2) => by_sign(condition, position == 1),
            (Node::Const(_) | Node::Var(_) | Node::Unary(Unary::Floor | Unary::Doubt, _), _) => zero,
            (Node::Binary(Binary::Guard, ..) | Node::Select(..) | Node::Piece(..), _) => zero,
        }
    }
}

/// The operands with their positions. That of a square stands once.
fn own_operands(node: Node) -> impl Iterator<Item = (usize, Expr)> {
    let is_square = matches!(node, Node::Binary(Binary::Mul, a, b) if a == b);
    node.operands().enumerate().take(if is_square { 1 } else { 3 })
}
