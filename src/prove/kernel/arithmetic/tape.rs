//! A flat program that evaluates formulas over any kind of number. Over Taylor models, each output encloses its formula.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::LocalKey;

use super::interval::Interval;
use super::operations::{Binary, Unary, Var};
use super::spline::Spline;
use super::taylor::Taylor;

/// A kind of number that a [`Tape`] can run on.
pub trait Scalar: Clone + 'static {
    fn spare_slots() -> &'static LocalKey<SpareSlots<Self>>;
    fn constant(value: f64) -> Self;
    fn unary(op: Unary, a: &Self) -> Self;
    fn binary(op: Binary, a: &Self, b: &Self) -> Self;
    fn select(condition: &Self, a: &Self, b: &Self) -> Self;
    fn sin_cos(a: &Self) -> (Self, Self);
    /// The value at `x` of the piece that holds `at`.
    fn piece(spline: &Spline, x: &Self, at: &Self) -> Self;
}

pub(super) type SpareSlots<S> = RefCell<Vec<Vec<S>>>;

thread_local! {
    static SPARE_FLOATS: SpareSlots<f64> = const { RefCell::new(Vec::new()) };
    static SPARE_MODELS: SpareSlots<Taylor> = const { RefCell::new(Vec::new()) };
}

/// Lends scratch space for a tape. Most tapes run in less time than it takes to allocate that.
#[inline]
pub fn with_slots<S: Scalar, R>(work: impl FnOnce(&mut Vec<S>) -> R) -> R {
    let mut slots = S::spare_slots().with_borrow_mut(Vec::pop).unwrap_or_default();
    let result = work(&mut slots);
    slots.clear();
    S::spare_slots().with_borrow_mut(|spare| spare.push(slots));
    result
}

/// An undefined result is NaN, and stays so.
impl Scalar for f64 {
    fn spare_slots() -> &'static LocalKey<SpareSlots<Self>> {
        &SPARE_FLOATS
    }

    #[inline]
    fn constant(value: f64) -> Self {
        value
    }

    #[inline]
    fn unary(op: Unary, &a: &Self) -> Self {
        match op {
            Unary::Neg => -a,
            Unary::Recip => 1.0 / a,
            Unary::Sqrt if a < 0.0 => 0.0,
            Unary::Sqrt => a.sqrt(),
            Unary::Sin => libm::sin(a),
            Unary::Cos => libm::cos(a),
            Unary::Exp => libm::exp(a),
            Unary::Ln => libm::log(a),
            Unary::Abs => a.abs(),
            Unary::Floor => a.floor(),
            Unary::Doubt => 0.0,
            Unary::Seam => a,
        }
    }

    #[inline]
    fn binary(op: Binary, &a: &Self, &b: &Self) -> Self {
        match op {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::Atan2 => libm::atan2(a + 0.0, b),
            Binary::Min | Binary::Max if a.is_nan() || b.is_nan() => Self::NAN,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Guard => Self::select(&a, &b, &Self::NAN),
        }
    }

    #[inline]
    fn select(condition: &Self, a: &Self, b: &Self) -> Self {
        match condition.partial_cmp(&0.0) {
            Some(std::cmp::Ordering::Less) => *b,
            Some(_) => *a,
            None => Self::NAN,
        }
    }

    #[inline]
    fn sin_cos(a: &Self) -> (Self, Self) {
        libm::sincos(*a)
    }

    fn piece(spline: &Spline, x: &Self, at: &Self) -> Self {
        if at.is_nan() { Self::NAN } else { spline.pieces[spline.place(*at)].at(x) }
    }
}

/// A result that may be undefined is [`Taylor::unknown`], and stays so.
impl Scalar for Taylor {
    fn spare_slots() -> &'static LocalKey<SpareSlots<Self>> {
        &SPARE_MODELS
    }

    #[inline]
    fn constant(value: f64) -> Self {
        Self::constant(value)
    }

    #[inline]
    fn unary(op: Unary, a: &Self) -> Self {
        match op {
            Unary::Neg => -a,
            Unary::Recip => a.recip(),
            Unary::Sqrt => a.sqrt(),
            Unary::Sin => a.sin_cos().0,
            Unary::Cos => a.sin_cos().1,
            Unary::Exp => a.exp(),
            Unary::Ln => a.ln(),
            Unary::Abs => a.abs(),
            Unary::Floor => a.floor(),
            Unary::Seam => a.clone(),
            Unary::Doubt => Self::within(Interval::point(0.0).widen(a.magnitude())),
        }
    }

    #[inline(always)]
    fn binary(op: Binary, a: &Self, b: &Self) -> Self {
        match op {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::Atan2 => a.atan2(b),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Guard => Self::select(a, b, &Self::unknown()),
        }
    }

    fn select(condition: &Self, a: &Self, b: &Self) -> Self {
        match condition.is_non_negative() {
            Some(true) => a.clone(),
            Some(false) => b.clone(),
            None if condition.is_known() => a.hull(b),
            None => Self::unknown(),
        }
    }

    fn sin_cos(a: &Self) -> (Self, Self) {
        a.sin_cos()
    }

    fn piece(spline: &Spline, x: &Self, at: &Self) -> Self {
        spline.enclose(x, at)
    }
}

/// One step. It appends its result to the slots, and its operands are earlier slots.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Const(f64),
    Load(Var),
    Unary(Unary, u32),
    /// These three are most of any tape, and so are told apart in one jump.
    Add(u32, u32),
    Sub(u32, u32),
    Mul(u32, u32),
    Binary(Binary, u32, u32),
    Select(u32, u32, u32),
    /// The first is a spline of the tape.
    Piece(u32, u32, u32),
    /// Fills two slots.
    SinCos(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Tape {
    steps: Vec<Step>,
    outputs: Vec<u32>,
    splines: Vec<Arc<Spline>>,
    /// How many steps, and how many slots, [`Tape::rerun`] keeps.
    early: (usize, usize),
}

impl Tape {
    /// `outputs` are slots. `early` counts the steps, and the slots that they fill, which read no late variable.
    pub fn of_steps(steps: Vec<Step>, outputs: Vec<u32>, splines: Vec<Arc<Spline>>, early: (usize, usize)) -> Self {
        Self { steps, outputs, splines, early }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Whether an output can jump.
    pub fn has_choices(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Select(..) | Step::Piece(..) | Step::Unary(Unary::Floor, _)))
    }

    /// The variables that the tape reads.
    pub fn inputs(&self) -> impl Iterator<Item = Var> + '_ {
        self.steps.iter().filter_map(|step| if let Step::Load(var) = step { Some(*var) } else { None })
    }

    /// Runs the tape in `slots`, which is scratch space, and lends the outputs.
    pub fn run<'a, S: Scalar>(
        &'a self,
        slots: &'a mut Vec<S>,
        load: impl FnMut(Var) -> S,
    ) -> impl ExactSizeIterator<Item = &'a S> + 'a {
        self.rerun(slots, true, load)
    }

    /// Like [`Tape::run`], but unless `is_first`, `slots` holds a run that differs only in late variables.
    pub fn rerun<'a, S: Scalar>(
        &'a self,
        slots: &'a mut Vec<S>,
        is_first: bool,
        mut load: impl FnMut(Var) -> S,
    ) -> impl ExactSizeIterator<Item = &'a S> + 'a {
        let (done, kept) = if is_first { (0, 0) } else { self.early };
        slots.truncate(kept);
        slots.reserve(self.steps.len() - done);
        for &step in &self.steps[done..] {
            let at = |slot: u32| &slots[slot as usize];
            let value = match step {
                Step::Const(value) => S::constant(value),
                Step::Load(var) => load(var),
                Step::Unary(op, a) => S::unary(op, at(a)),
                Step::Add(a, b) => S::binary(Binary::Add, at(a), at(b)),
                Step::Sub(a, b) => S::binary(Binary::Sub, at(a), at(b)),
                Step::Mul(a, b) => S::binary(Binary::Mul, at(a), at(b)),
                Step::Binary(op, a, b) => S::binary(op, at(a), at(b)),
                Step::Select(c, a, b) => S::select(at(c), at(a), at(b)),
                Step::Piece(spline, x, place) => S::piece(&self.splines[spline as usize], at(x), at(place)),
                Step::SinCos(a) => {
                    let (sin, cos) = S::sin_cos(at(a));
                    slots.push(sin);
                    cos
                }
            };
            slots.push(value);
        }
        let slots = &*slots;
        self.outputs.iter().map(move |&slot| &slots[slot as usize])
    }

    pub fn evaluate<S: Scalar>(&self, load: impl FnMut(Var) -> S) -> Vec<S> {
        if self.outputs.is_empty() {
            return Vec::new();
        }
        with_slots(|slots| self.run(slots, load).cloned().collect())
    }
}
