//! Words why the links cannot be stacked.

use crate::check::evaluator::Evaluator;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::model::{BodyId, PinId};
use crate::source::Span;

impl Evaluator<'_> {
    pub fn no_stack(&self, blocked: &[(PinId, BodyId)], span: Span) -> Diagnostic {
        let model = &self.program.model;
        let mut error = Diagnostic::new(Code::NoStack, span, "the links cannot be stacked in any order")
            .label(self.blockage(blocked));
        for &(pin, body) in blocked {
            let is_through = self.prover.solids.is_through(pin);
            let (pin, body) = (&model.pins[pin.0], &model.bodies[body.0]);
            error = error.also(body.span, format!("passes over `{}`", pin.name)).also(
                pin.span,
                if is_through { "runs through every layer" } else { "blocks the layers between its links" },
            );
        }
        error.help(self.blockage_remedy(blocked))
    }

    pub fn blockage(&self, blocked: &[(PinId, BodyId)]) -> String {
        let model = &self.program.model;
        let words = |&(pin, body): &(PinId, BodyId)| {
            let links: Vec<&str> =
                self.prover.solids.holders(pin).iter().map(|link| &*model.bodies[link.0].name).collect();
            let role = if self.prover.solids.is_through(pin) {
                "runs through every layer".to_owned()
            } else {
                format!("joins {}", listed(&links))
            };
            format!("`{}` passes over `{}`, which {role}", model.bodies[body.0].name, model.pins[pin.0].name)
        };
        blocked.iter().map(words).collect::<Vec<_>>().join("; ")
    }

    pub fn blockage_remedy(&self, blocked: &[(PinId, BodyId)]) -> String {
        match blocked.iter().map(|(pin, _)| &self.program.model.pins[pin.0]).find(|pin| pin.through) {
            Some(pin) => format!("support `{}` from one side only, or reshape what passes over it", pin.name),
            None => "reshape one of these links to clear its pin, or shorten the drive's range".to_owned(),
        }
    }
}
