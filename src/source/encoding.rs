//! From a file's bytes to text, and back.

/// How a file's text is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8 {
        bom: bool,
    },
    Utf16 {
        big_endian: bool,
        bom: bool,
    },
    /// The fallback for bytes that are not Unicode. It includes Latin-1.
    Windows1252,
}

/// The characters of the bytes 0x80 to 0x9F, where Windows-1252 differs from Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}', '\u{90}', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
];

/// The text of a file in any [`Encoding`], without its byte order mark. Damaged characters become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    match Encoding::detect(bytes) {
        Encoding::Utf8 { bom } => {
            let bytes = &bytes[if bom { 3 } else { 0 }..];
            // The lossy route is many times slower, even on sound text.
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
        }
        Encoding::Utf16 { big_endian, bom } => {
            let units = bytes[if bom { 2 } else { 0 }..].chunks(2).map(|pair| match *pair {
                [first, second] if big_endian => u16::from_be_bytes([first, second]),
                [first, second] => u16::from_le_bytes([first, second]),
                _ => 0xFFFD,
            });
            char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        }
        Encoding::Windows1252 => bytes.iter().map(|&byte| from_windows_1252(byte)).collect(),
    }
}

fn from_windows_1252(byte: u8) -> char {
    if (0x80..0xA0).contains(&byte) { WINDOWS_1252[usize::from(byte - 0x80)] } else { char::from(byte) }
}

fn to_windows_1252(character: char) -> u8 {
    match WINDOWS_1252.iter().position(|&special| special == character) {
        Some(index) => 0x80 + index as u8,
        None => u8::try_from(character).unwrap_or(b'?'),
    }
}

impl Encoding {
    /// The encoding in which to write `bytes` back, or `None` if decoding them loses something.
    pub fn lossless(bytes: &[u8]) -> Option<Encoding> {
        let encoding = Encoding::detect(bytes);
        (encoding.encode(&decode(bytes)) == bytes).then_some(encoding)
    }

    /// The inverse of [`decode`]. A character that the encoding lacks becomes `?`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = |bom: bool| if bom { format!("\u{FEFF}{text}") } else { text.to_owned() };
        match self {
            Encoding::Utf8 { bom } => marked(bom).into_bytes(),
            Encoding::Utf16 { big_endian, bom } => marked(bom)
                .encode_utf16()
                .flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes })
                .collect(),
            Encoding::Windows1252 => text.chars().map(to_windows_1252).collect(),
        }
    }

    fn detect(bytes: &[u8]) -> Encoding {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => return Encoding::Utf8 { bom: true },
            [0xFF, 0xFE, ..] => return Encoding::Utf16 { big_endian: false, bom: true },
            [0xFE, 0xFF, ..] => return Encoding::Utf16 { big_endian: true, bom: true },
            _ => {}
        }
        // Source is largely ASCII, so unmarked UTF-16 shows as zeros on one side of its pairs of bytes.
        let sample = &bytes[..bytes.len().min(4096)];
        let zeros = |side: usize| sample.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
        let (even, odd) = (zeros(0), zeros(1));
        if even.abs_diff(odd) > sample.len() / 8 {
            Encoding::Utf16 { big_endian: even > odd, bom: false }
        } else if is_mostly_utf8(bytes) {
            Encoding::Utf8 { bom: false }
        } else {
            Encoding::Windows1252
        }
    }
}

/// One stray byte in a comment should not turn every `θ` of a UTF-8 file into two letters.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let (mut sound, mut damaged) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        damaged += usize::from(!chunk.invalid().is_empty());
    }
    sound > damaged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        let text = "let a = 90° ± 1° // “µm”\r\n";
        let mut encodings = vec![Encoding::Windows1252];
        for bom in [false, true] {
            encodings.push(Encoding::Utf8 { bom });
            encodings.extend([false, true].map(|big_endian| Encoding::Utf16 { big_endian, bom }));
        }
        for encoding in encodings {
            let bytes = encoding.encode(text);
            assert_eq!(decode(&bytes), text);
            assert_eq!(Encoding::lossless(&bytes), Some(encoding));
        }
    }

    #[test]
    fn known_bytes_decode() {
        assert_eq!(decode(b""), "");
        assert_eq!(decode(b"\xFF\xFEa\0\xB8\x03"), "aθ");
        assert_eq!(decode(b"\0a\0b"), "ab");
        assert_eq!(decode(b"90\xB0 \x80"), "90° €");
    }

    #[test]
    fn damage_is_replaced_and_noticed() {
        for (bytes, text) in [(&b"\xFF\xFEa\0b"[..], "a\u{FFFD}"), (b"\xCE\xB8\xCE\xB8 \xFF", "θθ \u{FFFD}")] {
            assert_eq!(decode(bytes), text);
            assert_eq!(Encoding::lossless(bytes), None);
        }
    }
}
