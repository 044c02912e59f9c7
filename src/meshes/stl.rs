//! Reads the triangles of an STL file. Errors are worded for the user.

use super::{MOST_TRIANGLES, too_many};
use crate::geometry::Facet;

/// The bytes of a binary file's title and count of triangles.
const HEADER: usize = 84;
/// The bytes of one triangle: a normal, three corners and two spare.
const RECORD: usize = 50;

/// Whether it is just as long as the count in its header says. Such a header may start with anything.
pub fn is_whole_binary(bytes: &[u8]) -> bool {
    let count = bytes.get(HEADER - 4..).and_then(|rest| rest.first_chunk()).map(|&word| u32::from_le_bytes(word));
    count.is_some_and(|count| HEADER as u64 + RECORD as u64 * u64::from(count) == bytes.len() as u64)
}

pub fn read(bytes: &[u8]) -> Result<Vec<Facet>, String> {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii();
    if text.is_empty() {
        return Err("the file is empty".into());
    }
    // Binary headers often start with "solid" too, but the count of triangles after them holds a zero byte.
    let says_solid = text.get(.."solid".len()).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    let is_binary = bytes.iter().take(HEADER).any(|&byte| byte == 0);
    match (is_binary, says_solid) {
        (true, _) => read_binary(bytes),
        (false, true) => read_text(bytes),
        (false, false) => Err("the file is not STL: it neither starts with `solid` nor has a binary header".into()),
    }
}

fn read_binary(bytes: &[u8]) -> Result<Vec<Facet>, String> {
    let word = |bytes: &[u8], at: usize| [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]];
    let Some(body) = bytes.get(HEADER..) else { return Err("the file is truncated inside its header".into()) };
    let (count, present) = (u32::from_le_bytes(word(bytes, HEADER - 4)) as usize, body.len() / RECORD);
    if present < count {
        return Err(format!("the file is truncated: its header promises {count} triangles, but it holds {present}"));
    } else if present > count {
        return Err(format!("its header counts {count} triangles, but it holds {present}; export it again"));
    } else if count > MOST_TRIANGLES {
        return Err(too_many());
    }
    let number = |record: &[u8], index: usize| f64::from(f32::from_le_bytes(word(record, 4 * index)));
    let facet = |record: &[u8]| [3, 6, 9].map(|corner| [0, 1, 2].map(|axis| number(record, corner + axis)));
    Ok(body.chunks_exact(RECORD).take(count).map(facet).collect())
}

fn read_text(bytes: &[u8]) -> Result<Vec<Facet>, String> {
    let (mut facets, mut corners, mut ended) = (Vec::new(), Vec::new(), false);
    let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut lines = bytes.trim_ascii_end().split(|&byte| byte == line_end).zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            if is("vertex") && corners.len() < 3 {
                let mut next = || str::from_utf8(words.next()?).ok()?.parse::<f64>().ok();
                match [next(), next(), next()] {
                    [Some(x), Some(y), Some(z)] => corners.push([x, y, z]),
                    _ if lines.peek().is_none() => {}
                    _ if line.contains(&b',') => {
                        return Err(format!(
                            "the vertex on line {number} of the file has a decimal comma; STL needs a point"
                        ));
                    }
                    _ => return Err(format!("the vertex on line {number} of the file needs three numbers")),
                }
                ended = false;
            } else if is("endloop") || is("vertex") {
                let facet = Facet::try_from(&corners[..]).ok().filter(|_| is("endloop"));
                facets.push(facet.ok_or_else(|| format!("the facet at line {number} of the file is no triangle"))?);
                corners.clear();
            } else if is("endsolid") || is("solid") && line.len() < 2 * HEADER {
                // The rest of the line is a name.
                ended = is("endsolid") && corners.is_empty();
                break;
            }
            if facets.len() > MOST_TRIANGLES {
                return Err(too_many());
            }
        }
    }
    if ended { Ok(facets) } else { Err("the file is truncated: it ends before `endsolid`".into()) }
}
