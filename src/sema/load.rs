//! Reads and parses a file and all that it uses.

use std::path::{Component, Path, PathBuf};

use super::{Override, OverrideValue, limits};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{FileId, Files, Sources, Span, decode};
use crate::syntax::tree::{self, Keyword, Statement, StatementKind, Tree};
use crate::syntax::{parse, parse_expression};
use crate::units::{self, Dim, Unit};

pub struct File {
    pub id: FileId,
    path: PathBuf,
    pub tree: Tree,
    pub unit: Option<&'static Unit>,
    /// Indexes [`Program::files`].
    pub uses: Vec<usize>,
    /// Whether a `use` failed, so that an unknown name may be no mistake.
    pub lacks_import: bool,
}

/// An override, ready to evaluate.
pub struct Setting {
    pub name: String,
    pub value: SettingValue,
}

pub enum SettingValue {
    Written(tree::Expr),
    Si { nominal: f64, low: f64, high: f64 },
}

#[derive(Default)]
pub struct Program {
    /// The checked file comes first.
    pub files: Vec<File>,
    pub settings: Vec<Setting>,
    pub diagnostics: Vec<Diagnostic>,
    pub bad_overrides: Vec<String>,
    /// Whether a mistake so far may have cost the mechanism something.
    pub is_damaged: bool,
}

impl Program {
    pub fn load(sources: &mut Sources, root: FileId, files: &dyn Files, overrides: &[Override]) -> Self {
        let mut loader = Loader { sources, files, program: Self::default(), open: Vec::new() };
        loader.add(root);
        overrides.iter().for_each(|given| loader.add_override(given));
        loader.program
    }
}

/// The path of the file that `from` calls `name`.
pub fn beside(sources: &Sources, from: FileId, name: &str) -> PathBuf {
    tidy(&Path::new(sources.file(from).path()).parent().unwrap_or(Path::new("")).join(name))
}

/// Drops `.` and `name/..`, so that one file has one path.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            other => tidied.push(other),
        }
    }
    tidied
}

struct Loader<'a> {
    sources: &'a mut Sources,
    files: &'a dyn Files,
    program: Program,
    /// The chain of files that led to the one being read.
    open: Vec<usize>,
}

impl Loader<'_> {
    fn add(&mut self, id: FileId) -> usize {
        let source = self.sources.file(id);
        let path = tidy(Path::new(source.path()));
        let (tree, diagnostics) = parse(id, source.text());
        let is_harmful = |found: &Diagnostic| found.is_error() && !costs_only_a_value(&tree, found.span());
        self.program.is_damaged |= diagnostics.iter().any(is_harmful);
        self.program.diagnostics.extend(diagnostics);

        let index = self.program.files.len();
        let unit = self.unit(&tree);
        self.program.files.push(File { id, path, tree: Tree::default(), unit, uses: Vec::new(), lacks_import: false });
        self.open.push(index);
        for statement in &tree.statements {
            let used = match &statement.kind {
                StatementKind::Use(name) => self.import(id, name).map_err(|error| self.reject(*error)).ok(),
                StatementKind::Broken(broken) if broken.keyword == Some(Keyword::Use) => None,
                _ => continue,
            };
            let file = &mut self.program.files[index];
            file.lacks_import |= used.is_none();
            file.uses.extend(used.filter(|used| !file.uses.contains(used)));
        }
        self.open.pop();
        self.program.files[index].tree = tree;
        index
    }

    fn reject(&mut self, error: Diagnostic) {
        self.program.is_damaged = true;
        self.program.diagnostics.push(error);
    }

    fn import(&mut self, from: FileId, name: &tree::Text) -> Result<usize, Box<Diagnostic>> {
        let path = beside(self.sources, from, &name.value);
        let error = |code, message: String| Diagnostic::new(code, name.span, message);
        if let Some(known) = self.program.files.iter().position(|file| file.path == path) {
            if !self.open.contains(&known) {
                return Ok(known);
            }
            let error = error(Code::Cycle, format!("`{}` ends up using itself", name.value));
            return Err(error.help("move what the files share into one that uses neither").into());
        }
        if self.open.len() >= limits::USE_DEPTH || self.program.files.len() >= limits::FILES {
            let message = format!("`use` may go {} files deep and read {} in all", limits::USE_DEPTH, limits::FILES);
            return Err(error(Code::Limit, message).into());
        }
        let bytes = self.files.read(&path).map_err(|reason| {
            let message = format!("cannot read `{}`: {reason}", path.display());
            if self.files.is_past_limit(&path) {
                return error(Code::Limit, message);
            }
            error(Code::BadImport, message).help("the path starts from the folder of the file that it is written in")
        })?;
        let id = self.sources.add(path.to_string_lossy(), decode(&bytes));
        Ok(self.add(id))
    }

    /// A faulty `units` line counts as millimetres, so that every plain number is not blamed as well.
    fn unit(&mut self, tree: &Tree) -> Option<&'static Unit> {
        let mut first: Option<(Span, Option<&'static Unit>)> = None;
        for statement in &tree.statements {
            let unit = match &statement.kind {
                StatementKind::Units(name) => self.length_unit(name),
                StatementKind::Broken(broken) if broken.keyword == Some(Keyword::Units) => None,
                _ => continue,
            };
            match first {
                None => first = Some((statement.span, unit)),
                Some((earlier, _)) if unit.is_some() => self.reject(
                    Diagnostic::new(Code::DuplicateName, statement.span, "a file has only one `units` line")
                        .also(earlier, "the first is here")
                        .fix("remove this line", statement.span, ""),
                ),
                Some(_) => {}
            }
        }
        first?.1.or_else(|| units::lookup("mm"))
    }

    fn length_unit(&mut self, name: &tree::Name) -> Option<&'static Unit> {
        let unit = units::lookup(&name.text).filter(|unit| unit.dim == Dim::LENGTH);
        if unit.is_none() {
            let message = format!("`units` takes a unit of length, and `{}` is not one", name.text);
            let help = "only lengths may leave their unit out: write `units mm`, and `90deg` for an angle";
            self.reject(Diagnostic::new(Code::WrongUnit, name.span, message).help(help));
        }
        unit
    }

    fn add_override(&mut self, given: &Override) {
        let value = match given.value {
            OverrideValue::Si { nominal, low, high } => SettingValue::Si { nominal, low, high },
            OverrideValue::Text(ref text) => {
                match parse_expression(self.sources.add(format!("--set {}", given.name), text), text) {
                    Ok(expr) => SettingValue::Written(expr),
                    Err(error) => return self.program.bad_overrides.push(override_complaint(&given.name, &error)),
                }
            }
        };
        // The last value given for a name wins.
        self.program.settings.retain(|setting| setting.name != given.name);
        self.program.settings.push(Setting { name: given.name.clone(), value });
    }
}

/// How the complaint about an override that names no `param` begins.
pub fn no_such_param(name: &str) -> String {
    format!("no `param` is named `{name}`")
}

pub fn override_complaint(name: &str, error: &Diagnostic) -> String {
    let help = error.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
    format!("cannot set `{name}`: {}{help}", error.message)
}

/// Whether a syntax error lies in a top-level statement that builds nothing.
fn costs_only_a_value(tree: &Tree, error: Span) -> bool {
    let before = &tree.statements[..tree.statements.partition_point(|statement| statement.span.start <= error.start)];
    matches!(before.last(), Some(last) if error.end <= last.span.end + 1 && is_broken_value(last))
}

pub fn is_broken_value(statement: &Statement) -> bool {
    use Keyword::{Assert, Let, Param, Report};
    matches!(&statement.kind, StatementKind::Broken(it) if matches!(it.keyword, Some(Assert | Report | Let | Param)))
}
