//! Trials on planar linkages.

use std::cell::RefCell;
use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use fastrand::Rng;

use crate::random::linkage::{Linkage, Pin, Pose};
use crate::random::oracle::{Formula, Range, boundary, builds};
use crate::random::outline::{Outline, Point, hull, star};
use crate::random::trial::{Axis, Question, Trial, Unit};
use crate::random::view::View;
use crate::random::{between, pick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Travel {
    /// A stated range, or a whole turn.
    Range,
    /// Formulas then take an angle from 0 to π, in which the pose is smooth up to each build's own limits.
    LimitToLimit,
    /// A whole turn, from a drawing that shows little more than which way each pair of links bends.
    Sketched,
    /// The last link drives, so that there is often no closed form.
    Backward,
    TwoDrives,
}

#[derive(Clone, Copy)]
pub struct Recipe {
    pub loops: usize,
    pub travel: Travel,
    pub has_tolerances: bool,
}

/// A linkage and its motion.
pub struct Design {
    pub linkage: Rc<Linkage>,
    pub travel: Travel,
    pub ranges: Vec<Range>,
    /// The least along the motion.
    pub health: f64,
}

impl Recipe {
    fn linkage(self, random: &mut Rng) -> Linkage {
        let mut linkage = Linkage::crank(random);
        let mut tip = 1;
        if self.travel == Travel::TwoDrives {
            tip = linkage.add_crank(random, tip, 0.2, 0.6);
        }
        for _ in 0..self.loops {
            let link = linkage.links.len();
            if random.u8(..4) == 0 {
                linkage.add_slider(random, tip);
            } else {
                let pivot = if link > 2 && random.u8(..3) == 0 { 0 } else { linkage.add_fixed(random) };
                linkage.add_dyad(random, [tip, pivot]);
            }
            tip = if random.bool() { linkage.add_rider(random, link) } else { linkage.pins.len() - 1 };
        }
        if self.has_tolerances {
            linkage.loosen(random);
        }
        linkage
    }

    pub fn design(self, random: &mut Rng) -> Design {
        std::iter::repeat_with(|| Design::new(self.linkage(random), self.travel, random)).flatten().next().unwrap()
    }
}

impl Design {
    /// One drive over a stated range or a whole turn, and no tolerances.
    pub fn plain(random: &mut Rng, loops: usize) -> Self {
        Recipe { loops, travel: Travel::Range, has_tolerances: false }.design(random)
    }

    /// Its declarations, exactly drawn, with pins first and then links, and no questions yet.
    pub fn bare_trial(&self, view: &View) -> Option<Trial> {
        let mut lines = view.draw(&self.linkage, 0.0);
        let drives = self.drives(view, &mut lines)?;
        Some(Trial { lines, drives, ..Trial::new(view, 4.0) })
    }

    fn new(linkage: Linkage, travel: Travel, random: &mut Rng) -> Option<Self> {
        let is_flat = |pin: &Pin| matches!(pin, Pin::Rider { place, .. } if place.y.abs() < 0.1);
        (linkage.pose(&linkage.start).health > 0.1 && !linkage.pins.iter().any(is_flat)).then_some(())?;
        let least = 10f64.powf(between(random, -4.0, -1.0));
        let around = |start: &f64| [start - random.f64(), start + random.f64()];
        let ranges = match travel {
            Travel::Range => vec![linkage.limits(&[], least).unwrap_or([0.0, TAU])],
            Travel::LimitToLimit => vec![linkage.limits(&[], 0.0).filter(|[low, high]| high - low > 0.5)?],
            Travel::Sketched => linkage.limits(&[], least).is_none().then(|| vec![[0.0, TAU]])?,
            Travel::Backward | Travel::TwoDrives => linkage.start.iter().map(around).collect(),
        };
        let mut design = Self { linkage: Rc::new(linkage), travel, ranges, health: 0.0 };
        if travel == Travel::LimitToLimit {
            let [low, high] = design.ranges[0];
            let is_near = |ends: Range| (ends[0] - low).abs().max((ends[1] - high).abs()) < 0.08;
            let is_alike = |build: &Vec<f64>| design.linkage.limits(build, 0.0).is_some_and(is_near);
            builds(&design.linkage.tolerance_ranges()).iter().all(is_alike).then_some(())?;
            design.ranges = vec![[0.0, PI]];
            return (design.linkage.health(&[[low + 0.1, high - 0.1]]) > 1e-3).then_some(design);
        }
        design.health = design.linkage.health(&design.ranges);
        let is_steady = || {
            let (angles, step) = (design.angles(design.driver()), (design.ranges[0][1] - design.ranges[0][0]) / 720.0);
            [1.0, -1.0].iter().any(|way| angles.windows(2).all(|pair| way * (pair[1] - pair[0]) > 0.05 * step))
        };
        (design.health > 0.1 * least && (travel != Travel::Backward || is_steady())).then_some(design)
    }

    fn driver(&self) -> usize {
        if self.travel == Travel::Backward { self.linkage.links.len() - 1 } else { 0 }
    }

    pub fn formula(&self, of_pose: impl Fn(&Pose) -> f64 + 'static) -> Formula {
        let linkage = Rc::clone(&self.linkage);
        if self.travel != Travel::LimitToLimit {
            return Rc::new(move |at| of_pose(&linkage.pose(at)));
        }
        let known = RefCell::new((vec![f64::NAN], [0.0; 2]));
        Rc::new(move |at| {
            let (build, limits) = &mut *known.borrow_mut();
            if *build != at[1..] {
                (*build, *limits) = (at[1..].to_vec(), linkage.limits(&at[1..], 0.0).unwrap());
            }
            let angle = limits[0] + (limits[1] - limits[0]) * 0.5 * (1.0 - at[0].cos());
            of_pose(&linkage.pose(&[&[angle], &at[1..]].concat()))
        })
    }

    /// What formulas take for the first drive.
    fn reader(&self) -> impl Fn(f64, &[f64]) -> f64 + use<> {
        let (linkage, has_limits) = (Rc::clone(&self.linkage), self.travel == Travel::LimitToLimit);
        move |angle, build| match linkage.limits(build, 0.0).filter(|_| has_limits) {
            Some([low, high]) => (1.0 - 2.0 * (angle - low) / (high - low)).clamp(-1.0, 1.0).acos(),
            None => angle,
        }
    }

    fn drawn_direction(&self, link: usize) -> f64 {
        let Linkage { links, places, .. } = &*self.linkage;
        (places[links[link].pins[1]] - places[links[link].pins[0]]).to_angle()
    }

    fn direction(&self, link: usize) -> Formula {
        let pins = self.linkage.links[link].pins.clone();
        self.formula(move |pose| (pose.places[pins[1]] - pose.places[pins[0]]).to_angle())
    }

    /// A link's continuous angle at even steps of the first drive.
    fn angles(&self, link: usize) -> Vec<f64> {
        let ([low, high], direction, start) = (self.ranges[0], self.direction(link), self.linkage.start[0]);
        let mut angles: Vec<f64> = (0..=720).map(|k| direction(&[low + (high - low) * f64::from(k) / 720.0])).collect();
        (1..=720).for_each(|k| angles[k] = nearest_turn(angles[k], angles[k - 1]));
        let drawn = angles[((self.reader()(start, &[]) - low) / (high - low) * 720.0) as usize];
        angles.iter().map(|angle| angle + nearest_turn(drawn, self.drawn_direction(link)) - drawn).collect()
    }

    /// `None` if the link is drawn so near half a turn that a rough drawing leaves its angle open.
    fn angle(&self, link: usize, view: &View) -> Option<Question> {
        let ([low, high], direction, angles) = (self.ranges[0], self.direction(link), self.angles(link));
        let start = self.drawn_direction(link);
        let near = move |at: f64| angles[(((at - low) / (high - low) * 720.0).round() as usize).min(720)];
        let formula = Rc::new(move |at: &[f64]| nearest_turn(direction(at), near(at[0])));
        (view.drawn_angle(start).abs() < PI - 0.4).then(|| Question::new(view.angle(link, start), Unit::ANGLE, formula))
    }

    fn coordinate(&self, random: &mut Rng, view: &View) -> Question {
        let pin = *self.linkage.links[random.usize(..self.linkage.links.len())].pins.last().unwrap();
        let along = Point::from_angle(TAU * random.f64());
        let measure = format!("({})", view.coordinate(&view.pin(&self.linkage, pin), Point::ZERO, along));
        Question::new(measure, Unit::LENGTH, self.formula(move |pose| pose.places[pin].dot(along)))
    }

    fn between_pins(&self, random: &mut Rng, view: &View) -> Question {
        let mut pins: Vec<usize> = (0..self.linkage.pins.len()).collect();
        random.shuffle(&mut pins);
        pins.sort_by_key(|&pin| matches!(self.linkage.pins[pin], Pin::Fixed));
        let [(a, p), (b, q)] =
            [pins[0], pins[random.usize(1..pins.len())]].map(|pin| (pin, view.pin(&self.linkage, pin)));
        let elbow = self.linkage.links.windows(2).find(|pair| pair[0].pins[1] == pair[1].pins[1]);
        let Some(elbow) = elbow.filter(|_| random.bool()) else {
            let distance = self.formula(move |pose| pose.places[a].distance(pose.places[b]));
            return Question::new(format!("distance({p}, {q})"), Unit::LENGTH, distance);
        };
        let pins @ [a, b, c] = [elbow[0].pins[0], elbow[0].pins[1], elbow[1].pins[0]];
        let (word, most) = pick(random, &[("angle", TAU), ("transmission", PI)]);
        let angle = self.formula(move |Pose { places, .. }| {
            let (from, to) = (places[a] - places[b], places[c] - places[b]);
            let angle = from.perp_dot(to).abs().atan2(from.dot(to));
            angle.min(most - angle)
        });
        let names = pins.map(|pin| view.pin(&self.linkage, pin));
        Question::new(format!("{word}({})", names.join(", ")), Unit::ANGLE, angle)
    }

    /// Between a link and another, or a new obstacle.
    fn clearance(&self, random: &mut Rng, view: &View, lines: &mut Vec<String>) -> Question {
        let (linkage, name) = (Rc::clone(&self.linkage), format!("block{}", lines.len()));
        let [a, b] = [0, 1].map(|_| random.usize(..linkage.links.len()));
        if !linkage.are_joined(a, b) {
            let gap = self.formula(move |pose| linkage.gap(a, b, pose));
            return Question::new(format!("clearance(l{a}, l{b})"), Unit::LENGTH, gap);
        }
        let centre = Point::new(between(random, -1.0, 1.0), between(random, -1.0, 1.0));
        let (corners, kind) = (star(random, centre, 0.3), random.u8(..3));
        let corners = if kind == 0 { corners } else { hull(corners) };
        let points: Vec<String> = corners.iter().map(|&corner| view.place(corner)).collect();
        let pieces = match kind {
            0 => Outline::fan(&corners, centre),
            1 => vec![Outline { corners, radius: 0.0 }],
            _ => vec![Outline::disc(centre, 0.2)],
        };
        lines.push(match kind {
            0 | 1 => format!("polygon {name} {{ points: [{}] }}", points.join(", ")),
            _ => format!("disc {name} at {} {{ radius: {} }}", view.place(centre), view.length(0.2)),
        });
        // The depth in a dented shape has a family of its own.
        let (measure, floor) = match format!("clearance(l{a}, {name})") {
            measure if kind == 0 => (format!("max({measure}, 0)"), 0.0),
            measure => (measure, f64::NEG_INFINITY),
        };
        let gap = self.formula(move |pose| linkage.outline(a, pose).least_gap(&pieces).max(floor));
        Question::new(measure, Unit::LENGTH, gap)
    }

    /// Adds the declarations of the drives to `lines`.
    pub fn drives(&self, view: &View, lines: &mut Vec<String>) -> Option<Vec<Axis>> {
        let (driver, [low, high]) = (self.driver(), self.ranges[0]);
        let start = self.drawn_direction(driver);
        (view.drawn_angle(start).abs() < PI - 0.4).then_some(())?;
        let (measure, mut axes) = (view.angle(driver, start), vec![Axis::new("theta", [low, high], 1.0)]);
        let mut stated = format!(" in {low:e} rad .. {high:e} rad");
        match self.travel {
            Travel::Range | Travel::Sketched if high - low == TAU => stated.clear(),
            Travel::Range | Travel::Sketched => {}
            Travel::LimitToLimit => (axes[0].read, stated) = (Rc::new(self.reader()), String::new()),
            Travel::Backward => {
                let angle = self.angle(driver, view)?.quantity.formula;
                let [from, to] = [angle(&[low]), angle(&[high])];
                stated = format!(" in {:e} rad .. {:e} rad", from.min(to), from.max(to));
                axes[0].read = Rc::new(move |value, _| boundary(low, high, |at| (angle(&[at]) < value) == (from < to)));
            }
            Travel::TwoDrives => {
                let ([low, high], start) = (self.ranges[1], self.linkage.start.iter().sum());
                (view.drawn_angle(start).abs() < PI - 0.4).then_some(())?;
                lines.push(format!("drive phi = {} - {measure} in {low:e} rad .. {high:e} rad", view.angle(1, start)));
                axes.push(Axis::new("phi", [low, high], 1.0));
            }
        }
        lines.push(format!("drive theta = {measure}{stated}"));
        Some(axes)
    }

    /// `None` if this view leaves an angle open. Otherwise the view has no say in what is asked.
    pub fn trial(&self, random: &mut Rng, view: &View) -> Option<Trial> {
        let (linkage, scale) = (&self.linkage, view.metres());
        let roughness = if self.travel == Travel::Sketched { 0.7 } else { pick(random, &[0.0, 0.002, 0.012]) };
        let mut lines = view.draw(linkage, roughness);
        let drives = self.drives(view, &mut lines)?;
        let tolerance = |(&(link, _), range): (&(usize, f64), Range)| Axis::new(&format!("d{link}"), range, scale);
        let tolerances = linkage.tolerances.iter().zip(linkage.tolerance_ranges()).map(tolerance).collect();
        let mut trial = Trial { drives, tolerances, ..Trial::new(view, 4.0 + 2.0 * roughness) };
        let has_angles = !view.is_spatial && !matches!(self.travel, Travel::TwoDrives | Travel::Sketched);
        for _ in 0..2 {
            let mut question = match random.u8(..8) {
                0 if self.travel == Travel::Range && self.health > 0.03 => self.coordinate(random, view).rate(),
                1 if has_angles => self.angle(random.usize(..linkage.links.len()), view)?,
                2 => self.between_pins(random, view),
                3..=5 if !view.is_spatial => self.clearance(random, view, &mut lines),
                _ => self.coordinate(random, view),
            };
            if random.u8(..4) == 0 {
                question = trial.narrowed(question, &self.coordinate(random, view), random);
            }
            if random.u8(..5) == 0 {
                question = question.summarised(random);
            }
            // Next to a dead centre, the pose goes with the root of the drive's rounding.
            question.doubt = if self.travel == Travel::LimitToLimit { 3.0 } else { 1.0 };
            trial.questions.push(question);
        }
        trial.lines = lines;
        Some(trial)
    }
}

fn nearest_turn(angle: f64, near: f64) -> f64 {
    angle + TAU * ((near - angle) / TAU).round()
}
