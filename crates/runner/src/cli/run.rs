//! The commands `eval` and `run`.

use std::path::Path;

use glslrun_eval::Type;
use glslrun_parser::Stage;
use glslrun_parser::limits::SOURCE_BYTES;
use serde::Serialize;

use super::args::{Eval, Format, Run};
use super::output::Response;
use crate::{
    Canvas, Compiler, Error, Image, Inputs, Memory, Mesh, Outcome, Result, Source, Value, codes,
    files,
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
fn relative(base: &Path, path: &Path) -> std::path::PathBuf {
    if base.as_os_str().is_empty() {
        path.components().collect::<std::path::PathBuf>()
    } else {
        base.join(path).components().collect()
    }
}

/// `compiler` and `inputs` hold the defaults, and files are relative to `base`.
pub fn eval(
    args: &Eval,
    compiler: Compiler,
    inputs: Inputs,
    base: &Path,
) -> Result<Outcome<Value>> {
    let (mut compiler, inputs) =
        args.running.apply(args.language.apply(compiler, base), args.bound.apply(inputs, base)?);
    for path in &args.with {
        compiler = compiler.with(Source::read(relative(base, path))?);
    }
    let snippet = match args.snippet.as_str() {
        "-" => files::decode(&files::read_limited(
            Ok(std::io::stdin()),
            "standard input".as_ref(),
            SOURCE_BYTES,
        )?),
        text => text.to_owned(),
    };
    compiler.eval(&snippet, &inputs)
}

/// The same for `run`. `keeps_floats` says whether an image has floats and not bytes.
pub fn run(
    args: &Run,
    compiler: Compiler,
    inputs: Inputs,
    base: &Path,
    keeps_floats: bool,
) -> Result<Outcome<Product>> {
    let (compiler, inputs) =
        args.running.apply(args.language.apply(compiler, base), args.bound.apply(inputs, base)?);
    let extension = args.output.as_deref().map(files::extension);
    if let Some(path) = args
        .output
        .as_ref()
        .filter(|_| !matches!(extension.as_deref(), Some("png" | "exr" | "json" | "raw")))
    {
        return Err(Error::file(
            "write",
            path,
            "its name must end in `.png`, `.exr`, `.json` or `.raw`",
        ));
    }
    let sources = args
        .files
        .iter()
        .map(|path| Source::read(relative(base, path)))
        .collect::<Result<Vec<_>>>()?;
    let mesh = args.vertices.as_ref().map(|path| Mesh::read(base.join(path))).transpose()?;
    compiler.link(&sources)?.and_then(|shader| {
        let has = |stage| shader.program.stage(stage).is_some();
        let misplaced = match has(Stage::Compute) {
            true => [("--vertices", mesh.is_some()), ("--location", args.location.is_some())]
                .into_iter()
                .find(|flag| flag.1),
            false => Some(("--groups", args.groups.is_some())).filter(|flag| flag.1),
        };
        if let Some((flag, _)) = misplaced {
            return Err(Error::new(
                codes::USAGE,
                format!("`{flag}` does not apply to a {} shader", shader.program.modules[0].stage),
            ));
        }
        if has(Stage::Compute) {
            return Ok(shader
                .dispatch_sized(args.groups.unwrap_or([1; 3]), args.size, &inputs)?
                .map(Product::Memory));
        }
        if !has(Stage::Fragment) {
            return Ok(shader.transform(mesh.as_ref(), &inputs)?.map(Product::Vertices));
        }
        let [width, height] = args.size.unwrap_or(DEFAULT_SIZE);
        let mut canvas = Canvas::new(width, height);
        if keeps_floats {
            canvas = canvas.float();
        }
        canvas = args
            .location
            .into_iter()
            .fold(mesh.into_iter().fold(canvas, Canvas::mesh), Canvas::location);
        Ok(shader.render(&canvas, &inputs)?.map(Product::Image))
    })
}

impl Product {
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
        Format::Text if value.ty == Type::Void => Response::default(),
        Format::Text => Response::text(value.annotated() + "\n"),
        Format::Json => Response::new(
            String::new(),
            &Document { ty: value.type_name(), value, undefined: outcome.is_undefined() },
        ),
    };
    response.diagnostics = outcome.diagnostics;
    response
}

pub fn respond_with_product(
    args: &Run,
    outcome: Outcome<Product>,
    format: Format,
) -> Result<Response> {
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
            let saved = match product {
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
            };
            saved.map_err(|error| error.after(&outcome.diagnostics))?;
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
        Format::Text => Response::text(text.unwrap_or_else(|| outcome.value.text())),
        Format::Json => Response::new(String::new(), &document),
    };
    response.diagnostics = outcome.diagnostics;
    Ok(response)
}
