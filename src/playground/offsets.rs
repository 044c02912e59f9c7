//! Between offsets in bytes and in UTF-16 code units.

use crate::source::Span;

/// Both offsets of the end of each character that is not ASCII, after those of the start of the text.
pub struct Offsets(Vec<(usize, usize)>);

impl Offsets {
    pub fn of(text: &str) -> Offsets {
        let mut surplus = 0;
        let wide = text.char_indices().filter(|(_, it)| !it.is_ascii()).map(|(start, character)| {
            surplus += character.len_utf8() - character.len_utf16();
            (start + character.len_utf8(), start + character.len_utf8() - surplus)
        });
        Offsets([(0, 0)].into_iter().chain(wide).collect())
    }

    pub fn units(&self, offset: u32) -> usize {
        let (bytes, units) = self.0[self.0.partition_point(|it| it.0 <= offset as usize) - 1];
        units + (offset as usize - bytes)
    }

    pub fn span(&self, span: Span) -> [usize; 2] {
        [self.units(span.start), self.units(span.end)]
    }
}

/// An offset past the end, or inside a character, moves back.
pub fn bytes(text: &str, units: usize) -> u32 {
    let mut seen = 0;
    let is_past = |character: char| {
        seen += character.len_utf16();
        seen > units
    };
    text.find(is_past).unwrap_or(text.len()) as u32
}
