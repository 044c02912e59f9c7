use super::*;

#[test]
fn a_wrong_predictor_gets_the_true_branch_or_nothing() {
    let (mut random, mut verified) = (Rng::with_seed(1), 0);
    let mut record = Record::default();
    for _ in 0..4000 {
        let (middle, radius) = (0.95 * signed(&mut random), 0.3 * pow(random.f64(), 3));
        let anchor = enclose(Interval::point(middle), 1.0, None).unwrap().anchor_at(&[0.0]);
        let mut off = |size: f64| 1.0 + size * pow(signed(&mut random), 5);
        let guess = Guess { y: height(middle) * off(3.0), wrong: [off(2.0), off(2.0)] };
        let patch = along(Interval::point(middle).widen(radius));
        let Ok((cell, _)) = Enclosure::verify(&circle(), patch, &[0.0, 0.0, 1.0], Some(&anchor), None, |_| guess)
        else {
            continue;
        };
        verified += 1;
        record.note_models(&cell.values);
        for at in [-1.0, 1.0, signed(&mut random)] {
            let [x, y] = [X, Y].map(|var| cell.anchor_at(&[at])[var.index()]);
            assert!(y.widen(1e-14).contains(height(x.mid())), "{y:?} at {x:?}");
        }
    }
    assert!(verified > 500, "{verified}");
    record.assert_is(0xE354_396D);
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

#[test]
fn a_hint_may_differ_between_cells_and_an_anchor_may_be_a_range() {
    let anchor = enclose(Interval::point(0.1), 1.0, None).unwrap().anchor_at(&[0.0]);
    let (plan, guess) = (circle().with_hints(|var| var == RADIUS), |_: &Patch| Guess { y: 1.0, wrong: [1.0; 2] });
    assert_eq!(plan.given(), [X]);
    assert!(
        Enclosure::verify(&plan, along(Interval::new(0.0, 0.1)), &[0.0, 0.0, 1.001], Some(&anchor), None, guess)
            .is_ok()
    );
    // The tube must hold it wherever in its range it is, which near a dead centre cannot be shown.
    let joins = |doubt: f64| {
        let values = vec![Taylor::ball(0.85, doubt), Taylor::constant(height(0.85)), Taylor::constant(1.0)];
        let anchor = Enclosure::bridged(Patch::POINT, values).anchor_at(&[]);
        enclose(Interval::new(0.8, 0.9), 1.0, Some(&anchor)).is_some()
    };
    assert_eq!([0.0, 0.002, 0.03].map(joins), [true, true, false]);
    let (values, mut record) =
        (vec![Taylor::ball(0.85, 0.002), Taylor::constant(0.53), Taylor::constant(1.0)], Record::default());
    let anchor = Enclosure::bridged(Patch::POINT, values).anchor_at(&[]);
    record.note_models(&enclose(Interval::new(0.8, 0.9), 1.0, Some(&anchor)).unwrap().values);
    record.assert_is(0x38B3_58E2);
}

/// `y = x`, and a tenth more from `y = 0` on. Between `x = −0.1` and 0 there are two solutions.
#[test]
fn a_step_inside_the_tube_counts_against_it() {
    let graph = Graph::default();
    let [x, y] = [X, Y].map(|var| graph.var(var));
    let residual = graph.sub(graph.sub(y, x), graph.select(y, graph.constant(0.1), Expr::ZERO));
    let equations = Equations {
        unknowns: vec![Y],
        residuals: Tape::new(&graph, &[residual]),
        slopes: Tape::new(&graph, &[graph.constant(-1.0), Expr::ONE]),
        entries: vec![Entry { row: 0, var: X, column: None }, Entry { row: 0, var: Y, column: Some(0) }],
    };
    let plan = Plan::ordered(vec![Box::new(equations)], 2).unwrap();
    let upper = Enclosure::bridged(Patch::POINT, [-0.05, 0.05].map(Taylor::constant).to_vec()).anchor_at(&[]);
    let patch = along(Interval::new(-0.06, -0.04));
    let cell = Enclosure::verify(&plan, patch, &[0.0; 2], Some(&upper), None, |_| Newton(vec![-0.05; 2])).unwrap().0;
    assert!(cell.values[Y.index()].range_at(&[0.0]).contains(0.05));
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

/// As many rows as unknowns, which are numbered from `first` on.
fn block_of(graph: &Graph, first: u32, rows: &[Expr]) -> Box<Equations> {
    let unknowns: Vec<Var> = (first..first + rows.len() as u32).map(Var).collect();
    let gradients = || (0..rows.len()).flat_map(|row| graph.gradient(rows[row]).into_iter().map(move |it| (row, it)));
    let entry = |(row, (var, _))| Entry { row, var, column: unknowns.iter().position(|&it| it == var) };
    let (entries, slopes) = (gradients().map(entry).collect(), Vec::from_iter(gradients().map(|it| it.1.1)));
    Box::new(Equations { residuals: Tape::new(graph, rows), slopes: Tape::new(graph, &slopes), entries, unknowns })
}

/// A vector that two angles turn onto a fixed one, and then a sum of its parts. Its Jacobian turns with the angles, which
/// a constant inverse follows only a short way.
#[test]
fn a_tilted_inverse_follows_a_block_of_three_further() {
    let graph = Graph::default();
    let [a, b, u, v, w, sum] = std::array::from_fn(|index| graph.var(Var(index as u32)));
    let turned = |angle: Expr, [x, y]: [Expr; 2]| {
        let (cos, sin) = (graph.cos(angle), graph.sin(angle));
        [graph.sub(graph.mul(cos, x), graph.mul(sin, y)), graph.add(graph.mul(sin, x), graph.mul(cos, y))]
    };
    let [x, y] = turned(a, [u, v]);
    let [y, z] = turned(b, [y, w]);
    let blocks = vec![
        block_of(&graph, 2, &[graph.sub(graph.times(2.0, x), Expr::ONE), y, z]),
        block_of(&graph, 5, &[graph.sub(sum, graph.add(u, graph.times(3.0, v)))]),
    ];
    let (plan, mut record) = (Plan::ordered(blocks, 6).unwrap(), Record::default());
    let patch = Patch::new(vec![X, Y], 2, vec![Interval::point(0.3).widen(0.5); 2]);
    let predict = |_: &Patch| Newton(vec![0.3; 6]);
    let cell = Enclosure::verify(&plan, patch, &[0.0; 6], None, None, predict).unwrap().0;
    for point in [[-1.0; 2], [1.0; 2], [1.0, -1.0], [0.2, 0.7]] {
        let pose = cell.anchor_at(&point);
        let (sin, cos) = libm::sincos(pose[0].mid());
        let truth = [0.5 * cos, -0.5 * sin, 0.0, 0.5 * cos - 1.5 * sin];
        assert!(pose[2..].iter().zip(truth).all(|(range, value)| range.contains(value)), "{:?}", &pose[..]);
    }
    record.note_models(&cell.values);
    record.assert_is(0x359B_7207);
}

/// From two drives: a root, then two unknowns and three that are mixed, each reading the block before; and a derivative.
#[test]
fn blocks_of_every_size_hold_their_solutions_and_pass_their_errors_on() {
    let graph = Graph::default();
    let [a, b, r, p, q, u, v, w, slope, unit] = std::array::from_fn(|index| graph.var(Var(index as u32)));
    let block = |first: u32, rows: &[Expr]| block_of(&graph, first, rows);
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
    let mut record = Record::default();
    for _ in 0..150 {
        let (radius, start) = (0.45 * random.f64(), [&truth(0.5, 0.5)[..], &[1.0]].concat());
        let patch = Patch::new(vec![X, Y], 2, vec![Interval::point(0.5).widen(radius); 2]);
        let Ok((mut cell, mut newton)) = Enclosure::verify(&plan, patch, &[0.0; 10], None, None, |_| Newton(start))
        else {
            continue;
        };
        cell.derive(&rates, Some(Var(9)), None, &mut newton);
        widest = widest.max(radius);
        record.note_models(&cell.values);
        for point in [[-1.0; 2], [1.0; 2], [signed(&mut random), signed(&mut random)]] {
            let pose = cell.anchor_at(&point);
            for (range, value) in pose.iter().zip(truth(pose[0].mid(), pose[1].mid())) {
                assert!(range.widen(1e-13).contains(value), "{range:?} {value} at {radius}");
                assert!(radius > 0.02 || range.width() < 1e-6, "{range:?} at {radius}");
            }
        }
    }
    assert!(widest > 0.15, "{widest}");
    record.assert_is(0xA689_1357);

    // What is not wanted is left unknown, and a block fails if one that it reads was left out.
    let wanting = |wanted: &[usize]| {
        let (needs, start) = (Vec::from_iter((0..10).map(|it| wanted.contains(&it))), truth(0.5, 0.5).to_vec());
        let patch = Patch::new(vec![X, Y], 2, vec![Interval::new(0.49, 0.51); 2]);
        let cell = Enclosure::verify(&plan, patch, &[0.0; 10], None, Some(&needs), |_| Newton(start))?.0;
        Ok([2, 3, 5].map(|var| cell.values[var].is_known()))
    };
    assert_eq!([wanting(&[2, 4]), wanting(&[4])], [Ok([true, true, false]), Err(1)]);
}

/// On the unit circle, with the height standing in for an `x` that ends at 1. A third unknown owes nothing to either.
#[test]
fn a_fold_traps_its_drive_and_holds_both_sides() {
    let graph = Graph::default();
    let [other, height, x, twice] = std::array::from_fn(|index| graph.var(Var(index as u32)));
    let on_circle = graph.sub(graph.add(graph.square(x), graph.square(height)), Expr::ONE);
    let blocks =
        vec![block_of(&graph, 2, &[on_circle]), block_of(&graph, 3, &[graph.sub(twice, graph.times(2.0, other))])];
    let plan = Plan::ordered(blocks, 4).unwrap();
    let fold = |[low, high]: [f64; 2], range: Interval| {
        let patch = Patch::new(vec![Var(0), Var(1)], 2, vec![Interval::new(0.0, 1.0), Interval::new(low, high)]);
        let predict = |_: &Patch| Newton(vec![0.5, 0.5 * (low + high), 1.0, 1.0]);
        Enclosure::verify(&plan, patch, &[0.0; 4], None, None, predict).unwrap().0.folded(1, Var(2), range)
    };
    let range = Interval::new(1.0 - 1e-9, 1.0);
    let cell = fold([-1e-4, 1e-4], range).unwrap();
    assert_eq!((&cell.patch.axes[..], cell.patch.extent[1]), (&[Var(0), Var(2)][..], range));
    let pose = cell.anchor_at(&[0.5, -1.0]);
    assert!([-1.0, 1.0].iter().all(|side| pose[1].contains(side * 2e-9f64.sqrt())) && pose[1].width() < 2.1e-4);
    assert!(pose[2].contains(range.lo) && pose[2].width() < 1e-12 && pose[3].contains(1.5) && pose[3].width() < 1e-12);
    assert!(fold([-3e-4, 3e-4], range).is_some());
    let lopsided = fold([-1e-4, 2e-4], range).unwrap().anchor_at(&[0.0; 2])[1];
    assert!((lopsided.lo + 1e-4).abs().max((lopsided.hi - 2e-4).abs()) < 1e-9, "{lopsided:?}");
    // A pose can leave at one end, or the drive strays too far from its range.
    for heights in [[-4e-5, 1e-4], [-1e-4, 4e-5], [-3.3e-4, 3.3e-4]] {
        assert!(fold(heights, range).is_none(), "{heights:?}");
    }
    assert!(fold([-1e-4, 1e-4], Interval::new(1.0 - 1e-9, 1.0 + 1e-7)).is_none());
}
