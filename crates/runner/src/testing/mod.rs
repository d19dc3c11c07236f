//! The command `test`: finds tests, runs them side by side, and reports them in a stable order.

mod directive;
mod discover;
mod report;
mod snapshot;
mod watch;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use discover::{Job, Test};

use crate::cli::args::{self, Format};
use crate::cli::output::Response;
use crate::cli::walk;
use crate::progress::Progress;
use crate::{Compiler, Error, Function, Inputs, Outcome, Result, Undefined, codes, shader_test};

/// How a test passed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    AsBefore,
    Updated,
}

struct Finished {
    test: Test,
    result: Result<Outcome<Pass>>,
    duration: Duration,
}

struct Runner {
    compiler: Compiler,
    inputs: Inputs,
    updates: bool,
}

impl Runner {
    fn run(&self, test: &Test) -> Result<Outcome<Pass>> {
        match &test.job {
            Job::Broken(error) => Err(error.clone()),
            Job::Unit(shader, id, warnings) => {
                let function = Function::new(&shader.program, 0, *id, &self.inputs)?;
                Outcome::new((), warnings.clone())?
                    .and_then(|()| Ok(function.call(&[])?.map(|_| Pass::AsBefore)))
            }
            Job::Snapshot(directive) => directive.run(self),
            Job::Script(source) => {
                Ok(shader_test::run(source, &self.compiler, self.inputs.budget)?
                    .map(|()| Pass::AsBefore))
            }
        }
    }
}

fn roots(args: &args::Test) -> Vec<PathBuf> {
    if args.paths.is_empty() { vec![".".into()] } else { args.paths.clone() }
}

fn compiler(args: &args::Test) -> Result<Compiler> {
    args.language.apply(Compiler::new().undefined(Undefined::Error).testing(), Path::new(""))
}

fn run_once(args: &args::Test, format: Format) -> Result<Response> {
    let (compiler, inputs) = args.running.apply(compiler(args)?, Inputs::new());
    let (runner, started) = (Runner { compiler, inputs, updates: args.update }, Instant::now());
    let files = walk::find(&roots(args), discover::may_hold_tests).map_err(|error| {
        let is_word =
            |path: &PathBuf| !path.exists() && !path.to_string_lossy().contains(['.', '/']);
        match args.paths.iter().find(|path| is_word(path)) {
            Some(word) => {
                error.help(format!("`--filter {}` chooses tests by name", word.display()))
            }
            None => error,
        }
    })?;
    let mut tests: Vec<Test> = args
        .running
        .threads
        .each(files, |path| discover::tests_in(&path, &runner.compiler))
        .into_iter()
        .flatten()
        .collect();
    let unused = snapshot::unused(&roots(args), &tests)?;
    tests.retain(|test| args.filter.as_ref().is_none_or(|filter| test.matches(filter)));
    if tests.is_empty() {
        let error = Error::new(
            codes::USAGE,
            args.filter.as_ref().map_or("no test was found".into(), |filter| {
                format!("no test's name contains `{filter}`")
            }),
        );
        return Err(error.help("a test is a `void test_*()` function, a `// glslrun-snapshot NAME: ...` comment, or a `.shader_test` file").after(&unused));
    }
    let [share, shares] = args.shard.unwrap_or([1, 1]);
    let tests: Vec<_> = tests.into_iter().skip(share - 1).step_by(shares).collect();
    if args.list {
        return Ok(report::list(&tests));
    }
    let progress = Progress::new(tests.len());
    let finished = args.running.threads.each(tests, |test| {
        let started = Instant::now();
        let result = runner.run(&test);
        progress.advance();
        Finished { test, result, duration: started.elapsed() }
    });
    drop(progress);
    if format != Format::Json {
        // The list comes first, so that the failures stay on the screen above the totals.
        report::statuses(&finished).emit(format);
    }
    let mut response = report::respond(&finished, started.elapsed(), format);
    response.diagnostics.extend(unused);
    if let Some(Err(error)) = args.junit.as_ref().map(|path| report::write_junit(&finished, path)) {
        response.fail(error);
    }
    Ok(response)
}

pub fn command(args: &args::Test, format: Format) -> Result<Response> {
    if !args.watch {
        return run_once(args, format);
    }
    loop {
        let watcher = watch::Watcher::new(args, &compiler(args).unwrap_or_default());
        run_once(args, format).unwrap_or_else(Response::from).emit(format);
        // There is nowhere to report a failure to write to standard error.
        _ = writeln!(std::io::stderr(), "waiting for a change; Ctrl-C stops\n");
        watcher.wait();
    }
}
