//! The wall: whatever is proposed to the kernel, it makes no false bound and no false verdict.
//!
//! The machine is a point on the unit circle, driven by `x`. Its branch is the upper half.

mod bounds;
mod covers;
mod enclosures;
mod gaps;
mod ledgers;
mod searches;
mod swings;
mod witnesses;

use std::ops::Deref;
use std::rc::Rc;

use fastrand::Rng;
use num_traits::pow;
use smallvec::smallvec;

use super::arithmetic::tests::{Record, is_about, signed};
use super::arithmetic::{Column, Interval, Square, Taylor, Var};
use super::region::UNIT;
use super::*;
use crate::math::{Expr, Graph, Tape};

const X: Var = Var(0);
const Y: Var = Var(1);
const RADIUS: Var = Var(2);

fn height(x: f64) -> f64 {
    (1.0 - x * x).sqrt()
}

fn circle() -> Plan<Box<Equations>> {
    let graph = Graph::default();
    let [x, y, radius] = [X, Y, RADIUS].map(|var| graph.var(var));
    let residual = graph.sub(graph.add(graph.square(x), graph.square(y)), radius);
    let equations = Equations {
        unknowns: vec![Y],
        residuals: Tape::new(&graph, &[residual]),
        slopes: Tape::new(&graph, &[graph.times(2.0, x), graph.times(2.0, y)]),
        entries: vec![Entry { row: 0, var: X, column: None }, Entry { row: 0, var: Y, column: Some(0) }],
    };
    Plan::ordered(vec![Box::new(equations)], 3).unwrap()
}

/// Proposes a height, and is wrong in its algebra by these factors.
struct Guess {
    y: f64,
    wrong: [f64; 2],
}

impl Predictor<Box<Equations>> for Guess {
    fn centre(&mut self, _: &Box<Equations>) -> Option<Centre> {
        let inverse = Square { size: 1, entries: smallvec![self.wrong[0] * 0.5 / self.y] };
        Some(Centre { unknowns: smallvec![self.y], slopes: smallvec![0.0, 2.0 * self.y], inverse })
    }

    fn closed_form(&self, _: &Box<Equations>, _: &[Taylor], _: &mut Vec<Taylor>) -> Option<[Taylor; 2]> {
        None
    }

    fn solve(&self, matrix: &Square, right: &[f64]) -> Option<Column> {
        Some(smallvec![self.wrong[1] * right[0] / matrix.entries[0]])
    }
}

fn along(range: Interval) -> Patch {
    Patch::new(vec![X], 1, vec![range])
}

fn enclose(range: Interval, side: f64, anchor: Option<&Anchor>) -> Option<Enclosure> {
    let guess = |patch: &Patch| Guess { y: side * height(patch.extent[0].mid()), wrong: [1.0; 2] };
    Some(Enclosure::verify(&circle(), along(range), &[0.0, 0.0, 1.0], anchor, None, guess).ok()?.0)
}

struct Arc {
    enclosure: Enclosure,
    domain: Vec<Interval>,
    ancestor: Option<Rc<Arc>>,
}

impl From<Enclosure> for Arc {
    fn from(enclosure: Enclosure) -> Self {
        Self { domain: vec![UNIT; enclosure.patch.axes.len()], enclosure, ancestor: None }
    }
}

impl Deref for Arc {
    type Target = Enclosure;

    fn deref(&self) -> &Enclosure {
        &self.enclosure
    }
}

impl Place for Arc {
    fn domain(&self) -> &[Interval] {
        &self.domain
    }

    fn ancestor(&self) -> Option<&Rc<Self>> {
        self.ancestor.as_ref()
    }
}

fn seen(cell: &Arc, var: Var, view: View) -> Taylor {
    let value = &cell.values[var.index()];
    match view {
        View::Part(part) => value.restrict(&Vec::from_iter(part.iter().map(|it| (it.mid(), 0.5 * it.width())))),
        View::Point(point) => Taylor::within(value.range_at(point)),
    }
}

fn at_least_zero(margin: Taylor) -> Margin {
    Margin { negated: smallvec![-&margin], floors: smallvec![margin], is_equality: false }
}

const TRAVEL: Run = Run { var: X, range: Interval { lo: -0.6, hi: 0.6 }, is_open: false };

/// Twelve joined cells over the travel.
fn arcs() -> Vec<Rc<Arc>> {
    let mut cells: Vec<Rc<Arc>> = Vec::new();
    for step in -6..6 {
        let range = Interval::new(f64::from(step) / 10.0, f64::from(step + 1) / 10.0);
        let anchor = cells.last().map(|last| last.anchor_at(&[1.0]));
        cells.push(Rc::new(enclose(range, 1.0, anchor.as_ref()).unwrap().into()));
    }
    cells
}
