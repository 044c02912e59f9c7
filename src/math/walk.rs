//! Finds the part of a graph that some expressions need.

use super::graph::{Expr, Graph, Node, Unary, Var};

/// Nodes in the order of the graph, so operands first.
pub(super) struct Part {
    pub nodes: Vec<PartNode>,
    /// The place in `nodes` of each expression that was asked for.
    pub roots: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct PartNode {
    pub expr: Expr,
    /// The places of its operands, as many as it has.
    pub operands: [u32; 3],
}

impl Graph {
    /// Whether `expr` reads a constant whose digits have cancelled.
    pub fn has_doubt(&self, expr: Expr) -> bool {
        self.reachable(&[expr]).into_iter().any(|part| matches!(self.node(part), Node::Unary(Unary::Doubt, _)))
    }

    /// Every node that `roots` need, operands first.
    pub fn reachable(&self, roots: &[Expr]) -> Vec<Expr> {
        self.reachable_until(roots, |_| false)
    }

    /// The same, but for what lies under the nodes that are done.
    pub fn reachable_until(&self, roots: &[Expr], is_done: impl Fn(Expr) -> bool) -> Vec<Expr> {
        let mut places = self.places.borrow_mut();
        places.resize(self.node_count(), 0);
        let (mut found, mut next) = (Vec::with_capacity(32), 0);
        // A place that is left from an earlier walk does not point back at its node, so none needs clearing.
        let mut visit = |found: &mut Vec<Expr>, expr: Expr| {
            if found.get(places[expr.index()] as usize) != Some(&expr) && !is_done(expr) {
                places[expr.index()] = found.len() as u32;
                found.push(expr);
            }
        };
        // Finishing one root before the next keeps to nodes that lie close together.
        for &root in roots {
            visit(&mut found, root);
            while let Some(&expr) = found.get(next) {
                self.node(expr).operands().for_each(|operand| visit(&mut found, operand));
                next += 1;
            }
        }
        if found.len() > places.len() / 16 {
            let is_found = |expr: &Expr| found.get(places[expr.index()] as usize) == Some(expr);
            let mut in_order = Vec::with_capacity(found.len());
            in_order.extend((0..places.len() as u32).map(Expr).filter(is_found));
            return in_order;
        }
        found.sort_unstable();
        found
    }

    pub(super) fn part(&self, roots: &[Expr]) -> Part {
        let (exprs, mut places) = (self.reachable(roots), self.places.borrow_mut());
        let number = |(place, &expr): (usize, &Expr)| {
            places[expr.index()] = place as u32;
            let mut operands = [0; 3];
            operands.iter_mut().zip(self.node(expr).operands()).for_each(|(place, it)| *place = places[it.index()]);
            PartNode { expr, operands }
        };
        let nodes = exprs.iter().enumerate().map(number).collect();
        Part { nodes, roots: roots.iter().map(|root| places[root.index()]).collect() }
    }

    /// The variables that `roots` depend on, in rising order.
    pub fn variables(&self, roots: &[Expr]) -> Vec<Var> {
        let as_var = |expr| if let Node::Var(var) = self.node(expr) { Some(var) } else { None };
        let mut vars: Vec<Var> = self.reachable(roots).into_iter().filter_map(as_var).collect();
        vars.sort_unstable();
        vars
    }
}
