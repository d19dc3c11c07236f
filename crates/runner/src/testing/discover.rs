//! The tests that one file holds.

use std::path::{Path, PathBuf};

use glslrun_eval::link::Completeness;
use glslrun_eval::{FunctionId, Type};
use glslrun_parser::Diagnostic as Inner;

use super::directive::{self, Directive};
use crate::cli::walk;
use crate::front::{Front, Request};
use crate::{Compiler, Diagnostic, Error, Result, Shader, Source, Stage, codes, files};

pub enum Job {
    /// A function, with the warnings of its file if it is the first.
    Unit(Shader, FunctionId, Vec<Diagnostic>),
    Snapshot(Box<Directive>),
    Script(Source),
    /// A file that cannot be read or compiled, or a malformed directive.
    Broken(Error),
}

pub struct Test {
    pub path: PathBuf,
    /// Empty if the test is the whole file.
    pub name: String,
    pub job: Job,
}

impl Test {
    pub fn full_name(&self) -> String {
        format!(
            "{}{}{}",
            self.path.display(),
            if self.name.is_empty() { "" } else { "::" },
            self.name
        )
    }

    /// A broken file may hide tests of any name, so it is never filtered out.
    pub fn hides_others(&self) -> bool {
        matches!(self.job, Job::Broken(_)) && self.name.is_empty()
    }
}

fn is_script(path: &Path) -> bool {
    files::extension(path) == "shader_test"
}

pub fn may_hold_tests(path: &Path) -> bool {
    walk::is_shader(path) || is_script(path)
}

/// A file whose stage nothing gives is a fragment shader.
pub fn check(source: &Source, compiler: &Compiler) -> Front {
    let stage = source.find_stage(compiler.stage).unwrap_or(Stage::Fragment);
    let mut front = Front::default();
    front.add(compiler, &Request::new(source, stage.inner(), compiler));
    front
}

/// The `test_` functions that a file defines itself. Those that it includes belong to their files.
fn unit_tests(source: &Source, compiler: &Compiler) -> Result<Vec<(String, Job)>> {
    let words = glslrun_parser::words(&source.text);
    if !words.iter().any(|word| word.starts_with("test_")) {
        return Ok(Vec::new());
    }
    let compiled = compiler.build(check(source, compiler), Completeness::Fragmentary)?;
    let (program, mut warnings) = (&compiled.value.program, compiled.diagnostics);
    warnings.retain(|warning| warning.inner.code != codes::GUESSED_VERSION);
    let own = program.modules[0].definitions().filter(|(_, f)| {
        f.name.starts_with("test_") && program.sources.file_of(f.span).name == source.name
    });
    let mut tests: Vec<_> = own
        .filter(|(_, function)| function.returns == Type::Void || function.params.is_empty())
        .collect();
    tests.sort_by_key(|(_, function)| function.span);
    let job = |id, function: &glslrun_eval::Function| match function.returns == Type::Void
        && function.params.is_empty()
    {
        true => Job::Unit(compiled.value.clone(), id, Vec::new()),
        false => Job::Broken(program.fail(Inner::error(
            glslrun_eval::codes::DECLARATION,
            function.span,
            format!("a test is declared as `void {}()`", function.name),
        ))),
    };
    let mut jobs: Vec<_> = tests
        .into_iter()
        .map(|(id, function)| (function.name.to_string(), job(id, function)))
        .collect();
    if let Some((_, Job::Unit(_, _, first))) = jobs.first_mut() {
        *first = warnings;
    }
    Ok(jobs)
}

pub fn tests_in(path: &Path, compiler: &Compiler) -> Vec<Test> {
    let whole = |job| vec![(String::new(), job)];
    let jobs = match Source::read(path) {
        Err(error) => whole(Job::Broken(error)),
        Ok(source) if is_script(path) => whole(Job::Script(source)),
        Ok(source) => {
            let snapshots = directive::find(path, &source).into_iter().map(|(name, found)| {
                (name, found.map_or_else(Job::Broken, |own| Job::Snapshot(own.into())))
            });
            unit_tests(&source, compiler)
                .unwrap_or_else(|error| whole(Job::Broken(error)))
                .into_iter()
                .chain(snapshots)
                .collect()
        }
    };
    jobs.into_iter().map(|(name, job)| Test { path: path.to_owned(), name, job }).collect()
}
