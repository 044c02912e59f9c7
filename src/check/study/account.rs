//! What a study did, beyond its statements: its events, its energy, and the springs that it left strained.

use super::Stage;
use crate::dynamics::{Change, Record};
use crate::lower::RESOLUTION;
use crate::math::{Expr, Tape};
use crate::model::{ElementKind, Observed};
use crate::source::Span;

/// Of the nominal build. Numbers are SI.
#[derive(Clone, Debug)]
pub struct Account {
    pub name: String,
    pub span: Span,
    /// `None` for a `settle`.
    pub duration: Option<f64>,
    /// How many builds were run.
    pub builds: usize,
    pub events: Vec<Happening>,
    pub ledger: Option<Ledger>,
    /// After a `settle`, the springs along a line that are not at their length, the most loaded first.
    pub strains: Vec<Strain>,
}

#[derive(Clone, Debug)]
pub struct Happening {
    pub time: f64,
    pub element: String,
    /// A verb, such as `slips`.
    pub change: &'static str,
}

/// Each list names its elements, the largest first.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub put_in: Vec<(String, f64)>,
    pub taken_out: Vec<(String, f64)>,
    pub heat: Vec<(String, f64)>,
    /// The rise in each kind of stored energy.
    pub kinetic: f64,
    pub potential: f64,
    pub error: f64,
}

#[derive(Clone, Debug)]
pub struct Strain {
    pub spring: String,
    pub tension: f64,
    pub deflection: f64,
}

impl Ledger {
    /// The sum of the sizes of its entries.
    pub fn turnover(&self) -> f64 {
        let entries = self.put_in.iter().chain(&self.taken_out).chain(&self.heat).map(|entry| entry.1);
        entries.chain([self.kinetic, self.potential]).map(f64::abs).sum()
    }
}

fn verb(change: Change) -> &'static str {
    match change {
        Change::Slips => "slips",
        Change::Sticks => "holds",
        Change::Opens => "opens",
        Change::Shifts => "shifts",
        Change::Knocks => "knocks",
        Change::Stalls => "stalls",
        Change::Recovers => "recovers",
        Change::Breaks => "breaks",
        Change::Touches => "touches",
        Change::Parts => "lets go",
    }
}

impl Stage<'_> {
    pub fn account(&self, record: &Record, builds: usize) -> Account {
        let elements = &self.program.model.elements;
        // What follows at once from the start is found just after it.
        let time = |time: f64| if time < 1e-15 * self.duration().unwrap_or(0.0) { 0.0 } else { time };
        let events = record.events.iter().map(|it| Happening {
            time: time(it.time),
            element: elements[it.element.0].name.clone(),
            change: verb(it.change),
        });
        Account {
            name: self.study.name.clone(),
            span: self.study.span,
            duration: self.duration(),
            builds,
            events: events.collect(),
            ledger: self.ledger(record),
            strains: if self.duration().is_none() { self.strains(&record.ends[1]) } else { Vec::new() },
        }
    }

    pub fn ledger(&self, record: &Record) -> Option<Ledger> {
        self.duration()?;
        let (equations, [first, last]) = (self.equations(), &record.ends);
        let [kinetic, potential] = [Observed::Kinetic, Observed::Potential].map(|what| {
            let energy = equations.observed(what);
            self.system().value(energy, last) - self.system().value(energy, first)
        });
        let mut ledger = Ledger { kinetic, potential, error: -kinetic - potential, ..Ledger::default() };
        for &(id, element) in &equations.elements {
            let work = equations.work(id, last);
            ledger.error += work;
            let (list, amount) = match element.kind {
                _ if work.abs() <= 1e-11 * record.energy_scale => continue,
                ElementKind::Driver if work > 0.0 => (&mut ledger.put_in, work),
                ElementKind::Driver => (&mut ledger.taken_out, -work),
                _ => (&mut ledger.heat, -work),
            };
            list.push((element.name.clone(), amount));
        }
        for list in [&mut ledger.put_in, &mut ledger.taken_out, &mut ledger.heat] {
            list.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        Some(ledger)
    }

    fn strains(&self, state: &[f64]) -> Vec<Strain> {
        let springs = self.equations().elements.iter().filter_map(|(_, it)| {
            if let ElementKind::Spring(Some(both)) = it.kind { Some((&it.name, both)) } else { None }
        });
        let (names, measures): (Vec<_>, Vec<_>) = springs.unzip();
        let readings: Vec<Expr> = measures.into_iter().flatten().map(|it| self.equations().reading(it)).collect();
        let values = Tape::new(&self.system().graph, &readings).evaluate(|var| state[var.index()]);
        let resolution = RESOLUTION * self.system().sizes.of_mechanisms([]);
        let strained = names.into_iter().zip(values.chunks(2)).filter(|(_, it)| it[1].abs() > resolution);
        let mut strains: Vec<Strain> =
            strained.map(|(name, it)| Strain { spring: name.clone(), tension: it[0], deflection: it[1] }).collect();
        strains.sort_by(|a, b| b.tension.abs().total_cmp(&a.tension.abs()));
        strains
    }
}
