//! COLLADA, which files call DAE.

use nalgebra::{Unit, Vector3};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::soup::{Soup, Transform, add_face, add_strip, numbers};
use crate::geometry::Facet;
use crate::geometry::space::Vector;
use crate::source::parse_xml;

struct Reader<'a> {
    /// By tag and id, since exporters give one id to things of several kinds.
    named: FxHashMap<(&'a str, &'a str), Node<'a, 'a>>,
    geometries: FxHashMap<roxmltree::NodeId, Vec<Facet>>,
    soup: Soup,
}

fn children<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn content<T: std::str::FromStr>(node: Node) -> Result<Vec<T>, String> {
    numbers(&node.children().filter(Node::is_text).filter_map(|it| it.text()).collect::<Vec<_>>().join(" "))
}

fn whole(node: Node, name: &str, default: usize) -> usize {
    node.attribute(name).and_then(|text| text.trim().parse::<u32>().ok()).map_or(default, |it| it as usize)
}

pub fn read(text: &str) -> Result<Soup, String> {
    let document = parse_xml(text.trim_start()).map_err(|(_, reason)| format!("it is not sound XML: {reason}"))?;
    let root = document.root_element();
    if root.tag_name().name() != "COLLADA" {
        return Err("it is XML, but not DAE".into());
    }
    let unit =
        children(root, "asset").flat_map(|asset| children(asset, "unit")).find_map(|unit| unit.attribute("meter"));
    let metres = unit.map_or(Some(1.0), |text| text.trim().parse().ok()).filter(|&metres: &f64| metres > 0.0);
    let soup = Soup::in_unit(metres.ok_or("its `unit` is no length")?);
    let named = root.descendants().filter_map(|node| Some(((node.tag_name().name(), node.attribute("id")?), node)));
    let mut reader = Reader { named: named.collect(), geometries: FxHashMap::default(), soup };
    let all = |name: &'static str| root.descendants().filter(move |node| node.tag_name().name() == name);
    let shown = all("instance_visual_scene").next().map(|it| reader.target(it, "url", "visual_scene")).transpose()?;
    match shown.or_else(|| all("visual_scene").next()) {
        Some(scene) => reader.node(scene, Transform::identity(), 0)?,
        None => all("geometry").try_for_each(|geometry| reader.geometry(geometry, &Transform::identity()))?,
    }
    Ok(reader.soup)
}

/// The move that an element of a node stands for, if it is one.
fn step(element: Node) -> Result<Option<Transform>, String> {
    let name = element.tag_name().name();
    if !["matrix", "translate", "rotate", "scale", "skew", "lookat"].contains(&name) {
        return Ok(None);
    }
    Ok(Some(match (name, &content::<f64>(element)?[..]) {
        ("matrix", entries) if entries.len() == 16 => Transform::from_row_slice(entries),
        ("translate", &[x, y, z]) => Transform::new_translation(&Vector3::new(x, y, z)),
        ("scale", &[x, y, z]) => Transform::new_nonuniform_scaling(&Vector3::new(x, y, z)),
        ("rotate", &[x, y, z, degrees]) => Unit::try_new(Vector3::new(x, y, z), 0.0)
            .map_or_else(Transform::identity, |axis| Transform::from_axis_angle(&axis, degrees.to_radians())),
        // What has such a move is most often a camera. Any mesh that it holds is refused, as not finite.
        _ => Transform::repeat(f64::NAN),
    }))
}

impl<'a> Reader<'a> {
    fn target(&self, node: Node<'a, 'a>, attribute: &str, tag: &'a str) -> Result<Node<'a, 'a>, String> {
        let url = node.attribute(attribute).unwrap_or_default();
        let found = self.named.get(&(tag, url.strip_prefix('#').unwrap_or(url))).copied();
        found.ok_or_else(|| format!("it names the {tag} `{url:.60}`, which is not in the file"))
    }

    fn node(&mut self, node: Node<'a, 'a>, mut transform: Transform, depth: usize) -> Result<(), String> {
        self.soup.visit(depth)?;
        for element in node.children() {
            self.soup.visit(0)?;
            transform *= step(element)?.unwrap_or_else(Transform::identity);
        }
        node.children().try_for_each(|child| match child.tag_name().name() {
            "node" => self.node(child, transform, depth + 1),
            "instance_node" => self.node(self.target(child, "url", "node")?, transform, depth + 1),
            "instance_geometry" => self.geometry(self.target(child, "url", "geometry")?, &transform),
            "instance_controller" => {
                Err("it has a skin that bones deform; export it with its modifiers applied".into())
            }
            _ => Ok(()),
        })
    }

    fn geometry(&mut self, geometry: Node<'a, 'a>, transform: &Transform) -> Result<(), String> {
        if !self.geometries.contains_key(&geometry.id()) {
            let mut facets = Vec::new();
            for part in geometry.children() {
                match part.tag_name().name() {
                    "mesh" => self.mesh(part, &mut facets)?,
                    "convex_mesh" | "brep" => {
                        return Err("it has a solid that is no mesh; export it as triangles".into());
                    }
                    _ => {}
                }
            }
            self.geometries.insert(geometry.id(), facets);
        }
        self.soup.add(&self.geometries[&geometry.id()], transform)
    }

    fn points(&self, mesh: Node<'a, 'a>) -> Result<Vec<Vector>, String> {
        let mut inputs = children(mesh, "vertices").flat_map(|vertices| children(vertices, "input"));
        let Some(input) = inputs.find(|it| it.attribute("semantic") == Some("POSITION")) else { return Ok(Vec::new()) };
        let id = input.attribute("source").map(|url| url.trim_start_matches('#'));
        let own = children(mesh, "source").find(|source| source.attribute("id") == id);
        let source = own.map_or_else(|| self.target(input, "source", "source"), Ok)?;
        let values: Vec<f64> = children(source, "float_array").next().map_or(Ok(Vec::new()), content)?;
        let accessor = source.descendants().find(|it| it.tag_name().name() == "accessor").unwrap_or(source);
        let (offset, stride) = (whole(accessor, "offset", 0).min(values.len()), whole(accessor, "stride", 3).max(3));
        Ok(values[offset..].chunks(stride).filter_map(|point| point.first_chunk().copied()).collect())
    }

    fn mesh(&self, mesh: Node<'a, 'a>, facets: &mut Vec<Facet>) -> Result<(), String> {
        let points = self.points(mesh)?;
        for group in mesh.children() {
            let kind = group.tag_name().name();
            let vertex = children(group, "input").find(|input| input.attribute("semantic") == Some("VERTEX"));
            let Some(vertex) = vertex.filter(|_| !kind.starts_with("line")) else { continue };
            let stride =
                children(group, "input").map(|input| whole(input, "offset", 0).saturating_add(1)).max().unwrap_or(1);
            for list in group.descendants().filter(|it| it.tag_name().name() == "p") {
                let corners: Vec<usize> =
                    content(list)?.into_iter().skip(whole(vertex, "offset", 0)).step_by(stride).collect();
                let counts: Vec<usize> = match kind {
                    "trifans" | "tristrips" => {
                        add_strip(facets, &points, &corners, kind == "trifans")?;
                        continue;
                    }
                    "polylist" => children(group, "vcount").next().map_or(Ok(Vec::new()), content)?,
                    "triangles" => vec![3; corners.len().div_ceil(3)],
                    _ => vec![corners.len()],
                };
                let mut rest = &corners[..];
                for count in counts {
                    let face = rest.split_off(..count).ok_or("a list of faces ends within one of them")?;
                    add_face(facets, &points, face.iter().copied())?;
                }
                rest.is_empty().then_some(()).ok_or("a list of faces has more corners than its counts say")?;
            }
        }
        Ok(())
    }
}
