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
