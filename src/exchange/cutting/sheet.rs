//! Each flat body as a blank to cut, and the blanks side by side. Lengths are in millimetres.

use super::union::{self, Edge, Patch, Point};
use crate::check::{Notation, Refusal};
use crate::commands::Assembly;
use crate::diagnostic::{Code, Diagnostic};
use crate::exchange::Cut;
use crate::geometry::frames::{self, Pose};
use crate::geometry::{Form, Piece};
use crate::math::Expr;
use crate::model::{Body, BodyId, JointKind, Placement, Shape};
use crate::source::Span;
use crate::units::Dim;

const PER_METRE: f64 = 1e3;
/// Another shape may reach this share of a hole's radius from its centre, as the sectors of an equal hole do.
const CLEAR: f64 = 0.99;
/// The width of a letter, as a share of its height, in a wide font.
const LETTER_WIDTH: f64 = 0.9;

/// A centre and a radius. A radius of zero is only marked.
type Hole = (Point, f64);

pub struct Blank {
    pub label: String,
    /// Outer boundaries and windows.
    pub rings: Vec<Vec<Edge>>,
    pub holes: Vec<Hole>,
    bounds: [Point; 2],
    /// What takes the body's own coordinates to the sheet's.
    pub shift: Point,
    /// The left end of the label's baseline, on the sheet.
    pub label_at: Point,
}

/// Its lower left corner is the origin.
pub struct Sheet {
    pub blanks: Vec<Blank>,
    pub size: Point,
    pub letter_height: f64,
    pub warnings: Vec<Diagnostic>,
}

/// Where a pin or a hinge passes through a body.
struct Bore<'m> {
    name: &'m str,
    span: Span,
    centre: [Expr; 2],
    diameter: Expr,
}

impl Sheet {
    pub fn new(assembly: &Assembly, Cut { hole, kerf }: Cut) -> Result<Sheet, Refusal> {
        let mut sheet = Sheet { blanks: Vec::new(), size: Point::zeros(), letter_height: 0.0, warnings: Vec::new() };
        let (mut unsized_bores, offset) = (Vec::new(), 0.5 * kerf * PER_METRE);
        for (body, bores) in assembly.model.bodies.iter().zip(bores(assembly)) {
            let Some((mut blank, patches)) = sheet.blank(assembly, body, offset) else { continue };
            for bore in bores {
                let diameter = Some(assembly.value(bore.diameter)).filter(|&it| it > 0.0).or(hole).unwrap_or(0.0);
                let (centre, radius) =
                    (Point::from(bore.centre.map(|it| assembly.value(it))) * PER_METRE, diameter * PER_METRE / 2.0);
                if blank.holes.iter().any(|hole| (hole.0 - centre).norm() < 1e-6 && hole.1 >= radius) {
                    continue;
                }
                let room = blank.rings.iter().flatten().map(|edge| edge.distance(centre)).fold(f64::INFINITY, f64::min);
                if radius > 0.0 && (room - offset <= radius || !patches.iter().any(|patch| patch.contains(centre))) {
                    let size = Notation(&assembly.model.unit).value(diameter, Dim::LENGTH);
                    let message = format!("the {size} hole for `{}` does not lie within `{}`", bore.name, body.name);
                    let warning = Diagnostic::new(Code::LeftOut, body.span, message).label("only its centre is marked");
                    sheet.warnings.push(warning.also(bore.span, "").help("widen the outline there, as `boss` does"));
                    blank.holes.push((centre, 0.0));
                    continue;
                }
                blank.holes.push((centre, radius));
                unsized_bores.extend((radius == 0.0).then_some(bore));
            }
            if blank.holes.iter().any(|hole| hole.1 > 0.0 && hole.1 <= offset) {
                let warning = Diagnostic::new(
                    Code::LeftOut,
                    body.span,
                    format!("`{}` has a hole that is no wider than the kerf", body.name),
                );
                sheet.warnings.push(warning.label("only its centre is marked").help("drill it"));
            }
            blank.holes.iter_mut().for_each(|hole| hole.1 = (hole.1 - offset).max(0.0));
            sheet.blanks.push(blank);
        }
        if sheet.blanks.is_empty() {
            let span = assembly.model.bodies.get(1).map_or(Span::default(), |body| body.span);
            let error = Diagnostic::new(Code::BadShape, span, "there is nothing to cut: no body has a flat outline");
            return Err(Refusal::Errors(vec![
                error.help("give a link a `width`, or a body a `polygon`, `disc`, `rect` or `bar`"),
            ]));
        }
        if let Some(bore) = unsized_bores.first() {
            let warning = Diagnostic::new(Code::LeftOut, bore.span, "holes that have no size are marked, and not cut");
            let warning = warning.label(format!("such as that for `{}`", bore.name));
            sheet.warnings.push(warning.help("give each pin a `diameter`, or all of them one with `--hole 3mm`"));
        }
        sheet.lay_out();
        Ok(sheet)
    }

    /// Its outline lies `offset` outside the shapes.
    fn blank(&mut self, assembly: &Assembly, body: &Body, offset: f64) -> Option<(Blank, Vec<Patch>)> {
        let (mut patches, mut tracks, mut holes) = (Vec::new(), Vec::new(), Vec::new());
        for shape in body.shapes.iter().map(|shape| &assembly.model.shapes[shape.0]) {
            let drilled = drilled(assembly, body, shape);
            holes.extend(drilled.iter().flat_map(|it| it.1.clone()));
            let forms = match &shape.profile {
                _ if drilled.is_some() => drilled.into_iter().map(|it| it.0).collect(),
                Some(profile) => profile.walls.iter().map(|wall| Form::within(wall)).collect(),
                None => vec![shape.form.map(|&size| assembly.value(size))],
            };
            let frame = shape.frame.map(|&entry| assembly.value(entry));
            if forms.len() > 1 && offset > 0.0 {
                let warning = Diagnostic::new(
                    Code::LeftOut,
                    shape.span,
                    format!("the kerf is not allowed for in the groove of `{}`", shape.name),
                );
                self.warnings.push(
                    warning.help("its walls are drawn true: mill them, or let the cutter's own software offset them"),
                );
            }
            let offset = if forms.len() > 1 { 0.0 } else { offset };
            match forms
                .iter()
                .map(|form| flat_patches(form, &frame, assembly.model.size, offset))
                .collect::<Option<Vec<_>>>()
            {
                // The walls of a groove are cut into the blank.
                Some(walls) if walls.len() > 1 => tracks.extend(walls),
                Some(flat) => patches.extend(flat.into_iter().flatten()),
                None => {
                    self.leave_out(shape.span, format!("`{}` is not a flat shape in its body's xy plane", shape.name))
                }
            }
        }
        if body.shapes.is_empty() && body.link.is_some() {
            self.leave_out(body.span, format!("`{}` has no `width`, and so no outline", body.name));
        }
        let all = patches.iter().chain(tracks.iter().flatten());
        let bounds = all.map(|patch| patch.bounds).reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])])?;
        let gap = 1e-7 * (bounds[1] - bounds[0]).norm();
        let rings = tracks.iter().chain([&patches]).flat_map(|patches| union::boundary(patches, gap)).collect();
        patches.extend(tracks.into_iter().flatten());
        for curve in assembly.model.curves.iter().filter(|it| std::ptr::eq(&assembly.model.bodies[it.body.0], body)) {
            self.leave_out(curve.span, format!("`{}` is a curve, which has no width to cut", curve.name));
        }
        let layers: Vec<_> = body.layers.iter().map(i64::to_string).collect();
        let label = match layers.len() {
            0 => body.name.clone(),
            1 => format!("{}, layer {}", body.name, layers[0]),
            _ => format!("{}, layers {}", body.name, layers.join(" ")),
        };
        Some((Blank { label, rings, holes, bounds, shift: Point::zeros(), label_at: Point::zeros() }, patches))
    }

    fn leave_out(&mut self, span: Span, message: String) {
        self.warnings.push(Diagnostic::new(Code::LeftOut, span, message).label("it is not on the sheet"));
    }

    /// Fills rows from the top, in the order of the file, with each label under its blank.
    fn lay_out(&mut self) {
        let extent = |blank: &Blank| blank.bounds[1] - blank.bounds[0];
        let mean = self.blanks.iter().map(|blank| extent(blank).norm()).sum::<f64>() / self.blanks.len() as f64;
        let letter = (mean / 15.0).clamp(0.1, 10.0);
        let gap = letter.max(3.0).ceil();
        let cell = |blank: &Blank| {
            let label = LETTER_WIDTH * letter * blank.label.chars().count() as f64;
            Point::new(extent(blank).x.max(label) + gap, extent(blank).y + 1.5 * letter + gap).map(f64::ceil)
        };
        let width = 1.3 * self.blanks.iter().map(|blank| cell(blank).product()).sum::<f64>().sqrt();
        let (mut corner, mut size) = (Point::repeat(gap), Point::zeros());
        for blank in &mut self.blanks {
            if corner.x > gap && corner.x + cell(blank).x > width {
                corner = Point::new(gap, size.y);
            }
            blank.shift = Point::new(corner.x - blank.bounds[0].x, -corner.y - blank.bounds[1].y);
            blank.label_at = Point::new(corner.x, -corner.y - extent(blank).y - 1.5 * letter);
            size = size.sup(&(corner + cell(blank)));
            corner.x += cell(blank).x;
        }
        for blank in &mut self.blanks {
            blank.shift.y += size.y;
            blank.label_at.y += size.y;
        }
        (self.size, self.letter_height) = (size, letter);
    }

    /// The two strokes of a cross at each hole that has no size.
    pub fn marks(&self, blank: &Blank) -> impl Iterator<Item = [Point; 2]> {
        let centres = blank.holes.iter().filter(|hole| hole.1 == 0.0).map(|hole| hole.0 + blank.shift);
        let arms = [Point::x(), Point::y()].map(|arm| arm * self.letter_height / 4.0);
        centres.flat_map(move |centre| arms.map(|arm| [centre - arm, centre + arm]))
    }
}

/// A shape with its round holes filled, and those holes. `None` unless they all go right through its body.
fn drilled(assembly: &Assembly, body: &Body, shape: &Shape) -> Option<(Form<f64>, Vec<Hole>)> {
    let (value, size) = (|&size: &Expr| assembly.value(size), assembly.model.size);
    let (frame, bores) =
        (shape.frame.map(value), shape.holes.bores.iter().map(|bore| bore.map(value)).collect::<Vec<_>>());
    let mut pieces = shape.form.map(value).pieces().get(..shape.holes.plain)?.to_vec();
    pieces.extend(bores.iter().map(|bore| bore.cylinder(bore.centre, &0.0)));
    let form = bores.first().filter(|_| is_level(&frame))?.form(pieces);
    let hole = |bore: &crate::geometry::Bore<f64>| {
        let [x, y, _] = frames::point_from(&frame, [bore.centre[0], bore.centre[1], 0.0]);
        (Point::new(x, y) * PER_METRE, bore.inner * PER_METRE)
    };
    let holes: Vec<_> = bores.iter().map(hole).collect();
    let others = body.shapes.iter().map(|it| &assembly.model.shapes[it.0]).filter(|other| !std::ptr::eq(*other, shape));
    let others: Vec<Patch> =
        others.filter_map(|it| flat_patches(&it.form.map(value), &it.frame.map(value), size, 0.0)).flatten().collect();
    let covers = |patch: &Patch, &(centre, radius): &(Point, f64)| {
        patch.contains(centre)
            || union::boundary(std::slice::from_ref(patch), 0.0)
                .iter()
                .flatten()
                .any(|edge| edge.distance(centre) < CLEAR * radius)
    };
    (!holes.iter().any(|hole| others.iter().any(|patch| covers(patch, hole)))).then_some((form, holes))
}

fn is_level(frame: &Pose) -> bool {
    frame.axes[2][0].hypot(frame.axes[2][1]) < 1e-9
}

/// `None` unless the shape is the same at every height that it fills.
fn flat_patches(form: &Form<f64>, frame: &Pose, size: f64, offset: f64) -> Option<Vec<Patch>> {
    let (Form::Outline(pieces) | Form::Solid(pieces)) = form else { return None };
    let patch = |piece: &Piece<f64>| {
        let points: Vec<_> = piece.points.iter().map(|&point| frames::point_from(frame, point)).collect();
        let [[.., low], [.., high]] = frames::bounds(points.iter().map(|&point| (point, 0.0)));
        let [bottom, top] = [low, high].map(|z| {
            let level = points.iter().filter(|point| (point[2] - z).abs() <= 1e-9 * size);
            level.map(|&[x, y, _]| [x * PER_METRE, y * PER_METRE]).collect::<Vec<_>>()
        });
        let is_under = |a: &[f64; 2]| top.iter().any(|b| (a[0] - b[0]).hypot(a[1] - b[1]) < 1e-6);
        let is_prism = bottom == top || bottom.len() == top.len() && bottom.iter().all(is_under);
        let is_upright = is_level(frame) || piece.disc == 0.0 && matches!(form, Form::Solid(_));
        let is_whole = bottom.len() + top.len() >= points.len();
        (is_prism && is_upright && is_whole && piece.ball == 0.0)
            .then(|| Patch::hull(&bottom, piece.disc * PER_METRE + offset))
    };
    pieces.iter().map(patch).collect()
}

/// For each body, the pins and the hinges that pass square through it.
fn bores<'m>(assembly: &Assembly<'m>) -> Vec<Vec<Bore<'m>>> {
    let model = assembly.model;
    let of_pin = |index: usize, centre| {
        let pin = &model.pins[index];
        Bore { name: &pin.name, span: pin.span, centre, diameter: pin.diameter }
    };
    let of_link =
        |body: &Body| body.link.iter().flat_map(|link| &link.pins).map(|&(pin, at)| of_pin(pin.0, at)).collect();
    let mut bores: Vec<Vec<Bore>> = model.bodies.iter().map(of_link).collect();
    for (index, pin) in model.pins.iter().enumerate() {
        if let Placement::On(BodyId(body), centre) = pin.placement {
            bores[body].push(of_pin(index, centre));
        }
    }
    for joint in model.joints.iter().filter(|joint| joint.kind == JointKind::Revolute) {
        for (body, frame) in
            joint.sides.iter().filter(|(_, frame)| is_level(&frame.map(|&entry| assembly.value(entry))))
        {
            let centre = [frame.origin[0], frame.origin[1]];
            bores[body.0].push(Bore { name: &joint.name, span: joint.span, centre, diameter: Expr::ZERO });
        }
    }
    bores
}
