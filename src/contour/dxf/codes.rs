//! The kind of value that follows each group code. A binary file does not say.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Int16,
    Int32,
    Int64,
    Real,
    Text,
    Bytes,
}

/// `None` for a code that the format leaves unused.
pub fn kind_of(code: u16) -> Option<Kind> {
    Some(match code {
        290..=299 => Kind::Flag,
        60..=79 | 170..=179 | 270..=289 | 370..=389 | 400..=409 | 1060..=1070 => Kind::Int16,
        90..=99 | 420..=429 | 440..=459 | 1071 => Kind::Int32,
        160..=169 => Kind::Int64,
        10..=59 | 110..=149 | 210..=239 | 460..=469 | 1010..=1059 => Kind::Real,
        0..=9 | 100..=102 | 105 | 300..=309 | 320..=369 | 390..=399 => Kind::Text,
        410..=419 | 430..=439 | 470..=481 | 999..=1003 | 1005..=1009 => Kind::Text,
        310..=319 | 1004 => Kind::Bytes,
        _ => return None,
    })
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use dxf::ExpectedType;

    use super::*;

    #[test]
    fn the_kinds_agree_with_another_reader() {
        // That reader takes the bytes of extended data for text.
        for code in (0..1100).filter(|&code| code != 1004) {
            let theirs = ExpectedType::new(code.into()).map(|kind| match kind {
                ExpectedType::Boolean => Kind::Flag,
                ExpectedType::Short => Kind::Int16,
                ExpectedType::Integer => Kind::Int32,
                ExpectedType::Long => Kind::Int64,
                ExpectedType::Double => Kind::Real,
                ExpectedType::Str => Kind::Text,
                ExpectedType::Binary => Kind::Bytes,
            });
            assert_eq!(kind_of(code), theirs, "{code}");
        }
    }
}
