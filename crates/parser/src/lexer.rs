//! Text to preprocessing tokens.

use std::borrow::Cow;

use logos::Logos;
use smol_str::SmolStr;

use crate::{Profile, SourceFile, Span, UnknownVersion};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    /// Takes any suffix, so that `1f` is one bad number and not two tokens.
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-][0-9])?[A-Za-z0-9_]*")]
    Number,
    #[regex(r"[-+*/%<>&|^=!]=?|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|[~?:;,.(){}\[\]]|##?")]
    Punctuation,
    #[regex(r#""([^"\\\n]|\\.)*""#)]
    Quoted,
    #[token("\n")]
    Newline,
    #[regex(r"[ \t\x0b\x0c]+")]
    #[regex(r"//[^\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Space,
    UnclosedComment,
    /// A character that GLSL does not have. It is harmless until the parser meets it.
    Stray,
}

fn block_comment(lexer: &mut logos::Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Token {
    pub kind: Kind,
    pub text: SmolStr,
    pub span: Span,
    pub follows_space: bool,
    pub starts_line: bool,
    /// A macro's name met inside its own expansion. It is never expanded.
    pub painted: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }
}

#[derive(Clone)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    pub first_continuation: Option<Span>,
}

/// Lexes a file, but stops once it has more than `most` tokens.
pub(crate) fn lex(file: &SourceFile, most: usize) -> Lexed {
    // Each continuation's offset in the text that is left when all of them are taken out.
    let splices: Vec<usize> = file
        .text
        .match_indices("\\\n")
        .enumerate()
        .map(|(count, (at, _))| at - 2 * count)
        .collect();
    let text = match splices.is_empty() {
        true => Cow::from(&file.text),
        false => Cow::from(file.text.replace("\\\n", "")),
    };
    let offset = |at: usize| file.start + (at + 2 * splices.partition_point(|&s| s <= at)) as u32;

    let mut tokens = Vec::with_capacity(most.min(text.len() / 4));
    let (mut follows_space, mut starts_line) = (false, true);
    for (kind, range) in Kind::lexer(&text).spanned() {
        let mut slice = &text[range.clone()];
        let kind = match kind {
            Ok(Kind::Space)
                if slice.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/")) =>
            {
                slice = "/*";
                Kind::UnclosedComment
            }
            Ok(blank @ (Kind::Space | Kind::Newline)) => {
                (follows_space, starts_line) = (true, starts_line || blank == Kind::Newline);
                continue;
            }
            Ok(kind) => kind,
            Err(()) => Kind::Stray,
        };
        let span = Span::new(offset(range.start), offset(range.start + slice.len() - 1) + 1);
        tokens.push(Token {
            kind,
            text: slice.into(),
            span,
            follows_space,
            starts_line,
            painted: false,
        });
        (follows_space, starts_line) = (false, false);
        if tokens.len() > most {
            break;
        }
    }
    let first = splices.first().map(|&at| file.start + at as u32);
    Lexed { tokens, first_continuation: first.map(|at| Span::new(at, at + 1)) }
}

/// The kind of `text`, if it is exactly one token.
pub(crate) fn single_token(text: &str) -> Option<Kind> {
    let mut lexer = Kind::lexer(text);
    let kind = lexer.next()?.ok()?;
    (lexer.remainder().is_empty() && kind != Kind::Space).then_some(kind)
}

fn significant(text: &str) -> impl Iterator<Item = (Kind, &str)> {
    let tokens =
        Kind::lexer(text).spanned().filter_map(|(kind, range)| Some((kind.ok()?, &text[range])));
    tokens.filter(|(kind, _)| !matches!(kind, Kind::Space | Kind::Newline))
}

/// The names and keywords of a text that has not been preprocessed, without those in comments.
pub fn words(text: &str) -> Vec<&str> {
    significant(text).filter(|(kind, _)| *kind == Kind::Word).map(|(_, word)| word).collect()
}

/// What the text's `#version` line says, if it has one. A line that names no version gives an error.
pub fn version_line(text: &str) -> Option<Result<Profile, UnknownVersion>> {
    let start: Vec<_> = significant(text).map(|(_, token)| token).take(4).collect();
    let ["#", "version", rest @ ..] = &start[..] else { return None };
    let has_profile = rest.get(1).is_some_and(|word| ["es", "compatibility"].contains(word));
    Some(rest[..rest.len().min(1 + usize::from(has_profile))].concat().parse())
}

/// Whether a text ends inside a bracket, or with a backslash.
pub fn is_unfinished(text: &str) -> bool {
    let depth = |(_, token): (Kind, &str)| {
        isize::from("([{".contains(token)) - isize::from(")]}".contains(token))
    };
    significant(text).map(depth).sum::<isize>() > 0 || text.ends_with('\\')
}
