//! A hash-consed graph of scalar expressions, with constant folding.

use std::cell::{Cell, RefCell};
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use super::{Binary, Unary, Var};
use super::{Scalar, Spline};

/// A node of a [`Graph`]. Operands always have smaller ids than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expr(pub(super) u32);

impl Expr {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of an `f64`.
    Const(u64),
    Var(Var),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    /// The second operand where the first is at least zero; the third elsewhere.
    Select(Expr, Expr, Expr),
    /// At the first operand, the piece of a spline that holds the second. The two are equal unless a piece is forced.
    Piece(SplineId, Expr, Expr),
}

/// A spline of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SplineId(pub(super) u32);

impl Node {
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Expr> {
        let (operands, count) = match self {
            Self::Const(_) | Self::Var(_) => ([Expr::ZERO; 3], 0),
            Self::Unary(_, a) => ([a; 3], 1),
            Self::Binary(_, a, b) | Self::Piece(_, a, b) => ([a, b, b], 2),
            Self::Select(c, a, b) => ([c, a, b], 3),
        };
        operands.into_iter().take(count)
    }

    /// The same operation on other operands.
    pub fn map(self, mut new: impl FnMut(Expr) -> Expr) -> Self {
        match self {
            Self::Const(_) | Self::Var(_) => self,
            Self::Unary(op, a) => Self::Unary(op, new(a)),
            Self::Binary(op, a, b) => Self::Binary(op, new(a), new(b)),
            Self::Select(c, a, b) => Self::Select(new(c), new(a), new(b)),
            Self::Piece(spline, x, at) => Self::Piece(spline, new(x), new(at)),
        }
    }
}

/// A node is found again in a short list that hangs on its newest operand. That is near at hand, where the place in a
/// large hash table is not.
#[derive(Clone, Copy, Debug)]
struct Entry {
    node: Node,
    /// The head of its own list, and the next in the list that it is in. Zero ends a list.
    user: Expr,
    sibling: Expr,
}

const LONGEST_LIST: usize = 8;

/// Builders take `&self`, so that calls nest. No traversal recurses, so depth is no danger.
#[derive(Clone, Debug)]
pub struct Graph {
    entries: RefCell<Vec<Entry>>,
    /// The nodes whose lists were full.
    unlisted: RefCell<FxHashMap<Node, Expr>>,
    constants: RefCell<FxHashMap<u64, Expr>>,
    /// The node of each variable, or zero. They are many and numbered densely, so they are not hashed.
    vars: RefCell<Vec<Expr>>,
    /// Each with the first that has the same knots.
    pub(super) splines: RefCell<Vec<(Arc<Spline>, SplineId)>>,
    /// Room for a walk to note the place of each node that it finds.
    pub(super) places: RefCell<Vec<u32>>,
    has_floors: Cell<bool>,
}

impl Default for Graph {
    fn default() -> Self {
        let (entries, unlisted, constants, vars, splines, places, has_floors) = Default::default();
        let graph = Self { entries, unlisted, constants, vars, splines, places, has_floors };
        for value in [0.0, 1.0] {
            graph.push(Node::Const(f64::to_bits(value)), Expr::ZERO);
        }
        graph
    }
}

impl Graph {
    pub(super) fn intern(&self, node: Node) -> Expr {
        let newest = node.operands().max().unwrap_or(Expr::ZERO).index();
        let head = self.entries.borrow()[newest].user;
        let mut next = head;
        for _ in 0..LONGEST_LIST {
            if next == Expr::ZERO {
                let new = self.push(node, head);
                self.entries.borrow_mut()[newest].user = new;
                return new;
            }
            let entry = self.entries.borrow()[next.index()];
            if entry.node == node {
                return next;
            }
            next = entry.sibling;
        }
        *self.unlisted.borrow_mut().entry(node).or_insert_with(|| self.push(node, Expr::ZERO))
    }

    fn push(&self, node: Node, sibling: Expr) -> Expr {
        let mut entries = self.entries.borrow_mut();
        entries.push(Entry { node, user: Expr::ZERO, sibling });
        Expr(entries.len() as u32 - 1)
    }

    #[inline]
    pub fn node(&self, expr: Expr) -> Node {
        self.entries.borrow()[expr.index()].node
    }

    pub fn node_count(&self) -> usize {
        self.entries.borrow().len()
    }

    /// Whether any expression so far rounds down something that varies.
    pub fn has_floors(&self) -> bool {
        self.has_floors.get()
    }

    pub fn constant(&self, value: f64) -> Expr {
        match value {
            0.0 => Expr::ZERO,
            1.0 => Expr::ONE,
            _ => {
                let new = || self.push(Node::Const(value.to_bits()), Expr::ZERO);
                *self.constants.borrow_mut().entry(value.to_bits()).or_insert_with(new)
            }
        }
    }

    pub fn var(&self, var: Var) -> Expr {
        let mut vars = self.vars.borrow_mut();
        if vars.len() <= var.index() {
            vars.resize(var.index() + 1, Expr::ZERO);
        }
        if vars[var.index()] == Expr::ZERO {
            vars[var.index()] = self.push(Node::Var(var), Expr::ZERO);
        }
        vars[var.index()]
    }

    /// The value of a constant.
    pub fn value(&self, expr: Expr) -> Option<f64> {
        if let Node::Const(bits) = self.node(expr) { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn unary(&self, op: Unary, a: Expr) -> Expr {
        match (op, self.node(a)) {
            (Unary::Doubt, _) => self.intern(Node::Unary(op, a)),
            (_, Node::Const(bits)) => self.constant(fold_unary(op, f64::from_bits(bits))),
            (Unary::Floor, _) => {
                self.has_floors.set(true);
                self.intern(Node::Unary(op, a))
            }
            (Unary::Neg, Node::Unary(Unary::Neg, inner)) => inner,
            (Unary::Neg, Node::Binary(Binary::Sub, p, q)) => self.sub(q, p),
            (Unary::Sqrt, Node::Binary(Binary::Mul, p, q)) if p == q => self.unary(Unary::Abs, p),
            (Unary::Abs, Node::Unary(Unary::Abs | Unary::Sqrt, _)) => a,
            _ => self.intern(Node::Unary(op, a)),
        }
    }

    pub fn binary(&self, op: Binary, a: Expr, b: Expr) -> Expr {
        use Binary::{Add, Guard, Max, Min, Mul, Sub};
        match (op, self.value(a), self.value(b)) {
            (_, Some(x), Some(y)) => self.constant(f64::binary(op, &x, &y)),
            (Add, Some(0.0), _) | (Mul, Some(1.0), _) | (Mul, _, Some(0.0)) => b,
            (Add | Sub, _, Some(0.0)) | (Mul, _, Some(1.0)) | (Mul, Some(0.0), _) => a,
            (Sub, Some(0.0), _) | (Mul, Some(-1.0), _) => self.neg(b),
            (Mul, _, Some(-1.0)) => self.neg(a),
            (Guard, Some(condition), _) if condition >= 0.0 => b,
            (Sub, ..) if a == b => Expr::ZERO,
            (Min | Max, ..) if a == b => a,
            _ => self.with_signs_outside(op, a, b),
        }
    }

    /// Moves negations outward, which is exact, so that opposite things share their nodes.
    fn with_signs_outside(&self, op: Binary, a: Expr, b: Expr) -> Expr {
        use Binary::{Add, Max, Min, Mul, Sub};
        let negated = |expr| if let Node::Unary(Unary::Neg, inner) = self.node(expr) { Some(inner) } else { None };
        match (op, negated(a), negated(b)) {
            (Mul, Some(a), _) => self.neg(self.mul(a, b)),
            (Mul, _, Some(b)) => self.neg(self.mul(a, b)),
            (Add, _, Some(b)) => self.sub(a, b),
            (Add, Some(a), _) => self.sub(b, a),
            (Sub, _, Some(b)) => self.add(a, b),
            (Sub, Some(a), _) => self.neg(self.add(a, b)),
            (Add | Mul | Min | Max, ..) => self.intern(Node::Binary(op, a.min(b), a.max(b))),
            _ => self.intern(Node::Binary(op, a, b)),
        }
    }

    /// `a` where `condition` is at least zero, and `b` elsewhere.
    pub fn select(&self, condition: Expr, a: Expr, b: Expr) -> Expr {
        match self.value(condition) {
            Some(value) if value >= 0.0 => a,
            Some(value) if value < 0.0 => b,
            _ if a == b => a,
            _ => self.intern(Node::Select(condition, a, b)),
        }
    }

    /// A node of this graph, folded as its own builder folds it.
    pub fn build(&self, node: Node) -> Expr {
        match node {
            Node::Const(bits) => self.constant(f64::from_bits(bits)),
            Node::Var(var) => self.var(var),
            Node::Unary(op, a) => self.unary(op, a),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Select(c, a, b) => self.select(c, a, b),
            Node::Piece(spline, x, at) => self.piece(spline, x, at),
        }
    }

    pub fn add(&self, a: Expr, b: Expr) -> Expr {
        self.binary(Binary::Add, a, b)
    }

    pub fn sub(&self, a: Expr, b: Expr) -> Expr {
        self.binary(Binary::Sub, a, b)
    }

    pub fn mul(&self, a: Expr, b: Expr) -> Expr {
        self.binary(Binary::Mul, a, b)
    }

    pub fn div(&self, a: Expr, b: Expr) -> Expr {
        match (self.value(a), self.value(b)) {
            (Some(x), Some(y)) => self.constant(x / y),
            _ => self.mul(a, self.unary(Unary::Recip, b)),
        }
    }

    pub fn neg(&self, a: Expr) -> Expr {
        self.unary(Unary::Neg, a)
    }

    pub fn times(&self, factor: f64, a: Expr) -> Expr {
        self.mul(self.constant(factor), a)
    }

    pub fn square(&self, a: Expr) -> Expr {
        self.mul(a, a)
    }

    pub fn sqrt(&self, a: Expr) -> Expr {
        self.unary(Unary::Sqrt, a)
    }

    pub fn sin(&self, a: Expr) -> Expr {
        self.unary(Unary::Sin, a)
    }

    pub fn cos(&self, a: Expr) -> Expr {
        self.unary(Unary::Cos, a)
    }

    pub fn abs(&self, a: Expr) -> Expr {
        self.unary(Unary::Abs, a)
    }

    pub fn min(&self, a: Expr, b: Expr) -> Expr {
        self.binary(Binary::Min, a, b)
    }

    pub fn max(&self, a: Expr, b: Expr) -> Expr {
        self.binary(Binary::Max, a, b)
    }

    pub fn atan2(&self, y: Expr, x: Expr) -> Expr {
        self.binary(Binary::Atan2, y, x)
    }

    /// The angle from 0 to π with this sine, which must not be negative, and this cosine, at any common scale.
    pub fn unsigned_angle(&self, sine: Expr, cosine: Expr) -> Expr {
        // Written so that the cut of atan2 is never near.
        self.sub(self.constant(FRAC_PI_2), self.atan2(cosine, sine))
    }

    pub fn sum(&self, terms: impl IntoIterator<Item = Expr>) -> Expr {
        terms.into_iter().fold(Expr::ZERO, |sum, term| self.add(sum, term))
    }

    /// Copies `expr` from `source`, which may be this graph, with `replace(var)` for each variable.
    ///
    /// `copied` remembers finished nodes between calls with the same replacement.
    pub fn import(
        &self,
        source: &Self,
        expr: Expr,
        copied: &mut FxHashMap<Expr, Expr>,
        mut replace: impl FnMut(Var) -> Expr,
    ) -> Expr {
        if let Some(value) = source.value(expr) {
            return self.constant(value);
        } else if let Some(&known) = copied.get(&expr) {
            return known;
        }
        for old in source.reachable_until(&[expr], |e| copied.contains_key(&e)) {
            let new = match source.node(old).map(|operand| copied[&operand]) {
                Node::Var(var) => replace(var),
                Node::Piece(spline, x, at) => self.piece(self.add_spline(source.spline(spline)), x, at),
                node => self.build(node),
            };
            copied.insert(old, new);
        }
        copied[&expr]
    }

    /// `expr` with `value` in the place of a variable.
    pub fn substitute(&self, expr: Expr, var: Var, value: Expr) -> Expr {
        self.import(self, expr, &mut FxHashMap::default(), |own| if own == var { value } else { self.var(own) })
    }

    /// The value of one expression. For many evaluations, build a [`super::Tape`].
    pub fn evaluate(&self, expr: Expr, value_of: impl Fn(Var) -> f64) -> f64 {
        self.value(expr).unwrap_or_else(|| super::Tape::new(self, &[expr]).evaluate(value_of)[0])
    }
}

/// Folds like a float, but so that the sine and cosine of whole quarter turns are exact and can vanish.
fn fold_unary(op: Unary, x: f64) -> f64 {
    let value = f64::unary(op, &x);
    let is_noise = matches!(op, Unary::Sin | Unary::Cos) && value.abs() <= x.abs().min(100.0) * f64::EPSILON;
    if is_noise { 0.0 } else { value }
}
