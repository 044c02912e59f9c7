//! A MuJoCo model: a tree of bodies in the assembled pose, and equalities that close its loops.
//!
//! MuJoCo has equalities for a shared point and for a weld. Any other tie that closes a loop carries a copy of its
//! part, which is welded to the original and takes a share of its mass.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use rustc_hash::FxHashSet;

use super::freedoms::{self, Freedom, Motion};
use super::geoms::placed;
use super::{Coordinate, GROUND, Hold, Mass, Rig, SpringEnds, Terms, left_out};
use crate::commands::Assembly;
use crate::exchange::Translated;
use crate::exchange::numbers::{number, spaced};
use crate::geometry::frames;
use crate::geometry::space::{add, dot, scale};
use crate::report::{Markup, Tag};

/// In kilograms, for each part of a model that states no masses.
const STAND_IN_MASS: f64 = 0.1;

/// A body of the tree.
struct Branch {
    name: String,
    part: usize,
    /// `None` for a body that floats.
    tie: Option<usize>,
    is_copy: bool,
}

struct Writer<'a> {
    rig: Rig<'a>,
    /// The freedoms of each tie.
    chains: Vec<Option<Vec<Freedom>>>,
    /// For each part, what hangs on it, the markers on it, and how many bodies share its mass.
    branches: Vec<Vec<Branch>>,
    sites: Vec<Vec<usize>>,
    shares: Vec<usize>,
    equalities: Vec<Tag>,
    tendons: Vec<(Tag, Vec<Tag>)>,
    assets: Vec<Tag>,
}

pub fn mjcf(assembly: &Assembly) -> Translated {
    let mut rig = Rig::new(assembly);
    let drives = assembly.model.drives.iter().filter_map(|drive| Some((drive.name.clone(), rig.terms(drive.measure)?)));
    let drives: Vec<(String, Terms)> = drives.filter(|(_, terms)| !terms.is_empty()).collect();
    let has_masses = stand_in_masses(&mut rig);
    let mut writer = Writer {
        chains: rig.ties.iter().map(|tie| rig.freedoms(tie)).collect(),
        branches: rig.parts.iter().map(|_| Vec::new()).collect(),
        sites: vec![Vec::new(); rig.parts.len()],
        shares: vec![1; rig.parts.len()],
        equalities: Vec::new(),
        tendons: Vec::new(),
        assets: Vec::new(),
        rig,
    };
    writer.connect(&drives);
    writer.add_couplers_and_springs();
    let actuators = drives.iter().map(|(name, terms)| {
        let tendon = writer.add_sum(name, Tag::new("fixed"), terms);
        Tag::new("motor").with("name", name).with("tendon", tendon)
    });
    let actuators = actuators.collect();
    writer.document(actuators, has_masses)
}

/// MuJoCo cannot move a body without mass. Returns whether the model has any.
fn stand_in_masses(rig: &mut Rig) -> bool {
    let lightest = rig.parts.iter().filter_map(|part| Some(part.mass?.mass)).reduce(f64::min);
    let (mass, radius) = (lightest.map_or(STAND_IN_MASS, |mass| mass / 1000.0), rig.assembly.model.size / 4.0);
    for part in rig.parts.iter_mut().filter(|part| !part.is_fixed && part.mass.is_none()) {
        let moment = mass * radius * radius;
        part.mass = Some(Mass { mass, centre: [0.0; 3], inertia: [moment, moment, moment, 0.0, 0.0, 0.0] });
        if lightest.is_some() {
            let message = format!("`{}` has no mass, so it is given a thousandth of the lightest", part.name);
            rig.warnings.push(left_out(part.span, message).label("MuJoCo needs a mass here"));
        }
    }
    lightest.is_some()
}

impl Writer<'_> {
    /// Hangs each part on the tightest tie that reaches it, and closes the loops that the others make.
    fn connect(&mut self, drives: &[(String, Terms)]) {
        let rig = &self.rig;
        let turned =
            rig.springs.iter().filter_map(|it| if let SpringEnds::Sum(terms) = &it.ends { Some(terms) } else { None });
        let sums = drives.iter().map(|it| &it.1).chain(rig.couplers.iter().map(|it| &it.terms)).chain(turned);
        let measured: FxHashSet<usize> = sums.flatten().map(|term| term.0.tie).collect();
        let mut offers = vec![Vec::new(); rig.parts.len()];
        for (index, chain) in self.chains.iter().enumerate().filter_map(|(index, chain)| Some((index, chain.as_ref()?)))
        {
            let ([i, j], rank) = (rig.parts_of(&rig.ties[index]), (freedoms::count(chain), !measured.contains(&index)));
            offers[i].push((rank, index, j));
            offers[j].push((rank, index, i));
        }
        let (mut is_placed, mut is_used) = (vec![false; rig.parts.len()], vec![false; rig.ties.len()]);
        for root in 0..rig.parts.len() {
            let mut waiting = BinaryHeap::from([Reverse(((0, false), 0, None, GROUND, root))]);
            while let Some(Reverse((_, depth, tie, parent, part))) = waiting.pop() {
                if std::mem::replace(&mut is_placed[part], true) {
                    continue;
                }
                waiting.extend(
                    offers[part].iter().map(|&(rank, tie, next)| Reverse((rank, depth + 1, Some(tie), part, next))),
                );
                tie.into_iter().for_each(|tie| is_used[tie] = true);
                let branch = Branch { name: rig.parts[part].name.clone(), part, tie, is_copy: false };
                self.branches[parent].extend((part != GROUND).then_some(branch));
            }
        }
        (0..is_used.len()).filter(|&tie| !is_used[tie]).for_each(|tie| self.close(tie, measured.contains(&tie)));
    }

    fn close(&mut self, index: usize, is_measured: bool) {
        let tie = &self.rig.ties[index];
        let ([i, j], name, markers) = (self.rig.parts_of(tie), tie.name.clone(), [tie.i, tie.j]);
        if self.rig.parts[i].is_fixed && self.rig.parts[j].is_fixed && !is_measured {
            return;
        }
        let motions = self.chains[index].as_ref().map(|chain| chain.iter().map(|it| it.motion).collect::<Vec<_>>());
        match motions.as_deref() {
            None => {
                self.add_cord(Tag::new("spatial").with("name", &name), markers);
                self.equalities.push(Tag::new("tendon").with("tendon1", name));
            }
            Some([Motion::Ball]) => self.share_point(markers),
            Some([Motion::Hinge]) if !is_measured => {
                self.share_point(markers);
                let pose = self.rig.markers[markers[0]].pose;
                let far = frames::at(add(pose.origin, scale(self.rig.assembly.model.size / 4.0, pose.axes[2])));
                let markers = [i, j].map(|part| self.rig.add_member(&format!("{name}_axis"), part, far));
                self.share_point(markers);
            }
            Some(_) => {
                let (part, parent) = if self.rig.parts[i].is_fixed { (j, i) } else { (i, j) };
                let original = &self.rig.parts[part].name;
                let name = self.rig.names.fresh(&format!("{original}_at_{name}"));
                let weld =
                    Tag::new("weld").with("body1", &name).with("torquescale", number(self.rig.assembly.model.size));
                self.equalities.push(if part == GROUND { weld } else { weld.with("body2", original) });
                self.branches[parent].push(Branch { name, part, tie: Some(index), is_copy: true });
                self.shares[part] += 1;
            }
        }
    }

    fn share_point(&mut self, markers: [usize; 2]) {
        let sites = markers.map(|marker| self.rig.markers[marker].name.clone());
        self.equalities.push(Tag::new("connect").with_each(["site1", "site2"], sites.to_vec()));
    }

    fn add_cord(&mut self, tag: Tag, markers: [usize; 2]) {
        self.tendons
            .push((tag, markers.map(|marker| Tag::new("site").with("site", &self.rig.markers[marker].name)).to_vec()));
    }

    /// Returns the tendon's name.
    fn add_sum(&mut self, name: &str, tag: Tag, terms: &Terms) -> String {
        let term = |&(coordinate, weight): &(Coordinate, f64)| {
            Tag::new("joint").with("joint", self.joint_name(coordinate)).with("coef", number(weight))
        };
        let (terms, name) = (terms.iter().map(term).collect(), self.rig.names.fresh(&format!("{name}_sum")));
        self.tendons.push((tag.with("name", &name), terms));
        name
    }

    fn joint_name(&self, Coordinate { tie, is_angle }: Coordinate) -> String {
        let name = &self.rig.ties[tie].name;
        match self.chains[tie].as_deref() {
            Some([_]) => name.clone(),
            _ => format!("{name}:{}", if is_angle { "angle" } else { "travel" }),
        }
    }

    fn add_couplers_and_springs(&mut self) {
        let screws = self.rig.ties.iter().enumerate().filter_map(|(tie, it)| {
            let Hold::Screw { lead } = it.hold else { return None };
            let terms =
                [(false, 1.0), (true, -lead / TAU)].map(|(is_angle, weight)| (Coordinate { tie, is_angle }, weight));
            self.rig
                .parts_of(it)
                .iter()
                .any(|&part| !self.rig.parts[part].is_fixed)
                .then(|| (it.name.clone(), terms.to_vec()))
        });
        let sums: Vec<_> =
            screws.chain(self.rig.couplers.iter().map(|it| (it.name.clone(), it.terms.clone()))).collect();
        for (name, terms) in sums {
            let tendon = self.add_sum(&name, Tag::new("fixed"), &terms);
            self.equalities.push(Tag::new("tendon").with("tendon1", tendon));
        }
        for spring in std::mem::take(&mut self.rig.springs) {
            let slack = if spring.stiffness > 0.0 { spring.preload / spring.stiffness } else { 0.0 };
            if spring.stiffness == 0.0 && spring.preload != 0.0 {
                self.rig.warnings.push(left_out(spring.span, "MuJoCo has no spring with a preload and no stiffness"));
            }
            let elastic = |tag: Tag, rest: f64| {
                let rates = vec![number(spring.stiffness), number(spring.damping), number(rest - slack)];
                tag.with_each(["stiffness", "damping", "springlength"], rates)
            };
            match &spring.ends {
                SpringEnds::Markers(markers) => {
                    self.add_cord(elastic(Tag::new("spatial").with("name", &spring.name), spring.rest), *markers)
                }
                SpringEnds::Sum(terms) => {
                    let here: f64 =
                        terms.iter().map(|&(coordinate, weight)| weight * self.rig.reading(coordinate)).sum();
                    self.add_sum(&spring.name, elastic(Tag::new("fixed"), here + spring.rest), terms);
                }
            }
        }
        let bushings = self.rig.bushings.iter().map(|bushing| left_out(bushing.span, "MuJoCo has no bushing"));
        self.rig.warnings.extend(bushings);
    }

    fn document(mut self, actuators: Vec<Tag>, has_masses: bool) -> Translated {
        self.rig.markers.iter().enumerate().for_each(|(index, marker)| self.sites[marker.part].push(index));
        let mut out = Markup::new(Tag::new("mujoco"));
        if !has_masses {
            out.add(format_args!(
                "<!-- The source states no masses, so each moving part is given {STAND_IN_MASS} kg. -->"
            ));
        }
        out.add(
            Tag::new("compiler")
                .with("angle", "radian")
                .with("inertiafromgeom", "false")
                .with("balanceinertia", "true"),
        );
        let option = Tag::new("option").with("timestep", "0.0005").with("integrator", "implicitfast");
        out.add(option.with("gravity", spaced(&self.rig.gravity, 0.0)));
        let defaults = [
            Tag::new("geom").with("contype", 0).with("conaffinity", 0),
            Tag::new("site").with("size", number(self.rig.assembly.model.size / 200.0)),
            Tag::new("tendon").with("width", number(self.rig.assembly.model.size / 400.0)),
            // At MuJoCo's own settings a loop opens by a thousandth of its size.
            Tag::new("equality").with("solref", "0.002 1").with("solimp", "0.9999 0.9999 0.001"),
        ];
        out.group(Tag::new("default"), defaults);
        out.open(Tag::new("worldbody"));
        self.contents(&mut out, GROUND);
        out.close();
        out.group(Tag::new("asset"), self.assets);
        if !self.tendons.is_empty() {
            out.open(Tag::new("tendon"));
            self.tendons.into_iter().for_each(|(tendon, path)| out.group(tendon, path));
            out.close();
        }
        out.group(Tag::new("equality"), self.equalities);
        out.group(Tag::new("actuator"), actuators);
        Translated { text: out.finish(), warnings: self.rig.warnings }
    }

    fn contents(&mut self, out: &mut Markup, part: usize) {
        let (pose, size) = (self.rig.parts[part].pose, self.rig.assembly.model.size);
        self.rig.geoms(part, &mut self.assets).into_iter().for_each(|geom| out.add(geom));
        for marker in self.sites[part].iter().map(|&marker| &self.rig.markers[marker]) {
            out.add(placed(Tag::new("site").with("name", &marker.name), &frames::frame_in(&pose, &marker.pose), size));
        }
        for branch in std::mem::take(&mut self.branches[part]) {
            let own = &self.rig.parts[branch.part];
            out.open(placed(Tag::new("body").with("name", &branch.name), &frames::frame_in(&pose, &own.pose), size));
            own.mass.into_iter().for_each(|mass| out.add(inertial(mass, self.shares[branch.part] as f64, size)));
            match branch.tie {
                Some(tie) => self.joints(tie, branch.part).for_each(|joint| out.add(joint)),
                None => out.add(Tag::new("freejoint")),
            }
            if !branch.is_copy {
                self.contents(out, branch.part);
            }
            out.close();
        }
    }

    fn joints(&self, tie: usize, part: usize) -> impl Iterator<Item = Tag> {
        let (chain, pose) = (self.chains[tie].clone().unwrap_or_default(), self.rig.parts[part].pose);
        let chain = if self.rig.parts_of(&self.rig.ties[tie])[0] == part { chain } else { freedoms::reversed(&chain) };
        chain.into_iter().map(move |Freedom { motion, place, axis, is_coordinate }| {
            let place = spaced(&frames::point_in(&pose, place), self.rig.assembly.model.size);
            let axis = spaced(&pose.axes.map(|own| dot(own, axis)), 1.0);
            let coordinate = Coordinate { tie, is_angle: motion == Motion::Hinge };
            let mut tag = Tag::new("joint");
            if is_coordinate {
                tag = tag
                    .with("name", self.joint_name(coordinate))
                    .with("ref", spaced(&[self.rig.reading(coordinate)], 1.0));
            }
            match motion {
                Motion::Slide => tag.with("type", "slide").with("axis", axis),
                Motion::Hinge => tag.with("type", "hinge").with("pos", place).with("axis", axis),
                Motion::Ball => tag.with("type", "ball").with("pos", place),
            }
        })
    }
}

/// MuJoCo wants no moment to be zero or above the sum of the other two, which a planar body does not state.
fn inertial(Mass { mass, centre, mut inertia }: Mass, shares: f64, size: f64) -> Tag {
    let largest = inertia[..3].iter().copied().fold(1e-9 * mass * size * size, f64::max);
    let lack = ((2.0 + 1e-8) * largest - inertia[..3].iter().sum::<f64>()).max(0.0);
    inertia[..3].iter_mut().filter(|moment| **moment < largest).for_each(|moment| *moment += lack / 2.0);
    let tag = Tag::new("inertial").with("pos", spaced(&centre, size)).with("mass", number(mass / shares));
    tag.with("fullinertia", spaced(&inertia.map(|entry| entry / shares), 0.0))
}
