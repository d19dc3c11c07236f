//! Takes sources through the preprocessor, the parser, the checker and the linker.

use std::sync::Arc;

use glslrun_eval::link::{self, Completeness};
use glslrun_eval::{Mode, Module, codes as eval_codes};
use glslrun_parser::ast::Unit;
use glslrun_parser::limits::SOURCE_BYTES;
use glslrun_parser::{
    self as parser, Diagnostics, Extension, ExtensionSet, Form, Macros, Preprocessor, Profile,
    Settings, Severity, SourceMap, Span, Stage, Version, with_stack_for,
};

use crate::allow::Allowances;
use crate::{Compiler, Diagnostic, Outcome, Result, Source, codes, shadertoy};

/// What a source without `#version` is tried as, in this order.
const GUESSES: [&str; 6] = ["460", "460compatibility", "330compatibility", "110", "320es", "100"];
/// What drivers take it for.
const DRIVER_DEFAULTS: [&str; 2] = ["110", "100"];

/// One source of a shader. Parts share macros and a scope, as if each included the ones before it.
#[derive(Clone)]
pub(crate) struct Part<'s> {
    pub source: &'s Source,
    pub form: Form,
}

/// The rules that apply besides those of the version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    OpenGl,
    WebGl,
    Vulkan,
}

#[derive(Clone)]
pub(crate) struct Request<'s> {
    pub parts: Vec<Part<'s>>,
    pub stage: Stage,
    /// Without it, OpenGL is tried first.
    pub api: Option<Api>,
    /// The version of a part that has no `#version`. Without it, one is guessed.
    pub profile: Option<Profile>,
    pub overrides_version: bool,
    pub extensions: ExtensionSet,
    pub memo: Option<&'s parser::Memo>,
}

impl<'s> Request<'s> {
    pub fn new(source: &'s Source, stage: Stage, compiler: &Compiler) -> Request<'s> {
        Request {
            parts: vec![Part { source, form: Form::Shader }],
            stage,
            api: compiler.is_vulkan.then_some(Api::Vulkan),
            profile: compiler.version.map(|version| version.0),
            overrides_version: false,
            extensions: ExtensionSet::default(),
            memo: None,
        }
    }

    pub fn last(&self) -> &Part<'s> {
        self.parts.last().expect("a request has a part")
    }

    pub fn is_snippet(&self) -> bool {
        self.last().form == Form::Snippet
    }
}

/// The shaders checked so far.
#[derive(Clone, Default)]
pub(crate) struct Front {
    pub sources: SourceMap,
    pub modules: Vec<Module>,
    pub diagnostics: Diagnostics,
    /// That of the deepest tree in the modules.
    pub depth: usize,
}

pub(crate) fn profile(key: &str) -> Profile {
    key.parse().expect("the version exists")
}

impl Front {
    pub fn add(&mut self, compiler: &Compiler, request: &Request) {
        with_stack_for(self.depth, || {
            let (before, source) = (self.diagnostics.iter().count(), request.last().source);
            if request.stage != Stage::Fragment {
                self.add_plain(compiler, request);
            } else if !request.is_snippet() && shadertoy::is_tab(source) {
                self.add_shadertoy(compiler, request);
            } else {
                self.add_plain_or_common(compiler, request);
            }
            if !request.overrides_version {
                self.blame_missing_extension(before);
            }
        });
    }

    pub(crate) fn add_plain(&mut self, compiler: &Compiler, request: &Request) {
        let is_open = request.profile.is_none()
            && !request.is_snippet()
            && parser::version_line(&request.last().source.text).is_none();
        let profile = request.profile.unwrap_or(Profile::core(Version::NEWEST));
        match is_open {
            true => self.add_guessing(compiler, request),
            false => self.add_in_any_api(compiler, request, profile),
        }
    }

    /// A name or a form that glslrun does not know may come from an extension that it lacks.
    fn blame_missing_extension(&mut self, skipped: usize) {
        let own = || self.diagnostics.iter().skip(skipped);
        let unknown = [eval_codes::UNDECLARED, eval_codes::LAYOUT, parser::codes::SYNTAX];
        let missing = own()
            .filter(|warning| warning.code == parser::codes::EXTENSION)
            .filter_map(|warning| Some((warning.span?, self.sources.text(warning.span?))))
            .find(|(_, name)| {
                Extension::is_registered(name) && Extension::from_name(name).is_none()
            });
        let has_unknown = own().any(|d| d.severity == Severity::Error && unknown.contains(&d.code));
        if let Some((span, name)) = missing.filter(|_| has_unknown && !self.diagnostics.gave_up()) {
            let message =
                format!("with `{name}`, the shader may be valid despite the errors below");
            self.diagnostics.error(parser::codes::UNSUPPORTED, span, message);
        }
    }

    /// The first of some attempts that adds no error, or else the one that adds the fewest.
    pub(crate) fn best<T>(
        &self,
        choices: impl IntoIterator<Item = T>,
        attempt: impl Fn(&mut Front, &T),
    ) -> (Front, T) {
        let mut best = None::<(Front, T)>;
        for choice in choices {
            let mut front = self.clone();
            attempt(&mut front, &choice);
            let (errors, gave_up) = (front.diagnostics.error_count(), front.diagnostics.gave_up());
            if best.as_ref().is_none_or(|(best, _)| errors < best.diagnostics.error_count()) {
                best = Some((front, choice));
            }
            if errors == self.diagnostics.error_count() || gave_up {
                break;
            }
        }
        best.expect("there is a choice")
    }

    fn add_guessing(&mut self, compiler: &Compiler, request: &Request) {
        let attempt =
            |front: &mut Front, key: &&str| front.add_in_any_api(compiler, request, profile(key));
        let is_accepted =
            |front: &Front| front.diagnostics.error_count() == self.diagnostics.error_count();
        let (mut front, key) = self.best(GUESSES, attempt);
        let is_program = front
            .modules
            .iter()
            .any(|module| module.stage == request.stage && module.main().is_some());
        let drivers_refuse = is_program
            && is_accepted(&front)
            && !is_accepted(&self.best(DRIVER_DEFAULTS, attempt).0);
        let message = format!(
            "`{}` has no `#version`, so it is read as {}",
            request.last().source.name,
            profile(key)
        );
        let note = front.diagnostics.warning(codes::GUESSED_VERSION, None, message);
        if drivers_refuse {
            note.note("a driver would read it as GLSL 1.10 or GLSL ES 1.00, and refuse it");
        } else {
            note.severity = Severity::Note;
        }
        *self = front;
    }

    /// Tries Vulkan if OpenGL refuses something that only Vulkan has.
    fn add_in_any_api(&mut self, compiler: &Compiler, request: &Request, profile: Profile) {
        let before = request.api.is_none().then(|| self.clone());
        self.add_as(compiler, request, profile);
        let refusals = |front: &Front| {
            front.diagnostics.errors().filter(|error| error.code == parser::codes::VULKAN).count()
        };
        if let Some(mut vulkan) = before.filter(|before| refusals(self) > refusals(before)) {
            vulkan.add_as(
                compiler,
                &Request { api: Some(Api::Vulkan), ..request.clone() },
                profile,
            );
            if vulkan.diagnostics.error_count() <= self.diagnostics.error_count() {
                *self = vulkan;
            }
        }
    }

    pub(crate) fn add_as(&mut self, compiler: &Compiler, request: &Request, profile: Profile) {
        let mut units = Vec::new();
        let is_whole = self.parse(compiler, request, profile, &mut units).is_some();
        self.depth = units.iter().map(|unit| unit.depth).fold(self.depth, usize::max);
        with_stack_for(self.depth, move || {
            if is_whole && !self.diagnostics.gave_up() {
                self.check(compiler, request, &units);
            }
        });
    }

    /// Adds a unit for each part. `None` if one could not be read to its end.
    fn parse(
        &mut self,
        compiler: &Compiler,
        request: &Request,
        profile: Profile,
        units: &mut Vec<Unit>,
    ) -> Option<()> {
        let Front { sources, diagnostics, .. } = self;
        let (includes, mut extensions) = (compiler.includes(), request.extensions);
        extensions.set(Extension::KHR_vulkan_glsl, request.api == Some(Api::Vulkan));
        let (mut macros, definitions) = (Macros::default(), compiler.definitions());
        let defined = definitions.as_ref().map(|source| Part { source, form: Form::Shader });
        for (index, part) in defined.iter().chain(&request.parts).enumerate() {
            if sources.size() + part.source.text.len() > SOURCE_BYTES {
                diagnostics.error(
                    codes::LIMIT,
                    None,
                    format!("the sources are larger than {} MiB", SOURCE_BYTES >> 20),
                );
                return None;
            }
            let file = sources.add(&part.source.name, &part.source.text, None);
            if compiler.lints && part.source.has_byte_order_mark {
                let start = sources.get(file).start;
                let warning = diagnostics.warning(
                    parser::codes::BYTE_ORDER_MARK,
                    Span::new(start, start),
                    "the file starts with a byte-order mark, which drivers refuse",
                );
                warning.help("save it as UTF-8 without one");
            }
            let settings = Settings {
                overrides_version: request.overrides_version,
                extensions,
                late_extensions: part.form == Form::Snippet,
                ..Settings::new(request.stage, profile)
            };
            let preprocessor = Preprocessor {
                sources,
                includes: &includes,
                macros: &mut macros,
                diagnostics,
                memo: request.memo,
            };
            let unit = parser::parse(
                preprocessor.run(file, settings)?,
                part.form,
                request.memo,
                diagnostics,
            )?;
            extensions = unit.dialect.extensions;
            units.extend((index >= usize::from(defined.is_some())).then_some(unit));
        }
        Some(())
    }

    fn check(&mut self, compiler: &Compiler, request: &Request, units: &[Unit]) {
        let Front { modules, diagnostics, .. } = self;
        let at = modules.partition_point(|module| module.stage < request.stage);
        if modules.get(at).is_none_or(|module| module.stage != request.stage) {
            modules.insert(at, Module::new(request.stage));
        }
        let mode = Mode {
            is_snippet: request.is_snippet(),
            has_assertions: compiler.is_testing,
            is_webgl: request.api == Some(Api::WebGl),
            heeds_precision: compiler.has_16_bit_mediump,
            specializations: &compiler.specializations,
        };
        glslrun_eval::check(&mut modules[at], units, mode, diagnostics);
    }

    pub fn link(&mut self, completeness: Completeness) {
        if !self.diagnostics.has_errors() {
            with_stack_for(self.depth, || {
                link::link(&mut self.modules, completeness, &mut self.diagnostics)
            });
        }
    }

    pub fn finish(mut self, compiler: &Compiler) -> Result<Outcome<(Vec<Module>, Arc<SourceMap>)>> {
        if compiler.lints && !self.diagnostics.has_errors() {
            with_stack_for(self.depth, || {
                self.modules.iter().for_each(|module| {
                    glslrun_eval::warn_of_undefined_constants(module, &mut self.diagnostics)
                })
            });
        }
        let (allowances, sources) =
            (Allowances::new(&compiler.allowed, &self.sources), Arc::new(self.sources));
        let all = self
            .diagnostics
            .into_sorted(&sources)
            .into_iter()
            .map(|inner| Diagnostic::new(inner, &sources));
        let diagnostics = all
            .filter(|diagnostic| diagnostic.is_error() || !allowances.silence(diagnostic))
            .collect();
        Outcome::new((self.modules, sources), diagnostics)
    }
}
