//! Random expressions: folding, tapes and derivatives.

use fastrand::Rng;

use crate::math::{Binary, Expr, Frame, Graph, Interval, Scalar, Tape, Taylor, Unary, Var};
use crate::prove::kernel::arithmetic::tests::*;

/// A random expression, and its value at `at` worked out without the graph. Values that are nearly undefined or at a
/// kink are avoided.
fn any_expression(graph: &Graph, at: &[f64], random: &mut Rng) -> (Expr, f64) {
    use {Binary::*, Unary::*};
    let mut pool = Vec::from_iter(at.iter().zip(0..).map(|(&value, index)| (graph.var(Var(index)), value)));
    pool.extend([0.0, 1.0, -1.0, 0.7].map(|value| (graph.constant(value), value)));
    for _ in 0..30 {
        let recent = pool[pool.len() - 1 - random.usize(..3)];
        let mut picks = [recent, pool[random.usize(..pool.len())], pool[random.usize(..at.len())]];
        random.shuffle(&mut picks);
        let [(a, x), (b, y), (c, z)] = picks;
        let unary = [Neg, Recip, Sqrt, Sin, Cos, Exp, Ln, Abs, Floor][random.usize(..9)];
        let binary = [Add, Sub, Mul, Add, Sub, Mul, Atan2, Min, Max, Guard][random.usize(..10)];
        let is_plain = (x - x.round()).abs() > 0.05 && (x - y).abs() > 0.05;
        let next = match random.u8(..8) {
            0..3 if is_plain && (unary != Sqrt || x > 0.0) => (graph.unary(unary, a), f64::unary(unary, &x)),
            3 if is_plain => (graph.select(a, b, c), f64::select(&x, &y, &z)),
            _ if is_plain || matches!(binary, Add | Sub | Mul) => {
                (graph.binary(binary, a, b), f64::binary(binary, &x, &y))
            }
            _ => continue,
        };
        pool.extend(Some(next).filter(|next| next.1.abs() < 10.0));
    }
    pool[pool.len() - 1]
}

fn any_values(count: usize, random: &mut Rng) -> Vec<f64> {
    (0..count).map(|_| 2.0 * signed(random)).collect()
}

#[test]
fn folding_and_copying_keep_values() {
    for seed in 0..2000 {
        let (random, graph, other) = (&mut Rng::with_seed(seed), Graph::default(), Graph::default());
        let at = any_values(3, random);
        let (expr, value) = any_expression(&graph, &at, random);
        let copy = other.import(&graph, expr, &mut Default::default(), |var| other.constant(at[var.index()]));
        for found in [graph.evaluate(expr, |var| at[var.index()]), other.value(copy).unwrap()] {
            assert!((found - value).abs() < 1e-10, "seed {seed}: {found} for {value}");
        }
    }
}

#[test]
fn derivatives_match_differences() {
    for seed in 0..2000 {
        let (random, graph) = (&mut Rng::with_seed(seed), Graph::default());
        let (at, way) = (any_values(3, random), any_values(3, random));
        let (expr, _) = any_expression(&graph, &at, random);
        let along = |expr: Expr, step: f64| graph.evaluate(expr, |var| at[var.index()] + step * way[var.index()]);
        let expected = (along(expr, 1e-7) - along(expr, -1e-7)) / 2e-7;
        let forward = along(graph.derivative(expr, |var| graph.constant(way[var.index()])), 0.0);
        let reverse = graph.gradient(expr).iter().map(|&(var, slope)| way[var.index()] * along(slope, 0.0)).sum();
        for found in [forward, reverse] {
            assert!((found - expected).abs() < 1e-5 * (1.0 + expected.abs()), "seed {seed}: {found} for {expected}");
        }
    }
}

#[test]
fn tapes_enclose_their_samples() {
    for seed in 0..2000 {
        let (random, graph) = (&mut Rng::with_seed(seed), Graph::default());
        let (basis, radius) = (any_basis(random), 0.1f64.powf(4.0 * random.f64()));
        let at = any_values(basis.variables(), random);
        let tape = Tape::new(&graph, &[any_expression(&graph, &at, random).0]);
        let range = |var: Var| Interval::point(at[var.index()]).widen(radius);
        let model = tape.evaluate(|var| Taylor::variable(basis, var.index(), range(var))).remove(0);
        for point in [(); 5].map(|()| any_point(basis, random)).iter().filter(|_| model.is_known()) {
            let value = tape.evaluate(|var| at[var.index()] + radius * point[var.index()])[0];
            assert!(model.range_at(point).widen(1e-11).contains(value), "seed {seed}: {value} in {model:?}");
        }
        assert!(model.is_known() || radius > 1e-4, "seed {seed}");
    }
}

#[test]
fn a_frame_and_its_inverse_cancel() {
    let graph = Graph::default();
    let turn = graph.quaternion_turn([0.1, -0.5, 0.7, 0.5].map(|part| graph.constant(part)));
    let frame = graph.compose(&Frame { origin: graph.vector([1.0, 2.0, 3.0]), ..turn }, &graph.turn(Expr::ONE));
    let mut identity = graph.compose(&graph.invert(&frame), &frame);
    identity.axes[2] = graph.direction_from(&graph.invert(&frame), graph.cross(frame.axes[0], frame.axes[1]));
    for (found, expected) in identity.entries().zip(Frame::IDENTITY.entries()) {
        assert!((graph.value(*found).unwrap() - graph.value(*expected).unwrap()).abs() < 1e-14);
    }
}
