//! Gaps of shapes with round holes. Such a shape is some convex pieces and some bores, and its gap is the least of theirs.

use super::gap::{contact, gap_ceiling, gap_floor};
use super::moving::{highest, keep_least, lowest};
use super::sleeve::{Sleeve, higher};
use crate::geometry::shapes::bore::Bore;
use crate::geometry::shapes::form::{Contact, Form, Placed};
use crate::geometry::space::greatest;
use crate::math::{Frame, Taylor};

/// Two rings that pass through each other are bounded with so many sectors for one of them.
const LINKED_SECTORS: usize = 96;
/// A bound that is less than this share of the size below zero shows touching, and no overlap.
const TOUCHING: f64 = 1e-9;

pub struct Pierced {
    plain: Form<Taylor>,
    bores: Vec<Bore<Taylor>>,
    /// The shape with its round holes filled, which reaches just as far.
    pub filled: Form<Taylor>,
    /// Convex pieces within the shape: one in each of those of the form that holds it.
    pub within: Form<Taylor>,
}

/// A shape: the form that holds it, and what it really is if that has round holes.
#[derive(Clone, Copy)]
pub struct Whole<'a>(pub Placed<'a, Taylor>, pub Option<&'a Pierced>);

enum Part<'a> {
    Plain(Placed<'a, Taylor>),
    Round(Box<Sleeve<'a>>),
}

/// A form that lies within a part, in some frames that each keep it there.
struct Witness(Vec<Frame<Taylor>>, Form<Taylor>);

impl Pierced {
    /// The first `plain` pieces of `coarse` are exact, and the rest are equal sectors of the bores.
    pub fn new(coarse: &Form<Taylor>, plain: usize, bores: Vec<Bore<Taylor>>) -> Self {
        let ((own, sectors), zero) = (coarse.pieces().split_at(plain), Taylor::constant(0.0));
        let (mut filled, mut within, count) = (own.to_vec(), own.to_vec(), sectors.len() / bores.len());
        for bore in &bores {
            let place = |radius: &Taylor, way: [f64; 2]| [0, 1].map(|k| &bore.centre[k] + &radius.scale(way[k]));
            let chord = bore.outer.scale((1.0 - TOUCHING) * libm::cos(std::f64::consts::PI / count as f64));
            let is_thick = (&chord - &bore.inner).range().lo > 0.0;
            let ends = (0..count).map(|k| [k, k + 1].map(|end| end as f64 / count as f64));
            within.extend(ends.map(|ends| {
                if is_thick { bore.core(ends, &zero, &place) } else { bore.spoke(ends[0], &zero, &place) }
            }));
            filled.push(bore.cylinder(bore.centre.clone(), &zero));
        }
        let [plain, filled, within] = [own.to_vec(), filled, within].map(|pieces| bores[0].form(pieces));
        Self { plain, bores, filled, within }
    }
}

impl Witness {
    fn of(sleeve: &Sleeve, other: Placed<Taylor>) -> Self {
        Self(sleeve.spokes(other), sleeve.spoke())
    }

    fn places(&self) -> impl Iterator<Item = Placed<'_, Taylor>> {
        self.0.iter().map(|frame| Placed { frame, form: &self.1 })
    }

    fn first(&self) -> Placed<'_, Taylor> {
        Placed { frame: &self.0[0], form: &self.1 }
    }
}

fn still_contact(a: Placed<Taylor>, b: Placed<Taylor>) -> Contact {
    let [a, b] = [a, b].map(|it| (it.frame.map(Taylor::centre), it.form.map(Taylor::centre)));
    contact(Placed { frame: &a.0, form: &a.1 }, Placed { frame: &b.0, form: &b.1 })
}

impl Part<'_> {
    fn with_hull<T>(&self, work: impl FnOnce(Placed<Taylor>) -> T) -> T {
        match self {
            Self::Plain(placed) => work(*placed),
            Self::Round(sleeve) => work(sleeve.placed(&sleeve.cylinder())),
        }
    }

    fn floor(&self, other: &Self, enough: f64) -> Vec<Taylor> {
        match (self, other) {
            (Self::Plain(a), Self::Plain(b)) => gap_floor(*a, *b, enough),
            (Self::Round(sleeve), Self::Plain(plain)) | (Self::Plain(plain), Self::Round(sleeve)) => {
                sleeve.floor(*plain, enough)
            }
            (Self::Round(a), Self::Round(b)) => {
                let terms = higher(other.with_hull(|b| a.floor(b, enough)), self.with_hull(|a| b.floor(a, enough)));
                let is_linked = terms.iter().any(|term| term.centre() < 0.0);
                if is_linked { higher(terms, a.floor(b.placed(&b.sectors(LINKED_SECTORS)), enough)) } else { terms }
            }
        }
    }

    fn witness(&self, other: Placed<Taylor>) -> Witness {
        match self {
            Self::Plain(placed) => Witness(vec![placed.frame.clone()], placed.form.clone()),
            Self::Round(sleeve) => Witness::of(sleeve, other),
        }
    }

    /// Forms within the two parts that are about as near as the parts are.
    fn witnesses(&self, other: &Self) -> (Contact, [Witness; 2]) {
        let led_by = |lead: &Self, second: &Self| {
            let own = second.with_hull(|hull| lead.witness(hull));
            [second.witness(own.first()), own]
        };
        let mut choices = Vec::new();
        if let Self::Round(_) = self {
            let [b, a] = led_by(self, other);
            choices.push([a, b]);
        }
        choices.extend((choices.is_empty() || matches!(other, Self::Round(_))).then(|| led_by(other, self)));
        let found = choices.into_iter().map(|pair| (still_contact(pair[0].first(), pair[1].first()), pair));
        greatest(found, |it| -it.0.gap).expect("one of the two leads")
    }
}

impl<'a> Whole<'a> {
    fn parts(self) -> Vec<Part<'a>> {
        let Self(Placed { frame, .. }, Some(pierced)) = self else { return vec![Part::Plain(self.0)] };
        let plain = (!pierced.plain.pieces().is_empty()).then_some(Part::Plain(Placed { frame, form: &pierced.plain }));
        plain.into_iter().chain(pierced.bores.iter().map(|bore| Part::Round(Sleeve::new(frame, bore).into()))).collect()
    }

    /// As [`gap_floor`] gives for a shape of several pieces.
    pub fn floor(self, other: Self, mut enough: f64) -> Vec<Taylor> {
        let (mut terms, seconds, wanted) = (Vec::new(), other.parts(), enough);
        for (first, second) in self.parts().iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
            let own = first.floor(second, enough);
            enough = own.iter().map(|term| term.range().hi).fold(enough, f64::min);
            terms.extend(own);
        }
        if !terms.iter().all(Taylor::is_known) {
            return vec![Taylor::unknown()];
        }
        keep_least(&mut terms);
        // The depth in a mesh is bounded by moves of the whole, which those of the parts say nothing of.
        let has_mesh = [self, other].iter().any(|it| it.0.form.mesh().is_some());
        let size = self.0.form.radius().min(other.0.form.radius());
        if has_mesh && lowest(&terms) < -TOUCHING * size { gap_floor(self.0, other.0, wanted) } else { terms }
    }

    /// The witnesses of the two parts that are nearest at the centre of the box.
    fn nearest(self, other: Self) -> Option<(Contact, [Witness; 2])> {
        let (firsts, seconds) = (self.parts(), other.parts());
        let pairs = firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b)));
        let mut pairs: Vec<_> =
            pairs.map(|(a, b)| (a.with_hull(|a| b.with_hull(|b| still_contact(a, b).gap)), a, b)).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.into_iter().fold(None, |best: Option<(Contact, _)>, (least, a, b)| match best {
            Some(best) if best.0.gap <= least => Some(best),
            _ => greatest(best.into_iter().chain([a.witnesses(b)]), |it| -it.0.gap),
        })
    }

    pub fn contact(self, other: Self) -> Contact {
        self.nearest(other).map_or_else(|| still_contact(self.0, other.0), |it| it.0)
    }

    /// As [`gap_ceiling`]. The forms of both must lie within their shapes.
    pub fn ceiling(self, other: Self) -> Vec<Taylor> {
        let Some((contact, [a, b])) = self.nearest(other) else { return vec![Taylor::unknown()] };
        let of_spokes = a.places().flat_map(|a| b.places().map(move |b| gap_ceiling(a, b)));
        // A spoke is too thin to show much of an overlap.
        let choices = of_spokes.chain((contact.gap <= 0.0).then(|| gap_ceiling(self.0, other.0)));
        let known = choices.filter(|terms| terms.iter().all(Taylor::is_known));
        greatest(known, |terms| -highest(terms)).unwrap_or_else(|| vec![Taylor::unknown()])
    }
}
