//! The integer expressions of `#if` and `#line`.

use super::{Halt, Run};
use crate::lexer::{Kind, Token};
use crate::{Diagnostic, Span, codes, limits, literal};

/// Binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Run<'_> {
    /// The values of the expressions that make up a line. After an error there are none.
    pub(super) fn evaluate(&mut self, line: &[Token], span: Span) -> Result<Vec<i64>, Halt> {
        let tokens = self.expand_alone(line, true, span)?;
        let undefined_is_error = self.out.dialect.is_es();
        let mut reader =
            Reader { tokens: &tokens, end: span.after(), undefined_is_error, depth: 0 };
        let mut values = Vec::new();
        while values.is_empty() || !reader.tokens.is_empty() {
            match reader.binary(0, true) {
                Ok(value) => values.push(value),
                Err(error) => {
                    let halts = self.diagnostics.push(*error).code == codes::LIMIT;
                    return if halts { Err(Halt) } else { Ok(Vec::new()) };
                }
            }
        }
        Ok(values)
    }
}

type Value = Result<i64, Box<Diagnostic>>;

fn invalid(span: Span, message: String) -> Value {
    Err(Diagnostic::error(codes::DIRECTIVE, span, message).into())
}

struct Reader<'t> {
    tokens: &'t [Token],
    end: Span,
    undefined_is_error: bool,
    depth: usize,
}

impl Reader<'_> {
    /// `live` is false in an operand that `&&` or `||` skips, where only syntax can be wrong.
    fn binary(&mut self, loosest: usize, live: bool) -> Value {
        let mut left = self.unary(live)?;
        while let Some((operator, rest)) = self.tokens.split_first()
            && let Some(level) =
                PRECEDENCE.iter().position(|level| level.contains(&&*operator.text))
            && level >= loosest
        {
            self.tokens = rest;
            let skipped = operator.is("&&") && left == 0 || operator.is("||") && left != 0;
            let right = self.binary(level + 1, live && !skipped)?;
            left = match operator.text.as_str() {
                "/" | "%" if right == 0 && live => {
                    return invalid(operator.span, "division by zero".into());
                }
                "/" => left.checked_div(right).unwrap_or(left),
                "%" => left.checked_rem(right).unwrap_or(0),
                "*" => left.wrapping_mul(right),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "<<" => left.wrapping_shl(right as u32),
                ">>" => left.wrapping_shr(right as u32),
                "&" => left & right,
                "^" => left ^ right,
                "|" => left | right,
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "&&" => (left != 0 && right != 0).into(),
                _ => (left != 0 || right != 0).into(),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Value {
        let Some(token) = self.tokens.split_off_first() else {
            return invalid(self.end, "expected an integer expression".into());
        };
        if self.depth >= limits::MACRO_DEPTH {
            let message =
                format!("this expression is more than {} levels deep", limits::MACRO_DEPTH);
            return Err(Diagnostic::error(codes::LIMIT, token.span, message).into());
        }
        self.depth += 1;
        let value = match (token.kind, token.text.as_str()) {
            (Kind::Number, text) => match literal::integer(text) {
                Ok((value, "" | "u" | "U")) => value as i64,
                Ok(_) => {
                    return invalid(
                        token.span,
                        format!("the preprocessor has only integers, not `{text}`"),
                    );
                }
                Err(message) => return invalid(token.span, message),
            },
            (Kind::Word, name) if live && self.undefined_is_error => {
                return invalid(
                    token.span,
                    format!("`{name}` is not defined, and GLSL ES does not take that as 0"),
                );
            }
            (Kind::Word, _) => 0,
            (_, "+") => self.unary(live)?,
            (_, "-") => self.unary(live)?.wrapping_neg(),
            (_, "~") => !self.unary(live)?,
            (_, "!") => (self.unary(live)? == 0).into(),
            (_, "(") => {
                let value = crate::with_stack_for(0, || self.binary(0, live))?;
                if !self.tokens.split_off_first().is_some_and(|next| next.is(")")) {
                    return invalid(token.span, "this `(` is not closed".into());
                }
                value
            }
            (_, other) => {
                return invalid(
                    token.span,
                    format!("unexpected `{other}` in a preprocessor expression"),
                );
            }
        };
        self.depth -= 1;
        Ok(value)
    }
}
