//! The functions that a file defines, and calls of them and of laws.
//!
//! A body is evaluated anew at each call, so it takes values of any sort.

use super::{Item, Value};
use crate::diagnostic::{Code, Diagnostic, Label, counted};
use crate::sema::checker::{Checker, SlotId};
use crate::sema::kinds::{self, Class};
use crate::sema::limits;
use crate::sema::names::{Entry, ScopeId, Space};
use crate::source::Span;
use crate::syntax::tree::{self, Name, StatementKind};

/// What is under way within one statement.
#[derive(Default)]
pub struct Calls<'a> {
    /// The parameters of the innermost function, and the variables of the lists that are being generated.
    pub locals: Vec<(&'a Name, Value)>,
    /// Each function, outermost first, and where it is called.
    open: Vec<(SlotId, Span)>,
}

impl Calls<'_> {
    pub fn local(&self, name: &str) -> Option<&(&Name, Value)> {
        self.locals.iter().rfind(|(own, _)| own.text == name)
    }

    /// Whether the names of the expression at hand have been resolved already, all at once.
    pub fn is_inside(&self) -> bool {
        !self.locals.is_empty() || !self.open.is_empty()
    }

    /// Lays a mistake in a function's body to the call, whose arguments have brought it out. Gives that call.
    pub fn blame(&self, diagnostic: &mut Diagnostic) -> Option<Span> {
        let &(_, call) = self.open.first().filter(|_| !matches!(diagnostic.code, Code::Cycle | Code::UnknownName))?;
        let own = &mut diagnostic.labels[0];
        own.primary = false;
        if own.message.is_empty() {
            own.message = "in the function, here".to_owned();
        }
        diagnostic.labels.insert(0, Label { span: call, message: "in this call".to_owned(), primary: true });
        diagnostic.fixes.clear();
        Some(call)
    }
}

impl<'a> Checker<'a> {
    pub fn define_function(&mut self, slot: SlotId, parameters: &'a [Name], body: &'a tree::Expr) -> Option<Value> {
        let (own, known) = (self.slot(slot).span(), self.references.len());
        self.skim_function(self.slot(slot).scope, parameters, body);
        match self.references[known..].iter().find(|reference| reference.definition == own) {
            Some(reference) => self.recursion(slot, reference.span),
            None => Some(Value::Function(slot)),
        }
    }

    fn recursion<T>(&mut self, function: SlotId, span: Span) -> Option<T> {
        let mut error = Diagnostic::new(Code::Cycle, span, format!("`{}` calls itself", self.path(function)))
            .help("to repeat something, generate a list, as in `sum([f(i) for i in 1 .. n])`");
        for &(_, call) in self.calls.open.iter().skip_while(|it| it.0 != function).skip(1).take(4) {
            error = error.also(call, "by way of this call");
        }
        self.error(error)
    }

    pub fn is_callable(&self, value: &Value) -> bool {
        matches!(value, Value::Function(_)) || matches!(*value, Value::Thing(slot) if self.class(slot) == Class::Law)
    }

    /// Whether a call of this name means something of the user's. A value that cannot be called hides no built-in.
    pub fn is_own_function(&mut self, name: &'a Name, scope: ScopeId) -> bool {
        if kinds::function(&name.text).is_none() && kinds::RELATIONS.iter().all(|it| it.name != name.text) {
            return self.calls.local(&name.text).is_some() || self.find(scope, Space::Value, &name.text).is_some();
        } else if let Some((_, value)) = self.calls.local(&name.text) {
            return self.is_callable(value);
        }
        let Some(Entry::Single(slot)) = self.find(scope, Space::Value, &name.text) else { return false };
        match self.slot(slot).statement().map(|statement| &statement.kind) {
            Some(StatementKind::Function { .. }) => true,
            Some(StatementKind::Declaration(_)) => self.maker(slot).is_some() && self.class(slot) == Class::Law,
            _ => false,
        }
    }

    pub fn apply(&mut self, callee: &Item, arguments: &[Item], span: Span) -> Option<Value> {
        let count = match callee.value {
            Value::Function(slot) => self.function_of(slot)?.0.len(),
            _ if self.is_callable(&callee.value) => 1,
            _ => return self.wrong_type(callee, "a function, a law or a table"),
        };
        if arguments.len() != count {
            let (name, given) = (self.describe(&callee.value), counted(arguments.len(), "argument"));
            let error = Diagnostic::new(Code::WrongType, span, format!("{name} does not take {given}"));
            return self.error(error.help(format!("it takes {count}")));
        }
        match callee.value {
            Value::Function(slot) => self.run_function(slot, arguments, span),
            _ => self.call_law(callee, &arguments[0], span).map(Value::Number),
        }
    }

    fn function_of(&self, slot: SlotId) -> Option<(&'a [Name], &'a tree::Expr)> {
        let StatementKind::Function { parameters, body, .. } = &self.slot(slot).statement()?.kind else { return None };
        Some((parameters, body))
    }

    fn run_function(&mut self, slot: SlotId, arguments: &[Item], span: Span) -> Option<Value> {
        let (parameters, body) = self.function_of(slot)?;
        if self.calls.open.iter().any(|open| open.0 == slot) {
            return self.recursion(slot, span);
        } else if self.nesting > limits::CALL_DEPTH {
            return self.give_up(span, format!("calls nest over {} operations deep", limits::CALL_DEPTH));
        }
        let own = parameters.iter().zip(arguments.iter().map(|item| item.value.clone())).collect();
        let outer = std::mem::replace(&mut self.calls.locals, own);
        self.calls.open.push((slot, span));
        let value = self.eval(body, self.slot(slot).scope);
        self.calls.open.pop();
        self.calls.locals = outer;
        value
    }
}
