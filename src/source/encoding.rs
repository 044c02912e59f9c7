//! From a file's bytes to text, and back.
//!
//! Nothing is guessed: text is UTF-8 unless it says otherwise. Detectors go by the letters of natural languages, and
//! misread source that is ASCII but for a `±` or a `°`.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// What to tell someone whose file is in another encoding.
pub const RECODE: &str = "save the file as UTF-8; `mech recode FILE` does that to one in Windows-1252";

/// The text of a file in UTF-8, or in UTF-16 with its byte order mark. Bytes that are neither become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    decode_as(bytes, "utf-8")
}

/// The same for a format that names its own encoding, by a label such as `iso-8859-1`. A mark overrules that.
pub fn decode_as(bytes: &[u8], label: &str) -> String {
    // A label that could be read without a mark is not in UTF-16, whatever it says.
    let named = encoding_rs::Encoding::for_label(label.as_bytes()).map_or(UTF_8, |it| it.output_encoding());
    named.decode(bytes).0.into_owned()
}

/// New text for a file, stored as its old `bytes` are. `None` if some of those are not text, and would be lost.
pub fn encode_like(bytes: &[u8], text: &str) -> Option<Vec<u8>> {
    let (charset, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    charset.decode_without_bom_handling_and_without_replacement(bytes)?;
    // `encoding_rs` writes no UTF-16.
    let body: Vec<u8> = match charset {
        _ if charset == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if charset == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    Some([&bytes[..mark], &body].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_written_back_as_it_came() {
        for bytes in [&b"a\xCE\xB8"[..], b"\xEF\xBB\xBFa\xCE\xB8", b"\xFF\xFEa\0\xB8\x03", b"\xFE\xFF\0a\x03\xB8"] {
            assert_eq!([decode(bytes), decode_as(bytes, "utf-16")], ["aθ"; 2]);
            assert_eq!(encode_like(bytes, "aθ").as_deref(), Some(bytes));
        }
        assert_eq!(decode_as(b"20 \xB15\xB5m", "ISO-8859-1"), "20 ±5µm");
    }

    #[test]
    fn damage_is_replaced_and_noticed() {
        for (bytes, text) in [(&b"\xFF\xFEa\0b"[..], "a\u{FFFD}"), (b"\xCE\xB8 \xB0", "θ \u{FFFD}")] {
            assert_eq!((&*decode(bytes), encode_like(bytes, text)), (text, None));
        }
    }
}
