//! Parts, their masses and their markers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::record::{Field, Read, Record, bad};
use super::units::{self, Units, direction};
use super::{Importer, block, name_for, placing};
use crate::diagnostic::{Code, Diagnostic};
use crate::exchange::names::Names;
use crate::geometry::frames::{self, Pose, WORLD};
use crate::geometry::space::{Vector, combine, dot, norm, sub};
use crate::source::Span;

pub struct Part<'r> {
    record: &'r Record,
    pub name: String,
    pose: Pose,
    pub is_ground: bool,
    /// The ids of its joints.
    pub joints: Vec<u64>,
    header: String,
    properties: Vec<String>,
    members: Vec<String>,
    names: Names,
    /// The name of each feature that has been made from a marker, by the marker's name and the feature's source.
    derived: FxHashMap<(String, String), String>,
}

#[derive(Clone)]
pub struct Marker {
    /// Within its part.
    name: String,
    /// With its part's.
    pub path: String,
    pub part: usize,
    pub world: Pose,
}

impl Part<'_> {
    pub fn source(&self) -> String {
        let lines: Vec<&str> = self.properties.iter().chain(&self.members).map(String::as_str).collect();
        if lines.is_empty() { self.header.clone() } else { format!("{} {{\n{}\n}}", self.header, lines.join("\n")) }
    }

    /// Declares a feature, given in the world, with as many of its axes as matter.
    fn declare(&mut self, units: &Units, head: &str, world: &Pose, axes: usize, sizes: &[String]) {
        let local = frames::frame_in(&self.pose, world);
        let place = units.place(local.origin, norm(world.origin).max(norm(self.pose.origin)));
        let properties = orientation(&local).into_iter().take(axes).flatten().chain(sizes.iter().cloned());
        self.members.push(format!("{head} at {place}{}", block(properties)));
    }
}

/// `axis` and `xaxis`, where they are not what the language would take anyway.
fn orientation(frame: &Pose) -> [Option<String>; 2] {
    let [x, z] = [frame.axes[0], frame.axes[2]].map(direction);
    let is_usual = x == if z.ends_with('x') { "y" } else { "x" };
    [(z != "z").then(|| format!("axis: {z}")), (!is_usual).then(|| format!("xaxis: {x}"))]
}

/// A marker whose place waits for that of the marker from which it is measured.
struct Pending<'r> {
    record: &'r Record,
    part: usize,
    frame: Pose,
    base: Option<&'r Field>,
}

impl<'r> Importer<'r> {
    pub(super) fn add_bodies(&mut self, records: &'r [Record]) {
        for record in records.iter().filter(|record| record.kind == "PART") {
            self.part_ids.extend(record.id.map(|id| (id, None)));
            self.part(record).unwrap_or_else(|error| self.note(*error));
        }
        let flexible = records.iter().filter(|record| record.is_xml && record.word.to_lowercase().starts_with("body_"));
        flexible.filter_map(|record| record.id).for_each(|id| _ = self.part_ids.entry(id).or_default());
        let (mut last_part, mut pending, mut order) = (None, FxHashMap::default(), Vec::new());
        for (record, id) in records.iter().filter_map(|record| Some((record, record.id?))) {
            if !record.is_xml && (record.kind == "PART" || ["POINT_MASS", "FLEX_BODY"].contains(&&*record.word)) {
                last_part = Some(record);
            }
            if record.kind == "MARKER" {
                self.markers.insert(id, None);
                self.attempt(record, |this| this.pending(record, last_part).map(|it| _ = pending.insert(id, it)));
                order.push(id);
            }
        }
        order.iter().for_each(|&id| self.place_marker(id, &mut pending).unwrap_or_else(|error| self.note(*error)));
        for index in 0..self.parts.len() {
            self.attempt(self.parts[index].record, |this| this.describe_part(index));
        }
        for marker in order.iter().filter_map(|id| self.markers[id].as_ref()) {
            self.parts[marker.part].declare(&self.units, &format!("frame {}", marker.name), &marker.world, 2, &[]);
        }
    }

    fn part(&mut self, record: &'r Record) -> Read<()> {
        let (pose, is_ground) = (placing::frame(record, ["QG", "ZG", "XG"])?, record.is_set("GROUND")?);
        self.part_ids.extend(record.id.map(|id| (id, Some(self.parts.len()))));
        let (name, header, names) = (name_for(record, &mut self.names), String::new(), Names::default());
        let (joints, properties, members, derived) = Default::default();
        self.parts.push(Part { record, name, pose, is_ground, joints, header, properties, members, names, derived });
        Ok(())
    }

    /// A marker that names no part is on the last one before it.
    fn pending(&self, record: &'r Record, last_part: Option<&Record>) -> Read<Pending<'r>> {
        let last_part = last_part.filter(|_| record.field("PART").is_none());
        let body_type = record.field("BODY_TYPE").map_or(String::new(), |field| field.value.to_uppercase());
        if ["FLEX_BODY", "POINT_MASS", "CURVE"].iter().any(|name| record.field(name).is_some())
            || ["FLEX", "POINT"].iter().any(|start| body_type.starts_with(start))
            || record.is_set("FLOATING")?
            || last_part.is_some_and(|part| part.kind != "PART")
        {
            return record.skip("it is not fixed in a rigid part");
        }
        let (id, span) = match last_part.and_then(|part| part.id) {
            Some(id) => (id, record.span),
            None => record.required("PART").and_then(|field| Ok((field.id()?, field.span)))?,
        };
        let Some(part) = *known(&self.part_ids, id, span, "part")? else { return record.skip("its part is not") };
        Ok(Pending { record, part, frame: placing::frame(record, ["QP", "ZP", "XP"])?, base: record.reference("RM") })
    }

    /// Places the marker, after those from which it is measured.
    fn place_marker(&mut self, id: u64, pending: &mut FxHashMap<u64, Pending<'r>>) -> Read<()> {
        let (mut chain, mut ids, mut next) = (Vec::new(), FxHashSet::default(), Some(id));
        while let Some((id, marker)) = next.and_then(|id| pending.remove_entry(&id)) {
            ids.insert(id);
            next = marker.base.map(Field::id).transpose()?;
            if next.is_some_and(|next| ids.contains(&next)) {
                return bad(
                    marker.record.span,
                    format!("{} is placed, in the end, from itself", marker.record.title()),
                );
            }
            chain.push((id, marker));
        }
        for (id, Pending { record, part, frame, base }) in chain.into_iter().rev() {
            let outer = match base {
                Some(base) => self.marker_at(record, base)?.world,
                None if record.is_xml => WORLD,
                None => self.parts[part].pose,
            };
            let name = name_for(record, &mut self.parts[part].names);
            let path = format!("{}.{name}", self.parts[part].name);
            self.markers.insert(id, Some(Marker { name, path, part, world: frames::frame_from(&outer, &frame) }));
        }
        Ok(())
    }

    pub(super) fn marker_by_id(&self, user: &Record, id: u64, span: Span) -> Read<Marker> {
        known(&self.markers, id, span, "marker")?
            .clone()
            .map_or_else(|| user.skip(format!("its marker {id} is not")), Ok)
    }

    pub(super) fn marker_at(&self, user: &Record, field: &Field) -> Read<Marker> {
        self.marker_by_id(user, field.id()?, field.span)
    }

    /// The markers I and J, which must be on different parts.
    pub(super) fn ends(&self, record: &Record) -> Read<[Marker; 2]> {
        let [i, j] = ["I", "J"].map(|name| self.marker_at(record, record.required(name)?));
        let (i, j) = (i?, j?);
        if i.part == j.part {
            return bad(
                record.span,
                format!("both markers of {} are on {}", record.title(), self.parts[i.part].record.title()),
            );
        }
        Ok([i, j])
    }

    /// The path of a feature of this kind at a marker, with the marker's z as its axis.
    pub(super) fn feature(&mut self, marker: &Marker, kind: &str, sizes: &[String]) -> String {
        self.derive(marker, [kind, kind], &marker.world, sizes)
    }

    /// The path of something whose `axis` is the marker's x, y or z.
    pub(super) fn axis(&mut self, marker: &Marker, axis: usize) -> String {
        let turned = frames::along(marker.world.origin, marker.world.axes[axis]);
        if axis == 2 { marker.path.clone() } else { self.derive(marker, ["line", ["x", "y"][axis]], &turned, &[]) }
    }

    fn derive(&mut self, marker: &Marker, [kind, suffix]: [&str; 2], world: &Pose, sizes: &[String]) -> String {
        let (part, key) = (&mut self.parts[marker.part], (marker.name.clone(), format!("{suffix}{}", sizes.concat())));
        if !part.derived.contains_key(&key) {
            let name = part.names.fresh(&format!("{}_{suffix}", marker.name));
            part.declare(
                &self.units,
                &format!("{kind} {name}"),
                world,
                usize::from(!matches!(kind, "point" | "sphere")),
                sizes,
            );
            part.derived.insert(key.clone(), name);
        }
        format!("{}.{}", part.name, part.derived[&key])
    }

    /// The world frame of the part's own marker that a field names.
    fn own_marker(&self, index: usize, name: &str) -> Read<Option<Pose>> {
        let record = self.parts[index].record;
        let Some(field) = record.reference(name) else { return Ok(None) };
        let id = field.id()?;
        match known(&self.markers, id, field.span, "marker")? {
            Some(marker) if marker.part != index => {
                bad(field.span, format!("marker {id} is not on {}", record.title()))
            }
            marker => Ok(marker.as_ref().map(|marker| marker.world)),
        }
    }

    fn describe_part(&mut self, index: usize) -> Read<()> {
        let (record, is_ground) = (self.parts[index].record, self.parts[index].is_ground);
        self.parts[index].header = format!("body {}", self.parts[index].name);
        let pose = self.own_marker(index, "LPRF")?.unwrap_or(self.parts[index].pose);
        let centre = self.own_marker(index, "CM")?.unwrap_or(pose);
        let basis = self.own_marker(index, "IM")?.unwrap_or(centre);
        let turn: Vec<String> = orientation(&pose).into_iter().flatten().collect();
        let mut properties = Vec::from_iter((!turn.is_empty()).then(|| turn.join(", ")));
        let mass = record.real("MASS")?.unwrap_or(0.0);
        let moments = record.field("IP").map(|field| field.reals(&[3, 6])).transpose()?.unwrap_or_default();
        if let Some(name) =
            [("MASS", mass < 0.0), ("IP", moments.iter().take(3).any(|&it| it < 0.0))].iter().find(|it| it.1)
        {
            return record.required(name.0)?.refuse("nothing negative");
        }
        let scale = norm(centre.origin).max(norm(pose.origin));
        if mass > 0.0 && !is_ground {
            let centre = self.units.place(frames::point_in(&pose, centre.origin), scale);
            properties.push(format!("mass: {}, center: {centre}", self.units.quantity(mass, units::MASS)));
        }
        if moments.iter().any(|&moment| moment != 0.0) && !is_ground {
            let offset = frames::point_in(&pose, centre.origin);
            let basis = frames::frame_in(&pose, &basis);
            let tensor = inertia(&moments, &basis, mass, sub(offset, basis.origin));
            let is_diagonal = tensor[3..].iter().all(|it| it.abs() < 1e-13 * (tensor[0] + tensor[1] + tensor[2]));
            properties.push(format!(
                "inertia: {}",
                self.units.tuple(&tensor[..if is_diagonal { 3 } else { 6 }], units::INERTIA)
            ));
        }
        let part = &mut self.parts[index];
        part.header += &format!(" {} {}", if is_ground { "at" } else { "near" }, self.units.place(pose.origin, 0.0));
        (part.pose, part.properties) = (pose, properties);
        self.start(index, &centre)
    }

    /// A velocity is in the world's axes and a spin in those of the centre of mass, unless a marker is named.
    fn start(&mut self, index: usize, centre: &Pose) -> Read<()> {
        let (record, mut properties) = (self.parts[index].record, Vec::new());
        let motions = [
            ("velocity", ["VX", "VY", "VZ"], "VM", &WORLD, units::SPEED),
            ("spin", ["WX", "WY", "WZ"], "WM", centre, units::SPIN),
        ];
        for (property, names, marker, usual, powers) in motions {
            let [x, y, z] = names.map(|name| record.real(name).map(Option::unwrap_or_default));
            let axes = record
                .reference(marker)
                .map_or(Ok(usual.axes), |it| self.marker_at(record, it).map(|it| it.world.axes))?;
            let speed = combine(&axes, [x?, y?, z?]);
            let speed = speed.map(|part| if part.abs() < 1e-13 * norm(speed) { 0.0 } else { part });
            properties.extend((speed != [0.0; 3]).then(|| format!("{property}: {}", self.units.tuple(&speed, powers))));
        }
        if !properties.is_empty() {
            let start = format!("start({}){}", self.parts[index].name, block(properties));
            let message = format!("the first velocity of {} belongs in a `simulate`, as: {start}", record.title());
            self.note(Diagnostic::new(Code::LeftOut, record.span, message));
        }
        Ok(())
    }
}

pub fn known<'m, T>(things: &'m FxHashMap<u64, T>, id: u64, span: Span, noun: &str) -> Read<&'m T> {
    things.get(&id).ok_or_else(|| Diagnostic::new(Code::BadDeck, span, format!("the deck has no {noun} {id}")).into())
}

/// The tensor's xx, yy, zz, xy, xz and yz about the centre of mass, which lies at `offset` from `basis`.
///
/// A deck gives the moments about `basis`, with its products as the integrals, whose signs the tensor reverses.
fn inertia(moments: &[f64], basis: &Pose, mass: f64, offset: Vector) -> [f64; 6] {
    let [xy, xz, yz] = [3, 4, 5].map(|index| -moments.get(index).unwrap_or(&0.0));
    let given = [[moments[0], xy, xz], [xy, moments[1], yz], [xz, yz, moments[2]]];
    [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|(row, column)| {
        let [left, right] = [row, column].map(|index| basis.axes.map(|axis| axis[index]));
        let shift = if row == column { dot(offset, offset) } else { 0.0 } - offset[row] * offset[column];
        dot(left, combine(&given, right)) - mass * shift
    })
}
