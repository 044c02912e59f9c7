//! The equations of links: one distance each, and two linear equations for each further pin.

use std::collections::VecDeque;

use super::{Bar, Cause, System};
use crate::math::{Expr, Frame};
use crate::model::{BodyId, Link, Mobility, PinId, Placement, Symbol};
use crate::units::Dim;

impl System<'_> {
    pub(super) fn link_frame(&self, id: BodyId, link: &Link, places: &[[Expr; 2]]) -> Frame {
        let graph = &self.graph;
        let (first, (second, [length, _])) = (link.pins[0].0, link.pins[1]);
        let length = graph.times(1.0 / self.scale, self.measure(length));
        let [from, to] = [first, second].map(|pin| self.giving_pin(pin, id, places));
        let [cos, sin] = [0, 1].map(|axis| graph.div(graph.sub(to[axis], from[axis]), length));
        graph.planar_frame([graph.times(self.scale, from[0]), graph.times(self.scale, from[1]), Expr::ZERO], cos, sin)
    }

    pub(super) fn add_link_rows(&mut self, places: &[[Expr; 2]]) {
        let model = self.model;
        for (index, (body, base)) in model.bodies.iter().zip(self.bases()).enumerate() {
            let is_fixed = body.mobility == Mobility::Fixed;
            if let Some(link) = body.link.as_ref().filter(|link| !is_fixed || link.has_lengths) {
                let first_row = self.rows.len();
                self.add_link(BodyId(index), link, base, places);
                self.rows[first_row..].iter_mut().for_each(|row| row.is_counted = !is_fixed);
            }
        }
        for (index, pin) in model.pins.iter().enumerate() {
            if let (Placement::On(body, [x, y]), false) = (pin.placement, self.is_fixed_pin(PinId(index))) {
                let seat = self.graph.point_from(&self.poses[body.0], [self.measure(x), self.measure(y), Expr::ZERO]);
                for (position, seat) in self.pins[index].into_iter().zip(seat) {
                    self.add_row(Cause::Pin(PinId(index)), self.graph.sub(position, seat), Dim::LENGTH);
                }
            }
        }
    }

    /// `base` names the two pins from which the others are measured.
    fn add_link(&mut self, id: BodyId, link: &Link, base: [usize; 2], places: &[[Expr; 2]]) {
        let graph = &self.graph;
        let local = |pin: usize| link.pins[pin].1.map(|entry| graph.times(1.0 / self.scale, self.measure(entry)));
        let world = |pin: usize| self.giving_pin(link.pins[pin].0, id, places);
        let minus = |a: [Expr; 2], b: [Expr; 2]| [graph.sub(a[0], b[0]), graph.sub(a[1], b[1]), Expr::ZERO];
        let [from, to] = if local(base[0]) == local(base[1]) { [0, 1] } else { base };
        let (edge, chord) = (minus(local(to), local(from)), minus(world(to), world(from)));
        let length = if [from, to] == [0, 1] { edge[0] } else { graph.norm(edge) };
        let square = graph.square(length);
        let residual = graph.div(graph.sub(graph.dot(chord, chord), square), graph.times(2.0, length));
        let pins = [from, to].map(|end| link.pins[end].0);
        let [x, y, _] = minus(self.play(pins[1], id), self.play(pins[0], id));
        let (miss, bar) =
            (graph.sub(graph.norm(chord), length), Bar { ends: pins.map(|pin| places[pin.0]), play: [x, y], length });
        let mut others = Vec::new();
        for pin in (0..link.pins.len()).filter(|&pin| pin != from && pin != to) {
            let (arm, reach) = (minus(local(pin), local(from)), minus(world(pin), world(from)));
            let along = graph.div(graph.dot(edge, arm), square);
            let across = graph.div(graph.cross(edge, arm)[2], square);
            let turned = [graph.neg(chord[1]), chord[0], Expr::ZERO];
            let wanted = graph.plus(graph.scaled(along, chord), graph.scaled(across, turned));
            others.extend([0, 1].map(|axis| graph.sub(reach[axis], wanted[axis])));
        }
        let row = self.add_scaled_row(Cause::Link(id), residual, Dim::LENGTH);
        (row.miss, row.bar) = (miss, Some(bar));
        for residual in others {
            self.add_scaled_row(Cause::Link(id), residual, Dim::LENGTH);
        }
    }

    /// For each link, the first two of its pins to be placed when working outward from the ground and the drives.
    ///
    /// Any two would do; these make a pair of links a pair of distances, which has a closed form.
    fn bases(&self) -> Vec<[usize; 2]> {
        let model = self.model;
        let mut bases = vec![[0, 1]; model.bodies.len()];
        let pins_of = |body: usize| model.bodies[body].link.as_ref().map_or(&[][..], |link| &link.pins);
        if (0..model.bodies.len()).all(|body| pins_of(body).len() <= 2) {
            return bases;
        }
        let mut links_at = vec![Vec::new(); model.pins.len()];
        let mut riders = vec![Vec::new(); model.bodies.len()];
        for body in 0..model.bodies.len() {
            pins_of(body).iter().enumerate().for_each(|(slot, (pin, _))| links_at[pin.0].push((body, slot)));
        }
        for (index, pin) in model.pins.iter().enumerate() {
            if let Placement::On(body, _) = pin.placement {
                riders[body.0].push(index);
            }
        }
        let measures: Vec<Expr> = model.drives.iter().map(|drive| drive.measure).collect();
        let mut is_driven = vec![false; model.bodies.len()];
        for var in model.graph.variables(&measures) {
            if let Symbol::BodyAngle(body) = model.symbol(var) {
                is_driven[body.0] = true;
            }
        }
        let mut ready: VecDeque<usize> = (0..model.pins.len()).filter(|&pin| self.is_fixed_pin(PinId(pin))).collect();
        // Pins that hang on one link only, to fall back on when none is held by two.
        let mut dangling = VecDeque::new();
        let (mut is_placed, mut tethers) = (vec![false; model.pins.len()], vec![0; model.pins.len()]);
        // A slide, or a drive on its place, holds a pin as one link does.
        let equations = model.constraints.iter().flat_map(|it| &it.equations).map(|it| it.residual);
        for measure in equations.chain(measures.iter().copied()) {
            let symbols = model.graph.variables(&[measure]).into_iter().map(|var| model.symbol(var));
            let pins = symbols.filter(|it| !matches!(it, Symbol::Tolerance(_)));
            let pins: Option<Vec<_>> =
                pins.map(|it| if let Symbol::Pin(pin, _) = it { Some(pin.0) } else { None }).collect();
            if let Some([pin, rest @ ..]) = pins.as_deref()
                && rest.iter().all(|other| other == pin)
            {
                tethers[*pin] += 1;
            }
        }
        let mut placed_pins = vec![0; model.bodies.len()];
        while let Some(pin) = ready.pop_front().or_else(|| dangling.pop_front()) {
            if std::mem::replace(&mut is_placed[pin], true) {
                continue;
            }
            for &(body, slot) in &links_at[pin] {
                placed_pins[body] += 1;
                let others = pins_of(body).iter().map(|(pin, _)| pin.0).filter(|&pin| !is_placed[pin]);
                if placed_pins[body] == 1 {
                    bases[body] = [slot, usize::from(slot == 0)];
                    for other in others {
                        tethers[other] += 1 + usize::from(is_driven[body]);
                        if tethers[other] >= 2 { &mut ready } else { &mut dangling }.push_back(other);
                    }
                } else if placed_pins[body] == 2 {
                    bases[body][1] = slot;
                    ready.extend(others.chain(riders[body].iter().copied()));
                }
            }
        }
        bases
    }
}
