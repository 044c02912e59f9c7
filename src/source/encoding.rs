//! From a file's bytes to text, and back.
//!
//! `encoding_rs` reads byte order marks and decodes. Only the choice for a file without a mark is made here: detectors
//! go by the letters of natural languages, and misread source that is ASCII but for a `±`, or that has a stray byte.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How many bytes are looked at for the zeros of UTF-16.
const SAMPLE: usize = 4096;
/// It is UTF-16 if the zeros on one side exceed those on the other by one in this many bytes. ASCII gives one in two.
const BYTES_PER_ZERO: usize = 8;

/// How a file's text is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    charset: &'static encoding_rs::Encoding,
    has_bom: bool,
}

/// The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte order mark. Damaged characters become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    Encoding::of(bytes).charset.decode_with_bom_removal(bytes).0.into_owned()
}

impl Encoding {
    fn of(bytes: &[u8]) -> Encoding {
        let marked = encoding_rs::Encoding::for_bom(bytes).map(|(charset, _)| charset);
        Encoding { charset: marked.unwrap_or_else(|| unmarked(bytes)), has_bom: marked.is_some() }
    }

    /// The encoding in which to write `bytes` back, or `None` if decoding them loses something.
    pub fn lossless(bytes: &[u8]) -> Option<Encoding> {
        let encoding = Encoding::of(bytes);
        (encoding.encode(&decode(bytes)) == bytes).then_some(encoding)
    }

    /// The inverse of [`decode`], unless the encoding lacks one of the characters.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = [if self.has_bom { "\u{FEFF}" } else { "" }, text].concat();
        // `encoding_rs` writes no UTF-16.
        if self.charset == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.charset == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.charset.encode(&text).0.into_owned()
        }
    }
}

fn unmarked(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    // Source is largely ASCII, so UTF-16 shows as zeros on one side of its pairs of bytes.
    let sample = &bytes[..bytes.len().min(SAMPLE)];
    let zeros = |side: usize| sample.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if even.abs_diff(odd) > sample.len() / BYTES_PER_ZERO {
        if even > odd { UTF_16BE } else { UTF_16LE }
    } else if is_mostly_utf8(bytes) {
        UTF_8
    } else {
        WINDOWS_1252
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
        let mut encodings = vec![Encoding { charset: WINDOWS_1252, has_bom: false }];
        for has_bom in [false, true] {
            encodings.extend([UTF_8, UTF_16LE, UTF_16BE].map(|charset| Encoding { charset, has_bom }));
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
        assert_eq!(decode(b"20 \xB15\xB5m \x93a\x94 \x81"), "20 ±5µm “a” \u{81}");
    }

    #[test]
    fn damage_is_replaced_and_noticed() {
        for (bytes, text) in [(&b"\xFF\xFEa\0b"[..], "a\u{FFFD}"), (b"\xCE\xB8\xCE\xB8 \xFF", "θθ \u{FFFD}")] {
            assert_eq!(decode(bytes), text);
            assert_eq!(Encoding::lossless(bytes), None);
        }
    }
}
