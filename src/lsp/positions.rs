//! Between byte offsets and the protocol's positions, whose columns count UTF-16 code units.

use std::ops::Range;

use gen_lsp_types as lsp;

use crate::source::SourceFile;

/// A position past the end of its line, or inside a character, moves back.
pub fn offset(file: &SourceFile, position: lsp::Position) -> usize {
    if position.line >= file.line_count() {
        return file.text().len();
    }
    let line = file.line_range(position.line + 1);
    let mut units = 0;
    let is_past = |character: char| {
        units += character.len_utf16();
        units > position.character as usize
    };
    file.text()[line.clone()].find(is_past).map_or(line.end, |within| line.start + within)
}

pub fn bytes(file: &SourceFile, range: lsp::Range) -> Range<usize> {
    let (start, end) = (offset(file, range.start), offset(file, range.end));
    start.min(end)..start.max(end)
}

pub fn position(file: &SourceFile, offset: usize) -> lsp::Position {
    let place = file.position(offset as u32);
    let before = &file.text()[file.line_range(place.line).start..offset];
    // Where characters and bytes agree the line is ASCII so far, and need not be read.
    let character =
        if before.len() + 1 == place.column as usize { before.len() } else { before.encode_utf16().count() };
    lsp::Position { line: place.line - 1, character: character as u32 }
}

pub fn range(file: &SourceFile, bytes: Range<usize>) -> lsp::Range {
    lsp::Range { start: position(file, bytes.start), end: position(file, bytes.end) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_and_come_back() {
        let file = SourceFile::new("", "a🔧θ\r\n\nb\rc");
        let at = |line, character| lsp::Position { line, character };
        for (byte, place) in
            [(1, at(0, 1)), (5, at(0, 3)), (7, at(0, 4)), (9, at(1, 0)), (11, at(2, 1)), (13, at(3, 1))]
        {
            assert_eq!((position(&file, byte), offset(&file, place)), (place, byte));
        }
        assert_eq!([at(0, 2), at(0, 99), at(u32::MAX, 0)].map(|place| offset(&file, place)), [1, 7, 13]);
    }
}
