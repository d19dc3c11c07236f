//! Hands tokens to glsl-lang and words its errors.
//!
//! The grammar sees only each token's class, with its index as its position. Spellings, values and
//! real spans stay in the classified tokens, where the conversion looks them up.

use std::ops::Range;

use glsl_lang::ast::TranslationUnit;
use glsl_lang::lexer::{HasLexerError, ParseContext, Token};
use glsl_lang::parse::{HasParser, LangParser};
use lalrpop_util::ParseError;
use lang_util::position::LexerPosition;

use super::classify::{Class, Classified};
use crate::{Diagnostic, SmolStr, Span, codes, list};

#[derive(Debug, thiserror::Error)]
enum Infallible {}

impl lang_util::error::LexicalError for Infallible {
    fn location(&self) -> (LexerPosition, lang_util::TextSize) {
        match *self {}
    }
}

struct Feed<'a>(&'a mut dyn Iterator<Item = (usize, Token)>);

impl HasLexerError for Feed<'_> {
    type Error = Infallible;
}

impl Iterator for Feed<'_> {
    type Item = Result<(LexerPosition, Token, LexerPosition), Infallible>;

    fn next(&mut self) -> Option<Self::Item> {
        let position = |index: usize| LexerPosition::new_raw(Default::default(), index);
        self.0.next().map(|(index, token)| Ok((position(index), token, position(index + 1))))
    }
}

#[rustfmt::skip]
fn syntax(text: &str) -> Token {
    use Token::*;
    match text {
        "(" => LeftParen, ")" => RightParen, "[" => LeftBracket, "]" => RightBracket,
        "{" => LeftBrace, "}" => RightBrace, "." => Dot, "," => Comma, ";" => Semicolon,
        "?" => Question, ":" => Colon, "++" => IncOp, "--" => DecOp, "!" => Bang, "~" => Tilde,
        "+" => Plus, "-" => Dash, "*" => Star, "/" => Slash, "%" => Percent,
        "<<" => LeftOp, ">>" => RightOp, "&" => Ampersand, "^" => Caret, "|" => VerticalBar,
        "<" => LeftAngle, ">" => RightAngle, "<=" => LeOp, ">=" => GeOp, "==" => EqOp, "!=" => NeOp,
        "&&" => AndOp, "^^" => XorOp, "||" => OrOp,
        "=" => Equal, "+=" | "-=" | "*=" | "/=" | "%=" | "<<=" | ">>=" | "&=" | "^=" | "|=" => AddAssign,
        "if" => If, "else" => Else, "switch" => Switch, "case" => Case, "default" => Default,
        "for" => For, "while" => While, "do" => Do, "break" => Break, "continue" => Continue,
        "return" => Return, "discard" => Discard, "struct" => Struct, "void" => Void,
        "layout" => Layout, "subroutine" => Subroutine, "precision" => Precision,
        _ => Identifier(SmolStr::default()),
    }
}

fn token(classified: &Classified) -> Token {
    match (classified.class, classified.text.as_str()) {
        (Class::Name, _) => Token::Identifier(SmolStr::default()),
        (Class::Type, "void") => Token::Void,
        (Class::Type | Class::MissingType, _) => Token::TypeName(SmolStr::default()),
        (Class::Literal(_) | Class::Text, _) => Token::IntConstant(0),
        (Class::Qualifier, "lowp" | "mediump" | "highp") => Token::HighPrecision,
        // This one is allowed anywhere among the qualifiers, which `invariant` is not.
        (Class::Qualifier, _) => Token::Precise,
        (Class::Syntax | Class::EndOfParameters, text) => syntax(text),
    }
}

/// Parses `range` between made-up tokens. `end` is the place of whatever follows it.
pub(super) fn parse(
    tokens: &[Classified],
    before: &[&str],
    range: Range<usize>,
    after: &[&str],
    end: Span,
) -> Result<TranslationUnit, Box<Diagnostic>> {
    let mut all = (before.iter().map(|text| (range.start, syntax(text))))
        .chain(range.clone().map(|index| (index, token(&tokens[index]))))
        .chain(after.iter().map(|text| (range.end, syntax(text))));
    let parser = <<TranslationUnit as HasParser>::Parser as LangParser>::new();
    LangParser::parse(&parser, ParseContext::default(), &mut Feed(&mut all)).map_err(|error| {
        let (index, expected) = match error {
            ParseError::UnrecognizedToken { token, expected } => (token.0.offset.into(), expected),
            ParseError::UnrecognizedEof { expected, .. } => (range.end, expected),
            _ => (range.end, Vec::new()),
        };
        explain(tokens, range.start, index, &expected, end).into()
    })
}

/// The opening bracket that is still open at `index`.
fn unclosed(tokens: &[Classified]) -> Option<&Classified> {
    let mut open = Vec::new();
    for token in tokens {
        match token.text.as_str() {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}

fn explain(
    tokens: &[Classified],
    start: usize,
    index: usize,
    expected: &[String],
    end: Span,
) -> Diagnostic {
    let expects = |terminal: &str| expected.iter().any(|e| e.trim_matches('"') == terminal);
    let punctuation = [";", ")", "]", ":", ",", "(", "{", "=", "while"];
    let wanted = match () {
        _ if expects("if") => "a statement".to_owned(),
        _ if expects("int_constant") => "an expression".to_owned(),
        _ if expects("ty_name") && index == start => "a declaration".to_owned(),
        _ if expects("ty_name") => "a type".to_owned(),
        _ if expects("ident") => "a name".to_owned(),
        _ if expects("highp") => "`lowp`, `mediump` or `highp`".to_owned(),
        _ => {
            let closers: Vec<_> = punctuation[..4].iter().filter(|p| expects(p)).collect();
            let others = punctuation[4..].iter().filter(|p| expects(p) && closers.is_empty());
            list(closers.iter().copied().chain(others).map(|p| format!("`{p}`")), "or")
        }
    };
    let found = tokens.get(index);
    let described =
        found.map_or("the end of the source".to_owned(), |token| format!("`{}`", token.text));
    // What is missing at the end of a line is best shown there, not at the start of the next one.
    let span = match found {
        Some(token) if !(token.starts_line && index > start && wanted.starts_with('`')) => {
            token.span
        }
        Some(_) => tokens[index - 1].span.after(),
        None => end,
    };
    let mut error =
        Diagnostic::error(codes::SYNTAX, span, format!("expected {wanted}, found {described}"));
    if let Some(open) = unclosed(&tokens[start..index.min(tokens.len())])
        && (found.is_none()
            || !open.is("{") && (expects(")") || expects("]")) && found.is_some_and(|t| t.is(";")))
    {
        error.label(open.span, format!("this `{}` is not closed", open.text));
    }
    error
}
