//! The families of mechanisms. Each draws a design from its random numbers alone, and writes it in a view.

mod assemblies;
mod chains;
mod contacts;
mod dents;
mod design;
mod drawings;
mod drivetrains;
mod dxf;
mod events;
mod formulas;
mod freedoms;
mod laws;
mod mates;
mod measures;
mod mistakes;
mod mounts;
mod pins;
pub mod planar;
mod spatial;
mod statics;
mod svg;
mod trains;

use std::sync::LazyLock;

use fastrand::Rng;

use self::planar::{Recipe, Travel};
use self::spatial::Kind;
use super::trial::Trial;
use super::view::View;

/// `None` if the design or the view will not do.
type Writer = fn(&mut Rng, &View) -> Option<Trial>;

pub struct Family {
    pub name: &'static str,
    pub write: Writer,
    /// Whether it can be written at any angle in space.
    pub may_tilt: bool,
    /// It has a turn in one of so many rounds.
    rarity: usize,
}

const fn flat(name: &'static str, write: Writer) -> Family {
    Family { name, write, may_tilt: false, rarity: 1 }
}

const fn tilted(name: &'static str, write: Writer) -> Family {
    Family { name, write, may_tilt: true, rarity: 1 }
}

impl Family {
    /// For one that takes about so many times as long as most.
    const fn costly(self, rarity: usize) -> Self {
        Self { rarity, ..self }
    }

    /// Seeds go through the families in rounds.
    pub fn of(seed: u64) -> &'static Self {
        static TURNS: LazyLock<Vec<&Family>> = LazyLock::new(|| {
            (0..ROUNDS).flat_map(|round| FAMILIES.iter().filter(move |it| round % it.rarity == 0)).collect()
        });
        TURNS[seed as usize % TURNS.len()]
    }
}

/// After so many, the order of the families repeats.
const ROUNDS: usize = 6;

pub const FAMILIES: &[Family] = &[
    flat("linkage", |random, view| linkage(random, view, Travel::Range, [1, 3], false)),
    flat("sketched", |random, view| linkage(random, view, Travel::Sketched, [2, 2], false)),
    flat("limit_to_limit", |random, view| linkage(random, view, Travel::LimitToLimit, [1, 2], false)),
    flat("backward", |random, view| linkage(random, view, Travel::Backward, [2, 2], false)),
    flat("two_drives", |random, view| linkage(random, view, Travel::TwoDrives, [0, 1], false)).costly(3),
    flat("toleranced", |random, view| linkage(random, view, Travel::Range, [1, 2], true)).costly(3),
    flat("toleranced_limits", |random, view| linkage(random, view, Travel::LimitToLimit, [1, 1], true)).costly(6),
    flat("hinged", |random, view| linkage(random, &View { is_spatial: true, ..*view }, Travel::Range, [2, 2], false))
        .costly(3),
    tilted("rssr", |random, view| spatial::trial(random, view, Kind::Rssr)).costly(2),
    tilted("spherical", |random, view| spatial::trial(random, view, Kind::Spherical)).costly(2),
    tilted("slider_crank", |random, view| spatial::trial(random, view, Kind::SliderCrank)).costly(2),
    tilted("wishbone", |random, view| spatial::trial(random, view, Kind::Wishbone)).costly(2),
    tilted("bennett", |random, view| spatial::trial(random, view, Kind::Bennett)).costly(2),
    tilted("arm", |random, view| spatial::trial(random, view, Kind::Arm(1))),
    tilted("elbow", |random, view| spatial::trial(random, view, Kind::Arm(2))).costly(3),
    tilted("shapes", chains::shapes),
    tilted("features", chains::features),
    tilted("robot", chains::robot),
    tilted("mate", mates::single),
    tilted("heap", mates::heap),
    flat("roller", pins::roller),
    flat("layers", pins::layers),
    flat("dent", dents::under_tolerance),
    flat("depth", dents::depth),
    flat("dxf", drawings::dxf),
    flat("svg", drawings::svg),
    flat("mesh", drawings::mesh),
    flat("bush", assemblies::bush),
    flat("sleeve", assemblies::sleeve).costly(2),
    flat("undriven", freedoms::undriven),
    flat("drift", freedoms::drift),
    flat("functions", formulas::functions),
    flat("jump", formulas::jump),
    flat("edge", formulas::edge),
    flat("cancelling", formulas::cancelling),
    flat("measures", measures::four_bar),
    flat("size", measures::size).costly(3),
    flat("mistake", mistakes::mistake),
    flat("train", trains::train),
    flat("statics", statics::statics),
    flat("drivetrain", drivetrains::drivetrain),
    tilted("mount", mounts::mount).costly(3),
    tilted("pendulum", mounts::thin_pendulum),
    flat("pulse", events::pulse),
    flat("stop", events::thin_stop),
    flat("post", events::passing_post),
    flat("overshoot", events::overshoot),
    flat("ramp", events::end_of_ramp),
    flat("overload", events::overload),
    flat("law", laws::law),
    flat("table", laws::table),
    flat("geneva", laws::geneva),
    flat("roller_cam", laws::roller_cam).costly(2),
    flat("face_cam", laws::face_cam).costly(2),
    flat("curve", laws::curve).costly(3),
    flat("surface", laws::surface).costly(2),
    flat("skid", contacts::skid).costly(2),
    flat("rebound", contacts::rebound),
    flat("wind_up", contacts::wind_up),
    flat("plant", contacts::plant),
    flat("play", design::play),
    flat("zone", design::zone),
    flat("stack", design::stack).costly(3),
    flat("piston", design::piston),
    flat("boom", design::boom).costly(2),
    flat("jack", design::jack).costly(2),
];

fn linkage(
    random: &mut Rng,
    view: &View,
    travel: Travel,
    [fewest, most]: [usize; 2],
    has_tolerances: bool,
) -> Option<Trial> {
    let loops = random.usize(fewest..=most);
    Recipe { loops, travel, has_tolerances }.design(random).trial(random, view)
}

/// A trial that was once left undecided. The seed's remainder tells its kind.
pub fn hard_trial(seed: u64) -> Trial {
    let random = &mut Rng::with_seed(seed);
    let attempt = || {
        let (loops, travel, has_tolerances) = match seed % 20 {
            9 => (1, Travel::Range, true),
            10 => (2, Travel::Range, true),
            11 => (1, Travel::LimitToLimit, true),
            12 => (2, Travel::Range, false),
            _ => return spatial::trial(random, &View::PLAIN, Kind::Wishbone),
        };
        let design = Recipe { loops, travel, has_tolerances }.design(random);
        let view = if random.bool() { View::PLAIN } else { View::moved(random) };
        design.trial(random, &View { is_spatial: !has_tolerances, ..view })
    };
    std::iter::repeat_with(attempt).flatten().next().unwrap()
}
