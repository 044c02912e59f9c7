//! The stable names of the kinds of diagnostic.

/// Whether a diagnostic fails the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    /// The name used in output.
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($variant:ident = $name:literal, $severity:ident;)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            /// Every code, errors first.
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            /// The name used in output, such as `unknown-name`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// Whether it is an error or a warning.
            pub fn severity(self) -> Severity {
                match self {
                    $(Code::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Syntax = "syntax", Error;
    UnknownName = "unknown-name", Error;
    DuplicateName = "duplicate-name", Error;
    UnknownProperty = "unknown-property", Error;
    MissingProperty = "missing-property", Error;
    WrongType = "wrong-type", Error;
    WrongUnit = "wrong-unit", Error;
    MissingUnit = "missing-unit", Error;
    AmbiguousUnit = "ambiguous-unit", Error;
    BadValue = "bad-value", Error;
    BadShape = "bad-shape", Error;
    BadMate = "bad-mate", Error;
    BadImport = "bad-import", Error;
    Cycle = "cycle", Error;
    JoinedPair = "joined-pair", Error;
    Conflict = "conflict", Error;
    Undriven = "undriven", Error;
    CannotReach = "cannot-reach", Error;
    Undercut = "undercut", Error;
    NoStack = "no-stack", Error;
    NoInertia = "no-inertia", Error;
    NoEquilibrium = "no-equilibrium", Error;
    Diverged = "diverged", Error;
    Refuted = "refuted", Error;
    Undecided = "undecided", Error;
    BadDeck = "bad-deck", Error;
    Limit = "limit", Error;
    Redundant = "redundant", Warning;
    ChangePoint = "change-point", Warning;
    Unbalanced = "unbalanced", Warning;
    LargeTwist = "large-twist", Warning;
    Unused = "unused", Warning;
    Suspect = "suspect", Warning;
    Approximate = "approximate", Warning;
    LeftOut = "left-out", Warning;
    OpenMesh = "open-mesh", Warning;
    NothingTested = "nothing-tested", Warning;
}
