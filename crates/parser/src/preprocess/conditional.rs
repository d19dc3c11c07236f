//! `#if` and its family.

use super::{Halt, Run};
use crate::lexer::{Kind, Token};
use crate::{Span, codes};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Taking,
    /// No branch has been taken yet.
    Waiting,
    /// A branch has been taken, or the whole group is inside a skipped one.
    Done,
}

pub(super) struct Conditional {
    span: Span,
    state: State,
    has_else: bool,
}

impl Run<'_> {
    pub(super) fn is_skipping(&mut self) -> bool {
        self.frame().conditionals.last().is_some_and(|open| open.state != State::Taking)
    }

    pub(super) fn report_open_conditionals(&mut self) {
        for open in std::mem::take(&mut self.frame().conditionals) {
            self.diagnostics.error(codes::DIRECTIVE, open.span, "this `#if` has no `#endif`");
        }
    }

    pub(super) fn conditional(
        &mut self,
        name: &Token,
        rest: &[Token],
        span: Span,
    ) -> Result<(), Halt> {
        let name = name.text.as_str();
        let mut open = if name.starts_with("if") {
            let state = if self.is_skipping() { State::Done } else { State::Waiting };
            Conditional { span, state, has_else: false }
        } else if let Some(open) = self.frame().conditionals.pop() {
            open
        } else {
            self.diagnostics.error(codes::DIRECTIVE, span, format!("`#{name}` without `#if`"));
            return Ok(());
        };
        if matches!(name, "else" | "endif") && !rest.is_empty() && !self.is_skipping() {
            self.diagnostics.error(
                codes::DIRECTIVE,
                rest[0].span,
                format!("nothing may follow `#{name}`"),
            );
        }
        if name == "endif" {
            return Ok(());
        }
        if open.has_else {
            self.diagnostics.error(codes::DIRECTIVE, span, format!("`#{name}` after `#else`"));
        }
        open.has_else |= name == "else";
        open.state = match open.state {
            State::Waiting if self.holds(name, rest, span)? => State::Taking,
            State::Waiting => State::Waiting,
            State::Taking | State::Done => State::Done,
        };
        self.frame().conditionals.push(open);
        Ok(())
    }

    fn holds(&mut self, directive: &str, rest: &[Token], span: Span) -> Result<bool, Halt> {
        Ok(match (directive, rest) {
            ("else", _) => true,
            ("if" | "elif", _) => match self.evaluate(rest, span)?[..] {
                [value] => value != 0,
                [] => false,
                _ => {
                    self.diagnostics.error(
                        codes::DIRECTIVE,
                        span,
                        "an operator is missing in this condition",
                    );
                    false
                }
            },
            (_, [name]) if name.kind == Kind::Word => {
                self.is_defined(&name.text) == (directive == "ifdef")
            }
            _ => {
                self.malformed(span, &format!("#{directive} NAME"));
                false
            }
        })
    }
}
