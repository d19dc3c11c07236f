//! The commands `eval` and `run`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use glslrun_eval::{Module, Type};
use glslrun_parser::Stage;
use glslrun_parser::limits::SOURCE_BYTES;
use serde::Serialize;

use super::args::{Eval, Format, Run};
use super::output::Response;
use crate::inputs::Given;
use crate::progress::Progress;
use crate::shadertoy::is_shadertoy;
use crate::{
    Canvas, Compiler, Diagnostic, Error, Image, Inputs, Memory, Mesh, Outcome, Result, Shader,
    Source, Undefined, Value, binding, codes, files,
};

const DEFAULT_SIZE: [u32; 2] = [256, 256];
/// An image with more pixels than this is not printed as text.
const PRINTED_PIXELS: usize = 256;

/// What `run` makes.
pub enum Product {
    Memory(Memory),
    Image(Image),
    Vertices(Value),
}

/// A path as seen from `base`, without any `./` on the way.
pub fn relative(base: &Path, path: &Path) -> std::path::PathBuf {
    if base.as_os_str().is_empty() {
        path.components().collect::<std::path::PathBuf>()
    } else {
        base.join(path).components().collect()
    }
}

/// Compiles, and does so again if some of the inputs turn out to be specialization constants.
/// Those may also be named by their ids.
pub fn specialized(
    mut compiler: Compiler,
    inputs: &mut Inputs,
    compile: impl Fn(&Compiler) -> Result<Outcome<Shader>>,
) -> Result<Outcome<Shader>> {
    let first = compile(&compiler)?;
    let constants: Vec<_> =
        first.value.program.modules.iter().flat_map(Module::specialization_constants).collect();
    for (name, given) in std::mem::take(&mut inputs.given) {
        match (constants.iter().find(|(own, id, _)| *own == name || id.to_string() == name), given)
        {
            (Some((_, id, ty)), Given::Expression(text)) => {
                compiler = compiler.specialize(
                    *id,
                    binding::evaluate(&name, &text, ty)?.converted(ty, format_args!("`{name}`"))?,
                )?;
            }
            (_, given) => inputs.given.push((name, given)),
        }
    }
    if compiler.specializations.is_empty() { Ok(first) } else { compile(&compiler) }
}

/// `compiler` and `inputs` hold the defaults, and files are relative to `base`.
pub fn eval(
    args: &Eval,
    compiler: Compiler,
    inputs: Inputs,
    base: &Path,
) -> Result<Outcome<Value>> {
    let (compiler, mut inputs) =
        args.running.apply(args.language.apply(compiler, base)?, args.bound.apply(inputs, base)?);
    let snippet = match args.snippet.as_str() {
        "-" => files::decode(&files::read_limited(
            Ok(std::io::stdin()),
            "standard input".as_ref(),
            SOURCE_BYTES,
        )?),
        text => text.to_owned(),
    };
    let sources = [Source::new("<snippet>", snippet)];
    specialized(Compiler { traces: args.trace, ..compiler }, &mut inputs, |compiler| {
        compiler.snippet(&sources)
    })?
    .and_then(|shader| shader.evaluate(&inputs))
}

/// A program that `run` has compiled, with all that it is given.
struct Prepared<'a> {
    args: &'a Run,
    shader: Shader,
    inputs: Inputs,
    mesh: Option<Mesh>,
}

impl<'a> Prepared<'a> {
    fn new(
        args: &'a Run,
        compiler: Compiler,
        inputs: Inputs,
        base: &Path,
    ) -> Result<Outcome<Prepared<'a>>> {
        let (mut compiler, mut inputs) = args
            .running
            .apply(args.language.apply(compiler, base)?, args.bound.apply(inputs, base)?);
        (compiler.traces, inputs.budget.focus, inputs.clock.frame_rate) =
            (args.trace, args.at, args.fps);
        let is_writable = |path: &&PathBuf| {
            matches!(files::extension(path).as_str(), "png" | "exr" | "json" | "raw")
        };
        if let Some(path) = args.output.iter().chain(&args.mark).find(|path| !is_writable(path)) {
            return Err(Error::file(
                "write",
                path,
                "its name must end in `.png`, `.exr`, `.json` or `.raw`",
            ));
        }
        let mut sources = args
            .files
            .iter()
            .map(|path| Source::read(relative(base, path)))
            .collect::<Result<Vec<_>>>()?;
        if sources.iter().any(is_shadertoy) {
            let is_common = |source: &mut Source| {
                !is_shadertoy(source) && !glslrun_parser::words(&source.text).contains(&"main")
            };
            compiler.libraries.extend(sources.extract_if(.., is_common));
        }
        let mesh = args.vertices.as_ref().map(|path| Mesh::read(base.join(path))).transpose()?;
        specialized(compiler, &mut inputs, |compiler| compiler.link(&sources))?.and_then(|shader| {
            let flags = [
                ("--groups", args.groups.is_some(), Stage::Compute),
                ("--vertices", mesh.is_some(), Stage::Vertex),
                ("--location", args.location.is_some(), Stage::Fragment),
                ("--mark", args.mark.is_some(), Stage::Fragment),
            ];
            match flags
                .into_iter()
                .find(|&(_, is_given, stage)| is_given && shader.program.stage(stage).is_none())
            {
                Some((flag, _, stage)) => {
                    Err(Error::new(codes::USAGE, format!("`{flag}` needs a {stage} shader")))
                }
                None => Outcome::new(Prepared { args, shader, inputs, mesh }, Vec::new()),
            }
        })
    }

    fn canvas(&self) -> Canvas {
        let [width, height] = self.args.size.unwrap_or(DEFAULT_SIZE);
        let canvas = self.mesh.iter().cloned().fold(Canvas::new(width, height), Canvas::mesh);
        self.args.location.into_iter().fold(canvas, Canvas::location)
    }

    /// `keeps_floats` says whether an image has floats and not bytes.
    fn run(&self, inputs: &Inputs, keeps_floats: bool) -> Result<Outcome<Product>> {
        let (Prepared { args, shader, mesh, .. }, has) =
            (self, |stage| self.shader.program.stage(stage).is_some());
        Ok(if has(Stage::Compute) {
            shader
                .dispatch_sized(args.groups.unwrap_or([1; 3]), args.size, inputs)?
                .map(Product::Memory)
        } else if has(Stage::Fragment) {
            shader
                .render(&if keeps_floats { self.canvas().float() } else { self.canvas() }, inputs)?
                .map(Product::Image)
        } else {
            shader.transform(mesh.as_ref(), inputs)?.map(Product::Vertices)
        })
    }

    /// Draws once more, in such a way that undefined results are found but do not stop it.
    fn mark(&self, path: &Path) -> Result<()> {
        let program = &self.shader.program;
        let compiler =
            Compiler { undefined: Undefined::Warn, traces: false, ..program.compiler.clone() };
        let lenient = Shader::new(program.modules.clone(), program.sources.clone(), &compiler);
        lenient.render(&self.canvas().marked(), &self.inputs)?.value.save(path)
    }

    /// Saves each frame. Of diagnostics about one place, only the first frame's is kept.
    fn animate(&self, [first, last]: [u32; 2], path: &Path) -> Result<Response> {
        let (mut written, mut diagnostics) = (Vec::new(), Vec::<Diagnostic>::new());
        let (progress, mut inputs) =
            (Progress::new((last - first) as usize + 1), self.inputs.clone());
        inputs.budget.shows_progress = false;
        for frame in first..=last {
            let inputs = inputs
                .clone()
                .frame(frame, self.args.fps)
                .time(inputs.clock.seconds + f64::from(frame) / self.args.fps);
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{frame:04}.{}", files::extension(path)));
            let in_frame =
                |error: Error| error.note(format!("in frame {frame}")).after(&diagnostics);
            let outcome = self.run(&inputs, self.args.keeps_floats()).map_err(in_frame)?;
            outcome.value.save(&path.with_file_name(&name)).map_err(in_frame)?;
            written.push(path.with_file_name(name).display().to_string());
            for mut new in outcome.diagnostics {
                if new.is_line()
                    || diagnostics
                        .iter()
                        .all(|known| (known.code(), known.span()) != (new.code(), new.span()))
                {
                    new.inner
                        .notes
                        .extend(new.is_undefined_result().then(|| format!("in frame {frame}")));
                    diagnostics.push(new);
                }
            }
            progress.advance();
        }
        let json = serde_json::json!({"outputs": written, "undefined": diagnostics.iter().any(Diagnostic::is_undefined_result)});
        let mut response = Response::new(String::new(), &json);
        response.diagnostics = diagnostics;
        Ok(response)
    }
}

/// Like [`eval`], for a snapshot of `run`.
pub fn run(
    args: &Run,
    compiler: Compiler,
    inputs: Inputs,
    base: &Path,
) -> Result<Outcome<Product>> {
    Prepared::new(args, compiler, inputs, base)?
        .and_then(|prepared| prepared.run(&prepared.inputs, args.float))
}

pub fn command(args: &Run, format: Format) -> Result<Response> {
    let mut inputs = Inputs::new();
    inputs.budget.shows_progress = std::io::stderr().is_terminal();
    let Outcome { value: prepared, diagnostics } =
        Prepared::new(args, Compiler::new(), inputs, Path::new(""))?;
    let respond = || {
        args.mark.iter().try_for_each(|path| prepared.mark(path))?;
        match args.frames.zip(args.output.as_ref()) {
            Some((frames, path)) => prepared.animate(frames, path),
            None => respond_with_product(
                args,
                prepared.run(&prepared.inputs, args.keeps_floats())?,
                format,
            ),
        }
    };
    let mut response = respond().map_err(|error| error.after(&diagnostics))?;
    response.diagnostics.splice(..0, diagnostics);
    Ok(response)
}

impl Product {
    fn save(&self, path: &Path) -> Result<()> {
        match self {
            Product::Memory(memory) => memory.save(path),
            Product::Image(image) => image.save(path),
            Product::Vertices(all) if files::extension(path) == "json" => {
                files::write(path, |file| Ok(serde_json::to_writer(file, all)?))
            }
            Product::Vertices(_) => Err(Error::file(
                "write",
                path,
                "a vertex shader's outputs can only be saved as `.json`",
            )),
        }
    }

    /// Everything in it, as values.
    pub fn text(&self) -> String {
        match self {
            Product::Memory(memory) => memory.to_string(),
            Product::Image(image) => image.to_string(),
            Product::Vertices(all) => {
                let vertex = |(index, vertex): (usize, &Value)| {
                    let names =
                        vertex.ty.as_struct().into_iter().flat_map(|outputs| &outputs.fields);
                    names
                        .zip(vertex.parts())
                        .map(|(field, value)| {
                            value.as_assignments(&format!("[{index}].{}", field.name))
                        })
                        .collect::<String>()
                };
                all.parts().iter().enumerate().map(vertex).collect()
            }
        }
    }
}

pub fn respond_with_value(outcome: Outcome<Value>, format: Format) -> Response {
    #[derive(Serialize)]
    struct Document<'v> {
        #[serde(rename = "type")]
        ty: String,
        value: &'v Value,
        undefined: bool,
    }
    let value = &outcome.value;
    let mut response = match format {
        Format::Json => Response::new(
            String::new(),
            &Document { ty: value.type_name(), value, undefined: outcome.is_undefined() },
        ),
        _ if value.ty == Type::Void => Response::default(),
        _ => Response::text(value.annotated() + "\n"),
    };
    response.diagnostics = outcome.diagnostics;
    response
}

fn respond_with_product(args: &Run, outcome: Outcome<Product>, format: Format) -> Result<Response> {
    #[derive(Default, Serialize)]
    struct Document<'p> {
        #[serde(skip_serializing_if = "Option::is_none")]
        buffers: Option<&'p Memory>,
        #[serde(skip_serializing_if = "Option::is_none")]
        image: Option<&'p Image>,
        #[serde(skip_serializing_if = "Option::is_none")]
        vertices: Option<&'p Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        output: Option<String>,
        undefined: bool,
    }
    let mut document = Document { undefined: outcome.is_undefined(), ..Document::default() };
    let mut text = None;
    match (&args.output, &outcome.value) {
        (Some(path), product) => {
            product.save(path).map_err(|error| error.after(&outcome.diagnostics))?;
            (document.output, text) = (Some(path.display().to_string()), Some(String::new()));
        }
        (None, Product::Memory(memory)) => document.buffers = Some(memory),
        (None, Product::Vertices(all)) => document.vertices = Some(all),
        (None, Product::Image(image)) => {
            document.image = Some(image);
            let advice = || {
                format!(
                    "rendered {}x{} pixels; `-o FILE.png` saves them, and a `--size` of up to 16x16 prints them\n",
                    image.width, image.height
                )
            };
            text = (image.pixels() > PRINTED_PIXELS).then(advice);
        }
    }
    let mut response = match format {
        Format::Json => Response::new(String::new(), &document),
        _ => Response::text(text.unwrap_or_else(|| outcome.value.text())),
    };
    response.diagnostics = outcome.diagnostics;
    Ok(response)
}
