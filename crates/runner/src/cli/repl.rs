//! The command `repl`.
//!
//! It keeps the entries that declare or change something, and runs them again before each new one.
//! Runs repeat exactly, so that is the same as keeping their variables.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use glslrun_eval::builtins;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

use super::args::{Format, Repl};
use super::output::Response;
use super::run::{respond_with_value, specialized};
use crate::{
    Compiler, Diagnostic, Error, Inputs, Outcome, Result, Source, Value, codes, reference,
};

const HISTORY_FILE: &str = ".glslrun_history";
const HELP: &str = "\
Enter declarations, statements or an expression. An open bracket continues on the next line.
  :version V   switch to another version, such as 330 or 300es
  :binary      show integers in binary too, or stop doing so
  :doc NAME    explain a built-in or a diagnostic
  :list        show what has been kept
  :reset       forget it
  :quit        leave, as Ctrl-D does
";

struct Session {
    compiler: Compiler,
    inputs: Inputs,
    kept: Vec<Source>,
    /// What the kept entries had to say, which is not said again.
    said: Vec<String>,
    entries: usize,
    shows_binary: bool,
    format: Format,
}

/// Each integer of a value, with its bits in groups of eight.
fn binary(value: &Value) -> String {
    let integers =
        value.ty.flatten().into_iter().zip(&value.bits).filter(|(scalar, _)| scalar.is_integer());
    let line = |bytes: &[u8]| {
        format!(
            "// {}\n",
            bytes.iter().map(|byte| format!("{byte:08b}")).collect::<Vec<_>>().join(" ")
        )
    };
    integers
        .map(|(scalar, bits)| line(&bits.to_be_bytes()[8 - 4 * scalar.words() as usize..]))
        .collect()
}

impl Session {
    /// Also says whether the last source calls a function of the session.
    fn run(&self, compiler: &Compiler, sources: &[Source]) -> Result<Outcome<(Value, bool)>> {
        let mut inputs = self.inputs.clone();
        specialized(compiler.clone(), &mut inputs, |compiler| compiler.snippet(sources))?.and_then(
            |shader| {
                let (program, words) =
                    (&shader.program, glslrun_parser::words(&sources[sources.len() - 1].text));
                let calls = program.modules[0]
                    .definitions()
                    .any(|(_, function)| words.contains(&function.name.as_str()));
                // An input may be meant for a uniform that a later entry declares.
                let state = crate::device::state::State::new(program);
                inputs.given.retain(|(name, _)| {
                    state.find(program, name, None).is_some()
                        || state.find_block(program, name).is_some()
                });
                Ok(shader.evaluate(&inputs)?.map(|value| (value, calls)))
            },
        )
    }

    /// The kept entry that first declared what an error says is declared twice.
    fn outdated(&self, error: &Error) -> Option<usize> {
        let clash = error
            .diagnostics
            .iter()
            .find(|diagnostic| diagnostic.inner.code == glslrun_eval::codes::REDECLARED)?;
        let first = clash.sources.file_of(clash.inner.labels.first()?.0);
        self.kept.iter().position(|entry| entry.name == first.name)
    }

    fn enter(&mut self, text: &str) -> Result<Response> {
        self.entries += 1;
        let entry = Source::new(format!("<entry {}>", self.entries), text);
        let mut sources = [&self.kept[..], std::slice::from_ref(&entry)].concat();
        let mut outcome = self.run(&self.compiler, &sources);
        // A new declaration of a name takes the place of the old one.
        if let Some(index) = outcome.as_ref().err().and_then(|error| self.outdated(error)) {
            (sources[index], sources[self.kept.len()]) = (entry, Source::new("<entry>", ""));
            outcome = self.run(&self.compiler, &sources).or(outcome);
        }
        let is_new = |diagnostic: &Diagnostic| {
            diagnostic.is_error() || !self.said.contains(&diagnostic.to_string())
        };
        let Outcome { value: (value, calls), diagnostics } = outcome.map_err(|mut error| {
            error.diagnostics.retain(is_new);
            error
        })?;
        let binary = if self.shows_binary { binary(&value) } else { String::new() };
        let mut response = respond_with_value(
            Outcome {
                value,
                diagnostics: diagnostics.iter().filter(|said| is_new(said)).cloned().collect(),
            },
            self.format,
        );
        response.text += &binary;
        if calls
            || text.contains([';', '}', '#', '='])
            || text.contains("++")
            || text.contains("--")
        {
            sources.retain(|source| !source.text.is_empty());
            (self.kept, self.said) =
                (sources, diagnostics.iter().map(Diagnostic::to_string).collect());
        }
        Ok(response)
    }

    fn line(&mut self, line: &str) -> Result<Response> {
        let line = line.trim().replacen("#version", ":version", usize::from(!line.contains('\n')));
        let say = |text: String| Response::new(text.clone(), &serde_json::json!({"text": text}));
        Ok(
            match line
                .split_once(' ')
                .map_or((line.as_str(), ""), |(word, rest)| (word, rest.trim()))
            {
                (":version", version) => {
                    let compiler = self.compiler.clone().version(version.parse()?);
                    let refusal = |error: Error| {
                        error.help(
                            "the version stays as it was; `:reset` forgets the earlier entries",
                        )
                    };
                    self.run(&compiler, &[&self.kept[..], &[Source::new("<entry>", "")]].concat())
                        .map_err(refusal)?;
                    self.compiler = compiler;
                    Response::default()
                }
                (":binary", "") => {
                    self.shows_binary ^= true;
                    Response::default()
                }
                (":reset", "") => {
                    (self.kept, self.said) = Default::default();
                    Response::default()
                }
                (":doc", name) => say(reference::entry(name)?.0),
                (":list", "") => {
                    say(self.kept.iter().map(|entry| entry.text.clone() + "\n").collect())
                }
                (":help", "") => say(HELP.into()),
                _ if line.starts_with(':') => {
                    return Err(Error::new(codes::USAGE, format!("there is no command `{line}`"))
                        .help("`:help` lists them"));
                }
                _ => self.enter(&line)?,
            },
        )
    }
}

/// Completes built-ins and the words of the kept entries.
struct Assistant(Vec<String>);

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start =
            line[..cursor].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
        let builtins = builtins::functions()
            .map(|function| function.name)
            .chain(builtins::variables().map(|variable| variable.name));
        let all = builtins
            .chain(self.0.iter().map(String::as_str))
            .filter(|name| name.starts_with(&line[start..cursor]));
        Ok((
            start,
            all.collect::<std::collections::BTreeSet<_>>().into_iter().map(str::to_owned).collect(),
        ))
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if glslrun_parser::is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Assistant {}
impl rustyline::Helper for Assistant {}

fn converse(args: &Repl, format: Format) -> Result<()> {
    let here = Path::new("");
    let (compiler, inputs) = args
        .running
        .apply(args.language.apply(Compiler::new(), here)?, args.bound.apply(Inputs::new(), here)?);
    let mut session = Session {
        compiler,
        inputs,
        kept: Vec::new(),
        said: Vec::new(),
        entries: 0,
        shows_binary: false,
        format,
    };
    let unreadable = |error: ReadlineError| Error::file("read", "standard input".as_ref(), error);
    let config = rustyline::Config::builder()
        .auto_add_history(true)
        .completion_type(rustyline::CompletionType::List)
        .build();
    let mut editor =
        rustyline::Editor::<Assistant, FileHistory>::with_config(config).map_err(unreadable)?;
    let is_terminal = std::io::stdin().is_terminal();
    let history = std::env::home_dir().filter(|_| is_terminal).map(|home| home.join(HISTORY_FILE));
    // There is no history the first time, and a session works without one.
    history.iter().for_each(|path| _ = editor.load_history(path));
    if is_terminal {
        Response::text(format!(
            "glslrun {}; `:help` lists the commands\n",
            env!("CARGO_PKG_VERSION")
        ))
        .emit(Format::Text);
    }
    loop {
        let words = session.kept.iter().flat_map(|entry| glslrun_parser::words(&entry.text));
        editor.set_helper(Some(Assistant(words.map(str::to_owned).collect())));
        match editor.readline(if is_terminal { "glsl> " } else { "" }) {
            Ok(line) if [":quit", ":q"].contains(&line.trim()) => return Ok(()),
            Ok(line) if line.trim().is_empty() => {}
            Ok(line) => _ = session.line(&line).unwrap_or_else(Response::from).emit(format),
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(unreadable(error)),
        }
        history.iter().for_each(|path| _ = editor.append_history(path));
    }
}

pub fn command(args: &Repl, format: Format) -> ExitCode {
    converse(args, format)
        .map_or_else(|error| Response::from(error).emit(format), |()| ExitCode::SUCCESS)
}
