//! The pairs of links that an SRDF disables.

use rustc_hash::FxHashMap;

use super::element::{self, Element, Read, bad};
use super::model::Robot;
use super::reader::Reader;
use crate::source::{FileId, Sources, Span};

pub struct Entry {
    pub links: [String; 2],
    pub reason: String,
    pub span: Span,
}

fn entries(root: &Element, kind: &str) -> Read<Vec<Entry>> {
    let entry = |it: &Element| {
        let (links, reason) = ([it.needed("link1")?, it.needed("link2")?], it.text("reason").unwrap_or_default());
        Ok(Entry {
            links: links.map(str::to_owned),
            reason: reason.to_owned(),
            span: it.span.to(it.place("link1")).to(it.place("link2")),
        })
    };
    root.all(kind).map(entry).collect()
}

fn parse(sources: &Sources, file: FileId) -> Read<Element> {
    let root = element::parse(sources, file)?;
    if root.name == "robot" && root.child("link").is_none() { Ok(root) } else { bad(root.span, "this is not an SRDF") }
}

pub fn disabled_pairs(sources: &Sources, file: FileId) -> Read<Vec<Entry>> {
    entries(&parse(sources, file)?, "disable_collisions")
}

pub fn apply(reader: &mut Reader, robot: &mut Robot, file: FileId) -> Read<()> {
    let root = parse(reader.sources, file)?;
    reader.read_only(&root, "disable_collisions enable_collisions");
    let links: FxHashMap<&str, usize> =
        robot.links.iter().enumerate().map(|(index, link)| (&*link.name, index)).collect();
    let mut pairs = |kind: &str| {
        let pair = |entry: &Entry| {
            let [a, b] = entry.links.each_ref().map(|name| links.get(&**name).copied().ok_or(name));
            let found = a.and_then(|a| b.map(|b| [a.min(b), a.max(b)]));
            found
                .map_err(|name| {
                    reader.warn(entry.span, format!("the robot has no link `{name}`, so this pair is left out"))
                })
                .ok()
        };
        entries(&root, kind).map(|entries| entries.iter().filter_map(pair).collect::<Vec<_>>())
    };
    let (disabled, enabled) = (pairs("disable_collisions")?, pairs("enable_collisions")?);
    robot.ignored.extend(disabled.into_iter().filter(|pair| !enabled.contains(pair)));
    Ok(())
}
