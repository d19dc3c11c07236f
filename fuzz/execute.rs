//! Any text through the checker and, if it is a shader, through two engines, which must agree.
#![no_main]

use glslrun::{Canvas, Compiler, Engine, Inputs, Result, Source, Stage, Undefined};

fn run(text: &str, stage: Option<Stage>, undefined: Undefined, engine: Engine) -> Result<String> {
    let compiler = Compiler::new().confine_includes([]).undefined(undefined);
    let inputs = Inputs::new().engine(engine).threads(1).max_steps(200);
    let Some(stage) = stage else { return Ok(compiler.eval(text, &inputs)?.to_string()) };
    let source = Source::new("fuzz", text).stage(stage);
    compiler.check(&source)?;
    let shader = compiler.compile(&source)?.value;
    Ok(match stage {
        Stage::Compute => shader.dispatch([2, 1, 1], &inputs)?.to_string(),
        Stage::Vertex => shader.transform(None, &inputs)?.to_string(),
        _ => shader.render(&Canvas::new(3, 2).float(), &inputs)?.to_string(),
    })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let signs = [
        ("local_size", Stage::Compute),
        ("max_vertices", Stage::Geometry),
        ("gl_InvocationID", Stage::TessControl),
        ("gl_TessCoord", Stage::TessEvaluation),
        ("gl_Position", Stage::Vertex),
        ("main", Stage::Fragment),
    ];
    let stage = signs.iter().find(|sign| text.contains(sign.0)).map(|sign| sign.1);
    match run(text, stage, Undefined::Warn, Engine::Portable) {
        Ok(tracked) => {
            let untracked = run(text, stage, Undefined::Allow, Engine::Native);
            assert_eq!(tracked, untracked.unwrap());
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
