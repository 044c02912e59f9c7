//! What a ledger does with builds, parts, a `where` and a zone, on planes whose least values are plain to see.

use super::super::terms::Terms;
use super::*;

/// `slopes·(x, y)`, over a square from −1 to 1. It comes in parts, each of which adds a constant of its own.
pub(super) struct Ramp {
    pub cover: Cover<Arc>,
    pub slopes: [f64; 2],
    pub builds: [Option<Interval>; 1],
    /// Each is `[c, a, b]`, for `c + a·x + b·y >= 0`. Only the first is the user's.
    pub wheres: Vec<[f64; 3]>,
    pub radius: Option<f64>,
    pub least: f64,
}

pub(super) fn square(extent: [Interval; 2]) -> Arc {
    let patch = Patch::new(vec![X, Y], 1, extent.to_vec());
    Enclosure::bridged(patch.clone(), patch.variables(&[0.0; 2])).into()
}

impl Ramp {
    pub fn new(slopes: [f64; 2]) -> Self {
        let cover = Cover::of_one(Rc::new(square([UNIT; 2])));
        Self { cover, slopes, builds: [None], wheres: Vec::new(), radius: None, least: f64::NEG_INFINITY }
    }

    fn root(&self) -> (Ledger, Open<Arc, f64>) {
        let (ledger, mut roots) = Ledger::open(self);
        (ledger, roots.remove(0))
    }

    fn lower(&self) -> f64 {
        let (ledger, root) = self.root();
        drop(root.survey(self, 0.0));
        (ledger.finish().get() * 1e4).round() / 1e4
    }
}

fn linear(cell: &Arc, view: View, [constant, a, b]: [f64; 3]) -> Taylor {
    (&seen(cell, X, view).scale(a) + &seen(cell, Y, view).scale(b)).offset(constant)
}

impl Measure for Ramp {
    type Cell = Arc;
    type Memo = f64;

    fn cover(&self) -> &Cover<Arc> {
        &self.cover
    }

    fn builds(&self) -> &[Option<Interval>] {
        &self.builds
    }

    fn memo(&self) -> f64 {
        0.0
    }

    fn floors(&self, cell: &Arc, view: View, sign: f64, _: f64, part: &mut f64) -> Terms {
        smallvec![linear(cell, view, [*part, self.slopes[0], self.slopes[1]]).scale(sign)]
    }

    fn crude_floor(&self, _: &Arc, _: &[Interval], enough: f64, _: &mut f64) -> Option<f64> {
        (enough < -20.0).then_some(enough)
    }

    fn least(&self) -> f64 {
        self.least
    }

    fn margins(&self, cell: &Arc, view: View) -> Vec<Margin> {
        self.wheres.iter().map(|&it| at_least_zero(linear(cell, view, it))).collect()
    }

    fn discs(&self, cell: &Arc, view: View) -> Vec<Disc> {
        let offsets = || smallvec![(0, seen(cell, X, view)), (1, seen(cell, Y, view))];
        Vec::from_iter(self.radius.map(|radius| Disc { offsets: offsets(), radius }))
    }

    fn stated_margins(&self) -> usize {
        self.wheres.len().min(1)
    }

    fn varies(&self) -> bool {
        self.slopes != [0.0; 2]
    }
}

#[test]
fn only_the_poses_that_count_are_bounded() {
    let ramp = || Ramp::new([3.0, 4.0]);
    assert_eq!(ramp().lower(), -7.0);
    assert_eq!(Ramp { least: -2.0, ..ramp() }.lower(), -2.0);
    assert_eq!(Ramp { builds: [Some(Interval::new(0.5, 9.0))], ..ramp() }.lower(), -1.0);
    assert_eq!(Ramp { wheres: vec![[-1e3, 2e3, 0.0]], ..ramp() }.lower(), -2.5);
    assert_eq!(Ramp { radius: Some(0.5), ..ramp() }.lower(), -2.5);
    assert!(Ledger::open(&Ramp { builds: [Some(Interval::new(2.0, 9.0))], ..ramp() }).1.is_empty());
    let far = Cover::of_one(Rc::new(square([Interval::new(2.0, 3.0); 2])));
    assert_eq!(Ramp { cover: far, radius: Some(1.0), ..ramp() }.lower(), f64::INFINITY);
}

#[test]
fn a_box_keeps_its_best_bound_and_passes_it_on() {
    let ramp = Ramp::new([3.0, 4.0]);
    let (ledger, mut root) = ramp.root();
    assert_eq!([0.0, -30.0, -40.0].map(|enough| root.bound_crudely(&ramp, enough)), [false, true, true]);
    let [low, high] = root.halves(1);
    assert_eq!([low.region(), high.region()], UNIT.halves().map(|half| [UNIT, half]).each_ref().map(|it| &it[..]));
    assert_eq!([low.lower(), high.lower(), *high.memo(), ledger.closed()], [-30.0, -30.0, 0.0, f64::INFINITY]);
    drop(Open::aside(&ramp, Rc::clone(low.cell()), smallvec![UNIT; 2]));
    drop([low, high]);
    assert_eq!([ledger.closed(), ledger.finish().get(), LowerBound::NONE.get()], [-30.0, -30.0, f64::NEG_INFINITY]);
}

#[test]
fn narrowing_closes_what_is_high_enough_at_the_threshold() {
    let narrowed = |ramp: Ramp, threshold: f64| {
        let (ledger, root) = ramp.root();
        let rest = root.survey(&ramp, 0.0).unwrap().narrow(threshold);
        let closed = ledger.closed();
        (rest.map(|(open, _, sight)| (open.region().to_vec(), sight.is_in_doubt, sight.binding.len())), closed)
    };
    let ramp = || Ramp::new([3.0, 4.0]);
    let (Some((region, false, 0)), -4.0) = narrowed(ramp(), -4.0) else { panic!() };
    assert!(is_about(region[0], -1.0, 0.0) && is_about(region[1], -1.0, -0.25));
    assert_eq!(narrowed(ramp(), 9.0), (Some((vec![UNIT; 2], false, 0)), f64::INFINITY));
    assert!(matches!(narrowed(ramp(), -8.0), (None, closed) if (-7.001..=-7.0).contains(&closed)));
    assert_eq!(narrowed(Ramp { least: -2.0, ..ramp() }, -2.0), (None, -2.0));
    let wheres = vec![[-1e6, 2e6, 0.0], [5.0, 1.0, 0.0]];
    let (Some((region, true, 1)), f64::INFINITY) = narrowed(Ramp { wheres, ..ramp() }, 9.0) else { panic!() };
    assert!(is_about(region[0], 0.5, 1.0));
    // What is left of a zone is a cap round (−0.6, −0.8), whose corners are √0.0199 to each side.
    let (Some((region, ..)), -4.95) = narrowed(Ramp { radius: Some(1.0), ..ramp() }, -4.95) else { panic!() };
    assert!(region[0].contains(-0.594 + 0.8 * 0.141) && region[0].contains(-0.594 - 0.8 * 0.141), "{region:?}");
    assert!(region[0].width() < 0.25 && region[1].width() < 0.2, "{region:?}");
}

#[test]
fn a_box_moves_only_into_a_cell_that_holds_it() {
    let ramp = Ramp::new([3.0, 4.0]);
    let [mut low, _] = ramp.root().1.halves(0);
    let half = UNIT.halves()[0];
    let swapped = Patch::new(vec![Y, X], 1, vec![half, UNIT]);
    assert!(!low.move_into(Enclosure::bridged(swapped, Vec::new()).into()));
    assert!(!low.move_into(square([half, half])) && !low.move_into(square([Interval::new(-1.0, -1e-11), UNIT])));
    assert!(low.move_into(square([half, UNIT])) && low.region() == [UNIT; 2] && low.cell().patch.extent[0] == half);
}
