use super::*;

#[test]
fn a_wrong_predictor_gets_the_true_branch_or_nothing() {
    let (mut random, mut verified) = (Rng::with_seed(1), 0);
    for _ in 0..4000 {
        let (middle, radius) = (0.95 * signed(&mut random), 0.3 * random.f64().powi(3));
        let anchor = enclose(Interval::point(middle), 1.0, None).unwrap().anchor_at(&[0.0]);
        let mut off = |size: f64| 1.0 + size * signed(&mut random).powi(5);
        let guess = Guess { y: height(middle) * off(3.0), wrong: [off(2.0), off(2.0)] };
        let patch = along(Interval::point(middle).widen(radius));
        let Ok((cell, _)) = Enclosure::verify(&circle(), patch, &[0.0, 0.0, 1.0], Some(&anchor), None, |_| guess)
        else {
            continue;
        };
        verified += 1;
        for at in [-1.0, 1.0, signed(&mut random)] {
            let [x, y] = [X, Y].map(|var| cell.anchor_at(&[at])[var.index()]);
            assert!(y.widen(1e-14).contains(height(x.mid())), "{y:?} at {x:?}");
        }
    }
    assert!(verified > 500, "{verified}");
}

#[test]
fn an_anchor_keeps_out_the_other_branch_and_other_constants() {
    let (upper, range) = (enclose(Interval::new(0.0, 0.1), 1.0, None).unwrap(), Interval::new(0.1, 0.2));
    let anchor = upper.anchor_near(&[0.1]);
    assert_eq!(anchor[X.index()], Interval::point(0.1));
    assert!(enclose(range, 1.0, Some(&anchor)).is_some_and(|it| it.values[Y.index()].remainder() < 1e-10));
    assert!(enclose(range, -1.0, Some(&anchor)).is_none());
    let guess = |_: &Patch| Guess { y: height(0.15), wrong: [1.0; 2] };
    assert!(Enclosure::verify(&circle(), along(range), &[0.0, 0.0, 1.0 + 1e-9], Some(&anchor), None, guess).is_err());
}

#[test]
fn a_patch_grows_to_its_anchor_and_none_passes_a_dead_centre() {
    let anchor = enclose(Interval::point(0.0), 1.0, None).unwrap().anchor_at(&[0.0]);
    assert_eq!(enclose(Interval::new(0.1, 0.2), 1.0, Some(&anchor)).unwrap().patch.extent, [Interval::new(0.0, 0.2)]);
    for end in [1.0, 1.0 + 1e-9, 1.001] {
        assert!(enclose(Interval::new(0.99, end), 1.0, None).is_none());
    }
}

#[test]
fn blocks_must_come_after_what_they_read() {
    let graph = Graph::default();
    let block = |own: Var, read: Var| {
        let residuals = Tape::new(&graph, &[graph.sub(graph.var(own), graph.var(read))]);
        Box::new(Equations { unknowns: vec![own], residuals, slopes: Tape::default(), entries: Vec::new() })
    };
    let plan = Plan::ordered(vec![block(Y, X), block(RADIUS, Y)], 3).unwrap();
    assert_eq!((plan.given(), plan.owner(RADIUS), plan.owner(X)), (&[X][..], Some((1, 0)), None));
    assert!(Plan::ordered(vec![block(RADIUS, Y), block(Y, X)], 3).is_none());
    assert!(Plan::ordered(vec![block(Y, X), block(Y, RADIUS)], 3).is_none());
}

/// Newton's method at the centre, on any block.
struct Newton(Vec<f64>);

impl Predictor<Box<Equations>> for Newton {
    fn centre(&mut self, block: &Box<Equations>) -> Option<Centre> {
        let mut centre = None;
        for _ in 0..12 {
            let (slopes, mut jacobian) =
                (block.slopes.evaluate(|var| self.0[var.index()]), Square::zeros(block.unknowns.len()));
            for (entry, &slope) in block.entries.iter().zip(&slopes) {
                entry.column.into_iter().for_each(|column| jacobian[(entry.row, column)] = slope);
            }
            let inverse = inverted(&jacobian)?;
            let step = inverse.times(&block.residuals.evaluate(|var| self.0[var.index()]), |entry| entry);
            block.unknowns.iter().zip(step).for_each(|(var, step)| self.0[var.index()] -= step);
            let unknowns = block.unknowns.iter().map(|var| self.0[var.index()]).collect();
            centre = Some(Centre { unknowns, slopes: slopes.into(), inverse });
        }
        centre
    }

    fn closed_form(&self, _: &Box<Equations>, _: &[Taylor], _: &mut Vec<Taylor>) -> Option<[Taylor; 2]> {
        None
    }

    fn solve(&self, matrix: &Square, right: &[f64]) -> Option<Column> {
        Some(inverted(matrix)?.times(right, |entry| entry))
    }
}

fn inverted(matrix: &Square) -> Option<Square> {
    let inverse = nalgebra::DMatrix::from_row_slice(matrix.size, matrix.size, &matrix.entries).try_inverse()?;
    Some(Square { size: matrix.size, entries: inverse.transpose().iter().copied().collect() })
}

/// From two drives: a root, then two unknowns and three that are mixed, each reading the block before; and a derivative.
#[test]
fn blocks_of_every_size_hold_their_solutions_and_pass_their_errors_on() {
    let graph = Graph::default();
    let [a, b, r, p, q, u, v, w, slope, unit] = std::array::from_fn(|index| graph.var(Var(index as u32)));
    let block = |first: u32, rows: &[Expr]| {
        let unknowns: Vec<Var> = (first..first + rows.len() as u32).map(Var).collect();
        let gradients =
            || (0..rows.len()).flat_map(|row| graph.gradient(rows[row]).into_iter().map(move |it| (row, it)));
        let entry = |(row, (var, _))| Entry { row, var, column: unknowns.iter().position(|&it| it == var) };
        let (entries, slopes) = (gradients().map(entry).collect(), Vec::from_iter(gradients().map(|it| it.1.1)));
        Box::new(Equations {
            residuals: Tape::new(&graph, rows),
            slopes: Tape::new(&graph, &slopes),
            entries,
            unknowns,
        })
    };
    let is = |left: Expr, right: Expr| graph.sub(left, right);
    let blocks = vec![
        block(2, &[is(graph.square(r), graph.add(a, b))]),
        block(3, &[is(graph.mul(p, q), graph.times(6.0, graph.square(r))), is(graph.sub(p, q), r)]),
        block(5, &[is(graph.mul(u, v), p), is(graph.mul(v, w), q), is(graph.mul(w, u), graph.times(6.0, r))]),
    ];
    let (plan, rates) = (
        Plan::ordered(blocks, 10).unwrap(),
        Plan::ordered(vec![block(8, &[is(graph.mul(slope, r), unit)])], 10).unwrap(),
    );
    let truth = |a: f64, b: f64| {
        let r = (a + b).sqrt();
        [a, b, r, 3.0 * r, 2.0 * r, 3.0 * r.sqrt(), r.sqrt(), 2.0 * r.sqrt(), 1.0 / r]
    };
    let (mut random, mut widest) = (Rng::with_seed(7), 0.0f64);
    for _ in 0..150 {
        let (radius, start) = (0.45 * random.f64(), [&truth(0.5, 0.5)[..], &[1.0]].concat());
        let patch = Patch::new(vec![X, Y], 2, vec![Interval::point(0.5).widen(radius); 2]);
        let Ok((mut cell, mut newton)) = Enclosure::verify(&plan, patch, &[0.0; 10], None, None, |_| Newton(start))
        else {
            continue;
        };
        cell.derive(&rates, Some(Var(9)), None, &mut newton);
        widest = widest.max(radius);
        for point in [[-1.0; 2], [1.0; 2], [signed(&mut random), signed(&mut random)]] {
            let pose = cell.anchor_at(&point);
            for (range, value) in pose.iter().zip(truth(pose[0].mid(), pose[1].mid())) {
                assert!(range.widen(1e-13).contains(value), "{range:?} {value} at {radius}");
                assert!(radius > 0.02 || range.width() < 1e-6, "{range:?} at {radius}");
            }
        }
    }
    assert!(widest > 0.15, "{widest}");
}
