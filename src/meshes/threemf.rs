//! 3MF: an archive of models in XML.

use std::io::{Cursor, Read};
use std::rc::Rc;

use roxmltree::Node;
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::soup::{Soup, Transform, add_face, numbers};
use crate::geometry::Facet;
use crate::source::{decode_xml, parse_xml};

/// The most bytes that are unpacked from one archive.
const MOST_BYTES: u64 = 256 << 20;
const UNITS: [(&str, f64); 6] =
    [("micron", 1e-6), ("millimeter", 1e-3), ("centimeter", 1e-2), ("inch", 0.0254), ("foot", 0.3048), ("meter", 1.0)];

/// An object of some model, in a place.
struct Item {
    model: String,
    object: String,
    transform: Transform,
}

struct Model {
    metres: f64,
    objects: FxHashMap<String, (Vec<Facet>, Vec<Item>)>,
    build: Vec<Item>,
}

struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    room: u64,
    models: FxHashMap<String, Rc<Model>>,
}

fn all<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |it| it.tag_name().name() == name)
}

fn three<T: std::str::FromStr>(node: Node, names: [&str; 3]) -> Result<[T; 3], String> {
    let [a, b, c] = names.map(|name| node.attribute(name).and_then(|text| text.trim().parse().ok()));
    let found = a.zip(b).zip(c).map(|((a, b), c)| [a, b, c]);
    found.ok_or_else(|| format!("a `{}` lacks its three numbers", node.tag_name().name()))
}

fn item(node: Node, home: &str) -> Result<Item, String> {
    let entries: Vec<f64> = numbers(node.attribute("transform").unwrap_or("1 0 0 0 1 0 0 0 1 0 0 0"))?;
    (entries.len() == 12).then_some(()).ok_or("a `transform` lacks its twelve numbers")?;
    let transform =
        Transform::from_fn(|row, column| if row < 3 { entries[3 * column + row] } else { f64::from(column == 3) });
    let model = node.attributes().find(|it| it.name() == "path").map_or(home, |it| it.value()).to_owned();
    Ok(Item { model, object: node.attribute("objectid").unwrap_or_default().to_owned(), transform })
}

fn model(text: &str, name: &str) -> Result<Model, String> {
    let document = parse_xml(text).map_err(|(_, reason)| format!("its model is not sound XML: {reason}"))?;
    let (root, mut objects) = (document.root_element(), FxHashMap::default());
    if ["beamlattice", "booleanshape", "displacementmesh"].iter().any(|name| all(root, name).next().is_some()) {
        return Err("it has a lattice, a boolean shape or a displacement; export it as plain triangles".into());
    }
    for object in all(root, "object") {
        let points = all(object, "vertex").map(|it| three(it, ["x", "y", "z"])).collect::<Result<Vec<_>, _>>()?;
        let mut facets = Vec::new();
        all(object, "triangle")
            .try_for_each(|it| add_face(&mut facets, &points, three(it, ["v1", "v2", "v3"])?.into_iter()))?;
        let components = all(object, "component").map(|it| item(it, name)).collect::<Result<_, _>>()?;
        objects.insert(object.attribute("id").unwrap_or_default().to_owned(), (facets, components));
    }
    let unit = root.attribute("unit").unwrap_or("millimeter");
    let metres = UNITS.iter().find(|it| it.0 == unit).ok_or_else(|| format!("`{unit:.20}` is no unit of 3MF"))?.1;
    let build = all(root, "build").flat_map(|build| all(build, "item")).map(|it| item(it, name));
    Ok(Model { metres, objects, build: build.collect::<Result<_, _>>()? })
}

pub fn read(bytes: &[u8]) -> Result<Soup, String> {
    let zip = ZipArchive::new(Cursor::new(bytes))
        .map_err(|_| "it is no whole ZIP archive, as 3MF is; the file may be truncated")?;
    let mut archive = Archive { zip, room: MOST_BYTES, models: FxHashMap::default() };
    let links = archive.text("_rels/.rels").unwrap_or_default();
    let links = parse_xml(&links).ok();
    let is_model = |link: &Node| link.attribute("Type").is_some_and(|kind| kind.ends_with("3dmodel"));
    let named =
        links.iter().flat_map(|it| all(it.root(), "Relationship")).find(is_model).and_then(|it| it.attribute("Target"));
    let root = archive.model(named.unwrap_or("3D/3dmodel.model"))?;
    let mut soup = Soup::in_unit(root.metres);
    root.build.iter().try_for_each(|item| archive.place(item, Transform::identity(), 0, &mut soup))?;
    Ok(soup)
}

impl Archive<'_> {
    fn text(&mut self, name: &str) -> Result<String, String> {
        let (name, mut bytes) = (name.trim_start_matches('/'), Vec::new());
        let entry = self.zip.by_name(name).map_err(|error| format!("its part `{name:.60}` cannot be read: {error}"))?;
        entry
            .take(self.room + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| format!("its part `{name:.60}` is damaged: {error}"))?;
        self.room = self
            .room
            .checked_sub(bytes.len() as u64)
            .ok_or_else(|| format!("it unpacks to over {} MiB", MOST_BYTES >> 20))?;
        Ok(decode_xml(&bytes))
    }

    fn model(&mut self, name: &str) -> Result<Rc<Model>, String> {
        if !self.models.contains_key(name) {
            let read = model(&self.text(name)?, name)?;
            self.models.insert(name.to_owned(), Rc::new(read));
        }
        Ok(Rc::clone(&self.models[name]))
    }

    fn place(&mut self, item: &Item, outer: Transform, depth: usize, soup: &mut Soup) -> Result<(), String> {
        soup.visit(depth)?;
        let (model, transform) = (self.model(&item.model)?, outer * item.transform);
        let missing = || format!("it names the object `{:.20}`, which it does not hold", item.object);
        let (facets, components) = model.objects.get(&item.object).ok_or_else(missing)?;
        soup.add(facets, &transform)?;
        components.iter().try_for_each(|component| self.place(component, transform, depth + 1, soup))
    }
}
