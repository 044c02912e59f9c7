//! Reads the statements of an Adams or MotionSolve `.adm` deck.

use super::record::{Field, OTHER, OUTPUT, Read, Record, bad};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::source::{FileId, Span};

/// The words of a statement. Those that are not imported are here too, so that none is taken for a longer one.
struct Vocabulary {
    keyword: &'static str,
    /// Those that take a value, those that stand alone, and those that stand alone and exclude one another.
    values: &'static str,
    flags: &'static str,
    types: &'static str,
}

const fn words(keyword: &'static str, [values, flags, types]: [&'static str; 3]) -> Vocabulary {
    Vocabulary { keyword, values, flags, types }
}

/// Of two keywords that start alike, the earlier has the short form.
const STATEMENTS: &[Vocabulary] = &[
    words("PART", ["MASS CM IM IP QG REULER ZG XG VX VY VZ WX WY WZ VM WM EXACT", "GROUND PLANAR", ""]),
    words("MARKER", ["PART QP REULER RM ZP XP FLEX_BODY POINT_MASS NODE_ID CURVE VM VX VY VZ", "USEXP FLOATING", ""]),
    words("JOINT", ["I J PITCH PD IC ICROT ICTRAN", "VIRTUAL", JOINTS]),
    words("JPRIM", ["I J", "VIRTUAL", "ATPOINT INLINE INPLANE ORIENTATION PARALLEL_AXES PERPENDICULAR"]),
    words("MATE", ["I J DISTANCE RADIUS IRADIUS JRADIUS HEIGHT", "VIRTUAL", ""]),
    words("COUPLER", ["JOINTS TYPE SCALES FUNCTION ROUTINE", "VIRTUAL", ""]),
    words("GEAR", ["JOINTS CV", "VIRTUAL", ""]),
    words("GCON", ["I FUNCTION ROUTINE", "VIRTUAL", ""]),
    words("MOTION", ["JOINT I J FUNCTION ICDISP ICVEL ROUTINE", "VELOCITY ACCELERATION DISPLACEMENT VIRTUAL", MOTIONS]),
    words("SFORCE", ["I J FUNCTION ROUTINE", "ACTIONONLY", "ROTATIONAL TRANSLATIONAL"]),
    words("SPRINGDAMPER", ["I J C K CT KT LENGTH ANGLE FORCE TORQUE", "", "ROTATIONAL TRANSLATIONAL"]),
    words("BUSHING", ["I J C K CT KT FORCE TORQUE", "", ""]),
    words("ACCGRAV", ["IGRAV JGRAV KGRAV", "", ""]),
    words("UNITS", ["FORCE MASS LENGTH TIME SYSTEM UCF", "", ""]),
];
const JOINTS: &str = "CONVEL CYLINDRICAL FIXED HOOKE PLANAR RACKPIN REVOLUTE SCREW SPHERICAL TRANSLATIONAL UNIVERSAL";
const MOTIONS: &str = "ROTATIONAL TRANSLATIONAL X Y Z B1 B2 B3";
const ONLY_OUTPUT: &str = "GRAPHICS REQUEST OUTPUT VARIABLE RESULTS MREQUEST INTEGRATOR EQUILIBRIUM KINEMATICS IC \
    LSOLVER DEBUG PREFERENCES LIST NOLIST STRING FEMDATA ENVIRONMENT";
const MOST_ARGUMENTS: usize = 100;

/// The word of the list that `short` is, or else all those that it starts.
fn expansions<'w>(short: &str, words: impl Iterator<Item = &'w str> + Clone) -> Vec<&'w str> {
    match words.clone().find(|word| *word == short) {
        Some(word) => vec![word],
        None => words.filter(|word| word.starts_with(short) && !short.is_empty()).collect(),
    }
}

impl Vocabulary {
    /// The field that a word starts. A short form must fit one word only, of those that are written as it is.
    fn field(&self, word: &str, value: Option<&str>, span: Span) -> Read<Field> {
        let word = word.strip_prefix("IS_").filter(|&rest| rest == "VIRTUAL").unwrap_or(word);
        let is_among = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
        let lists = if value.is_some() { [self.values, ""] } else { [self.flags, self.types] };
        let is_whole = word == "TYPE" || is_among(self.values, word) || is_among(self.flags, word);
        let names =
            if is_whole { vec![word] } else { expansions(word, lists.into_iter().flat_map(str::split_whitespace)) };
        Ok(match (&names[..], value) {
            ([name], None) if is_among(self.types, name) => Field::new("TYPE", "TYPE", name, span),
            ([name], _) => Field::new(name, name, value.unwrap_or("TRUE"), span),
            ([], None) if self.keyword == "MATE" && word.contains('_') => Field::new("TYPE", "TYPE", word, span),
            ([], _) => Field::new(word, word, value.unwrap_or("TRUE"), span).unknown(),
            _ => {
                return bad(
                    span,
                    format!("`{word}` is short for each of {}; write the one that is meant", listed(&names)),
                );
            }
        })
    }
}

/// A statement's lines as one text, in which a line feed stands for a continuation.
#[derive(Default)]
struct Statement {
    text: String,
    /// Where each line starts, in that text and in the deck.
    starts: Vec<(usize, usize)>,
    label: Option<String>,
}

/// The keyword that `code` starts with, and what follows its slash.
fn split_keyword(code: &str) -> Option<(&str, &str)> {
    let (word, rest) =
        code.split_at(code.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(code.len()));
    let rest = rest.trim_start().strip_prefix('/').or(rest.trim().is_empty().then_some(""))?;
    word.starts_with(|it: char| it.is_ascii_alphabetic()).then_some((word, rest))
}

/// The name that Adams View gives the next statement in a comment.
fn view_name(comment: &str) -> Option<String> {
    let (key, name) = comment.split_once('=')?;
    key.trim().eq_ignore_ascii_case("adams_view_name").then(|| name.trim().trim_matches('\'').to_lowercase())
}

/// The first line is a title, unless it is plainly a statement.
fn is_title(line: &str) -> bool {
    let is_known = |word: &str| STATEMENTS.iter().any(|it| it.keyword.eq_ignore_ascii_case(word));
    !split_keyword(line.trim()).is_some_and(|(word, _)| is_known(word) && line.contains('/'))
}

pub fn read(file: FileId, deck: &str) -> Vec<Read<Record>> {
    let offset_of = |part: &str| part.as_ptr() as usize - deck.as_ptr() as usize;
    let (mut records, mut statement, mut label, mut is_continued) = (Vec::new(), Statement::default(), None, false);
    let mut lines = deck.trim_start().split(['\n', '\r']).peekable();
    lines.next_if(|line| is_title(line));
    for line in lines {
        let (code, comment) = line.split_once('!').unwrap_or((line, ""));
        label = view_name(comment).or(label.filter(|_| !comment.contains('/')));
        let mut rest = code.trim();
        while !rest.is_empty() {
            let starts_another =
                |&at: &usize| split_keyword(rest[at + 1..].trim_start()).is_some() || at + 1 == rest.len();
            let end = rest.match_indices(';').map(|it| it.0).find(starts_another);
            let (mut code, next) = end.map_or((rest, ""), |end| (&rest[..end], rest[end + 1..].trim_start()));
            if code.starts_with(',') || is_continued {
                code = code.strip_prefix(',').unwrap_or(code);
                statement.text.push('\n');
            } else {
                let finished =
                    std::mem::replace(&mut statement, Statement { label: label.take(), ..Statement::default() });
                records.extend((!finished.text.is_empty()).then(|| finished.record(file)));
                if code.trim_end_matches(['/', ' ', '\x1A']).eq_ignore_ascii_case("END") {
                    return records;
                }
            }
            is_continued = code.ends_with('&');
            statement.starts.push((statement.text.len(), offset_of(code)));
            statement.text += code.trim_end_matches('&');
            rest = next;
        }
    }
    let last = deck.trim_end().rsplit(['\n', '\r']).next().unwrap_or(deck);
    let span = Span::new(file, offset_of(last) as u32, (offset_of(last) + last.len()) as u32);
    let error = Diagnostic::new(Code::BadDeck, span, "the deck stops here, without `END`");
    vec![Err(error.help("it may be cut short, or be no .adm deck; if it is whole, add a last line `END`").into())]
}

impl Statement {
    /// Of a part of the text, as far as its first line goes.
    fn span(&self, file: FileId, part: &str) -> Span {
        let (part, base) = (part.trim(), self.text.as_ptr() as usize);
        let at = part.as_ptr() as usize - base;
        let (start, source) = self.starts[self.starts.partition_point(|it| it.0 <= at).saturating_sub(1)];
        let from = source + at.saturating_sub(start);
        Span::new(file, from as u32, (from + part.find('\n').unwrap_or(part.len())) as u32)
    }

    fn record(&self, file: FileId) -> Read<Record> {
        let first_line = self.text.lines().next().unwrap_or_default();
        let Some((written, _)) = split_keyword(first_line) else {
            return bad(self.span(file, &self.text), "expected a statement, such as `PART/2, MASS = 1`");
        };
        let rest = self.text[written.len()..].trim_start().trim_start_matches('/').trim_start();
        let (digits, arguments) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
        let span = self.span(file, written);
        let span = if digits.is_empty() { span } else { span.to(self.span(file, digits)) };
        let (upper, known) = (written.to_uppercase(), STATEMENTS.iter().map(|it| it.keyword));
        let word = expansions(&upper, known.chain(ONLY_OUTPUT.split_whitespace()))
            .first()
            .copied()
            .filter(|_| upper.len() > 1);
        let row = STATEMENTS.iter().find(|row| Some(row.keyword) == word);
        let kind = row.map_or(if word.is_some() { OUTPUT } else { OTHER }, |row| row.keyword);
        let word = word.unwrap_or(&upper).to_owned();
        let mut record = Record {
            kind,
            word,
            id: digits.parse().ok(),
            label: self.label.clone(),
            span,
            fields: Vec::new(),
            is_xml: false,
        };
        if let Some(vocabulary) = row {
            self.read_arguments(&mut record, arguments, vocabulary)?;
        }
        if let Some(label) = record.field("LABEL") {
            record.label = Some(label.value.trim_matches(['"', '\'']).to_lowercase());
        }
        Ok(record)
    }

    fn read_arguments(&self, record: &mut Record, arguments: &str, vocabulary: &Vocabulary) -> Read<()> {
        let mut takes_more = false;
        for item in arguments.split_inclusive([',', '\n', '\\']) {
            let (piece, is_formula) = (
                item.trim_end_matches([',', '\n', '\\']).trim(),
                takes_more && record.fields.last().is_some_and(|it| it.name == "FUNCTION"),
            );
            let starts_value = is_formula || !piece.starts_with(|it: char| it.is_ascii_alphabetic());
            let span = self.span(record.span.file, piece);
            match (piece.split_once('='), record.fields.last_mut()) {
                (None, Some(field)) if takes_more && starts_value => {
                    field.value += piece;
                    field.span = if piece.is_empty() { field.span } else { field.span.to(span) };
                }
                _ if piece.is_empty() => continue,
                (None, _) if starts_value => return bad(span, "this value belongs to no argument"),
                (assignment, _) => {
                    let word = assignment.map_or(piece, |it| it.0).trim().to_uppercase();
                    let field = vocabulary.field(&word, assignment.map(|it| it.1), span)?;
                    if record.fields.iter().any(|it| it.name == field.name) || record.fields.len() > MOST_ARGUMENTS {
                        return bad(
                            span,
                            format!("{} has more than one `{}`, or too many arguments", record.title(), field.name),
                        );
                    }
                    takes_more = assignment.is_some();
                    record.fields.push(field);
                }
            }
            takes_more &= !item.ends_with('\\');
            // The comma that continues a line parts numbers, but is no part of a formula.
            if let Some(field) =
                record.fields.last_mut().filter(|it| takes_more && (it.name != "FUNCTION" || item.ends_with(',')))
            {
                field.value.push(',');
            }
        }
        record.fields.iter_mut().for_each(|field| field.value.truncate(field.value.trim_end_matches(',').len()));
        Ok(())
    }
}
