//! Runs a compute shader on a Rust array, and reads the buffer back.

use glslrun::{Compiler, Inputs, Source};

const HISTOGRAM: &str = "#version 430
    layout(local_size_x = 8) in;
    layout(std430) readonly buffer Samples { float samples[]; };
    layout(std430) buffer Histogram { uint bins[4]; };
    void main() { atomicAdd(bins[int(samples[gl_GlobalInvocationID.x] * 4.0)], 1u); }";

fn main() -> glslrun::Result<()> {
    let shader = Compiler::new().compile(&Source::new("histogram.comp", HISTOGRAM))?.value;
    let inputs = Inputs::new().set("samples", [0.1, 0.2, 0.3, 0.55, 0.6, 0.7, 0.72, 0.9]);
    let memory = shader.dispatch([1, 1, 1], &inputs)?.value;
    println!("{}", memory.buffer("Histogram").expect("the shader declares it"));
    Ok(())
}
