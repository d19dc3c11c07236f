//! The command line's grammar.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};
use rayon::prelude::*;

use crate::{
    Compiler, Engine, Error, Image, Inputs, Result, Stage, Texture, Undefined, Version, codes,
    files, limits,
};

const EXAMPLES: &str = "\
Examples:
  glslrun eval 'bitfieldInsert(0xFFu, 5u, 4, 4)'
  glslrun run pack.comp --groups 4
  glslrun run sky.frag --size 800x600 --uniform 'time=1.5' -o sky.png
  glslrun compat shaders --require 330,300es
  glslrun test --update

Exit status: 0 success, 1 the shader's fault, 2 the call's fault, 3 glslrun could not decide.";

/// Runs, tests and checks GLSL on the CPU, with the same bits on every machine.
#[derive(Parser)]
#[command(name = "glslrun", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How to print the result; JSON includes the diagnostics
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a snippet's value
    Eval(Eval),
    /// Run a compute shader, a fragment shader over a whole image, or a vertex and fragment pair
    Run(Run),
    /// Accept or reject each shader as a conforming compiler does
    Check(Check),
    /// Report which versions accept each shader, why the others do not, and what would fix it
    Compat(Compat),
    /// Run GLSL unit tests, snapshot tests and .shader_test files
    Test(Test),
    /// Show a built-in's overloads, versions and undefined cases, or explain a diagnostic
    Doc {
        /// A function, a variable or a diagnostic's code; without it, all are listed
        name: Option<String>,
    },
}

#[derive(Args)]
pub struct Eval {
    /// Declarations and statements, and then an expression; `-` reads them from standard input
    #[arg(allow_hyphen_values = true)]
    pub snippet: String,
    /// Make a file's functions callable from the snippet
    #[arg(long, value_name = "FILE")]
    pub with: Vec<PathBuf>,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub bound: Bound,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Run {
    /// The shaders of one program
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The image's size [default: 256x256]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The number of work groups [default: 1]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = groups)]
    pub groups: Option<[u32; 3]>,
    /// Draw the vertices of a JSON file, and not a quad that covers the image
    #[arg(long, value_name = "FILE")]
    pub vertices: Option<PathBuf>,
    /// Take the fragment output at this location, and not the lowest
    #[arg(long, value_name = "N")]
    pub location: Option<u32>,
    /// Keep colours as floats, as .exr and .json do
    #[arg(long)]
    pub float: bool,
    /// Write a .png, .exr, .json or .raw file; without it, values are printed
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub bound: Bound,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Check {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Link the shaders as one program, which may lack stages
    #[arg(long)]
    pub link: bool,
    /// Print the inputs, outputs and uniforms, and the offsets and strides of blocks
    #[arg(long)]
    pub reflect: bool,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
pub struct Compat {
    /// Shaders, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Fail unless these versions or platforms accept every shader, as in 330,300es,webgl1
    #[arg(long, value_name = "V,...", value_delimiter = ',', value_parser = target)]
    pub require: Vec<String>,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
pub struct Test {
    /// Files, or folders to search [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Run only the tests whose names contain this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Print the tests' names, and run nothing
    #[arg(long)]
    pub list: bool,
    /// Run only the Ith of N equal shares of the tests, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<[usize; 2]>,
    /// Accept new and changed snapshots
    #[arg(long)]
    pub update: bool,
    /// Run again whenever a file changes
    #[arg(long)]
    pub watch: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub language: Language,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Language")]
pub struct Language {
    /// The version of a source without #version, such as 330, 300es or 330compatibility
    #[arg(long, value_name = "V", value_parser = parsed::<Version>)]
    glsl: Option<Version>,
    /// The stage, where a file's name does not give it: vert, tesc, tese, geom, frag or comp
    #[arg(long, value_name = "S", value_parser = parsed::<Stage>)]
    stage: Option<Stage>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=TEXT]", value_parser = definition)]
    defines: Vec<(String, String)>,
    /// Look for includes in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Silence the warnings or undefined results that have this code
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule)]
    allow: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub struct Bound {
    /// Set a uniform or a block's member to a GLSL expression
    #[arg(long, value_name = "NAME=EXPR", value_parser = assignment)]
    uniform: Vec<(String, String)>,
    /// Fill a block from a JSON object keyed by member, or from @FILE (.json, else raw bytes)
    #[arg(long, value_name = "BLOCK=VALUE", value_parser = assignment)]
    buffer: Vec<(String, String)>,
    /// Bind a PNG, JPEG or EXR image, with linear filtering and repeat
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    texture: Vec<(String, String)>,
    /// Change how a texture is sampled, as in tex=filter:nearest,wrap:clamp,mipmap:linear
    #[arg(long, value_name = "NAME=KEY:VALUE,...", value_parser = assignment)]
    sampler: Vec<(String, String)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnUndefined {
    Error,
    Warn,
    Allow,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// What an undefined result does [default: warn, but error in `test`]
    #[arg(long, value_enum, value_name = "MODE")]
    undefined: Option<OnUndefined>,
    /// How many loop iterations and calls one invocation may make [default: 10000000]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// What runs the shader; it never changes a result [default: auto]
    #[arg(long, value_enum)]
    engine: Option<Engine>,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args, Clone, Copy)]
pub struct Threads {
    /// How many threads to use; it never changes a result [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

fn flattened(error: Error) -> String {
    error
        .diagnostics
        .iter()
        .flat_map(|d| [d.message().to_owned()].into_iter().chain(d.notes()))
        .collect::<Vec<_>>()
        .join("; ")
}

fn parsed<T: std::str::FromStr<Err = Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(flattened)
}

fn target(text: &str) -> Result<String, String> {
    crate::compat::target_key(text).map_err(flattened)
}

fn rule(text: &str) -> Result<String, String> {
    let unknown = || {
        flattened(
            Error::new(codes::USAGE, "there is no such code")
                .among(text, codes::all().map(|code| code.name)),
        )
    };
    codes::all().any(|code| code.name == text).then(|| text.to_owned()).ok_or_else(unknown)
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.to_owned()))
        .ok_or("it needs a name, `=` and a value")
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .split('(')
            .next()
            .is_some_and(|stem| stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    is_name.then(|| (name.to_owned(), value.to_owned())).ok_or("it must start with a macro's name")
}

fn numbers(text: &str, separators: &[char]) -> Option<Vec<u32>> {
    text.split(separators)
        .map(|number| number.trim().parse().ok().filter(|&number| number > 0))
        .collect()
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    numbers(text, &['x', 'X'])
        .and_then(|sides| sides.try_into().ok())
        .ok_or("it needs a positive width and height, as in 800x600")
}

fn groups(text: &str) -> Result<[u32; 3], &'static str> {
    let counts = numbers(text, &[',', 'x'])
        .filter(|counts| counts.len() <= 3)
        .ok_or("it needs one to three positive numbers, as in 8,8")?;
    Ok([0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1)))
}

fn shard(text: &str) -> Result<[usize; 2], &'static str> {
    match numbers(text, &['/']).as_deref() {
        Some(&[index, count]) if index <= count => Ok([index as usize, count as usize]),
        _ => Err("it needs a share from 1 to the number of shares, as in 2/4"),
    }
}

impl Run {
    pub fn keeps_floats(&self) -> bool {
        self.float
            || matches!(
                self.output.as_deref().map(files::extension).as_deref(),
                None | Some("exr" | "json")
            )
    }
}

impl Language {
    /// Adds these options to `compiler`. Folders are relative to `base`.
    pub fn apply(&self, mut compiler: Compiler, base: &Path) -> Compiler {
        (compiler.version, compiler.stage) =
            (self.glsl.or(compiler.version), self.stage.or(compiler.stage));
        compiler.include_folders.extend(self.folders.iter().map(|folder| base.join(folder)));
        compiler.allowed.extend(self.allow.iter().cloned());
        self.defines.iter().fold(compiler, |compiler, (name, text)| compiler.define(name, text))
    }
}

impl Running {
    pub fn apply(&self, compiler: Compiler, mut inputs: Inputs) -> (Compiler, Inputs) {
        let undefined = self.undefined.map_or(compiler.undefined, |mode| {
            [Undefined::Error, Undefined::Warn, Undefined::Allow][mode as usize]
        });
        inputs.budget.threads = self.threads.threads.map(usize::from).or(inputs.budget.threads);
        inputs.budget.steps = self.max_steps.unwrap_or(inputs.budget.steps);
        inputs.budget.engine = self.engine.unwrap_or(inputs.budget.engine);
        (compiler.undefined(undefined), inputs)
    }
}

impl Threads {
    /// Does `work` on each item, side by side. One item needs no threads, which would take longer to
    /// start than it does.
    pub fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync + Send,
    ) -> Vec<R> {
        if items.len() == 1 {
            return items.into_iter().map(work).collect();
        }
        self.start_pool();
        items.into_par_iter().with_max_len(1).map(work).collect()
    }

    /// Sizes the pool that works on many files or tests.
    pub fn start_pool(&self) {
        let count = self.threads.map_or(0, |count| usize::from(count).min(limits::THREADS));
        // It fails only if the pool exists already, or if no thread can be started.
        _ = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread().build_global();
    }
}

impl Bound {
    /// Adds these inputs to `inputs`. Files are relative to `base`.
    pub fn apply(&self, mut inputs: Inputs, base: &Path) -> Result<Inputs> {
        for (block, value) in &self.buffer {
            let malformed = |error| {
                Error::new(codes::INPUT, format!("the value for `{block}` is not JSON: {error}"))
                    .help("give an object keyed by member, or `@FILE`")
            };
            inputs = match value.strip_prefix('@').map(|file| base.join(file)) {
                Some(path) if files::extension(&path) == "json" => {
                    inputs.buffer_from(block, &files::read_json(&path)?)?
                }
                Some(path) => inputs.buffer(block, files::read(&path, limits::DATA_BYTES)?),
                None => inputs.buffer_from(
                    block,
                    &serde_json::from_str::<serde_json::Value>(value).map_err(malformed)?,
                )?,
            };
        }
        if let Some((name, _)) = self
            .sampler
            .iter()
            .find(|(name, _)| self.texture.iter().all(|texture| texture.0 != *name))
        {
            return Err(Error::new(
                codes::USAGE,
                format!("`--sampler {name}=...` needs a `--texture {name}=FILE`"),
            ));
        }
        for (name, file) in &self.texture {
            let mut settings = self.sampler.iter().filter(|sampler| sampler.0 == *name);
            inputs = inputs.texture(
                name,
                settings.try_fold(
                    Texture::new(Image::read(base.join(file))?),
                    |texture, (_, settings)| texture.sampler(settings),
                )?,
            );
        }
        Ok(self
            .uniform
            .iter()
            .fold(inputs, |inputs, (name, expression)| inputs.set_glsl(name, expression)))
    }
}
