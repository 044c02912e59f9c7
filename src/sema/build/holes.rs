//! Shapes with round holes.

use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::geometry::{Bore, Piece};
use crate::math::{Expr, Frame};
use crate::model::{Holes, Solid};
use crate::sema::checker::Checker;
use crate::units::Dim;

/// The sectors that stand for a bore in pictures and contacts: in a shape with few bores, and with more.
const SECTORS: [usize; 2] = [96, 24];
const FEW: usize = 4;

impl Checker<'_> {
    /// What a declaration's `inner_radius` leaves of its `radius`, if it has one.
    pub(super) fn bore_of(&mut self, given: &Given) -> Option<Option<Bore<Expr>>> {
        let Some(inner) = given.scalar("inner_radius").filter(|&inner| inner != Expr::ZERO) else { return Some(None) };
        let (outer, span) = (given.scalar("radius")?, given.span_of("inner_radius")?);
        if self.least(self.graph.sub(outer, inner)) <= 0.0 {
            let error =
                Diagnostic::new(Code::BadValue, span, "`inner_radius` must be less than `radius`, in every build");
            return self.error(error.also(given.span_of("radius")?, "the radius"));
        }
        Some(Some(Bore { centre: [Expr::ZERO; 2], inner, outer, ends: None }))
    }

    /// Places some flat pieces and some bores as one shape.
    pub(super) fn place_pierced(
        &mut self,
        given: &Given,
        inner: Frame,
        pieces: Vec<Piece<Expr>>,
        mut bores: Vec<Bore<Expr>>,
    ) -> Option<Thing> {
        let Some(first) = bores.first().cloned() else { return self.place_outline(given, inner, pieces) };
        let (graph, count, plain) = (self.graph, SECTORS[usize::from(bores.len() > FEW)], pieces.len());
        self.spend(8 * count * bores.len(), given.span)?;
        let ends = first.ends.or(given.scalars("z").and_then(|ends| ends.try_into().ok()));
        let mut pieces = self.slab(given, pieces).pieces().to_vec();
        for bore in &mut bores {
            bore.ends = ends;
            let place =
                |&radius: &Expr, way: [f64; 2]| [0, 1].map(|k| graph.add(bore.centre[k], graph.times(way[k], radius)));
            pieces.extend(bore.sectors(count, &Expr::ZERO, &place));
        }
        let thing = self.place_shape(given, inner, bores[0].form(pieces))?;
        self.model.shapes.last_mut()?.holes = Holes { starts: Vec::new(), bores, plain };
        Some(thing)
    }

    /// A contact presses on the sectors, and not on the circles that they hold.
    pub fn warn_of_faceted_contacts(&mut self) {
        for (span, sides) in
            self.model.elements.iter().filter_map(|it| Some((it.span, it.contact?.sides))).collect::<Vec<_>>()
        {
            let shapes =
                sides.into_iter().flat_map(|side: Solid| self.shapes_of(side)).map(|shape| &self.model.shapes[shape.0]);
            let Some(shape) = shapes.into_iter().find(|shape| !shape.holes.bores.is_empty()) else { continue };
            let (count, radius) = (SECTORS[usize::from(shape.holes.bores.len() > FEW)], shape.holes.bores[0].outer);
            let name = shape.name.clone();
            let excess = self.drawn(radius) * (1.0 / libm::cos(std::f64::consts::PI / count as f64) - 1.0);
            let message = format!(
                "in a contact, the circles of `{name}` have {count} sides, and are up to {} off",
                self.show(excess, Dim::LENGTH)
            );
            self.error::<()>(
                Diagnostic::new(Code::Approximate, span, message)
                    .help("where only its outside touches, leave the hole out"),
            );
        }
    }
}
