//! Parses XML that nobody vouches for. Nothing outside the text is ever read.

use roxmltree::{Document, Error, ParsingOptions};

/// The bytes that a declaration is looked for in.
const DECLARATION: usize = 200;
const NESTING: usize = 256;
/// The most bytes that entities could add.
const EXPANSION: usize = 1 << 28;
/// How many references the parser follows from within one.
const NESTED_REFERENCES: usize = 255;

/// The text of a file, in the encoding that its XML declaration names, if it has one.
pub fn decode_xml(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION)]);
    let declaration = start.strip_prefix("<?xml").and_then(|rest| rest.split("?>").next());
    let label = declaration.and_then(|it| it.split_once("encoding")?.1.split(['"', '\'']).nth(1));
    super::encoding::decode_as(bytes, label.unwrap_or_default())
}

/// The tree, or the byte at which the text is at fault and why.
pub fn parse_xml(text: &str) -> Result<Document<'_>, (usize, String)> {
    if let Some(offset) = too_deep_at(text) {
        return Err((offset, format!("its elements are nested more than {NESTING} deep")));
    }
    if let Some(offset) = text.find("<!ENTITY").filter(|_| expansion(text) > EXPANSION) {
        return Err((offset, "its entities could expand beyond all measure".to_owned()));
    }
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() }).map_err(
        |error| {
            let place = error.pos();
            match error {
                Error::UnclosedRootNode | Error::UnexpectedEndOfStream | Error::NoRootNode => {
                    (text.trim_end().len(), "it ends before its elements are closed".to_owned())
                }
                Error::UnknownEntityReference(name, _) => (
                    offset_of(text, place.row, place.col),
                    format!("the entity `{name}` is not defined in the file itself, and no other file is read"),
                ),
                _ => (offset_of(text, place.row, place.col), error.to_string().replace(&format!(" at {place}"), "")),
            }
        },
    )
}

fn offset_of(text: &str, row: u32, column: u32) -> usize {
    let start: usize = text.split_inclusive('\n').take((row as usize).saturating_sub(1)).map(str::len).sum();
    text[start..].char_indices().nth((column as usize).saturating_sub(1)).map_or(text.len(), |(at, _)| start + at)
}

/// The parser recurses, so the depth is counted beforehand.
fn too_deep_at(text: &str) -> Option<usize> {
    let (mut depth, mut offset) = (0usize, 0);
    while depth <= NESTING {
        offset += text[offset..].find('<')?;
        let tag = &text[offset..];
        let aside = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter().find(|it| tag.starts_with(it.0));
        offset += match aside {
            Some((_, end)) => tag.find(end)?,
            None if tag.starts_with("<!") => 1,
            None => {
                let end = end_of_tag(tag)?;
                let opens = usize::from(!tag[..end].ends_with('/'));
                depth = if tag.starts_with("</") { depth.saturating_sub(1) } else { depth + opens };
                end
            }
        };
    }
    Some(offset)
}

fn end_of_tag(tag: &str) -> Option<usize> {
    let mut quote = None;
    tag.bytes().position(|byte| {
        match (quote, byte) {
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        quote.is_none() && byte == b'>'
    })
}

/// An upper bound on what the references expand to.
fn expansion(text: &str) -> usize {
    let declarations = text.split("<!ENTITY").skip(1).map(|rest| &rest[..end_of_tag(rest).unwrap_or(rest.len())]);
    let fan_out = if declarations.clone().any(|it| it.contains('&')) { NESTED_REFERENCES } else { 1 };
    let longest = declarations.map(str::len).max().unwrap_or(0);
    longest.saturating_mul(fan_out).saturating_mul(text.matches('&').count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_entities_in_the_text_are_expanded() {
        let inner = parse_xml("<!DOCTYPE a [<!ENTITY n '5'>]><a b='&n;'/>").unwrap();
        assert_eq!(inner.root_element().attribute("b"), Some("5"));
        let outer = "<!DOCTYPE a [<!ENTITY n SYSTEM 'Cargo.toml'>]>\n<a>&n;</a>";
        let (offset, reason) = parse_xml(outer).unwrap_err();
        assert!(outer[offset..].starts_with("&n;") && reason.contains("no other file"));
    }

    #[test]
    fn depth_and_expansion_are_bounded() {
        assert!(parse_xml(&"<a b='/>'>".repeat(100_000)).unwrap_err().1.contains("nested"));
        assert!(parse_xml(&format!("<a>{}</a>", "<b/><!-- <c> --><d></d>".repeat(1000))).is_ok());
        let wide = format!("<!DOCTYPE a [<!ENTITY n '{}'>]><a>{}</a>", "x".repeat(100_000), "&n;".repeat(100_000));
        assert!(parse_xml(&wide).unwrap_err().1.contains("expand"));
    }
}
