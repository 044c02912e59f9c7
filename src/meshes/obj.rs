//! Wavefront OBJ.

use tobj::{LoadError, LoadOptions};

use super::soup::{Soup, add_face};

pub fn read(text: &str) -> Result<Soup, String> {
    // Only positions matter, so a mistake in a texture or a material is none.
    let mut plain = String::with_capacity(text.len());
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").split(['\n', '\r']) {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        match words.next() {
            Some("v") => plain.extend(["v"].into_iter().chain(words.take(3)).flat_map(|word| [word, " "])),
            Some("f") => plain
                .extend(["f"].into_iter().chain(words).flat_map(|word| [word.split('/').next().unwrap_or(word), " "])),
            Some("surf") => return Err("it has curved surfaces; export it as polygons".into()),
            _ => continue,
        }
        plain.push('\n');
    }
    let loaded = tobj::load_obj_buf(&mut plain.as_bytes(), &LoadOptions::default(), |_| Err(LoadError::OpenFileFailed));
    let (models, _) = loaded.map_err(|error| match error {
        LoadError::PositionParseError => "a vertex lacks three numbers with decimal points; the file may be truncated",
        LoadError::FaceVertexOutOfBounds => "a face names a vertex that the file does not have",
        _ => "a face cannot be read; the file may be truncated",
    })?;
    let mut facets = Vec::new();
    for mesh in models.into_iter().map(|model| model.mesh) {
        let mut corners = mesh.indices.iter().map(|&index| index as usize);
        let triangles = std::iter::repeat_n(3, if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { 0 });
        for count in mesh.face_arities.iter().copied().chain(triangles) {
            if count < 3 {
                return Err("a face has fewer than three corners; the file may be truncated".into());
            }
            add_face(&mut facets, mesh.positions.as_chunks().0, corners.by_ref().take(count as usize))?;
        }
    }
    Ok(Soup::of(facets))
}
