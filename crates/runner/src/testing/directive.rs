//! The comments that declare snapshots.
//!
//! ```text
//! // glslrun-snapshot NAME: run [FILE...] [FLAG...]
//! // glslrun-snapshot NAME: eval [FLAG... --] SNIPPET
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Parser;
use glslrun_parser::{Diagnostic as Inner, SourceMap, Span};

use super::snapshot::{Content, Snapshot};
use super::{Pass, Runner};
use crate::cli::args::{Eval, Run};
use crate::cli::run::{self, Product};
use crate::{Diagnostic, Error, Outcome, Result, Source, codes};

const MARKER: &str = "glslrun-snapshot";
const NAME_BYTES: usize = 100;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, disable_help_subcommand = true)]
struct Line {
    #[command(subcommand)]
    action: Action,
    /// How far a number or a colour channel may be from the stored one.
    #[arg(long, global = true, default_value_t = 0.0)]
    tolerance: f64,
}

#[derive(clap::Subcommand)]
enum Action {
    Run(Box<Run>),
    Eval(Box<Eval>),
}

pub struct Directive {
    pub snapshot: Snapshot,
    action: Action,
    folder: PathBuf,
    span: Span,
    sources: Arc<SourceMap>,
}

/// The words of a directive, with its own file among them.
fn words(command: &str, file: &str) -> Option<Vec<String>> {
    let (verb, rest) = command
        .split_once(char::is_whitespace)
        .map_or((command, ""), |(verb, rest)| (verb, rest.trim()));
    let own = format!("./{file}");
    if verb != "eval" {
        return Some([vec![verb.into(), own], shlex::split(rest)?].concat());
    }
    let has_flags = rest.starts_with('-') && rest.contains(" -- ");
    let (flags, snippet) = rest.split_once(" -- ").filter(|_| has_flags).unwrap_or(("", rest));
    Some(
        [
            vec![verb.into(), "--with".into(), own],
            shlex::split(flags)?,
            vec!["--".into(), snippet.into()],
        ]
        .concat(),
    )
}

fn parse(command: &str, file: &str) -> Result<Line, String> {
    let words = words(command, file).ok_or("a quote is not closed")?;
    let line = Line::try_parse_from(words).map_err(|error| {
        error
            .render()
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ")
            .to_owned()
    })?;
    match &line.action {
        _ if line.tolerance.is_nan() || line.tolerance < 0.0 => {
            Err("a tolerance cannot be negative".into())
        }
        Action::Run(run) if run.output.is_some() || run.mark.is_some() => {
            Err("a snapshot chooses its own file, so it takes no `--output` or `--mark`".into())
        }
        Action::Eval(eval) if ["", "-"].contains(&eval.snippet.as_str()) => {
            Err("`eval` needs a snippet".into())
        }
        _ => Ok(line),
    }
}

/// Each directive of a file, by name.
pub fn find(path: &Path, source: &Source) -> Vec<(String, Result<Directive>)> {
    if !source.text.contains(MARKER) {
        return Vec::new();
    }
    let mut sources = SourceMap::default();
    let id = sources.add(&source.name, &source.text, None);
    let (file, sources) = (sources.get(id).clone(), Arc::new(sources));
    let (folder, file_name) = (
        path.parent().unwrap_or(Path::new("")),
        path.file_name().unwrap_or_default().to_string_lossy(),
    );
    let (mut found, mut start): (Vec<(String, Result<Directive>)>, _) = (Vec::new(), file.start);
    for line in file.text.split_inclusive('\n') {
        let span = Span::new(
            start + (line.len() - line.trim_start().len()) as u32,
            start + line.trim_end().len() as u32,
        );
        start += line.len() as u32;
        let Some(rest) = line
            .trim()
            .strip_prefix("//")
            .and_then(|comment| comment.trim_start().strip_prefix(MARKER))
        else {
            continue;
        };
        let (name, command) = rest
            .split_once(':')
            .map_or((rest.trim(), ""), |(name, command)| (name.trim(), command.trim()));
        let is_plain = (1..=NAME_BYTES).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let line = match () {
            () if !is_plain || command.is_empty() => Err(format!(
                "expected `// {MARKER} NAME: run ...` or `... eval ...`, with a name of letters, digits, `_` and `-`"
            )),
            () if found.iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) => {
                Err(format!("this file already has a snapshot `{name}`"))
            }
            () => parse(command, &file_name),
        };
        let directive = line.map(|Line { action, tolerance }| {
            let snapshot = Snapshot::new(folder, &file_name, name, command, tolerance);
            Directive { snapshot, action, folder: folder.into(), span, sources: sources.clone() }
        });
        let invalid = |message| {
            Error::from_all(vec![Diagnostic::new(
                Inner::error(codes::USAGE, span, message),
                &sources,
            )])
        };
        found.push((name.to_owned(), directive.map_err(invalid)));
    }
    found
}

impl Directive {
    fn content(&self, runner: &Runner) -> Result<Outcome<Content>> {
        let (compiler, inputs) =
            (runner.compiler.clone().allow(codes::GUESSED_VERSION.name), runner.inputs.clone());
        Ok(match &self.action {
            Action::Eval(eval) => run::eval(eval, compiler, inputs, &self.folder)?
                .map(|value| Content::Text(value.annotated())),
            Action::Run(args) => {
                run::run(args, compiler, inputs, &self.folder)?.map(|product| match product {
                    Product::Image(image) => Content::Image(image),
                    Product::Memory(memory) if memory.values().is_empty() => {
                        memory.first_image().map_or(Content::Text(String::new()), Content::Image)
                    }
                    product => Content::Text(product.text()),
                })
            }
        })
    }

    pub(super) fn run(&self, runner: &Runner) -> Result<Outcome<Pass>> {
        self.content(runner)?.and_then(|content| {
            let pass = self.snapshot.check(&content, runner.updates).map_err(|mut error| {
                let own =
                    error.diagnostics.iter_mut().filter(|diagnostic| diagnostic.span().is_none());
                own.for_each(|diagnostic| {
                    (diagnostic.inner.span, diagnostic.sources) =
                        (Some(self.span), self.sources.clone())
                });
                error
            })?;
            Outcome::new(pass, Vec::new())
        })
    }
}
