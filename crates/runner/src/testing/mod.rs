//! The command `test`: finds tests, runs them side by side, and reports them in a stable order.

mod directive;
mod discover;
mod report;
mod snapshot;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use discover::{Job, Test};

use crate::cli::args::{self, Format};
use crate::cli::output::Response;
use crate::cli::walk;
use crate::progress::Progress;
use crate::{Compiler, Error, Function, Inputs, Outcome, Result, Undefined, codes, shader_test};

const WATCH_INTERVAL: Duration = Duration::from_millis(250);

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

fn run_once(args: &args::Test, format: Format) -> Result<Response> {
    let compiler = args
        .language
        .apply(Compiler::new().undefined(Undefined::Error).testing(), Path::new(""))?;
    let (compiler, inputs) = args.running.apply(compiler, Inputs::new());
    let (runner, started) = (Runner { compiler, inputs, updates: args.update }, Instant::now());
    let files = walk::find(&roots(args), discover::may_hold_tests)?;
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
    let mut response = report::respond(&finished, started.elapsed(), format);
    response.diagnostics.extend(unused);
    if let Some(Err(error)) = args.junit.as_ref().map(|path| report::write_junit(&finished, path)) {
        response.fail(error);
    }
    Ok(response)
}

/// When each file that a test could depend on last changed. Those that runs write are left out.
fn stamps(args: &args::Test) -> Vec<(Option<SystemTime>, PathBuf)> {
    let is_input = |path: &Path| {
        !snapshot::is_leftover(path)
            && args.junit.as_ref().is_none_or(|report| report.file_name() != path.file_name())
    };
    let near = roots(args).into_iter().map(|root| {
        if root.is_dir() {
            root
        } else {
            root.parent().map_or(".".into(), |folder| folder.join("."))
        }
    });
    let files = walk::find(&near.collect::<Vec<_>>(), is_input).unwrap_or_default();
    files
        .into_iter()
        .map(|path| (path.metadata().and_then(|data| data.modified()).ok(), path))
        .collect()
}

pub fn command(args: &args::Test, format: Format) -> Result<Response> {
    if !args.watch {
        return run_once(args, format);
    }
    loop {
        let before = stamps(args);
        run_once(args, format).unwrap_or_else(Response::from).emit(format);
        while stamps(args) == before {
            std::thread::sleep(WATCH_INTERVAL);
        }
    }
}
