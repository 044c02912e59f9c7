//! glTF, and its binary form GLB. Every index is checked as it is followed.

use std::path::Path;

use base64::Engine;
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Root};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::soup::{Soup, Transform, add_face, add_strip};
use crate::geometry::Facet;
use crate::source::Files;

const DAMAGED: &str = "it names data that it does not hold; the file may be truncated";
/// The extensions that change what shape the data stand for.
const RESHAPING: [&str; 4] = ["draco", "meshopt", "quantization", "instancing"];
/// The buffers of one file may come to so many bytes.
const MOST_BYTES: usize = 256 << 20;

struct Reader<'a> {
    root: &'a Root,
    buffers: Vec<Vec<u8>>,
    meshes: FxHashMap<usize, Vec<Facet>>,
    soup: Soup,
}

pub fn read(bytes: &[u8], path: &Path, files: &dyn Files) -> Result<Soup, String> {
    let stated = bytes.get(8..).and_then(|rest| rest.first_chunk()).map(|&word| u32::from_le_bytes(word) as usize);
    if bytes.starts_with(b"glTF") && !stated.is_some_and(|length| (20..=bytes.len()).contains(&length)) {
        return Err("the file is truncated: it is shorter than its header says".into());
    }
    let file =
        gltf::Gltf::from_slice_without_validation(bytes).map_err(|error| format!("it is not sound glTF: {error}"))?;
    let (root, mut blob) = (file.document.into_json(), file.blob);
    let mut extensions = root.extensions_used.iter().chain(&root.extensions_required);
    if let Some(name) = extensions.find(|name| RESHAPING.iter().any(|word| name.contains(word))) {
        return Err(format!("it uses `{name:.60}`; export it without compression or instances"));
    }
    let (mut buffers, mut total) = (Vec::new(), 0);
    for buffer in &root.buffers {
        let bytes =
            buffer.uri.as_ref().map_or_else(|| Ok(blob.take().unwrap_or_default()), |uri| fetch(uri, path, files))?;
        total += bytes.len();
        (total <= MOST_BYTES)
            .then_some(())
            .ok_or_else(|| format!("its buffers come to over {} MiB", MOST_BYTES >> 20))?;
        buffers.push(bytes);
    }
    let mut reader = Reader { root: &root, buffers, meshes: FxHashMap::default(), soup: Soup::in_unit(1.0) };
    match root.scenes.get(root.scene.map_or(0, |scene| scene.value())) {
        Some(scene) => scene.nodes.iter().try_for_each(|&node| reader.node(node, Transform::identity(), 0))?,
        None => return Err("it has no scene to show".into()),
    }
    Ok(reader.soup)
}

/// The bytes that an address holds, or those of the file beside this one that it names.
fn fetch(uri: &str, path: &Path, files: &dyn Files) -> Result<Vec<u8>, String> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once("base64,")) {
        return base64::engine::general_purpose::STANDARD.decode(data).map_err(|_| DAMAGED.to_owned());
    }
    let beside = path.with_file_name("").join(&*percent_decode_str(uri).decode_utf8_lossy());
    files.read(&beside).map_err(|reason| format!("its buffer `{}` cannot be read: {reason}", beside.display()))
}

fn own_transform(node: &Node) -> Transform {
    let vector = |parts: Option<[f32; 3]>, default: f32| Vector3::from(parts.unwrap_or([default; 3]).map(f64::from));
    let [i, j, k, w] = node.rotation.unwrap_or_default().0.map(f64::from);
    let turn = UnitQuaternion::from_quaternion(Quaternion::new(w, i, j, k)).to_homogeneous();
    let steps = Transform::new_translation(&vector(node.translation, 0.0)) * turn;
    let steps = steps * Transform::new_nonuniform_scaling(&vector(node.scale, 1.0));
    node.matrix.map_or(steps, |entries| Transform::from_column_slice(&entries.map(f64::from)))
}

impl Reader<'_> {
    fn node(&mut self, index: Index<Node>, outer: Transform, depth: usize) -> Result<(), String> {
        self.soup.visit(depth)?;
        let node = self.root.get(index).ok_or(DAMAGED)?;
        let transform = outer * own_transform(node);
        if let Some(index) = node.mesh {
            let mesh = self.root.get(index).ok_or(DAMAGED)?;
            if node.skin.is_some() || node.weights.iter().chain(&mesh.weights).flatten().any(|&weight| weight != 0.0) {
                return Err("it has a mesh that bones or morphs deform; export it with its modifiers applied".into());
            } else if !self.meshes.contains_key(&index.value()) {
                let mut facets = Vec::new();
                mesh.primitives.iter().try_for_each(|primitive| self.primitive(primitive, &mut facets))?;
                self.meshes.insert(index.value(), facets);
            }
            self.soup.add(&self.meshes[&index.value()], &transform)?;
        }
        node.children.iter().flatten().try_for_each(|&child| self.node(child, transform, depth + 1))
    }

    /// The type of an accessor's numbers, and the bytes of each of its entries of `width` numbers.
    fn entries(&self, index: Index<Accessor>, width: usize) -> Option<(ComponentType, impl Iterator<Item = &[u8]>)> {
        let accessor = self.root.get(index).filter(|accessor| accessor.sparse.is_none())?;
        let (view, Valid(GenericComponentType(kind))) =
            (self.root.get(accessor.buffer_view?)?, accessor.component_type)
        else {
            return None;
        };
        let [start, skip] =
            [view.byte_offset, accessor.byte_offset].map(|it| usize::try_from(it.map_or(0, |it| it.0)).ok());
        let bytes = self.buffers.get(view.buffer.value())?.get(start?..)?.get(skip?..)?;
        let (size, count) = (width * kind.size(), usize::try_from(accessor.count.0).ok()?);
        let stride = view.byte_stride.map_or(size, |stride| stride.0.max(size));
        let bytes =
            bytes.get(..count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size))?)?;
        Some((kind, bytes.chunks(stride).map(move |entry| &entry[..size])))
    }

    fn primitive(&self, primitive: &Primitive, facets: &mut Vec<Facet>) -> Result<(), String> {
        let Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) = primitive.mode else {
            return Ok(());
        };
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(()) };
        let Some((ComponentType::F32, entries)) = self.entries(positions, 3) else { return Err(DAMAGED.into()) };
        let point = |entry: &[u8]| [0, 1, 2].map(|k| f64::from(f32::from_le_bytes(entry.as_chunks().0[k])));
        let points: Vec<_> = entries.map(point).collect();
        let whole = |entry: &[u8]| entry.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let corners: Vec<usize> = match primitive.indices {
            Some(indices) => self.entries(indices, 1).ok_or(DAMAGED)?.1.map(whole).collect(),
            None => (0..points.len()).collect(),
        };
        match mode {
            Mode::Triangles => corners.chunks(3).try_for_each(|face| add_face(facets, &points, face.iter().copied())),
            _ => add_strip(facets, &points, &corners, mode == Mode::TriangleFan),
        }
    }
}
