//! What shows in a DXF file's model space, as seen from +z.

mod codes;
mod curves;
mod entities;
mod hatch;
mod polyline;
mod records;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::curve::{Map, Point, affine, heading, left_of};
use super::{Effort, Fault, Marks, Request, Sketch};
use crate::diagnostic::listed;
use crate::source::{RECODE, decode_as};
use entities::facing;
use records::{Record, code_page, records, variable};

/// Metres in each unit, by the value of `$INSUNITS`; zero for none, and for those of astronomy.
const UNITS: [f64; 25] = [
    0.0,
    0.0254,
    0.3048,
    1609.344,
    1e-3,
    1e-2,
    1.0,
    1e3,
    2.54e-8,
    2.54e-5,
    0.9144,
    1e-10,
    1e-9,
    1e-6,
    0.1,
    10.0,
    100.0,
    0.0,
    0.0,
    0.0,
    0.0,
    SURVEY_FOOT,
    SURVEY_FOOT / 12.0,
    3.0 * SURVEY_FOOT,
    5280.0 * SURVEY_FOOT,
];
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const BLOCK_DEPTH: usize = 32;
/// So many pairs take about as long to look through as a visit does.
const PAIRS_IN_A_VISIT: usize = 50;

pub fn read(bytes: &[u8], text: &str, request: Request) -> Result<Sketch, Fault> {
    let plain = records(bytes, text, "utf-8")?;
    let named = code_page(&plain).filter(|_| !bytes.is_ascii()).map(|label| (decode_as(bytes, &label), label));
    let records = named.as_ref().map_or(Ok(plain), |(text, label)| records(bytes, text, label))?;
    let mut reader = Reader::new(&records, request.select)?;
    let is_entity = |record: &&Record| record.section == "ENTITIES" && !matches!(&*record.kind, "SECTION" | "ENDSEC");
    let entities: Vec<&Record> = records.iter().filter(is_entity).collect();
    let model = reader.blocks.get("*MODEL_SPACE").map(|block| block[1..].to_vec()).unwrap_or_default();
    for list in [entities, model] {
        reader.list(&list, &Map::identity(), "0", 0)?;
    }
    if reader.marks.is_empty() {
        return Err(reader.why_empty());
    }
    let variable = variable(&records, "$INSUNITS");
    let stated =
        variable.and_then(|it| UNITS.get(it.number(70).ok()? as usize)).copied().filter(|&metres| metres > 0.0);
    let metres = request.unit.or(stated).ok_or_else(|| Fault::no_unit("its header names no unit in `$INSUNITS`"))?;
    Ok(Sketch { marks: reader.marks, to_metres: Map::new_scaling(metres) })
}

#[derive(Default)]
struct Reader<'r> {
    /// Each block's own record and then its entities, by its name in capitals.
    blocks: FxHashMap<String, Vec<&'r Record<'r>>>,
    /// By their names in capitals. A frozen layer hides the whole of an insert, and one that is off only its own part.
    frozen: FxHashSet<String>,
    off: FxHashSet<String>,
    /// The handles of the inserts that are clipped.
    clipped: FxHashSet<&'r str>,
    select: Option<&'r str>,
    marks: Marks,
    effort: Effort,
    /// The layers of the entities that were met, to say why nothing was read.
    shown_layers: BTreeSet<String>,
    hidden_layers: BTreeSet<String>,
    has_paper_space: bool,
}

impl<'r> Reader<'r> {
    fn new(records: &'r [Record<'r>], select: Option<&'r str>) -> Result<Reader<'r>, Fault> {
        let mut reader = Reader { select, ..Reader::default() };
        let name = |record: &Record| record.group().name(2).unwrap_or_default().to_uppercase();
        // Two names that have lost their letters could pass for one, and hide or replace each other.
        let named = records.iter().filter(|it| matches!(&*it.kind, "LAYER" | "BLOCK")).map(|it| (&it.kind, name(it)));
        let mut damaged = BTreeSet::new();
        if named.filter(|it| it.1.contains(char::REPLACEMENT_CHARACTER)).any(|it| !damaged.insert(it)) {
            return Err(Fault::new("its names are not in UTF-8, and its header gives no `$DWGCODEPAGE`").help(RECODE));
        }
        let in_blocks: Vec<&Record> = records.iter().filter(|record| record.section == "BLOCKS").collect();
        for block in in_blocks.chunk_by(|_, next| next.kind != "BLOCK").filter(|block| block[0].kind == "BLOCK") {
            let block: Vec<_> =
                block.iter().copied().take_while(|it| !matches!(&*it.kind, "ENDBLK" | "ENDSEC")).collect();
            reader.has_paper_space |= name(block[0]).starts_with("*PAPER_SPACE") && block.len() > 1;
            reader.blocks.insert(name(block[0]), block);
        }
        for layer in records.iter().filter(|record| record.section == "TABLES" && record.kind == "LAYER") {
            reader.frozen.extend(layer.group().has_flag(70, 1)?.then(|| name(layer)));
            reader.off.extend((layer.group().number(62)? < 0.0).then(|| name(layer)));
        }
        // A clip belongs to a dictionary in a dictionary of its insert.
        let dictionaries = records.iter().filter(|record| record.kind == "DICTIONARY").map(Record::group);
        let owners: FxHashMap<&str, &str> = dictionaries.filter_map(|it| it.text(5).zip(it.text(330))).collect();
        for clip in records.iter().filter(|record| record.kind == "SPATIAL_FILTER").map(Record::group) {
            let insert = clip.text(330).and_then(|owner| owners.get(owners.get(owner)?));
            reader.clipped.extend(insert.filter(|_| clip.text(71) != Some("0")));
        }
        Ok(reader)
    }

    /// What a block draws on layer 0 is on the layer of its insert, `outer`.
    fn list(&mut self, records: &[&Record], map: &Map, outer: &str, depth: usize) -> Result<(), Fault> {
        for entity in records.chunk_by(|_, next| next.kind == "VERTEX") {
            let (record, group) = (entity[0], entity[0].group());
            self.effort.spend(0, entity.len() + group.0.len() / PAIRS_IN_A_VISIT)?;
            let layer =
                group.name(8).filter(|name| name != "0" && !name.is_empty()).unwrap_or_else(|| outer.to_owned());
            let (key, is_insert) = (layer.to_uppercase(), record.kind == "INSERT");
            if entities::is_annotation(&record.kind) {
                continue;
            } else if depth == 0 && group.number(67)? != 0.0 {
                self.has_paper_space = true;
            } else if group.number(60)? != 0.0 || self.frozen.contains(&key) || self.off.contains(&key) && !is_insert {
                self.hidden_layers.insert(layer);
            } else if is_insert {
                self.insert(record, map, &layer, depth)?;
            } else {
                if self.select.is_none_or(|name| name.to_uppercase() == key) {
                    let marks = entities::marks(record, &entity[1..], &layer)?;
                    self.effort.spend(marks.curves(), 0)?;
                    self.marks.extend(marks.mapped(map));
                }
                self.shown_layers.insert(layer);
            }
        }
        Ok(())
    }

    fn insert(&mut self, record: &Record, map: &Map, layer: &str, depth: usize) -> Result<(), Fault> {
        let (insert, curves) = (record.group(), self.effort.curves);
        let name = insert.name(2).unwrap_or_default();
        let block = self.blocks.get(&name.to_uppercase()).filter(|_| depth < BLOCK_DEPTH).cloned();
        let block = block.ok_or_else(|| Fault::new(format!("the block `{name}` is missing, or holds itself")))?;
        let head = block[0].group();
        if head.text(1).is_some_and(|path| !path.is_empty()) || head.has_flag(70, 4)? {
            return Err(record.fault(&format!("shows `{name}`, which is another file")).help("bind it into this one"));
        }
        let along = heading(insert.number(50)?.to_radians());
        let placed = map * facing(record)? * affine(along, left_of(along), insert.point(10)?);
        let scaled = Map::new_nonuniform_scaling(&Point::new(insert.number_or(41, 1.0)?, insert.number_or(42, 1.0)?))
            * Map::new_translation(&-head.point(10)?);
        let (spacing, columns) = (Point::new(insert.number(44)?, insert.number(45)?), insert.number(70)? as u32);
        for row in 0..(insert.number(71)? as u32).max(1) {
            for column in 0..columns.max(1) {
                let shift = spacing.component_mul(&Point::new(column.into(), row.into()));
                self.effort.spend(0, 1)?;
                self.list(&block[1..], &(placed * Map::new_translation(&shift) * scaled), layer, depth + 1)?;
            }
        }
        if self.effort.curves > curves && insert.text(5).is_some_and(|handle| self.clipped.contains(handle)) {
            return Err(record
                .fault("is clipped, which cannot be read")
                .help("explode the block, and trim its curves"));
        }
        Ok(())
    }

    fn why_empty(&self) -> Fault {
        let [shown, hidden] =
            [&self.shown_layers, &self.hidden_layers].map(|it| Vec::from_iter(it.iter().map(|it| &**it)));
        let is_selected = |layer: &&str| self.select.is_none_or(|name| name.to_uppercase() == layer.to_uppercase());
        match (Vec::from_iter(hidden.iter().copied().filter(is_selected)), self.select) {
            (hidden, _) if !hidden.is_empty() => {
                let reason = format!("nothing shows: all that is on {} is frozen, off or invisible", listed(&hidden));
                Fault::new(reason).help("thaw the layer that holds the outline, and turn it on")
            }
            _ if shown.is_empty() && self.has_paper_space => Fault::new(
                "it draws only in paper space, whose sheets need not be to scale, and its model space is empty",
            )
            .help("move the outline to model space, at full size, or export the model and not a layout"),
            (_, Some(layer)) if !shown.is_empty() => Fault::new(format!("it has no curve on the layer `{layer}`"))
                .help(format!("its curves are on {}", listed(&shown))),
            _ => Fault::new("it has no closed outline"),
        }
    }
}
