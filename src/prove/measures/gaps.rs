//! The least gap over a set of pairs: which pairs can matter, and bounds from those.

use std::rc::Rc;

use smallvec::smallvec;

use super::objective::{MOST_LISTED, Objective};
use super::posed::{BOX_ROUNDING, Posed};
use super::scene::Scene;
use crate::geometry::{Contact, Wedged, level_mean, lowest};
use crate::lower::{PairSet, RESOLUTION};
use crate::math::{Interval, Taylor};
use crate::model::BodyId;
use crate::prove::kernel::terms::Terms;

/// The clearance where no pair is tested.
pub const NO_PAIR: f64 = 1e30;

/// The pairs that can still matter in a box, and so in any part of it.
#[derive(Clone)]
pub struct Live {
    /// `None` until the pairs have been listed.
    pairs: Option<Rc<[[usize; 2]]>>,
    /// No other pair has less of a gap.
    rest: f64,
    /// Whether overlaps are bounded only by their pieces, which tells whether there is one but not how deep it is.
    is_by_pieces: bool,
    /// Whether the depth in a mesh is that of the shortest move found. That is a value to show, and no bound.
    finds_mesh_depth: bool,
}

impl Live {
    pub const ALL: Self = Self { pairs: None, rest: NO_PAIR, is_by_pieces: false, finds_mesh_depth: false };
    pub const SHOWN: Self = Self { pairs: None, rest: NO_PAIR, is_by_pieces: false, finds_mesh_depth: true };

    /// The same for these pairs alone.
    pub fn only(&self, pairs: &[[usize; 2]]) -> Self {
        Self { pairs: Some(pairs.into()), ..*self }
    }

    pub fn fresh(objective: &Objective) -> Vec<Self> {
        objective.asks_only_sign.iter().map(|&is_by_pieces| Self { is_by_pieces, ..Self::ALL }).collect()
    }
}

/// In radii of a box, how far from its centre the other side of a ridge is looked for.
const FARTHEST_RIDGE: f64 = 16.0;
/// The radius in which pairs are looked for grows by this factor, up to so many times the scale. Then all are taken.
const WIDENING: f64 = 4.0;
const WIDEST: f64 = 1e4;
/// With more pairs than this, it pays to drop those that cannot be the nearest.
const FEW_PAIRS: usize = 4;

impl Scene<'_> {
    /// The pairs whose boxes come within `radius`, at least. Returns whether those are all of them.
    fn pairs_within(&self, set: &PairSet, radius: f64) -> (Vec<[usize; 2]>, bool) {
        let solids = &self.inquiry.prover.solids;
        let counts = |&pair: &[usize; 2]| solids.counts(set, pair);
        let is_near = |&[a, b]: &[usize; 2]| self.posed(a).apart_from(&self.posed(b)) <= radius;
        if let Some(second) = &set.second {
            let is_few = set.first.len() * second.len() <= MOST_LISTED;
            let all = set.first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b]));
            return (all.filter(counts).filter(|pair| is_few || is_near(pair)).collect(), is_few || radius >= NO_PAIR);
        }
        let mut items: Vec<(usize, Rc<Posed>)> = set.first.iter().map(|&item| (item, self.posed(item))).collect();
        let spread = |axis: usize| {
            items
                .iter()
                .map(|item| Interval::point(item.1.reach[axis].lo))
                .reduce(Interval::hull)
                .map_or(0.0, Interval::width)
        };
        let axis = usize::from(spread(1) > spread(0));
        items.sort_by(|a, b| a.1.reach[axis].lo.total_cmp(&b.1.reach[axis].lo));
        let mut pairs = Vec::new();
        for (index, (a, first)) in items.iter().enumerate() {
            let limit = first.reach[axis].widen(radius.max(0.0) * (1.0 + BOX_ROUNDING)).hi;
            let near = items[index + 1..].iter().take_while(|item| item.1.reach[axis].lo <= limit);
            pairs.extend(
                near.filter(|item| first.apart_from(&item.1) <= radius)
                    .map(|(b, _)| [*a.min(b), *a.max(b)])
                    .filter(counts),
            );
        }
        (pairs, radius >= NO_PAIR)
    }

    /// In a crowd, the size of a middling item. A radius of the whole machine's scale would list most of its pairs.
    fn nearby(&self, set: &PairSet) -> Option<f64> {
        // A planar shape has no end along z.
        let widths = |item: usize| self.posed(item).reach.map(Interval::width).into_iter().filter(|it| it.is_finite());
        let size = |&item: &usize| widths(item).fold(0.0, f64::max);
        let mut sizes: Vec<f64> = (set.first.len() > MOST_LISTED).then(|| set.first.iter().map(size).collect())?;
        let middle = sizes.len() / 2;
        Some(*sizes.select_nth_unstable_by(middle, f64::total_cmp).1)
    }

    /// Lists the pairs that can have the least gap, unless they all stay above `enough`.
    fn list(&self, set: &PairSet, live: &mut Live, enough: f64) -> Rc<[[usize; 2]]> {
        // Pairs that were left out for staying above some bound can matter again when none is given.
        if let Some(pairs) = live.pairs.as_ref().filter(|pairs| !pairs.is_empty() || live.rest >= enough.min(NO_PAIR)) {
            return Rc::clone(pairs);
        }
        let scale = self.inquiry.prover.system().scale;
        let nearby = self.nearby(set).map_or(scale, |it| it.clamp(scale / WIDEST, scale));
        let mut radius = enough.clamp(0.0, nearby / 2.0);
        let (mut pairs, mut is_all) = self.pairs_within(set, radius);
        while !is_all && radius < enough {
            let ceiling = self.closest(&pairs).map(|(pair, _)| self.ceiling_of(pair).1);
            if ceiling.is_some_and(|ceiling| ceiling <= radius) {
                break;
            }
            radius = ceiling
                .unwrap_or(if radius > WIDEST * scale { NO_PAIR } else { WIDENING * radius.max(nearby) })
                .min(enough)
                .min(NO_PAIR);
            (pairs, is_all) = self.pairs_within(set, radius);
        }
        let pairs: Rc<[_]> = pairs.into();
        (live.pairs, live.rest) = (Some(Rc::clone(&pairs)), if is_all { NO_PAIR } else { radius });
        pairs
    }

    /// The pair that is closest at the centre of the box.
    fn closest(&self, pairs: &[[usize; 2]]) -> Option<([usize; 2], Contact)> {
        let mut best: Option<([usize; 2], Contact)> = None;
        for &[a, b] in pairs {
            let (first, second) = (self.posed(a), self.posed(b));
            if best.as_ref().is_none_or(|(_, best)| first.apart_from(&second) < best.gap) {
                let contact = first.contact(&second);
                best = best.filter(|(_, best)| best.gap <= contact.gap).or(Some(([a, b], contact)));
            }
        }
        best
    }

    fn closest_pair(&self, pairs: &[[usize; 2]]) -> Option<[usize; 2]> {
        if let &[only] = pairs { Some(only) } else { self.closest(pairs).map(|(pair, _)| pair) }
    }

    /// The closest pair of a set, at the centre of the box.
    pub fn culprits(&self, set: &PairSet) -> Option<[usize; 2]> {
        self.closest_pair(&self.list(set, &mut { Live::ALL }, f64::INFINITY))
    }

    /// The closest pair of a set, and where it comes closest, at the centre of the box.
    pub fn contact(&self, set: &PairSet) -> Option<([usize; 2], Contact)> {
        self.closest(&self.list(set, &mut { Live::ALL }, f64::INFINITY))
    }

    /// Whether any pair of a set has a gap of `distance` or less, at the centre of the box.
    pub fn comes_within(&self, set: &PairSet, distance: f64) -> bool {
        let mut pairs = self.pairs_within(set, distance).0.into_iter().map(|pair| self.pair(pair));
        pairs.any(|[first, second]| first.comes_within(&second, distance))
    }

    /// Two items, without the motion that they share.
    fn pair(&self, items: [usize; 2]) -> [Rc<Posed>; 2] {
        let base = self.inquiry.prover.system().base_of(items);
        [self.seen((items[0], base)), self.seen((items[1], base))]
    }

    fn ceiling_of(&self, pair: [usize; 2]) -> (Terms, f64) {
        let [first, second] = self.pair(pair);
        self.inquiry.spend_times(self.cell, first.weight() + second.weight());
        let (terms, blur) = first.ceiling(&second);
        self.note_blur(blur);
        let most = terms.iter().map(|term| term.range().hi).fold(f64::NEG_INFINITY, f64::max);
        if most < 0.0 && (first.is_mesh() || second.is_mesh()) {
            self.inquiry.has_met_mesh_overlap.set(true);
        }
        (terms.into(), most)
    }

    fn best_ceiling(&self, pairs: &[[usize; 2]]) -> (Terms, f64) {
        match pairs {
            [] => (smallvec![Taylor::constant(NO_PAIR)], NO_PAIR),
            _ => self.ceiling_of(self.closest_pair(pairs).unwrap_or(pairs[0])),
        }
    }

    /// Terms whose greatest is at least the gap. If they stay below `enough`, no better ones are looked for.
    pub fn gap_ceilings(&self, set: &PairSet, live: &mut Live, enough: f64) -> Terms {
        let pairs = self.list(set, live, f64::INFINITY);
        let (terms, most) = self.best_ceiling(&pairs);
        if pairs.len() > FEW_PAIRS && !self.is_point() {
            self.piece_floors(set, live, most);
        }
        if most < 0.0 && live.finds_mesh_depth {
            let depth =
                self.closest_pair(&pairs).and_then(|it| self.with_things(set, it, Posed::placed, |it| it.depth()));
            return depth.map_or(terms, |depth| smallvec![Taylor::constant(most.min(-depth))]);
        } else if most < 0.0 && (most > enough || self.is_point()) {
            let solids = &self.inquiry.prover.solids;
            let is_wedged = |&pair: &[usize; 2]| solids.is_compound(set, pair) || self.has_one_mesh(pair);
            let wedged: Vec<_> = pairs.iter().copied().filter(is_wedged).collect();
            if let Some((pair, _)) = self.closest(&wedged).filter(|(_, contact)| contact.gap < 0.0) {
                self.note_wedge(solids.is_compound(set, pair));
                let blur = pairs.iter().flat_map(|&pair| self.pair(pair)).map(|it| 2.0 * it.blur()).fold(0.0, f64::max);
                let wanted = if enough < most { enough - blur } else { f64::NEG_INFINITY };
                let ceiling = |things: &Wedged| blur + things.ceiling(wanted, self.inquiry.prover.effort.goes_on);
                let whole =
                    self.inquiry.is_thorough.get().then(|| self.with_things(set, pair, Posed::placed_within, ceiling));
                if let Some(whole) = whole.filter(|&whole| whole < most) {
                    return smallvec![Taylor::constant(whole)];
                }
            }
        }
        (most > enough).then(|| self.across_ridge(&pairs, &terms)).flatten().unwrap_or(terms)
    }

    /// Whether just one of two items is a mesh. Two whose triangles cross show no depth at all.
    fn has_one_mesh(&self, pair: [usize; 2]) -> bool {
        let [first, second] = self.pair(pair);
        first.is_mesh() != second.is_mesh()
    }

    /// Tells the search that the whole things may lie deeper than their pieces have shown.
    fn note_wedge(&self, is_compound: bool) {
        let inquiry = self.inquiry;
        if self.is_point() {
            inquiry.has_met_compound.set(inquiry.has_met_compound.get() || is_compound);
        } else {
            inquiry.has_met_sunk.set(true);
        }
    }

    /// A gap is widest where two parts are equally near. It is at most any mean of their ceilings, and one is level there.
    ///
    /// The other part is the one that is nearest a little further uphill. With one axis, halving does as well.
    fn across_ridge(&self, pairs: &[[usize; 2]], own: &[Taylor]) -> Option<Terms> {
        let top = own.iter().max_by(|a, b| a.centre().total_cmp(&b.centre())).filter(|top| top.variables() > 1)?;
        let mut axes: Vec<usize> = (0..top.variables()).collect();
        axes.sort_by(|&a, &b| top.slope(b).abs().total_cmp(&top.slope(a).abs()));
        // A drive leads across the ridge, but at the end of a cell a tolerance has to do.
        axes.sort_by_key(|&axis| axis >= self.cell.patch.wide);
        let (wider, within) = axes.into_iter().find_map(|axis| {
            self.shifted(axis, Some(top.deviation() / top.slope(axis)).filter(|shift| shift.abs() < FARTHEST_RIDGE)?)
        })?;
        let rival: Terms = wider.best_ceiling(pairs).0.iter().map(|term| -&term.restrict(&within)).collect();
        let mean = level_mean(&own.iter().map(|term| -term).collect::<Terms>(), &rival)?;
        mean.iter().chain(&rival).all(Taylor::is_known).then(|| mean.iter().map(|term| -term).collect())
    }

    /// A number that the gap exceeds, if a few plates make that cheap to tell. Above `enough`, it may be cruder.
    pub fn crude_gap(&self, set: &PairSet, enough: f64) -> Option<f64> {
        let second =
            set.second.as_ref().filter(|it| !set.is_filtered() && set.first.len() * it.len() <= MOST_LISTED)?;
        set.first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b])).try_fold(NO_PAIR, |least, pair| {
            let [first, second] = self.pair(pair);
            let (plates, apart) = (first.plates(&second)?, first.apart_from(&second));
            Some(least.min(if apart > enough { apart } else { plates.crude_floor().max(apart) }))
        })
    }

    /// Terms whose least is at most the gap.
    pub fn gap_floors(&self, set: &PairSet, live: &mut Live, enough: f64) -> Terms {
        if live.finds_mesh_depth {
            return self.gap_ceilings(set, live, f64::INFINITY);
        }
        let (mut terms, overlaps) = self.piece_floors(set, live, enough);
        for (pair, by_pieces) in overlaps {
            let (term, is_wedged) = self.with_things(set, pair, Posed::placed, |things| things.floor(&by_pieces));
            if is_wedged && term.centre() < enough && !self.is_point() {
                self.note_wedge(true);
                self.inquiry.wedged_boxes.set(self.inquiry.wedged_boxes.get() + 1);
            }
            terms.push(term);
        }
        terms
    }

    /// How far the pieces of a pair may overlap and still count as touching: half their resolution, or less.
    fn touch(&self, pair: [usize; 2]) -> f64 {
        let (sizes, solids) = (&self.inquiry.prover.system().sizes, &self.inquiry.prover.solids);
        0.5 * RESOLUTION * sizes.of_smallest(pair.map(|item| solids.owner(item))).unwrap_or(sizes.overall)
    }

    /// Lends the two things that a pair belongs to, whole.
    fn with_things<T>(
        &self,
        set: &PairSet,
        pair: [usize; 2],
        place: fn(&Posed) -> crate::geometry::Placed<Taylor>,
        work: impl FnOnce(&Wedged) -> T,
    ) -> T {
        let (system, items) = (self.inquiry.prover.system(), self.inquiry.prover.solids.things(set, pair));
        let is_on_bodies = items.iter().flatten().all(|&item| item < system.model.shapes.len());
        let base = if is_on_bodies { system.base_of(pair) } else { BodyId::GROUND };
        let posed = items.map(|items| items.into_iter().map(|item| self.seen((item, base))).collect::<Vec<_>>());
        let placed = posed.each_ref().map(|posed| posed.iter().map(|posed| place(posed)).collect::<Vec<_>>());
        let things = Wedged::new([&placed[0], &placed[1]], self.touch(pair), self.inquiry.is_thorough.get());
        let result = work(&things);
        let weight = posed.iter().flatten().map(|posed| posed.weight()).max().unwrap_or(0);
        self.inquiry.spend_times(self.cell, (1 + weight) * things.work.get() / 2);
        result
    }

    /// Terms for the pairs that stand for themselves. Things of several pieces that may overlap are given apart, each
    /// as one of its pairs and a term that is at most the gap of its pieces.
    fn piece_floors(&self, set: &PairSet, live: &mut Live, mut enough: f64) -> (Terms, Vec<([usize; 2], Taylor)>) {
        let (pairs, solids) = (self.list(set, live, enough), &self.inquiry.prover.solids);
        if pairs.len() > 1 && enough >= NO_PAIR {
            enough = self.best_ceiling(&pairs).1;
        }
        let (mut terms, mut kept, mut passing) = (Terms::new(), Vec::new(), f64::INFINITY);
        let mut overlaps: Vec<([usize; 2], Taylor)> = Vec::new();
        for &pair in pairs.iter() {
            let is_compound = !live.is_by_pieces && solids.is_compound(set, pair);
            // However shallow the overlap of two pieces, that of the whole things may be deep.
            let enough = if is_compound { enough.max(0.0) } else { enough };
            let [first, second] = self.pair(pair);
            let mut least = first.apart_from(&second);
            if least <= enough {
                self.inquiry.spend_times(self.cell, 1 + first.weight() + second.weight());
                let mut floors = first.floor(&second, enough);
                least = lowest(&floors);
                let is_sunk = !is_compound && !live.is_by_pieces && least < enough.min(0.0);
                if is_sunk && (first.is_mesh() || second.is_mesh()) && (enough < 0.0 || self.is_point()) {
                    self.note_wedge(false);
                    let parted = |things: &Wedged| things.floor_by_one_move().filter(|&floor| floor > least);
                    let whole =
                        self.inquiry.is_thorough.get().then(|| self.with_things(set, pair, Posed::placed, parted));
                    if let Some(whole) = whole.flatten() {
                        (floors, least) = (vec![Taylor::constant(whole)], whole);
                    }
                } else if is_compound && least < -self.touch(pair) {
                    let owners = |pair: [usize; 2]| pair.map(|item| set.is_filtered().then(|| solids.owner(item)));
                    let known = overlaps.iter().position(|it| owners(it.0) == owners(pair));
                    floors.extend(known.map(|index| overlaps.swap_remove(index).1));
                    overlaps.extend(floors.drain(..).reduce(|a, b| a.min(&b)).map(|term| (pair, term)));
                }
                for term in floors {
                    let floor = term.range().lo;
                    if floor > enough { passing = passing.min(floor) } else { terms.push(term) }
                }
            }
            if least > enough { live.rest = live.rest.min(least) } else { kept.push(pair) }
        }
        if kept.len() < pairs.len() {
            live.pairs = Some(kept.into());
        }
        if live.rest.min(passing) < NO_PAIR || terms.is_empty() && overlaps.is_empty() {
            terms.push(Taylor::constant(live.rest.min(passing)));
        }
        (terms, overlaps)
    }
}
