use super::super::terms::Terms;
use super::*;

/// Turns a length into a margin.
const GAIN: f64 = 1e5;

/// The margin of `y + x / 4 >= limit`, where `x >= from`. It is least at the start of what is admitted, or at the end.
struct Height {
    cover: Cover<Arc>,
    limit: f64,
    from: Option<f64>,
}

impl Height {
    fn new(limit: f64, from: Option<f64>) -> Self {
        Self { cover: Cover::check(arcs(), vec![TRAVEL]).unwrap(), limit, from }
    }

    fn at(&self, x: f64) -> f64 {
        GAIN * (height(x) + x / 4.0 - self.limit)
    }

    fn true_least(&self) -> f64 {
        self.at(self.from.unwrap_or(-0.6)).min(self.at(0.6))
    }

    fn witness(&self, cell: &Rc<Arc>, at: f64) -> Option<Witness<Arc>> {
        Some(Candidate::at(self, cell, &[at], &())?.confirm(self))
    }

    /// The ledger of a search that bounds each cell once.
    fn lower(&self) -> LowerBound {
        let (ledger, roots) = Ledger::open(self);
        roots.into_iter().for_each(|open| drop(open.survey(self, f64::INFINITY)));
        ledger.finish()
    }
}

impl Measure for Height {
    type Cell = Arc;
    type Memo = ();

    fn cover(&self) -> &Cover<Arc> {
        &self.cover
    }

    fn builds(&self) -> &[Option<Interval>] {
        &[]
    }

    fn memo(&self) {}

    fn floors(&self, cell: &Arc, view: View, sign: f64, _: f64, (): &mut ()) -> Terms {
        smallvec![(&seen(cell, Y, view) + &seen(cell, X, view).scale(0.25)).offset(-self.limit).scale(sign * GAIN)]
    }

    fn crude_floor(&self, cell: &Arc, region: &[Interval], enough: f64, (): &mut ()) -> Option<f64> {
        Some(self.floors(cell, View::Part(region), 1.0, enough, &mut ())[0].range().lo - 100.0)
    }

    fn least(&self) -> f64 {
        f64::NEG_INFINITY
    }

    fn margins(&self, cell: &Arc, view: View) -> Vec<Margin> {
        let margin = |from: f64| seen(cell, X, view).offset(-from).scale(GAIN);
        self.from.map(margin).map(at_least_zero).into_iter().collect()
    }

    fn stated_margins(&self) -> usize {
        self.from.iter().count()
    }

    fn varies(&self) -> bool {
        true
    }
}

#[test]
fn a_search_that_does_anything_at_all_gets_a_true_bound() {
    let (mut random, mut tight) = (Rng::with_seed(4), 0);
    for round in 0..600 {
        let measure = Height::new(0.0, random.bool().then(|| 0.55 * signed(&mut random)));
        let ((ledger, mut open), is_careless) = (Ledger::open(&measure), round % 2 == 0);
        for _ in 0..300 {
            let Some(index) = (!open.is_empty()).then(|| random.usize(..open.len())) else { break };
            let mut one = open.swap_remove(index);
            match random.u8(..if is_careless { 7 } else { 6 }) {
                0 => open.extend(one.halves(0)),
                1 => open.extend(one.bound_crudely(&measure, 0.0).then_some(one)),
                2 => {
                    // Too small, elsewhere, or on the other branch.
                    let values = one.cell().patch.values(0, one.region()[0]);
                    let (side, range) = [(1.0, values), (-1.0, values), (1.0, values.halves()[0])][random.usize(..3)];
                    let anchor = one.cell().anchor_near(&[range.lo]);
                    let finer = enclose(range, side, Some(&anchor).filter(|_| side > 0.0));
                    let has_moved = finer.is_some_and(|finer| one.move_into(finer.into()));
                    assert!(!has_moved || side > 0.0 && (range == values || values.width() < 1e-12));
                    open.push(one);
                }
                3..6 => {
                    let threshold = measure.true_least() + 3000.0 * if is_careless { signed(&mut random) } else { 1.0 };
                    open.extend(one.survey(&measure, 0.0).and_then(|it| it.narrow(threshold)).map(|it| it.0));
                }
                _ => {}
            }
        }
        open.into_iter().for_each(|one| drop(one.survey(&measure, 0.0)));
        let lower = ledger.finish().get();
        assert!(lower <= measure.true_least(), "{lower} > {}", measure.true_least());
        tight += usize::from(lower > measure.true_least() - 1.0);
    }
    assert!(tight > 250, "{tight}");
}

#[test]
fn a_box_that_is_kept_back_or_never_bounded_leaves_no_bound() {
    let measure = Height::new(0.0, None);
    let (ledger, mut roots) = Ledger::open(&measure);
    let kept = roots.remove(0);
    roots.into_iter().for_each(|open| drop(open.survey(&measure, 0.0)));
    assert!(ledger.closed() > measure.true_least());
    assert_eq!(ledger.finish().get(), f64::NEG_INFINITY);
    drop(kept);
    let (ledger, roots) = Ledger::open(&measure);
    drop(roots);
    assert_eq!(ledger.finish().get(), f64::NEG_INFINITY);
    assert_eq!(Height::new(0.0, Some(0.7)).lower().get(), f64::INFINITY);
    assert_eq!(measure.lower().at_most(-3.0).get(), -3.0);
}

#[test]
fn a_witness_is_a_pose_of_the_motion_that_meets_the_where() {
    let (measure, narrowed) = (Height::new(0.0, None), Height::new(0.0, Some(0.05)));
    let ceiling = |witness: Option<Witness<Arc>>| witness.map(|it| it.ceiling().get());
    let own = ceiling(measure.witness(&measure.cover[6], 0.0)).unwrap();
    assert!((measure.at(0.05)..measure.at(0.05) + 1e-3).contains(&own));
    let last = &measure.cover[11];
    let beyond = enclose(Interval::new(0.6, 0.7), 1.0, Some(&last.anchor_at(&[1.0]))).unwrap();
    let below = enclose(Interval::new(0.0, 0.1), -1.0, None).unwrap();
    for (cell, at) in [(&Rc::new(beyond.into()), 0.0), (&Rc::new(below.into()), 0.0), (&measure.cover[6], 1.5)] {
        assert_eq!(ceiling(measure.witness(cell, at)), Some(f64::INFINITY));
    }
    let off = |by: f64| narrowed.witness(&narrowed.cover[6], by / GAIN / 0.05);
    assert!(off(-0.01).is_none() && off(1.0).is_some_and(|it| it.is_admitted()));
    let outside = off(-1e-3).unwrap();
    assert!(!outside.is_admitted() && (0.0..0.01).contains(&(outside.ceiling().get() - narrowed.at(0.05))));
}

#[test]
fn a_ceiling_is_tightened_only_by_its_own_pose() {
    let measure = Height::new(0.0, None);
    let cell = &measure.cover[11];
    let mut witness = measure.witness(cell, 0.0).unwrap();
    let before = witness.ceiling().get();
    let pose = |x: f64| enclose(Interval::point(x), 1.0, Some(&cell.anchor_near(&[x]))).unwrap().anchor_at(&[0.0]);
    witness.tighten(&measure, &Enclosure::of_anchor(&pose(0.6)).into());
    assert_eq!(witness.ceiling().get(), before);
    witness.tighten(&measure, &Enclosure::of_anchor(&pose(0.55)).into());
    assert!((measure.at(0.55)..before).contains(&witness.ceiling().get()));
}

#[test]
fn a_verdict_needs_its_evidence() {
    use Ruling::{Conditional, Proved, Refuted, Undecided};
    let rule = |miss: f64, at: Option<f64>, jump: Option<bool>, assumed: Option<Assumption>| {
        let (measure, roomy) = (Height::new(0.65 + miss / GAIN, None), Height::new(0.0, None));
        let (best, any) =
            (at.and_then(|at| measure.witness(&measure.cover[0], at)), roomy.witness(&roomy.cover[0], 0.0));
        let margins = [
            Evidence { lower: roomy.lower(), best: any.as_ref(), jump: None },
            Evidence { lower: measure.lower(), best: best.as_ref(), jump },
        ];
        let verdict = Verdict::on(&margins, |_| Vec::from_iter(assumed)).unwrap();
        (verdict.ruling(), verdict.margin(), verdict.assumptions().len())
    };
    let tie = Some(Assumption::Tie(1));
    assert_eq!(rule(0.4, Some(-1.0), None, None), (Proved, 1, 0));
    assert_eq!(rule(0.4, Some(-1.0), None, tie), (Conditional, 1, 1));
    assert_eq!(rule(0.6, Some(-1.0), None, tie), (Refuted, 1, 1));
    assert_eq!(rule(1.0, Some(0.0), None, tie), (Undecided, 1, 0));
    assert_eq!(rule(0.4, None, None, None), (Undecided, 1, 0));
    assert_eq!(rule(0.4, None, Some(false), None), (Proved, 0, 0));
    assert_eq!(rule(1.0, Some(-1.0), Some(false), None), (Undecided, 1, 0));
    assert_eq!(rule(1.0, Some(-1.0), Some(true), None), (Refuted, 1, 0));
}

#[test]
fn a_bridge_makes_a_pass_conditional_whatever_is_said() {
    let mut cells = arcs();
    cells[3] = Rc::new(Enclosure::bridged(cells[3].patch.clone(), cells[3].values.clone()).into());
    let measure = Height { cover: Cover::check(cells, vec![TRAVEL]).unwrap(), limit: 0.0, from: None };
    let best = measure.witness(&measure.cover[0], 0.0);
    let verdict = Verdict::on(&[Evidence { lower: measure.lower(), best: best.as_ref(), jump: None }], |_| Vec::new());
    assert!(verdict.is_some_and(|it| it.ruling() == Ruling::Conditional));
}
