//! From a solver's deck to `.mech` source.
//!
//! Both formats are read into the same records. Parts and markers are placed first, since any statement may name a
//! later one. Each other statement then becomes a line or two of source, or else a warning and a comment.

mod adm;
mod bodies;
mod equations;
mod forces;
mod formula;
mod joints;
mod mates;
mod placing;
mod record;
mod units;
mod xml;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Translated;
use super::names::{Names, block, is_reserved};
use crate::diagnostic::{Code, Diagnostic};
use crate::report::{abridged, printable};
use crate::source::{FileId, Span};
use crate::syntax;
use bodies::{Marker, Part};
use joints::Joint;
use record::{OUTPUT, Read, Record, bad};
use units::Units;

/// The most diagnostics that are shown.
const SHOWN: usize = 50;

#[derive(Default)]
struct Importer<'r> {
    units: Units,
    parts: Vec<Part<'r>>,
    /// By id. `None` stands for one that is left out, or is at fault.
    part_ids: FxHashMap<u64, Option<usize>>,
    markers: FxHashMap<u64, Option<Marker>>,
    joints: FxHashMap<u64, Option<Joint>>,
    /// The ids of the joints between two parts, the lower first.
    joints_between: FxHashMap<[usize; 2], Vec<u64>>,
    names: Names,
    /// The source that follows the bodies.
    lines: Vec<String>,
    /// The comments that end it.
    omissions: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

/// Tells the format from the content.
pub fn import(file: FileId, deck: &str) -> Result<Translated, Vec<Diagnostic>> {
    let read = if deck.trim_start().starts_with('<') { xml::read(file, deck) } else { adm::read(file, deck) };
    let (mut records, mut errors) = (Vec::new(), Vec::new());
    for record in read {
        match record {
            Ok(record) => records.push(record),
            Err(error) => errors.push(*error),
        }
    }
    if !errors.is_empty() {
        return Err(abridge(errors));
    }
    let mut importer = Importer::default();
    importer.translate(&records, Span::new(file, 0, 0));
    if importer.diagnostics.iter().any(Diagnostic::is_error) {
        return Err(abridge(importer.diagnostics.into_iter().filter(Diagnostic::is_error).collect()));
    }
    let text = importer.source();
    Ok(Translated { text: syntax::format(&text).unwrap_or(text), warnings: abridge(importer.diagnostics) })
}

pub(super) fn abridge(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(Diagnostic::span);
    if let Some(first) = diagnostics.get(SHOWN) {
        let kind = if first.is_error() { "errors" } else { "warnings, each with a comment in the result" };
        let rest = Diagnostic::new(
            first.code,
            first.span(),
            format!("from here on there are {} more {kind}", diagnostics.len() - SHOWN),
        );
        diagnostics.splice(SHOWN.., [rest]);
    }
    diagnostics
}

/// A record's label as a name, or else its kind and id.
fn name_for(record: &Record, names: &mut Names) -> String {
    let kind = record.kind.to_lowercase();
    let default = record.id.map_or(kind.clone(), |id| format!("{kind}_{id}"));
    let label = abridged(record.label.as_deref().unwrap_or_default(), 80);
    let words: Vec<&str> =
        label.split(|it| !unicode_ident::is_xid_continue(it) || it == '·').filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    names.fresh(&match name.chars().next() {
        None => default,
        _ if name.eq_ignore_ascii_case(&default) => default,
        Some(first) if is_reserved(&name) || !unicode_ident::is_xid_start(first) => format!("{kind}_{name}"),
        Some(_) => name,
    })
}

impl<'r> Importer<'r> {
    fn translate(&mut self, records: &'r [Record], start: Span) {
        let of_kind = |kind: &'static str| records.iter().filter(move |record| record.kind == kind);
        self.require_unique_ids(records);
        if of_kind("PART").next().is_none() {
            let error = Diagnostic::new(Code::BadDeck, start, "this file holds no rigid part");
            self.note(
                error.help("`mech import` reads URDF, MJCF, an Adams or MotionSolve .adm deck, or MotionSolve XML"),
            );
        }
        let stated = of_kind("UNITS").next();
        if let Some(record) = stated {
            self.attempt(record, |this| Units::read(record).map(|units| this.units = units));
        }
        if !stated.is_some_and(Units::are_named) {
            let message = "the deck names no units, so they are taken as m, kg, N and s";
            self.note(Diagnostic::new(Code::LeftOut, stated.map_or(start, |record| record.span), message));
        }
        self.add_bodies(records);
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return;
        }
        let is_joint =
            |record: &Record| record.kind == "JOINT" && record.type_name().is_ok_and(|name| name != "RACKPIN");
        let (joints, others): (Vec<&Record>, Vec<&Record>) = records.iter().partition(|record| is_joint(record));
        self.joints.extend(of_kind("JOINT").filter_map(|record| Some((record.id?, None))));
        joints.into_iter().for_each(|record| self.attempt(record, |this| this.joint(record)));
        for record in others.into_iter().filter(|record| !["UNITS", "PART", "MARKER", OUTPUT].contains(&record.kind)) {
            self.attempt(record, |this| this.element(record));
        }
        self.note_output(of_kind(OUTPUT));
    }

    fn element(&mut self, record: &Record) -> Read<()> {
        match record.kind {
            "JOINT" => self.rack(record),
            "JPRIM" => self.primitive(record),
            "MATE" => self.mate(record),
            "COUPLER" => self.coupler(record),
            "GEAR" => self.gear(record),
            "GCON" => self.general_constraint(record),
            "MOTION" => self.motion(record),
            "SFORCE" => self.scalar_force(record),
            "SPRINGDAMPER" => self.spring_damper(record),
            "BUSHING" => self.bushing(record),
            "ACCGRAV" => self.gravity(record),
            _ => record.skip("nothing here stands for it"),
        }
    }

    fn require_unique_ids(&mut self, records: &[Record]) {
        let mut seen = FxHashMap::default();
        for record in records.iter().filter(|record| ![OUTPUT, record::OTHER].contains(&record.kind)) {
            let id = record.id.filter(|_| !matches!(record.kind, "UNITS" | "ACCGRAV"));
            let fault = match (id, seen.insert((record.kind, id), record.span)) {
                (None, _) if matches!(record.kind, "PART" | "MARKER") => {
                    bad(record.span, format!("this {} has no id", record.word))
                }
                (None, _) if !matches!(record.kind, "UNITS" | "ACCGRAV") => Ok(()),
                (_, Some(first)) => bad(record.span, format!("{} is defined twice", record.title()))
                    .map_err(|it| it.also(first, "first here").into()),
                _ => Ok(()),
            };
            fault.unwrap_or_else(|error| self.note(*error));
        }
    }

    /// Reports why a statement cannot be translated, or else what the translation has passed over.
    fn attempt(&mut self, record: &Record, translate: impl FnOnce(&mut Self) -> Read<()>) {
        if let Err(diagnostic) = translate(self) {
            return self.note(*diagnostic);
        }
        for field in record.fields.iter().filter(|field| field.is_neglected()) {
            let message = format!("`{}` of {} is not imported", abridged(&field.word, 40), record.title());
            self.note(Diagnostic::new(Code::LeftOut, field.span, message));
        }
    }

    fn note(&mut self, diagnostic: Diagnostic) {
        self.omissions.push(format!("// {}", printable(&diagnostic.message)));
        self.diagnostics.push(diagnostic);
    }

    fn note_output(&mut self, records: impl Iterator<Item = &'r Record> + Clone) {
        let Some(first) = records.clone().next() else { return };
        let mut counts = BTreeMap::new();
        records.for_each(|record| *counts.entry(&record.word).or_insert(0) += 1);
        let counts: Vec<_> =
            counts.iter().take(20).map(|(word, count)| format!("{count} {}", abridged(word, 40))).collect();
        let message = format!("graphics, results and solver settings are not imported: {}", counts.join(", "));
        self.note(Diagnostic::new(Code::LeftOut, first.span, message).label("the first of them"));
    }

    fn source(&self) -> String {
        let bodies = self.parts.iter().map(Part::source);
        let sections = [format!("units {}", self.units.length_symbol())].into_iter().chain(bodies);
        let sections = sections.chain([self.lines.join("\n"), self.omissions.join("\n")]).filter(|it| !it.is_empty());
        sections.collect::<Vec<_>>().join("\n\n") + "\n"
    }
}
