//! A part that is made inside a body goes with it whole.
//!
//! That body is the part's *site*. The part's places and directions are given in the site's frame, so whatever they are
//! worked out from, as in `near O + (10, 0)`, is read in that frame too. Measures stay in the world,
//! unless the part is placed.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::placing::Flips;
use super::{Given, Thing};
use crate::diagnostic::{Code, Diagnostic};
use crate::math::{Expr, Frame, Var};
use crate::model::{BodyId, Symbol};
use crate::sema::checker::{Checker, SlotId, Task};
use crate::sema::names::ScopeId;
use crate::sema::values::{Item, Value};
use crate::source::Span;
use crate::syntax::tree::{self, StatementKind};

/// A place is worked out through at most this many levels of expression that read other places.
const DEEPEST_REREADING: usize = 400;

#[derive(Clone, Copy)]
pub struct Site {
    body: BodyId,
    /// Where it is drawn. Only a fixed body keeps its tolerances here.
    pub frame: Frame,
    pub flips: Flips,
}

#[derive(Default)]
pub struct Sites {
    /// Set while a place or a direction of a part with this site is worked out.
    pub reading: Option<Site>,
    /// Set while an expression is evaluated, and not while a thing is built from what that gave.
    pub is_evaluating: bool,
    /// How many positions and axes the current slot has read.
    pub places_read: Cell<usize>,
    /// The named values that read such, as seen from a site.
    reread: FxHashMap<(SlotId, BodyId), Value>,
}

impl<'a> Checker<'a> {
    /// The site of the part that holds a statement. It is the ground for all that stands in no body's part.
    pub(super) fn site(&mut self, slot: SlotId) -> Option<Site> {
        let instance = self.enclosing_instance(slot);
        let Some(holder) = instance.and_then(|it| self.scope(ScopeId(self.slot(it).inner.start)).holder) else {
            return Some(Site { body: BodyId::GROUND, frame: Frame::IDENTITY, flips: Flips::default() });
        };
        let body = self.thing(holder, self.slot(slot).span()).and_then(|thing| self.body_of(thing))?;
        let drawing = self.things.bodies[body.0].drawing;
        Some(Site {
            body,
            frame: if self.is_fixed(body) { drawing } else { self.nominal(&drawing) },
            flips: self.flips(body),
        })
    }

    /// Whether a declaration stands in a part that is made in `holder`, and not in that body's own braces.
    pub(super) fn is_at_site(&mut self, given: &Given, holder: BodyId) -> Option<bool> {
        Some(self.site(given.slot)?.body == holder)
    }

    fn nominal(&self, frame: &Frame) -> Frame {
        frame.map(|&entry| self.freeze(entry, |_, _| false))
    }

    /// Evaluates a place or a direction of the declaration at hand, and lets `take` make of it what is wanted.
    pub(super) fn placed<T>(
        &mut self,
        written: &'a tree::Expr,
        scope: ScopeId,
        take: impl FnOnce(&mut Self, &Item) -> Option<T>,
    ) -> Option<T> {
        let site = self.current().and_then(|slot| self.site(slot))?;
        self.sites.reading = Some(site).filter(|site| site.frame != Frame::IDENTITY || self.placement_slot().is_some());
        let taken = self.item(written, scope).and_then(|item| take(self, &item));
        self.sites.reading = None;
        taken
    }

    /// A frame of the world, as the expression at hand reads it.
    pub fn as_read(&self, world: Frame) -> Frame {
        self.sites.places_read.set(self.sites.places_read.get() + 1);
        match self.sites.reading {
            Some(site) => site.flips.reflect_frame(self.graph, &self.seen_from_site(&site, &world)),
            None if self.sites.is_evaluating => self.in_own_frame(world),
            None => world,
        }
    }

    /// What moves is drawn where the nominal build has it, so the site's tolerances must not be taken off it.
    fn seen_from_site(&self, site: &Site, world: &Frame) -> Frame {
        let variables = self.graph.variables(&world.entries().copied().collect::<Vec<_>>());
        let moves = variables.into_iter().any(|var| !matches!(self.model.symbol(var), Symbol::Tolerance(_)));
        let outer = if moves { self.nominal(&site.frame) } else { site.frame };
        self.graph.compose(&self.graph.invert(&outer), world)
    }

    /// A frame of the drawing without tolerances, but for those that place its site.
    pub(super) fn nominal_at(&self, site: &Site, drawn: &Frame) -> Frame {
        let local = self.graph.compose(&self.graph.invert(&self.nominal(&site.frame)), &self.nominal(drawn));
        self.graph.compose(&site.frame, &local)
    }

    /// Where a pin or a feature is drawn, with the tolerances that place it or its site.
    pub(super) fn drawn_at(&mut self, site: &Site, thing: Thing) -> Option<[Expr; 3]> {
        let mut frame = self.world_frame(thing)?;
        if site.frame != self.nominal(&site.frame) {
            frame = self.graph.compose(&site.frame, &self.seen_from_site(site, &frame));
        }
        Some(frame.origin.map(|entry| self.freeze(entry, |_, it| matches!(it, Symbol::Tolerance(_)))))
    }

    /// The value of a slot as the expression at hand reads it. A `let` is first worked out in the world.
    pub fn reread(&mut self, slot: SlotId, value: Value, span: Span) -> Option<Value> {
        let own = self.slot(slot);
        let (written, scope) = match (own.task, own.statement().map(|statement| &statement.kind)) {
            (Task::Argument(written, scope), _) if own.places_read > 0 => (written, scope),
            (_, Some(StatementKind::Let { value, .. })) if own.places_read > 0 => (value, own.scope),
            _ => return Some(value),
        };
        self.sites.places_read.set(self.sites.places_read.get().saturating_add(own.places_read));
        let Some(site) = self.sites.reading.filter(|site| !self.is_placement(site.body)) else { return Some(value) };
        if let Some(known) = self.sites.reread.get(&(slot, site.body)) {
            return Some(known.clone());
        } else if self.nesting > DEEPEST_REREADING {
            let message = format!("this place is worked out from others through over {DEEPEST_REREADING} steps");
            return self.error(Diagnostic::new(Code::Limit, span, message));
        }
        let calls = std::mem::take(&mut self.calls);
        let value = self.eval(written, scope);
        self.calls = calls;
        let value = value?;
        self.sites.reread.insert((slot, site.body), value.clone());
        Some(value)
    }

    /// Warns of a part's joint to `ground`, where the part is made in a body that moves.
    pub(super) fn suspect_ground(&mut self, given: &Given, site: &Site) {
        let names_ground = |span: &Span| self.sources.text(*span) == "ground";
        let Some(span) = given.arguments.iter().map(|it| it.span).find(names_ground) else { return };
        if !self.is_fixed(site.body) {
            let name = &self.model.bodies[site.body.0].name;
            let message = format!("this part is made in `{name}`, which moves, and the ground stays behind");
            let help = format!("to mount it on `{name}`, give the part a parameter for the body that it is joined to");
            self.error::<()>(Diagnostic::new(Code::Suspect, span, message).help(help));
        }
    }

    /// Warns of a part's equation that holds one point to the world's coordinates, where its site has others.
    pub(super) fn suspect_world_equation(&mut self, slot: SlotId, residuals: &[Expr], span: Span) -> Option<()> {
        let reads_one_place = self.sites.places_read.get() == 1;
        let site = self.site(slot)?;
        if !reads_one_place || site.frame == Frame::IDENTITY || self.placement_slot().is_some() {
            return Some(());
        }
        let (graph, outer) = (self.graph, self.nominal(&site.frame));
        let local = |var: Var| {
            let (point, axis) = match *self.model.symbol(var) {
                Symbol::Pin(pin, axis) => {
                    let [x, y] = self.model.pins[pin.0].position;
                    ([x, y, Expr::ZERO], axis)
                }
                Symbol::Origin(body, axis) => (self.model.bodies[body.0].pose.origin, axis),
                Symbol::Axis(body, which, axis) => {
                    return graph.dot(outer.axes[axis], self.model.bodies[body.0].pose.axes[which]);
                }
                _ => return graph.var(var),
            };
            graph.point_in(&outer, point)[axis]
        };
        let own: Vec<Expr> =
            residuals.iter().map(|&it| graph.import(graph, it, &mut FxHashMap::default(), &local)).collect();
        let noise = 1e-9 * self.model.unit.metres;
        if residuals.iter().zip(own).any(|(&world, own)| (self.drawn(world) - self.drawn(own)).abs() > noise) {
            let name = &self.model.bodies[site.body.0].name;
            let message = format!("this equation is in the world's coordinates, so it does not go with `{name}`");
            let help = "declare a `line` or a `plane` in the part, and write `mate coincident(…)` with that";
            self.error::<()>(Diagnostic::new(Code::Suspect, span, message).help(help));
        }
        Some(())
    }
}
