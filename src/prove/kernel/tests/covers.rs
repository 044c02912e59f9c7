use super::*;

#[test]
fn a_cover_has_no_hole_and_one_branch() {
    assert!(Cover::check(arcs(), vec![TRAVEL]).is_some_and(|cover| !cover.is_bridged()));
    assert!(Cover::check(arcs(), vec![Run { range: Interval::new(-0.6, 0.6 + 1e-9), ..TRAVEL }]).is_none());
    for index in 0..12 {
        let changed = |change: &dyn Fn(&Arc) -> Option<Arc>| {
            let mut cells = arcs();
            let old = cells.remove(index);
            cells.extend(change(&old).map(Rc::new));
            Cover::check(cells, vec![TRAVEL])
        };
        let again = |old: &Arc| enclose(old.patch.extent[0], 1.0, Some(&old.anchor_at(&[0.0]))).map(Arc::from);
        assert!(changed(&again).is_some());
        assert!(changed(&|_| None).is_none());
        assert!(changed(&|old| Some(Arc { domain: vec![Interval::new(-1.0, 1.0 - 1e-9)], ..again(old)? })).is_none());
        assert!(changed(&|old| Some(Arc { domain: vec![Interval::new(-1.0, 1.1)], ..again(old)? })).is_none());
        assert!(changed(&|old| enclose(old.patch.extent[0], -1.0, None).map(Arc::from)).is_none());
        assert!(changed(&|old| Some(Enclosure::stated(old.patch.clone(), old.values.clone()).into())).is_none());
        let bridged = changed(&|old| Some(Enclosure::bridged(old.patch.clone(), old.values.clone()).into()));
        assert!(bridged.is_some_and(|cover| cover.is_bridged()));
    }
}

#[test]
fn a_variable_that_is_no_axis_is_covered_by_its_values() {
    let over = |low: f64| Cover::check(arcs(), vec![Run { var: Y, range: Interval::new(low, 1.0), is_open: false }]);
    assert!(over(0.8).is_some() && over(0.799).is_none());
}

#[test]
fn a_seam_goes_with_the_size_of_the_values_and_a_run_may_be_a_point() {
    let is_cover = |parts: &[[f64; 2]], [lo, hi]: [f64; 2]| {
        let cell =
            |&[lo, hi]: &[f64; 2]| Rc::new(Arc::from(Enclosure::stated(along(Interval::new(lo, hi)), Vec::new())));
        Cover::check(parts.iter().map(cell).collect(), vec![Run { range: Interval::new(lo, hi), ..TRAVEL }]).is_some()
    };
    assert_eq!([1e-11, 1e-9].map(|hole| is_cover(&[[0.0, 1e3], [1e3 + hole, 2e3]], [0.0, 2e3])), [true, false]);
    assert_eq!([1.0, 1.5].map(|at| is_cover(&[[0.0, 1.0], [2.0, 3.0]], [at; 2])), [true, false]);
    assert!(!is_cover(&[[0.0, 1.0]], [1.0, 1.0 + 2e-13]) && is_cover(&[[-5.0, 1.0], [1.0, 9.0]], [0.0, 2.0]));
}

#[test]
fn any_box_that_is_missing_from_a_partition_is_noticed() {
    let mut random = Rng::with_seed(2);
    for _ in 0..200 {
        let axes: Vec<Var> = (0..random.u32(1..5)).map(Var).collect();
        let mut boxes = vec![vec![UNIT; axes.len()]];
        for _ in 0..random.usize(1..25) {
            let (mut low, axis) = (boxes.swap_remove(random.usize(..boxes.len())), random.usize(..axes.len()));
            let (mut high, at) = (low.clone(), low[axis].lo + low[axis].width() * (0.2 + 0.6 * random.f64()));
            (low[axis].hi, high[axis].lo) = (at, at);
            boxes.extend([low, high]);
        }
        let is_cover = |boxes: &[Vec<Interval>]| {
            let patch = |extent: &Vec<Interval>| Patch::new(axes.clone(), axes.len(), extent.clone());
            let cells = boxes.iter().map(|it| Rc::new(Arc::from(Enclosure::stated(patch(it), Vec::new())))).collect();
            Cover::check(cells, axes.iter().map(|&var| Run { var, range: UNIT, is_open: false }).collect()).is_some()
        };
        random.shuffle(&mut boxes);
        assert!(is_cover(&boxes) && !is_cover(&boxes[1..]));
    }
}
