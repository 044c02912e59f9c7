use super::*;
use crate::geometry::{Facet, Mesh};
use crate::source::NoFiles;

fn soup(bytes: &[u8], name: &str) -> Result<Soup, String> {
    read(bytes, Path::new(name), &NoFiles)
}

/// By the divergence theorem, so it is negative if the triangles face inward.
fn volume(soup: &Soup) -> f64 {
    soup.facets.iter().map(|&facet| crate::geometry::space::side(facet, [0.0; 3]) / 6.0).sum()
}

fn collada(nodes: &str) -> String {
    format!(
        "<COLLADA><library_geometries><geometry id='g'><mesh><source id='p'><float_array>0 0 0 1 0 0 0 1 0 0 0 1</float_array></source>
        <vertices id='v'><input semantic='POSITION' source='#p'/></vertices>
        <polylist><input semantic='VERTEX' offset='0'/><vcount>3 3</vcount><p>0 2 1 0 1 3</p></polylist>
        <tristrips><input semantic='NORMAL' offset='0'/><input semantic='VERTEX' offset='1'/><p>9 0 9 3 9 2 9 1</p></tristrips>
        </mesh></geometry></library_geometries><library_nodes><node id='n'><instance_geometry url='#g'/></node></library_nodes>
        <library_visual_scenes><visual_scene id='s'>{nodes}</visual_scene></library_visual_scenes></COLLADA>"
    )
}

#[test]
fn nodes_are_repeated_and_mirrored_but_cannot_hold_themselves() {
    let twice = "<node><instance_node url='#n'/></node><node><scale>-2 1 1</scale><instance_node url='#n'/></node>";
    assert!((volume(&soup(collada(twice).as_bytes(), "a.dae").unwrap()) - 0.5).abs() < 1e-12);
    let endless = collada("<node id='m'><instance_node url='#m'/></node>");
    assert!(soup(endless.as_bytes(), "a.dae").unwrap_err().contains("deep"));
}

#[test]
fn a_dented_face_keeps_its_dent() {
    let text =
        "mtllib gone.mtl\rv 2 1 0\rv 1 1 0\rv 1 2 0\rv 0 2 0\rv 0 0 0\rv 2 0 0\rusemtl\rf 1/7 2/7 3/7 4/7 5/7 6/7";
    let areas = soup(text.as_bytes(), "a.OBJ")
        .unwrap()
        .facets
        .into_iter()
        .map(|it| crate::geometry::space::side(it, [0.0, 0.0, -0.5]));
    assert!(areas.clone().all(|area| area >= 0.0) && areas.sum::<f64>() == 3.0);
}

#[test]
fn a_gltf_file_may_hold_its_own_buffer() {
    use base64::Engine;
    let data: Vec<u8> =
        tetrahedron().as_flattened().as_flattened().iter().flat_map(|&x| (x as f32).to_le_bytes()).collect();
    let text = |count: u64| {
        format!(
            r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0,"scale":[1,2,3]}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],"bufferViews":[{{"buffer":0,"byteLength":144}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"count":{count},"type":"VEC3"}}],
            "buffers":[{{"byteLength":144,"uri":"data:application/octet-stream;base64,{}"}}]}}"#,
            base64::engine::general_purpose::STANDARD.encode(&data)
        )
    };
    assert_eq!(volume(&soup(text(12).as_bytes(), "a.gltf").unwrap()), 1.0);
    assert!(
        [13, u64::MAX].iter().all(|&count| soup(text(count).as_bytes(), "a.gltf").unwrap_err().contains("truncated"))
    );
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["mesh_3mf.3mf", "mesh_dae.dae", "mesh_glb.glb", "mesh_obj.obj"] {
        let whole = std::fs::read(format!("{}/tests/cases/assemblies/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(volume(&soup(&whole, name).unwrap()) > 0.0, "{name}");
        for _ in 0..400 {
            let mut bytes = whole.clone();
            let place = random.usize(..bytes.len());
            if random.bool() {
                bytes.truncate(place)
            } else {
                bytes[place] = random.choice(*b"09-\0\xFF ").unwrap()
            }
            let read = soup(&bytes, name).and_then(|it| Mesh::from_facets(&it.facets));
            assert!(read.is_err() || bytes.len() + 2 >= whole.len() || name.ends_with("obj"), "{name} cut at {place}");
        }
    }
}

#[test]
fn other_formats_say_what_to_export() {
    assert!(soup(b"ISO-10303-21;\nHEADER;", "a.stl").unwrap_err().contains("STEP file"));
    assert!(soup(b"ply\nformat ascii 1.0", "a.ply").unwrap_err().contains("export STL"));
}

fn tetrahedron() -> Vec<Facet> {
    let [o, x, y, z] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    vec![[o, y, x], [o, x, z], [o, z, y], [x, y, z]]
}

fn text(facets: &[Facet]) -> Vec<u8> {
    let corners = |facet: &Facet| facet.map(|[x, y, z]| format!("  vertex {x:e} {y} {z}\r\n")).concat();
    let facet = |facet| format!("facet normal 0 0 0\r\n outer loop\r\n{} endloop\r\nendfacet\r\n", corners(facet));
    format!("solid vertex\r\n{}endsolid", facets.iter().map(facet).collect::<String>()).into_bytes()
}

fn binary(facets: &[Facet]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid in name only").into_bytes();
    bytes.extend((facets.len() as u32).to_le_bytes());
    for facet in facets {
        let numbers = [0.0; 3].iter().chain(facet.as_flattened());
        bytes.extend(numbers.flat_map(|&x| (x as f32).to_le_bytes()).chain([0, 0]));
    }
    bytes
}

#[test]
fn both_formats_are_read_scaled_and_welded() {
    let mut facets = tetrahedron();
    facets[3][0][1] = 1e-9;
    for bytes in [text(&facets), binary(&facets)] {
        let mesh = Mesh::from_facets(&soup(&bytes, "a.stl").unwrap().scaled([0.5; 3])).unwrap();
        assert_eq!((mesh.triangles().len(), mesh.vertices().len(), mesh.surfaces().len()), (4, 4, 1));
        assert!(mesh.vertices().contains(&[0.0, 0.0, 0.5]));
    }
}

#[test]
fn bad_files_are_refused_in_words() {
    let error = |bytes: &[u8]| soup(bytes, "a.stl").and_then(|it| Mesh::from_facets(&it.facets)).unwrap_err();
    let mut broken = tetrahedron();
    broken[1][2][0] = f64::NAN;
    for write in [text, binary] {
        let whole = write(&tetrahedron());
        (84..whole.len()).for_each(|length| assert!(error(&whole[..length]).contains("truncated"), "{length}"));
        assert!(error(&write(&[])).contains("no triangles"));
        assert!(error(&write(&broken)).contains("triangle 2"));
    }
    let mut miscounted = binary(&[tetrahedron(), tetrahedron()].concat());
    for count in [0, 4] {
        miscounted[80] = count;
        assert!(error(&miscounted).contains(&format!("counts {count} triangles, but it holds 8")));
    }
    let commas = String::from_utf8(text(&tetrahedron())).unwrap().replace(" 1 ", " 1,0 ");
    assert!(error(commas.as_bytes()).contains("decimal comma"));
    assert!(error(b"").contains("empty"));
    assert!(error(b"v 0 0 0").contains("not STL"));
    assert!(error(&[&[0; 80][..], &[255; 60]].concat()).contains("4294967295"));
}
