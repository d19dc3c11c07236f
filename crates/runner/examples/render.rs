//! Says which versions accept a fragment shader, and renders it to `rings.png`.

use glslrun::{Canvas, Compiler, Inputs, Source};

const RINGS: &str = "
    uniform vec2 centre;
    out vec4 color;
    void main() {
        float wave = 0.5 + 0.5 * cos(distance(gl_FragCoord.xy, centre) / 3.0);
        color = vec4(wave, 0.4, 1.0 - wave, 1.0);
    }";

fn main() -> glslrun::Result<()> {
    let (compiler, source) = (Compiler::new(), Source::new("rings.frag", RINGS));
    println!("{}", compiler.compat(&source)?);
    let shader = compiler.compile(&source)?.value;
    let image =
        shader.render(&Canvas::new(256, 256), &Inputs::new().set("centre", [128.0, 128.0]))?;
    image.diagnostics.iter().for_each(|warning| eprintln!("{warning}"));
    image.value.save("rings.png")
}
