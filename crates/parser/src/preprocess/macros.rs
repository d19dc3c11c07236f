//! Macro definitions, the shader's own and the predefined ones.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Run;
use crate::lexer::{Kind, Token};
use crate::{Availability, Extension, SmolStr, Span, codes};

const PROFILE_MACROS: [(&str, Availability); 5] = [
    ("GL_ES", Availability::since(0, 100)),
    ("GL_es_profile", Availability::since(0, 300)),
    ("GL_core_profile", Availability::since(150, 0)),
    ("GL_compatibility_profile", Availability::since(150, 0).removed(150, 0)),
    ("GL_FRAGMENT_PRECISION_HIGH", Availability::since(130, 100)),
];

#[derive(Debug)]
pub(super) struct Macro {
    pub span: Span,
    pub params: Option<Vec<SmolStr>>,
    pub body: Vec<Token>,
}

impl Macro {
    fn is_same_as(&self, other: &Macro) -> bool {
        let spelling = |body: &[Token]| -> Vec<_> {
            body.iter()
                .enumerate()
                .map(|(i, t)| (t.text.clone(), i > 0 && t.follows_space))
                .collect()
        };
        self.params == other.params && spelling(&self.body) == spelling(&other.body)
    }
}

/// The macros that are defined. They can carry over from one source to the next.
#[derive(Clone, Debug, Default)]
pub struct Macros(pub(super) FxHashMap<SmolStr, Arc<Macro>>);

pub(super) fn may_be_predefined(name: &str) -> bool {
    name.starts_with("__") || name.starts_with("GL_") || name == "VULKAN"
}

/// Reads `a, b)` and returns the names and what follows.
fn parameters(tokens: &[Token]) -> Option<(Vec<SmolStr>, &[Token])> {
    let close = tokens.iter().position(|token| token.is(")"))?;
    let groups = tokens[..close].split(|token| token.is(",")).filter(|_| close > 0);
    let names = groups.map(|group| match group {
        [name] if name.kind == Kind::Word => Some(name.text.clone()),
        _ => None,
    });
    Some((names.collect::<Option<_>>()?, &tokens[close + 1..]))
}

impl Run<'_> {
    /// The value of a predefined macro that is used at `span`.
    pub(super) fn predefined(&mut self, name: &str, span: Span) -> Option<i64> {
        let dialect = self.out.dialect;
        match name {
            _ if !may_be_predefined(name) => None,
            "__LINE__" => {
                Some(self.sources.file_of(span).line(span.start) as i64 + self.frame().line_offset)
            }
            "__FILE__" => Some(self.frame().source_number),
            "__VERSION__" => Some(dialect.version().number().into()),
            "VULKAN" => dialect.is_vulkan().then_some(100),
            "GL_KHR_vulkan_glsl" => dialect.is_vulkan().then_some(1),

            _ => {
                let extension = Extension::from_name(name)
                    .is_some_and(|e| e.versions().contains(dialect.version()));
                let profile = PROFILE_MACROS
                    .iter()
                    .any(|(known, available)| *known == name && dialect.has(available));
                (extension || profile).then_some(1)
            }
        }
    }

    pub(super) fn is_defined(&mut self, name: &str) -> bool {
        self.macros.0.contains_key(name) || self.predefined(name, self.out.end).is_some()
    }

    /// Whether the shader may define or undefine this name.
    fn may_change(&mut self, name: &Token) -> bool {
        let text = name.text.as_str();
        let reason = match text {
            "defined" => "it is an operator of the preprocessor",
            _ if text.starts_with("GL_") => "names that start with `GL_` are reserved",
            _ if self.predefined(text, name.span).is_some() => "it is predefined",
            _ => return true,
        };
        self.diagnostics.error(
            codes::MACRO,
            name.span,
            format!("`{text}` cannot be defined or undefined: {reason}"),
        );
        false
    }

    pub(super) fn define(&mut self, line: &[Token], span: Span) {
        let (name, params, body) = match line {
            [name, open, rest @ ..]
                if name.kind == Kind::Word && open.is("(") && !open.follows_space =>
            {
                let Some((params, body)) = parameters(rest) else {
                    return self.malformed(span, "#define NAME(PARAMETER, ...) TEXT");
                };
                (name, Some(params), body)
            }
            [name, body @ ..] if name.kind == Kind::Word => (name, None, body),
            _ => return self.malformed(span, "#define NAME TEXT"),
        };
        let mut sorted = params.clone().unwrap_or_default();
        sorted.sort();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            self.diagnostics.error(
                codes::MACRO,
                span,
                format!("the parameter `{}` appears twice", pair[0]),
            );
        }
        if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|t| t.is("##"))
        {
            self.diagnostics.error(codes::MACRO, paste.span, "`##` needs a token on each side");
            return;
        }
        if let Some(hash) = body.iter().find(|token| token.is("#") && params.is_some()) {
            self.diagnostics.error(
                codes::MACRO,
                hash.span,
                "GLSL has no strings, so no `#` operator",
            );
        }
        if !self.may_change(name) {
            return;
        }
        let new = Arc::new(Macro { span: name.span, params, body: body.to_vec() });
        if let Some(old) = self.macros.0.insert(name.text.clone(), new.clone())
            && !old.is_same_as(&new)
        {
            let message = format!("the macro `{}` is already defined differently", name.text);
            self.diagnostics
                .error(codes::MACRO, name.span, message)
                .label(old.span, "first defined here");
        }
    }

    pub(super) fn undefine(&mut self, line: &[Token], span: Span) {
        match line {
            [name] if name.kind == Kind::Word => {
                if self.may_change(name) {
                    self.macros.0.remove(&name.text);
                }
            }
            _ => self.malformed(span, "#undef NAME"),
        }
    }
}
