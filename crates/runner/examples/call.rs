//! Calls a GLSL function once, in a loop and over a slice, and prints what each costs.

use std::time::Instant;

use glslrun::{Compiler, Inputs, Source};

const MORTON: &str = "
    uint spread(uint x) {
        x = (x | x << 8) & 0x00FF00FFu;
        x = (x | x << 4) & 0x0F0F0F0Fu;
        x = (x | x << 2) & 0x33333333u;
        return (x | x << 1) & 0x55555555u;
    }
    uint morton(uvec2 p) { return spread(p.x) | spread(p.y) << 1; }";

fn main() -> glslrun::Result<()> {
    let shader = Compiler::new().compile(&Source::new("morton.glsl", MORTON))?.value;
    let morton = shader.function("morton", &Inputs::new().threads(1))?;
    println!("morton(uvec2(3, 5)) = {}", morton.call(&[[3u32, 5].into()])?);

    let points: Vec<[u32; 2]> = (0..1 << 20).map(|index| [index % 1024, index / 1024]).collect();
    let each = |start: Instant| start.elapsed().as_nanos() as f64 / points.len() as f64;

    let start = Instant::now();
    let call = |&point: &[u32; 2]| morton.call(&[point.into()])?.value.get();
    let one_by_one = points.iter().map(call).collect::<glslrun::Result<Vec<u32>>>()?;
    println!("call: {:.0} ns each", each(start));

    let start = Instant::now();
    let all_at_once: Vec<u32> = morton.map(&points)?.value;
    println!("map: {:.1} ns each", each(start));

    assert!(one_by_one == all_at_once);
    Ok(())
}
