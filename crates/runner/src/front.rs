//! Takes sources through the preprocessor, the parser, the checker and the linker.

use std::sync::Arc;

use glslrun_eval::link::{self, Completeness};
use glslrun_eval::{Mode, Module};
use glslrun_parser::limits::SOURCE_BYTES;
use glslrun_parser::{
    self as parser, Diagnostics, ExtensionSet, Form, Macros, Preprocessor, Profile, Settings,
    Severity, SourceMap, Span, Stage, Version,
};

use crate::source::FileIncludes;
use crate::{Compiler, Diagnostic, Outcome, Result, Source, codes};

/// Enough for a syntax tree as deep as the parser allows, even in a debug build.
const STACK_BYTES: usize = 192 << 20;

/// What a source without `#version` is tried as, in this order.
const GUESSES: [&str; 6] = ["460", "460compatibility", "330compatibility", "110", "320es", "100"];
/// What drivers take it for.
const DRIVER_DEFAULTS: [&str; 2] = ["110", "100"];

/// One shader. Its parts share macros and a scope, as if each included the ones before it.
#[derive(Clone)]
pub(crate) struct Part<'s> {
    pub source: &'s Source,
    pub form: Form,
}

#[derive(Clone)]
pub(crate) struct Request<'s> {
    pub parts: Vec<Part<'s>>,
    pub stage: Stage,
    pub mode: Mode,
    /// The version of a part that has no `#version`. Without it, one is guessed.
    pub profile: Option<Profile>,
    pub overrides_version: bool,
    pub extensions: ExtensionSet,
}

impl<'s> Request<'s> {
    pub fn new(source: &'s Source, stage: Stage, compiler: &Compiler) -> Request<'s> {
        Request {
            parts: vec![Part { source, form: Form::Shader }],
            stage,
            mode: Mode { has_assertions: compiler.is_testing, ..Mode::default() },
            profile: compiler.version.map(|version| version.0),
            overrides_version: false,
            extensions: ExtensionSet::default(),
        }
    }
}

/// The shaders checked so far.
#[derive(Clone, Default)]
pub(crate) struct Front {
    pub sources: SourceMap,
    pub modules: Vec<Module>,
    pub diagnostics: Diagnostics,
}

pub(crate) fn profile(key: &str) -> Profile {
    key.parse().expect("the version exists")
}

/// Runs `work` where deep trees cannot overflow the stack, whatever thread this is.
pub(crate) fn on_large_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

impl Front {
    pub fn add(&mut self, compiler: &Compiler, request: &Request) {
        let has_version = |part: &Part| parser::has_version_line(&part.source.text);
        let is_open = request.profile.is_none()
            && !request.mode.is_snippet
            && !request.parts.iter().any(has_version);
        on_large_stack(|| match is_open {
            true => self.add_guessing(compiler, request),
            false => self.add_as(
                compiler,
                request,
                request.profile.unwrap_or(Profile::core(Version::NEWEST)),
            ),
        });
    }

    /// Takes the first version that accepts the shader, or else the one with the fewest errors.
    fn add_guessing(&mut self, compiler: &Compiler, request: &Request) {
        let attempt = |key: &str| {
            let mut front = self.clone();
            front.add_as(compiler, request, profile(key));
            front
        };
        let (before, mut best) = (self.diagnostics.error_count(), None::<(Front, &str)>);
        for key in GUESSES {
            let front = attempt(key);
            let (errors, gave_up) = (front.diagnostics.error_count(), front.diagnostics.gave_up());
            if best.as_ref().is_none_or(|(best, _)| errors < best.diagnostics.error_count()) {
                best = Some((front, key));
            }
            if errors == before || gave_up {
                break;
            }
        }
        let (mut front, key) = best.expect("there is a guess");
        let is_program = front
            .modules
            .iter()
            .any(|module| module.stage == request.stage && module.main().is_some());
        let is_accepted = front.diagnostics.error_count() == before;
        let drivers_refuse = is_program
            && is_accepted
            && DRIVER_DEFAULTS.iter().all(|key| attempt(key).diagnostics.error_count() > before);
        let name = &request.parts[request.parts.len() - 1].source.name;
        let note = front.diagnostics.warning(
            codes::GUESSED_VERSION,
            None,
            format!("`{name}` has no `#version`, so it is read as {}", profile(key)),
        );
        if drivers_refuse {
            note.note("a driver would read it as GLSL 1.10 or GLSL ES 1.00, and refuse it");
        } else {
            note.severity = Severity::Note;
        }
        *self = front;
    }

    fn add_as(&mut self, compiler: &Compiler, request: &Request, profile: Profile) {
        let Front { sources, modules, diagnostics } = self;
        let includes = FileIncludes {
            folders: &compiler.include_folders,
            confinement: compiler.confinement.as_deref(),
        };
        let (mut macros, mut units, definitions) =
            (Macros::default(), Vec::new(), compiler.definitions());
        let defined = definitions.as_ref().map(|source| Part { source, form: Form::Shader });
        for (index, part) in defined.iter().chain(&request.parts).enumerate() {
            if sources.size() + part.source.text.len() > SOURCE_BYTES {
                diagnostics.error(
                    codes::LIMIT,
                    None,
                    format!("the sources are larger than {} MiB", SOURCE_BYTES >> 20),
                );
                return;
            }
            let file = sources.add(&part.source.name, &part.source.text, None);
            let settings = Settings {
                overrides_version: request.overrides_version,
                extensions: request.extensions,
                late_extensions: part.form == Form::Snippet,
                ..Settings::new(request.stage, profile)
            };
            let preprocessor =
                Preprocessor { sources, includes: &includes, macros: &mut macros, diagnostics };
            let Some(unit) = preprocessor
                .run(file, settings)
                .and_then(|text| parser::parse(text, part.form, diagnostics))
            else {
                return;
            };
            units.extend((index >= usize::from(defined.is_some())).then_some(unit));
        }
        if diagnostics.gave_up() {
            return;
        }
        let at = modules.partition_point(|module| module.stage < request.stage);
        if modules.get(at).is_none_or(|module| module.stage != request.stage) {
            modules.insert(at, Module::new(request.stage));
        }
        glslrun_eval::check(&mut modules[at], &units, request.mode, diagnostics);
    }

    pub fn link(&mut self, completeness: Completeness) {
        if !self.diagnostics.has_errors() {
            on_large_stack(|| link::link(&mut self.modules, completeness, &mut self.diagnostics));
        }
    }

    pub fn finish(self, compiler: &Compiler) -> Result<Outcome<(Vec<Module>, Arc<SourceMap>)>> {
        let sources = Arc::new(self.sources);
        let all = self
            .diagnostics
            .into_sorted()
            .into_iter()
            .map(|inner| Diagnostic::new(inner, &sources));
        let diagnostics = all
            .filter(|diagnostic| diagnostic.is_error() || !compiler.silences(diagnostic))
            .collect();
        Outcome::new((self.modules, sources), diagnostics)
    }
}

/// Whether a comment such as `// glslrun-allow: RULE, RULE` silences `rule` at `span`. It covers
/// its own line and, if it stands alone, the next. `glslrun-allow-file:` covers the whole file.
pub(crate) fn comment_allows(sources: &SourceMap, span: Span, rule: &str) -> bool {
    let names = |text: &str| text.split([',', ' ', '\t', '*']).any(|name| name == rule);
    let allows = |line: &str, marker| line.split_once(marker).is_some_and(|(_, list)| names(list));
    let file = sources.file_of(span);
    let line = |number: usize| &file.text[file.line_range(number)];
    let number = file.line(span.start);
    let above =
        (number > 1).then(|| line(number - 1)).filter(|above| above.trim_start().starts_with('/'));
    let for_file = file
        .text
        .split("glslrun-allow-file:")
        .skip(1)
        .any(|rest| names(rest.lines().next().unwrap_or_default()));
    for_file || above.into_iter().chain([line(number)]).any(|line| allows(line, "glslrun-allow:"))
}
