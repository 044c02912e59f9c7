//! Reads the triangles of a mesh file: STL, OBJ, DAE, glTF, GLB or 3MF. Errors are worded for the user.

mod collada;
#[cfg(feature = "meshes")]
mod gltf;
#[cfg(feature = "meshes")]
mod obj;
mod soup;
mod stl;
#[cfg(test)]
mod tests;
#[cfg(feature = "meshes")]
mod threemf;

use std::path::Path;

use crate::source::{Files, decode, decode_xml};
pub use soup::Soup;

/// The most triangles that a mesh may have.
const MOST_TRIANGLES: usize = 1_000_000;
/// The extensions of files that hold curved faces, and of meshes in other formats.
const CAD: &str = "step stp iges igs sldprt sldasm ipt iam f3d fcstd x_t x_b brep 3dm catpart prt";
const OTHER: &str = "ply fbx off wrl x3d 3ds blend usd usdz usda usdc amf msh vtk";

fn too_many() -> String {
    format!("the mesh has more than {MOST_TRIANGLES} triangles")
}

/// Tells the format from the content, and else from the path. A glTF file may name others beside it.
pub fn read(bytes: &[u8], path: &Path, files: &dyn Files) -> Result<Soup, String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_among = |list: &str| list.split(' ').any(|it| it == extension);
    let start = decode(&bytes[..bytes.len().min(200)]);
    let starts_with = |word: &str| start.trim_start().starts_with(word);
    let soup = match () {
        () if stl::is_whole_binary(bytes) => Soup::of(stl::read(bytes)?),
        () if starts_with("ISO-10303") || is_among(CAD) => {
            let format = if starts_with("ISO-10303") { "STEP" } else { "CAD" };
            return Err(format!(
                "it is a {format} file, whose faces are curved; export each part as binary STL or 3MF, with a chord error well below the clearance that matters"
            ));
        }
        () if starts_with("version https://git-lfs") => {
            return Err("it is a pointer of Git LFS; run `git lfs pull`".into());
        }
        () if is_among(OTHER) => {
            return Err(format!("`.{extension}` files are not read; export STL, OBJ, DAE, glTF, GLB or 3MF"));
        }
        () if bytes.trim_ascii().is_empty() => return Err("the file is empty".into()),
        () if starts_with("<") || extension == "dae" => collada::read(&decode_xml(bytes))?,
        () if bytes.starts_with(b"glTF")
            || bytes.starts_with(b"PK\x03\x04")
            || starts_with("{")
            || is_among("obj gltf glb 3mf") =>
        {
            with_crates(bytes, &extension, path, files)?
        }
        () if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") => {
            Soup::of(stl::read(decode(bytes).as_bytes())?)
        }
        () => Soup::of(stl::read(bytes)?),
    };
    if soup.facets.is_empty() { Err("the mesh has no triangles".into()) } else { Ok(soup) }
}

#[cfg(feature = "meshes")]
fn with_crates(bytes: &[u8], extension: &str, path: &Path, files: &dyn Files) -> Result<Soup, String> {
    match extension {
        _ if bytes.starts_with(b"glTF") => gltf::read(bytes, path, files),
        _ if bytes.starts_with(b"PK") || extension == "3mf" => threemf::read(bytes),
        "obj" => obj::read(&decode(bytes)),
        _ => gltf::read(decode(bytes).as_bytes(), path, files),
    }
}

#[cfg(not(feature = "meshes"))]
fn with_crates(_: &[u8], _: &str, _: &Path, _: &dyn Files) -> Result<Soup, String> {
    Err("this build reads only STL and DAE; the cargo feature `meshes` adds the rest".into())
}
