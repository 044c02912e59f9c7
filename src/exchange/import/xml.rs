//! Reads the elements of a MotionSolve XML deck.

use roxmltree::Node;

use super::record::{Field, OTHER, OUTPUT, Read, Record, bad};
use crate::source::{FileId, Span, parse_xml};

/// A field, and the attributes that hold its numbers in turn. One that is left out is zero.
type Group = (&'static str, &'static str);

const ENDS: &[Group] = &[("I", "i_marker_id"), ("J", "j_marker_id"), ("TYPE", "type"), ("VIRTUAL", "is_virtual")];

/// Each element, the statement that it stands for, and its fields apart from [`ENDS`].
const ELEMENTS: &[(&str, &str, &[Group])] = &[
    (
        "Param_Unit",
        "UNITS",
        &[("FORCE", "force_unit"), ("MASS", "mass_unit"), ("LENGTH", "length_unit"), ("TIME", "time_unit")],
    ),
    (
        "Body_Rigid",
        "PART",
        &[
            ("GROUND", "isground"),
            ("MASS", "mass"),
            ("CM", "cg_id"),
            ("IM", "im_id"),
            ("LPRF", "lprf_id"),
            ("IP", "inertia_xx inertia_yy inertia_zz inertia_xy inertia_xz inertia_yz"),
            ("VX", "v_ic_x"),
            ("VY", "v_ic_y"),
            ("VZ", "v_ic_z"),
            ("WX", "w_ic_x"),
            ("WY", "w_ic_y"),
            ("WZ", "w_ic_z"),
            ("VM", "vm_id"),
            ("WM", "wm_id"),
        ],
    ),
    (
        "Reference_Marker",
        "MARKER",
        &[
            ("PART", "body_id"),
            ("RM", "rm_id"),
            ("QP", "pos_x pos_y pos_z"),
            ("REULER", "psi theta phi"),
            ("BODY_TYPE", "body_type"),
            ("NODE_ID", "node_id"),
            ("XAXIS", "a00 a10 a20"),
            ("YAXIS", "a01 a11 a21"),
            ("ZAXIS", "a02 a12 a22"),
        ],
    ),
    ("Constraint_Joint", "JOINT", &[("PITCH", "pitch"), ("PD", "pd")]),
    ("Constraint_Jprim", "JPRIM", &[]),
    (
        "Constraint_Mate",
        "MATE",
        &[
            ("DISTANCE", "dist"),
            ("RADIUS", "radius"),
            ("IRADIUS", "iradius"),
            ("JRADIUS", "jradius"),
            ("HEIGHT", "height"),
        ],
    ),
    (
        "Constraint_Coupler",
        "COUPLER",
        &[
            ("JOINTS", "joint1_id joint2_id joint3_id"),
            ("TYPE", "freedom_1 freedom_2 freedom_3"),
            ("SCALES", "coefficients"),
        ],
    ),
    ("Constraint_General", "GCON", &[("FUNCTION", "expr")]),
    (
        "Force_SpringDamper",
        "SPRINGDAMPER",
        &[("K", "stiffness"), ("C", "damping"), ("LENGTH", "length"), ("FORCE", "preload")],
    ),
    (
        "Force_Scalar_TwoBody",
        "SFORCE",
        &[("FUNCTION", "val_expression"), ("FUNCTION", "val"), ("ACTIONONLY", "is_action_only")],
    ),
    (
        "Force_Bushing",
        "BUSHING",
        &[
            ("K", "kx ky kz"),
            ("C", "cx cy cz"),
            ("KT", "ktx kty ktz"),
            ("CT", "ctx cty ctz"),
            ("FORCE", "preload_x preload_y preload_z"),
            ("TORQUE", "preload_tx preload_ty preload_tz"),
        ],
    ),
    (
        "Force_Gravity",
        "ACCGRAV",
        &[
            ("IGRAV", "igrav"),
            ("JGRAV", "jgrav"),
            ("KGRAV", "kgrav"),
            ("IGRAV", "grav_x"),
            ("JGRAV", "grav_y"),
            ("KGRAV", "grav_z"),
        ],
    ),
];
/// The starts of the names of elements that only concern pictures, results or the solver's settings.
const ONLY_OUTPUT: &str =
    "post_ param_ h3doutput resoutput reference_variable reference_string messaging simulate stop";
/// A first velocity is taken as it stands, whatever its flag says.
const WITHOUT_EFFECT: &str = "id label full_label color v_ic_x_flag v_ic_y_flag v_ic_z_flag w_ic_flag w_ic_x_flag \
    w_ic_y_flag w_ic_z_flag";

fn groups(kind: &str) -> impl Iterator<Item = &'static Group> {
    ELEMENTS.iter().filter(move |element| element.1 == kind).flat_map(|element| element.2).chain(ENDS)
}

/// The first attribute of a field.
pub fn attribute_for<'n>(kind: &str, name: &'n str) -> &'n str {
    groups(kind).find(|group| group.0 == name).and_then(|group| group.1.split(' ').next()).unwrap_or(name)
}

fn span(file: FileId, range: std::ops::Range<usize>) -> Span {
    Span::new(file, range.start as u32, range.end as u32)
}

pub fn read(file: FileId, deck: &str) -> Vec<Read<Record>> {
    let document = match parse_xml(deck) {
        Ok(document) => document,
        Err((at, reason)) => return vec![bad(span(file, at..at), format!("this is not sound XML: {reason}"))],
    };
    let (mut records, mut waiting) = (Vec::new(), vec![(document.root_element(), true)]);
    // What stands anywhere but in the model, such as a command that moves a marker, is no statement of the model's.
    while let Some((node, is_in_model)) = waiting.pop() {
        let is = |name: &str| node.tag_name().name().eq_ignore_ascii_case(name);
        let holds_model = is_in_model && (is("Model") || node == document.root_element());
        let record = (!holds_model).then(|| record(file, node, is_in_model));
        if holds_model || is("Command") || matches!(&record, Some(Ok(it)) if ![OUTPUT, OTHER].contains(&it.kind)) {
            waiting.extend(node.children().filter(Node::is_element).rev().map(|child| (child, holds_model)));
        }
        records.extend(record);
    }
    records
}

fn record(file: FileId, node: Node, is_in_model: bool) -> Read<Record> {
    let written = node.tag_name().name();
    let element = ELEMENTS.iter().find(|element| is_in_model && element.0.eq_ignore_ascii_case(written));
    let is_output = ONLY_OUTPUT.split(' ').chain(["command"]).any(|start| written.to_lowercase().starts_with(start));
    let (word, kind) = element.map_or((written, if is_output { OUTPUT } else { OTHER }), |it| (it.0, it.1));
    let attribute = |name: &str| node.attributes().find(|it| it.name().eq_ignore_ascii_case(name));
    let field =
        |name: &str, word: &str| attribute(word).map(|it| Field::new(name, word, it.value(), span(file, it.range())));
    let id = field("ID", "id").filter(|_| element.is_some()).map(|id| id.id()).transpose()?;
    let mut record = Record {
        kind,
        word: word.to_owned(),
        id: id.or_else(|| attribute("id")?.value().trim().parse().ok()),
        label: attribute("label").map(|label| label.value().to_owned()),
        span: span(file, node.range().start + 1..node.range().start + 1 + written.len()),
        fields: Vec::new(),
        is_xml: true,
    };
    if element.is_none() {
        return Ok(record);
    }
    for &(name, words) in groups(kind) {
        let parts: Vec<Option<Field>> = words.split(' ').map(|word| field(name, word)).collect();
        let Some(first) = parts.iter().flatten().next() else { continue };
        if parts.len() > 1 && kind != "COUPLER" {
            parts.iter().flatten().try_for_each(|part| part.reals(&[1]).map(drop))?;
        }
        let absent = if kind == "COUPLER" { "" } else { "0" };
        let values: Vec<&str> = parts.iter().map(|part| part.as_ref().map_or(absent, |it| &it.value)).collect();
        record.fields.push(Field::new(name, &first.word, &values.join(" "), first.span));
    }
    for other in node.attributes() {
        let word = other.name().to_lowercase();
        let is_known = groups(kind).any(|group| group.1.split(' ').any(|it| it == word));
        let is_repeated = attribute(&word).is_some_and(|first| first.range() != other.range());
        if is_repeated || !is_known && !WITHOUT_EFFECT.split(' ').any(|it| it == word) {
            record.fields.push(Field::new("", &word, other.value(), span(file, other.range())).unknown());
        }
    }
    for text in node.children().filter(|it| it.is_text() && it.text().is_some_and(|it| !it.trim().is_empty())) {
        record
            .fields
            .push(Field::new("", text.text().unwrap_or_default().trim(), "", span(file, text.range())).unknown());
    }
    Ok(record)
}
