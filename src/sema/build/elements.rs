//! What all elements share, and masses, gravity and loads.

use super::Thing;
use super::given::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Vec3};
use crate::model::{BodyId, Element, ElementId, ElementKind, Linear, Mass, Mobility, Observed, Push, Store, Symbol};
use crate::sema::checker::Checker;
use crate::sema::facts::Varies;
use crate::sema::kinds::Sign;
use crate::sema::values::Item;
use crate::source::Span;
use crate::units::Dim;

/// A flat plate's moments, rounded to three digits, can break the triangle inequality by this share of the greatest.
const ROUNDED_MOMENTS: f64 = 0.005;

/// What can be asked of an element.
#[derive(Default)]
pub struct ElementNotes {
    /// By the name of the function: one number, or the three of a vector.
    pub measures: Vec<(&'static str, Vec<Expr>, Dim)>,
    /// The force and the coordinate whose power is the element's, unless that is the power of its pushes.
    pub outlet: Option<(Expr, Expr)>,
    /// For gravity.
    acceleration: Option<Vec3>,
}

impl ElementNotes {
    pub fn with(mut self, name: &'static str, parts: &[Expr], dim: Dim) -> Self {
        self.measures.push((name, parts.to_vec(), dim));
        self
    }

    /// For one that puts a torque on an angle, or a force on a length.
    pub fn along(effort: Expr, coordinate: Expr, dim: Dim) -> Self {
        match dim {
            Dim::ANGLE => Self::turning(effort, coordinate),
            _ => Self { outlet: Some((effort, coordinate)), ..Self::default() }.with("force", &[effort], Dim::FORCE),
        }
    }

    /// For an element that puts `torque` on `angle`.
    pub fn turning(torque: Expr, angle: Expr) -> Self {
        Self { outlet: Some((torque, angle)), ..Self::default() }.with("torque", &[torque], Dim::TORQUE)
    }
}

/// A push that stores nothing.
pub fn push(coordinate: Expr, force: Expr) -> Push {
    Push { coordinate, elastic: Expr::ZERO, other: force }
}

impl Checker<'_> {
    /// An element that does nothing yet, and the id that it gets if it is the next to be added.
    pub fn blank(&mut self, given: &Given, kind: ElementKind) -> Option<(Element, ElementId)> {
        let study = self.study_around(given.slot)?;
        let (name, span, store) = (given.name.clone(), given.span, Store::Formula(Expr::ZERO));
        let element = Element {
            ends: None,
            name,
            span,
            kind,
            study,
            pushes: Vec::new(),
            store,
            tie: None,
            strength: None,
            stall: None,
            linear: None,
            contact: None,
            mount: None,
        };
        Some((element, ElementId(self.model.elements.len())))
    }

    pub fn add_element(&mut self, mut element: Element, notes: ElementNotes) -> Thing {
        let graph = self.graph;
        element.pushes.retain(|it| graph.value(it.coordinate).is_none() && [it.elastic, it.other] != [Expr::ZERO; 2]);
        self.model.elements.push(element);
        self.things.elements.push(notes);
        Thing::Element(ElementId(self.model.elements.len() - 1))
    }

    pub fn observed(&mut self, what: Observed) -> Expr {
        self.symbol(Symbol::Observed(what), 0.0)
    }

    pub fn speed_of(&mut self, coordinate: Expr) -> Expr {
        if self.varies(coordinate) <= Varies::ByBuild { Expr::ZERO } else { self.observed(Observed::Speed(coordinate)) }
    }

    /// Refuses what a force cannot be worked out from.
    pub fn require_formula(&mut self, expr: Expr, span: Span) -> Option<Expr> {
        use Observed::{Broken, Input, Speed, Stalled, Strain, Time};
        if self.varies(expr) <= Varies::ByBuild {
            return self.require_still(expr, span);
        }
        let is_barred = |symbol: &Symbol| match symbol {
            Symbol::Observed(what) => !matches!(what, Time | Speed(_) | Strain(_) | Broken(_) | Stalled(_) | Input(..)),
            other => {
                other.is_of_sweep()
                    || matches!(
                        other,
                        Symbol::Clearance(_)
                            | Symbol::Distance { .. }
                            | Symbol::Overlap(..)
                            | Symbol::Extent(..)
                            | Symbol::Lowest(..)
                    )
            }
        };
        if !self.reads(expr, is_barred) {
            return Some(expr);
        }
        let error = Diagnostic::new(Code::WrongType, span, "a force cannot be worked out from this measure");
        self.error(error.help("use `time`, speeds, angles, coordinates and distances"))
    }

    /// Whether `expr` depends on such a symbol, at any depth.
    pub fn reads(&self, expr: Expr, is_sought: impl Fn(&Symbol) -> bool) -> bool {
        self.symbols_under(vec![expr]).into_iter().filter_map(|var| self.symbol_of(var)).any(is_sought)
    }

    /// A property whose dimension depends on the arguments; zero if it is left out.
    pub(super) fn open_scalar(&mut self, given: &Given, name: &str, dim: Dim, sign: Sign) -> Option<Expr> {
        given.item(name).map_or(Some(Expr::ZERO), |item| self.dimension(name, item, dim, sign))
    }

    /// The `efficiency`, or one.
    pub(super) fn efficiency(&mut self, given: &Given) -> Option<Expr> {
        let Some(efficiency) = given.scalar("efficiency") else { return Some(Expr::ONE) };
        let most = self.greatest(efficiency);
        if most <= 1.0 {
            return Some(efficiency);
        }
        let message = format!("`{}` would make energy: its efficiency is {}", given.name, self.show(most, Dim::NONE));
        let error = Diagnostic::new(Code::BadValue, given.span_of("efficiency")?, message);
        self.error(error.help("write a share of at most 1, such as `0.95` for 95%"))
    }

    /// A `center: uv(u, v)`, in the link's frame.
    fn centre_by_fractions(&mut self, given: &Given, thing: Thing) -> Option<Vec3> {
        let (fractions, span) = (given.scalars("center")?, given.span_of("center")?);
        let Some(length) = self.size_named(thing, "length") else {
            let error = Diagnostic::new(Code::WrongType, span, "`uv` has a meaning only inside a link");
            return self.error(error.help("give coordinates, such as `(10, 20)`"));
        };
        let centre = [self.graph.mul(fractions[0], length), self.graph.mul(fractions[1], length), Expr::ZERO];
        Some(self.flips(self.body_of(thing)?).reflect(self.graph, centre))
    }

    /// Gives a body, a link or a point the mass that its declaration states.
    pub(super) fn weigh(&mut self, given: &Given, thing: Thing) -> Option<()> {
        let (Thing::Body(_) | Thing::Feature(_), Some((body, frame))) = (thing, self.seat(thing)) else {
            return Some(());
        };
        let graph = self.graph;
        let centre = match (given.spots("center"), thing, &self.model.bodies[body.0].link) {
            _ if given.scalars("center").is_some() => self.centre_by_fractions(given, thing)?,
            (Some(&[(spot, span)]), ..) => self.local_point(spot, span, body)?,
            (_, Thing::Body(_), Some(link)) => {
                let mean = |axis: usize| {
                    graph.times(1.0 / link.pins.len() as f64, graph.sum(link.pins.iter().map(|it| it.1[axis])))
                };
                [mean(0), mean(1), Expr::ZERO]
            }
            _ => frame.origin,
        };
        let inertia = match given.item("inertia") {
            Some(item) => self.inertia_tensor(item, body)?,
            None => [[Expr::ZERO; 3]; 3],
        };
        self.things.bodies[body.0].centre.get_or_insert(centre);
        if matches!(thing, Thing::Body(_))
            && self.model.bodies[body.0].link.is_none()
            && given.span_of("center").is_none()
        {
            self.things.bodies[body.0].mass_at_origin = given.span_of("mass");
        }
        if given.span_of("mass").or(given.span_of("inertia")).is_some() {
            self.model.masses.push(Mass { body, mass: given.scalar("mass").unwrap_or(Expr::ZERO), centre, inertia });
        }
        Some(())
    }

    fn inertia_tensor(&mut self, item: &Item, body: BodyId) -> Option<[Vec3; 3]> {
        let mut six = [Expr::ZERO; 6];
        match item.entries() {
            Some(entries) if matches!(entries.len(), 3 | 6) => {
                for (index, entry) in entries.enumerate() {
                    let sign = if index < 3 { Sign::NotNegative } else { Sign::Any };
                    six[index] = self.dimension("inertia", &entry, Dim::INERTIA, sign)?;
                }
            }
            None if self.model.bodies[body.0].mobility != Mobility::Spatial => {
                six[2] = self.dimension("inertia", item, Dim::INERTIA, Sign::NotNegative)?;
            }
            _ => return self.wrong_type(item, "the moments xx, yy and zz, and perhaps xy, xz and yz"),
        }
        let [xx, yy, zz, xy, xz, yz] = six;
        let (graph, flips) = (self.graph, self.flips(body));
        let rows = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]].map(|row| flips.reflect(graph, row));
        let tensor = [0, 1, 2].map(|column| flips.reflect(graph, rows.map(|row| row[column])));
        let moments = nalgebra::Matrix3::from(tensor.map(|row| self.drawn_vector(row))).symmetric_eigenvalues();
        if moments.min() < -1e-9 * moments.max() {
            let least = self.show(moments.min(), Dim::INERTIA);
            return self.bad_value(item.span, format!("no body has this inertia: about one axis it is {least}"));
        }
        let (most, others) = (moments.max(), moments.sum() - moments.max());
        if item.entries().is_some() && most - others > ROUNDED_MOMENTS * most {
            let [most, others] = [most, others].map(|moment| self.show(moment, Dim::INERTIA));
            let message = format!(
                "no body has this inertia: its greatest moment, {most}, is above the sum of the other two, {others}"
            );
            let help =
                "check the numbers and their units; even a flat plate's two lesser moments add up to its greatest";
            self.error::<()>(Diagnostic::new(Code::Suspect, item.span, message).help(help));
        }
        Some(tensor)
    }

    pub fn gravity(&mut self, given: &Given) -> Option<Thing> {
        let (acceleration, span) = (given.direction("acceleration")?, given.span_of("acceleration")?);
        let [_, acceleration] = self.in_world(acceleration, false, span)?;
        acceleration.iter().try_for_each(|&part| self.require_still(part, span).map(drop))?;
        let (element, _) = self.blank(given, ElementKind::Gravity)?;
        let is_rival = |it: &&Element| it.kind == ElementKind::Gravity && it.study == element.study;
        if let Some(rival) = self.model.elements.iter().find(is_rival) {
            let error = Diagnostic::new(Code::DuplicateName, given.span, "gravity is declared twice");
            return self.error(error.also(rival.span, "also declared here").help("keep one of them"));
        }
        let element = Element { linear: Some(Linear::Gravity(acceleration)), ..element };
        Some(self.add_element(element, ElementNotes { acceleration: Some(acceleration), ..ElementNotes::default() }))
    }

    /// Lets gravity pull on all the masses that there are by now.
    pub fn spread_gravity(&mut self) {
        let (graph, model) = (self.graph, &mut self.model);
        for (element, notes) in model.elements.iter_mut().zip(&self.things.elements) {
            let Some(acceleration) = notes.acceleration else { continue };
            let moving = model.masses.iter().filter(|it| model.bodies[it.body.0].mobility != Mobility::Fixed);
            let weight = |it: &Mass| {
                let coordinate = graph.dot(acceleration, graph.point_from(&model.bodies[it.body.0].pose, it.centre));
                Push { coordinate, elastic: it.mass, other: Expr::ZERO }
            };
            element.pushes = moving.map(weight).collect();
            let fall = graph.sum(element.pushes.iter().map(|it| graph.mul(it.elastic, it.coordinate)));
            element.store = Store::Formula(graph.neg(fall));
        }
    }

    /// A point's frame in the world, or a body's moved to its centre of mass.
    pub fn centred_frame(&self, thing: Thing) -> Option<Frame> {
        let frame = self.world_frame(thing)?;
        let centre = if let Thing::Body(body) = thing { self.things.bodies[body.0].centre } else { None };
        Some(centre.map_or(frame, |centre| Frame { origin: self.graph.point_from(&frame, centre), ..frame }))
    }

    /// Coordinates and weights whose weighted speeds add up to the spin of `frame` along `direction`.
    pub fn spin_terms(&self, frame: &Frame, direction: Vec3) -> Vec<(Expr, Expr)> {
        let graph = self.graph;
        let terms = frame.axes.iter().flat_map(|&axis| axis.into_iter().zip(graph.cross(direction, axis)));
        terms.map(|(coordinate, weight)| (coordinate, graph.times(0.5, weight))).collect()
    }

    pub fn load(&mut self, given: &Given) -> Option<Thing> {
        let frame = self.centred_frame(given.thing("p")?.0)?;
        if given.properties.is_empty() {
            let error = Diagnostic::new(Code::MissingProperty, given.span, "a load needs `force` or `torque`");
            return self.error(error.help("add `{ force: (0, -10 N) }`"));
        }
        let [force, torque] = ["force", "torque"].map(|name| given.direction(name).unwrap_or([Expr::ZERO; 3]));
        if torque != [Expr::ZERO; 3]
            && frame.axes == Frame::IDENTITY.axes
            && self.varies(frame.origin[0]) > Varies::ByBuild
        {
            return self.bad_value(given.span_of("torque")?, "a torque needs a body or a link to turn");
        }
        let (mut element, _) = self.blank(given, ElementKind::Driver)?;
        let ([_, push_way], [_, turn_way]) =
            (self.in_world(force, false, given.span)?, self.in_world(torque, true, given.span)?);
        let terms = frame.origin.into_iter().zip(push_way).chain(self.spin_terms(&frame, turn_way));
        element.pushes = terms.map(|(coordinate, force)| push(coordinate, force)).collect();
        let notes = ElementNotes::default().with("force", &force, Dim::FORCE).with("torque", &torque, Dim::TORQUE);
        Some(self.add_element(element, notes))
    }
}
