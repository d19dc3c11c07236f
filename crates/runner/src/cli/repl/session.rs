//! What the REPL remembers, and how it answers.
//!
//! It keeps the entries that declare or change something, and runs them again before each new one.
//! Runs repeat exactly, so that is the same as keeping their variables.

use std::collections::BTreeMap;

use glslrun_eval::{Module, Type};
use glslrun_parser::{Severity, words};

use super::entry;
use crate::cli::args::Format;
use crate::cli::output::Response;
use crate::cli::run::{respond_with_value, specialized};
use crate::device::state::State;
use crate::function::long_name;
use crate::{
    Compiler, Diagnostic, Error, Inputs, Outcome, Result, Source, Value, codes, reference,
};

const HELP: &str = "\
Enter declarations, statements or an expression. An unfinished entry continues on the next line.
  :version [V]  show the version, or switch to another, such as 330 or 300es
  :binary       show integers in binary too, or stop doing so
  :doc [NAME]   explain a built-in or a diagnostic
  :list         show what has been kept
  :reset        forget it
  :help         show this
  :quit         leave, as Ctrl-D does
";

pub fn commands<'n>() -> impl Iterator<Item = &'n str> {
    HELP.lines().filter_map(|line| line.trim_start().strip_prefix(':')?.split(' ').next())
}

/// The type of each variable by its name, and of each function by its name and parameters.
type Declared = BTreeMap<String, String>;

fn declared(module: &Module) -> Declared {
    let variables = module.globals().filter(|(_, variable)| !variable.is_builtin);
    let functions = module.definitions().map(|(_, own)| (long_name(own), own.returns.to_string()));
    variables.map(|(_, own)| (own.name.to_string(), own.ty.to_string())).chain(functions).collect()
}

/// Whether an expression could change a variable or an image, itself or in a function.
fn has_effect(module: &Module, text: &str) -> bool {
    let words = words(text);
    let calls = module.definitions().any(|(_, function)| words.contains(&function.name.as_str()));
    let mut changing =
        module.globals().filter(|(_, own)| own.is_written() || own.ty.contains_opaque());
    entry::may_write(text)
        && changing.any(|(_, own)| {
            calls
                || own.name.is_empty()
                || own.ty.block().is_some()
                || words.contains(&own.name.as_str())
        })
}

/// Each integer of a value, with its bits in groups of eight.
fn binary(value: &Value) -> String {
    let integers =
        value.ty.flatten().into_iter().zip(&value.bits).filter(|(scalar, _)| scalar.is_integer());
    let line = |bytes: &[u8]| {
        let groups: Vec<_> = bytes.iter().map(|byte| format!("{byte:08b}")).collect();
        format!("// {}\n", groups.join(" "))
    };
    integers
        .map(|(scalar, bits)| line(&bits.to_be_bytes()[8 - 4 * scalar.words() as usize..]))
        .collect()
}

/// A run of some entries.
struct Run {
    entries: Vec<Source>,
    value: Value,
    declared: Declared,
    last_has_effect: bool,
    version: String,
}

pub struct Session {
    compiler: Compiler,
    inputs: Inputs,
    kept: Vec<Source>,
    declared: Declared,
    /// What the kept entries had to say, which is not said again.
    said: Vec<String>,
    entries: usize,
    shows_binary: bool,
    format: Format,
}

impl Session {
    pub fn new(compiler: Compiler, inputs: Inputs, format: Format) -> Session {
        let (kept, declared, said) = Default::default();
        Session { compiler, inputs, kept, declared, said, entries: 0, shows_binary: false, format }
    }

    /// The names in the kept entries and in the files of `--with`.
    pub fn words(&self) -> Vec<String> {
        let sources = self.kept.iter().chain(&self.compiler.libraries);
        sources.flat_map(|source| words(&source.text)).map(str::to_owned).collect()
    }

    fn run(&self, compiler: &Compiler, entries: Vec<Source>) -> Result<Outcome<Run>> {
        let mut inputs = self.inputs.clone();
        let compiled = specialized(compiler.clone(), &mut inputs, |own| own.snippet(&entries))?;
        compiled.and_then(|shader| {
            let (program, state) = (&shader.program, State::new(&shader.program));
            // An input may be meant for a uniform that a later entry declares.
            inputs.given.retain(|(name, _)| {
                state.find(program, name, None).is_some()
                    || state.find_block(program, name).is_some()
            });
            let module = &program.modules[0];
            Ok(shader.evaluate(&inputs)?.map(|value| Run {
                value,
                declared: declared(module),
                last_has_effect: entries.last().is_some_and(|last| has_effect(module, &last.text)),
                version: module.dialect().map(|own| own.profile.to_string()).unwrap_or_default(),
                entries,
            }))
        })
    }

    fn after_kept(&self, entry: Source) -> Vec<Source> {
        self.kept.iter().cloned().chain([entry]).collect()
    }

    /// The kept entries that first declared what an error says is declared twice.
    fn outdated(&self, error: &Error) -> Vec<usize> {
        let codes = [glslrun_eval::codes::REDECLARED, glslrun_parser::codes::MACRO];
        let clashes = error.diagnostics.iter().filter(|clash| codes.contains(&clash.inner.code));
        let firsts: Vec<_> = clashes
            .filter_map(|clash| Some(&clash.sources.file_of(clash.inner.labels.first()?.0).name))
            .collect();
        (0..self.kept.len())
            .filter(|&n| firsts.iter().any(|name| **name == self.kept[n].name))
            .collect()
    }

    /// Runs an entry that declares a name again, in the first way that works and loses no name:
    /// as an assignment, without the old entries, or in their place.
    fn redeclare(&self, entry: &Source, outdated: &[usize]) -> Option<Outcome<Run>> {
        let attempt = |entries| {
            let keeps_names = |run: &Outcome<Run>| {
                self.declared.keys().all(|name| run.value.declared.contains_key(name))
            };
            self.run(&self.compiler, entries).ok().filter(keeps_names)
        };
        let (&place, variable) = (outdated.first()?, entry::initialization(&entry.text));
        let assignment = variable.map(|(_, _, text)| Source::new(&entry.name, text));
        let has_same_type = variable
            .is_some_and(|(ty, name, _)| self.declared.get(name).is_some_and(|old| old == ty));
        let others = (0..self.kept.len()).filter(|n| !outdated.contains(n));
        let others: Vec<_> = others.map(|n| self.kept[n].clone()).collect();
        let in_place = |last: Option<Source>| {
            let (before, after) = others.split_at(place);
            let last = last.unwrap_or_else(|| Source::new("<entry>", ""));
            let mut run = attempt([before, std::slice::from_ref(entry), after, &[last]].concat())?;
            let old = &self.kept[place].name;
            let message = format!("this takes the place of {old}, so later entries use it too");
            let mut note = Diagnostic::plain(glslrun_eval::codes::REDECLARED, message);
            note.inner.severity = Severity::Note;
            run.diagnostics.push(note);
            Some(run)
        };
        (assignment.clone().filter(|_| has_same_type))
            .and_then(|assignment| attempt(self.after_kept(assignment)))
            .or_else(|| attempt([&others[..], std::slice::from_ref(entry)].concat()))
            .or_else(|| in_place(assignment))
    }

    fn enter(&mut self, text: &str) -> Result<Response> {
        self.entries += 1;
        let entry = Source::new(format!("<entry {}>", self.entries), text);
        let is_new = |diagnostic: &Diagnostic| {
            diagnostic.is_error() || !self.said.contains(&diagnostic.to_string())
        };
        let Outcome { value: run, diagnostics } = self
            .run(&self.compiler, self.after_kept(entry.clone()))
            .or_else(|error| self.redeclare(&entry, &self.outdated(&error)).ok_or(error))
            .map_err(|mut error| {
                error.diagnostics.retain(is_new);
                match text {
                    "exit" | "quit" | "help" => error.help("`:quit` leaves, and `:help` says more"),
                    _ => error,
                }
            })?;
        let is_kept =
            run.last_has_effect || run.value.ty == Type::Void || text.contains([';', '}', '#']);
        let bits = if self.shows_binary { binary(&run.value) } else { String::new() };
        let new = diagnostics.iter().filter(|said| is_new(said)).cloned().collect();
        let mut response =
            respond_with_value(Outcome { value: run.value, diagnostics: new }, self.format);
        response.text += &bits;
        if is_kept {
            self.kept = run.entries.into_iter().filter(|entry| !entry.text.is_empty()).collect();
            self.declared = run.declared;
            self.said = diagnostics.iter().map(Diagnostic::to_string).collect();
        }
        Ok(response)
    }

    /// Switches to a version, if one is named, and says which is in use.
    fn version(&mut self, name: &str) -> Result<String> {
        let compiler = match name {
            "" => self.compiler.clone(),
            _ => self.compiler.clone().version(name.parse()?),
        };
        let run =
            self.run(&compiler, self.after_kept(Source::new("<entry>", ""))).map_err(|error| {
                error.help("the version stays as it was; `:reset` forgets the earlier entries")
            })?;
        self.compiler = compiler;
        Ok(run.value.version + "\n")
    }

    fn command(&mut self, line: &str) -> Result<Response> {
        let text = match line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim()))
        {
            (":version" | "#version", name) => self.version(name)?,
            (":binary", "") => {
                self.shows_binary ^= true;
                String::new()
            }
            (":reset", "") => {
                (self.kept, self.declared, self.said) = Default::default();
                String::new()
            }
            (":doc", "") => reference::index().0,
            (":doc", name) => reference::entry(name)?.0,
            (":list", "") => self.kept.iter().map(|entry| entry.text.clone() + "\n").collect(),
            (":help", "") => HELP.into(),
            _ => {
                let error = Error::new(codes::USAGE, format!("there is no command `{line}`"));
                return Err(error.help("`:help` lists them"));
            }
        };
        Ok(Response::new(text.clone(), &serde_json::json!({"text": text})))
    }

    /// The answer to a command or an entry. An empty line has none.
    pub fn answer(&mut self, text: &str) -> Option<Response> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let is_command =
            text.starts_with(':') || text.starts_with("#version") && !text.contains('\n');
        Some(
            if is_command { self.command(text) } else { self.enter(text) }
                .unwrap_or_else(Response::from),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last entry's answer: the codes of its diagnostics, and its text up to any comment.
    #[track_caller]
    fn check(entries: &[&str], expected: &str) {
        let mut session = Session::new(Compiler::new(), Inputs::new(), Format::Text);
        let last =
            entries.iter().filter_map(|entry| session.answer(entry)).fold(None, |_, own| Some(own));
        let last = last.unwrap();
        let codes: String =
            last.diagnostics.iter().map(|own| format!("[{}]", own.code())).collect();
        assert_eq!(codes + last.text.split("  //").next().unwrap().trim_end(), expected);
    }

    #[test]
    fn changes_are_kept() {
        check(&["int n = 1", "n += 2", "n++", "n"], "4");
        check(&["uint carry;", "uaddCarry(~0u, 1u, carry)", "carry"], "1u");
        check(&["int n = 0;", "int next() { return ++n; }", "next()", "next()"], "2");
        check(&["buffer B { int n; };", "atomicAdd(n, 5)", "n"], "5");
        check(&["#define N 3", "N"], "3");
    }

    #[test]
    fn a_question_is_not_kept() {
        check(&["int f() { return 1; }", "f()", "bitCount(7)", ":list"], "int f() { return 1; }");
    }

    #[test]
    fn an_error_leaves_earlier_entries_as_they_were() {
        check(&["int n = 1;", "n = 2; nope", "n = 3; while (true) {}", "int n = nope;", "n"], "1");
    }

    #[test]
    fn a_variable_that_is_declared_again_has_its_new_value() {
        check(&["int n = 10;", "n += 5;", "int n = 0;", "n"], "0");
        check(&["int n = 1;", "int n = n + 1;", "n"], "2");
        check(&["int a = 1;", "int b = a;", "int a = 2;", "ivec2(a, b)"], "ivec2(2, 1)");
        check(&["int a = 1, b = 2;", "int a = 3;", "ivec2(a, b)"], "ivec2(3, 2)");
        check(&["int x = 5;", "x += 1;", "float x = 1.5;", "x"], "1.5");
    }

    #[test]
    fn a_definition_can_be_replaced() {
        let (f, g, new) =
            ("int f() { return 1; }", "int g() { return f(); }", "int f() { return 2; }");
        check(&[f, new], "");
        check(&[f, g, new], "[redeclared]");
        check(&[f, g, new, "g()"], "2");
        check(&["#define N 4", "#define N 5", "N"], "5");
        check(&["const int N = 4;", "int a[N];", "const int N = 5;", "a.length()"], "5");
    }

    #[test]
    fn a_replacement_never_loses_another_name() {
        check(&["int a = 1, b = 2;", "vec2 a = vec2(3);", "ivec2(a, b)"], "ivec2(1, 2)");
    }

    #[test]
    fn the_version_switches_if_the_kept_entries_allow_it() {
        check(&[":version"], "GLSL 4.60");
        check(&[":version 330", "bitCount(7)"], "[unavailable]");
        check(&["#version 300 es", "__VERSION__"], "300");
        check(&["int n = bitCount(7);", ":version 330", "__VERSION__ + n"], "463");
    }

    #[test]
    fn integers_show_their_bits() {
        assert_eq!(
            binary(&Value::from(0x8000_01F0u32)),
            "// 10000000 00000000 00000001 11110000\n"
        );
    }
}
