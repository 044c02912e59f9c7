//! The loops round a HATCH or an MPOLYGON. Its whole area counts, whatever the pattern.

use super::curves::{spline, sweep};
use super::polyline::Polyline;
use super::records::{Group, Record};
use crate::contour::Fault;
use crate::contour::curve::{Curve, Map, Path, Point, elliptic_arc, left_of, mapped, reversed};

/// The codes with which the pattern starts, after the last loop.
const PATTERN: [u16; 5] = [75, 76, 78, 98, 99];

pub fn loops(record: &Record) -> Result<Vec<Path>, Fault> {
    let [boundary, pattern] = record.group().split_at(&[91])[1].split_at(&PATTERN);
    let offset = if record.kind == "MPOLYGON" { pattern.point(11)? } else { Point::zeros() };
    let mut loops = Vec::new();
    for group in boundary.each(92) {
        let path = if group.has_flag(92, 2)? {
            Polyline::closed(group)?.path()
        } else {
            chained(group.each(72).map(|it| edge(record, it)).collect::<Result<_, _>>()?)
        };
        loops.push(mapped(&Map::new_translation(&offset), path));
    }
    let count = boundary.number(91)?;
    if loops.len() as f64 == count {
        return Ok(loops);
    }
    Err(record.fault(&format!("counts {count} loops, but holds {}", loops.len())))
}

fn edge(record: &Record, edge: Group) -> Result<Path, Fault> {
    let (major, ratio) = match edge.number(72)? {
        1.0 => return Ok(vec![Curve::through([edge.point(10)?, edge.point(11)?])]),
        2.0 => (Point::x() * edge.number(40)?, 1.0),
        3.0 => (edge.point(11)?, edge.number(40)?),
        4.0 => return spline(record, edge, [94, 42]),
        _ => return Err(record.fault("has an edge of an unknown type")),
    };
    // The angles are true ones, and are measured clockwise on a clockwise edge.
    let parameter = |code| {
        let (sin, cos) = libm::sincos(edge.number(code)?.to_radians());
        Ok::<_, Fault>(libm::atan2(sin, ratio * cos))
    };
    let (start, sense) = (parameter(50)?, if edge.number_or(73, 1.0)? == 0.0 { -1.0 } else { 1.0 });
    Ok(elliptic_arc(edge.point(10)?, [major, left_of(major) * ratio * sense], start, sweep(start, parameter(51)?)))
}

/// Edges come in their order round the loop, but some programs write them either way about.
fn chained(edges: Vec<Path>) -> Path {
    let ends = |edge: &Path| [edge[0].start(), edge[edge.len() - 1].end()];
    let mut path = Path::new();
    for edge in &edges {
        let [start, end] = ends(edge);
        let is_backward = match (path.last(), edges.get(1).map(ends)) {
            (Some(last), _) => (end - last.end()).norm() < (start - last.end()).norm() / 2.0,
            (None, Some(next)) => {
                let miss = |from: Point| (next[0] - from).norm().min((next[1] - from).norm());
                miss(start) < miss(end) / 2.0
            }
            (None, None) => false,
        };
        path.extend(if is_backward { reversed(edge) } else { edge.clone() });
    }
    path
}
