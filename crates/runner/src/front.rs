//! Takes sources through the preprocessor, the parser, the checker and the linker.

use std::sync::Arc;

use glslrun_eval::link::{self, Completeness};
use glslrun_eval::{Mode, Module};
use glslrun_parser::limits::SOURCE_BYTES;
use glslrun_parser::{
    self as parser, Diagnostics, Extension, ExtensionSet, Form, Includes, Macros, Preprocessor,
    Profile, Settings, Severity, SourceMap, Span, Stage, Version,
};

use crate::allow::Allowances;
use crate::{Compiler, Diagnostic, Outcome, Result, Source, codes, shadertoy};

/// Enough for a syntax tree as deep as the parser allows, even in a debug build.
const STACK_BYTES: usize = 192 << 20;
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
        }
    }

    fn last(&self) -> &Part<'s> {
        self.parts.last().expect("a request has a part")
    }

    fn is_snippet(&self) -> bool {
        self.last().form == Form::Snippet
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
        let source = request.last().source;
        let is_open = request.profile.is_none()
            && !request.is_snippet()
            && parser::version_line(&source.text).is_none();
        on_large_stack(|| {
            match request.stage == Stage::Fragment
                && !request.is_snippet()
                && shadertoy::is_shadertoy(source)
            {
                true => self.add_shadertoy(compiler, request),
                false if is_open => self.add_guessing(compiler, request),
                false => self.add_in_any_api(
                    compiler,
                    request,
                    request.profile.unwrap_or(Profile::core(Version::NEWEST)),
                ),
            }
        });
    }

    /// The first of some attempts that adds no error, or else the one that adds the fewest.
    fn best<T>(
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

    /// Surrounds `mainImage` as Shadertoy does. Libraries, or else a file `common.glsl` beside it,
    /// stand for the Common tab.
    fn add_shadertoy(&mut self, compiler: &Compiler, request: &Request) {
        let source = request.last().source;
        let beside = shadertoy::COMMON_FILES
            .iter()
            .filter(|name| compiler.libraries.is_empty() && !source.text.contains(**name));
        let beside = beside.into_iter().find_map(|name| {
            compiler.includes().open(&format!("./{name}"), true, &source.name).ok()
        });
        let beside = beside
            .map(|file| Source::new(file.name.replace("/./", "/"), file.text))
            .filter(|file| !shadertoy::is_shadertoy(file));
        let own: Vec<_> = compiler.libraries.iter().chain(&beside).chain([source]).collect();
        let words: Vec<_> = own.iter().flat_map(|source| parser::words(&source.text)).collect();
        let declared = parser::version_line(&source.text)
            .and_then(Result::ok)
            .filter(|_| !request.overrides_version);
        let profiles = declared
            .or(request.profile)
            .map_or(shadertoy::GUESSES.map(profile).into(), |known| vec![known]);
        let attempt = |front: &mut Front, &(profile, cubes): &(Profile, [bool; 4])| {
            let [prelude, main] = shadertoy::surroundings(&words, cubes);
            let parts = [&prelude].into_iter().chain(own.iter().copied()).chain([&main]);
            let parts = parts.map(|source| Part { source, form: Form::Shader }).collect();
            front.add_as(compiler, &Request { parts, ..request.clone() }, profile);
        };
        // Only the shader's use of a channel tells what is bound to it.
        let is_possible = |set: &usize| {
            (0..4).all(|n| set >> n & 1 == 0 || words.contains(&shadertoy::CHANNELS[n]))
        };
        let cubes = (0..16).filter(is_possible).map(|set| [0, 1, 2, 3].map(|n| set >> n & 1 != 0));
        let (front, (profile, _)) = self.best(
            profiles.iter().flat_map(|&profile| cubes.clone().map(move |cubes| (profile, cubes))),
            attempt,
        );
        *self = front;
        let common =
            beside.as_ref().map(|file| format!(", after `{}`", file.name)).unwrap_or_default();
        if profiles.len() > 1 || beside.is_some() {
            let message =
                format!("`{}` is read as a Shadertoy shader in {profile}{common}", source.name);
            self.diagnostics.warning(codes::GUESSED_VERSION, None, message).severity =
                Severity::Note;
        }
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

    fn add_as(&mut self, compiler: &Compiler, request: &Request, profile: Profile) {
        let Front { sources, modules, diagnostics } = self;
        let (includes, mut extensions) = (compiler.includes(), request.extensions);
        extensions.set(Extension::KHR_vulkan_glsl, request.api == Some(Api::Vulkan));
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
            let preprocessor =
                Preprocessor { sources, includes: &includes, macros: &mut macros, diagnostics };
            let Some(unit) = preprocessor
                .run(file, settings)
                .and_then(|text| parser::parse(text, part.form, diagnostics))
            else {
                return;
            };
            extensions = unit.dialect.extensions;
            units.extend((index >= usize::from(defined.is_some())).then_some(unit));
        }
        if diagnostics.gave_up() {
            return;
        }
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
        glslrun_eval::check(&mut modules[at], &units, mode, diagnostics);
    }

    pub fn link(&mut self, completeness: Completeness) {
        if !self.diagnostics.has_errors() {
            on_large_stack(|| link::link(&mut self.modules, completeness, &mut self.diagnostics));
        }
    }

    pub fn finish(mut self, compiler: &Compiler) -> Result<Outcome<(Vec<Module>, Arc<SourceMap>)>> {
        if compiler.lints && !self.diagnostics.has_errors() {
            on_large_stack(|| {
                self.modules.iter().for_each(|module| {
                    glslrun_eval::warn_of_undefined_constants(module, &mut self.diagnostics)
                })
            });
        }
        let (allowances, sources) =
            (Allowances::new(&compiler.allowed, &self.sources), Arc::new(self.sources));
        let all = self
            .diagnostics
            .into_sorted()
            .into_iter()
            .map(|inner| Diagnostic::new(inner, &sources));
        let diagnostics = all
            .filter(|diagnostic| diagnostic.is_error() || !allowances.silence(diagnostic))
            .collect();
        Outcome::new((self.modules, sources), diagnostics)
    }
}
