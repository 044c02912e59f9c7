//! The table in words, for messages, hover and the reference.

use super::{Kind, Placing, Sign, Type};

impl Kind {
    /// How a declaration starts, such as `link name(P, Q, …)`.
    pub fn signature(&self) -> String {
        let mut names: Vec<&str> = self.arguments.iter().map(|argument| argument.name).collect();
        names.extend(self.repeats_last.then_some("…"));
        let arguments = if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) };
        let place = match self.placing {
            Placing::Neither => "",
            Placing::At | Placing::Drawn => " at position",
            Placing::AtOrNear | Placing::Required => " at|near position",
        };
        format!("{} name{arguments}{place}", self.name)
    }
}

impl Sign {
    fn clause(self) -> &'static str {
        match self {
            Self::Any => "",
            Self::NotNegative => ", at least 0",
            Self::Positive => ", above 0",
            Self::NotZero => ", not 0",
        }
    }
}

impl Type {
    /// A noun phrase, such as "a length, above 0".
    pub fn describe(self) -> String {
        match self {
            Self::Flag => "`true` or `false`".to_owned(),
            Self::Scalar(dim, sign) => dim.describe() + sign.clause(),
            Self::Scalars(0, dim, sign) => format!("a list, each {}{}", dim.describe(), sign.clause()),
            Self::Scalars(count, dim, sign) => format!("{count} values, each {}{}", dim.describe(), sign.clause()),
            Self::Whole(sign) => format!("a whole number{}", sign.clause()),
            Self::Wholes(0, sign) => format!("a whole number or a list of them{}", sign.clause()),
            Self::Wholes(count, sign) => format!("{count} whole numbers{}", sign.clause()),
            Self::Direction => "a direction".to_owned(),
            Self::Varying(dim) => format!("{}, which may vary", dim.describe()),
            Self::Vector(dim) => format!("2 or 3 values, each {}", dim.describe()),
            Self::Open(noun) => noun.to_owned(),
            Self::Point => "a point".to_owned(),
            Self::Points => "a list of points".to_owned(),
            Self::Loops => "a list of lists of points".to_owned(),
            Self::Interval(dim) => format!("a range, each end {}", dim.describe()),
            Self::Range => "a range".to_owned(),
            Self::Text => "a string".to_owned(),
            Self::Choice(words) => format!("`{}`", words.join("` or `")),
            Self::Thing(wanted) => wanted.noun.to_owned(),
        }
    }
}
