//! A draw, from vertices to the framebuffer.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glslrun_eval::format::Format;
use glslrun_eval::qualifiers::{Key, Words};
use glslrun_eval::{Entry, Module, Type, link};
use glslrun_parser::ast::Qualifier;
use glslrun_parser::{Diagnostic as Inner, Diagnostics, Stage};

use super::feeds::Feed;
use smallvec::SmallVec;

use super::fragments::{Band, Setup, TILE};
use super::kernel::{Kernel, Shape};
use super::raster::{Primitive, Viewport};
use super::state::State;
use super::vertices::{Shaded, Vertices};
use super::workers::Job;
use super::{Budget, Program};
use crate::{Diagnostic, Outcome, Result, codes};

const LARGEST_POINT: f32 = 1024.0;

pub struct Framebuffer<'f> {
    pub size: [u32; 2],
    /// Each with the location of the output that it takes.
    pub targets: Vec<(u32, Format, &'f mut [u32])>,
    /// Without it there is no depth test.
    pub depths: Option<&'f mut [f32]>,
}

/// The qualifiers that apply to each word of an input.
fn word_qualifiers(ty: &Type, outer: Words) -> Vec<Words> {
    match (ty, ty.block()) {
        (Type::Array(element, length), Some(_)) => {
            word_qualifiers(element, outer).repeat(length.unwrap_or(1) as usize)
        }
        (_, Some(block)) => block
            .fields
            .iter()
            .flat_map(|field| word_qualifiers(&field.ty, field.qualifiers.words))
            .collect(),
        _ => vec![outer; ty.flatten().iter().map(|scalar| scalar.words() as usize).sum()],
    }
}

fn builtin_feed(
    module: &Module,
    input: &glslrun_eval::Variable,
    word: usize,
    height: u32,
) -> Option<Feed> {
    let layout = &input.qualifiers.layout;
    let centre = if layout.has(Key::PixelCenterInteger) { 0.0 } else { 0.5 };
    Some(match (input.name.as_str(), word) {
        _ if !input.is_builtin || module.stage != Stage::Fragment => return None,
        ("gl_FragCoord", 1) if layout.has(Key::OriginUpperLeft) => {
            Feed::Coordinate { axis: 1, offset: (height - 1) as f32 + centre, sign: -1.0 }
        }
        ("gl_FragCoord", 0 | 1) => Feed::Coordinate { axis: word, offset: centre, sign: 1.0 },
        ("gl_FragCoord", 2) => Feed::Depth,
        ("gl_FragCoord", _) => Feed::InverseW,
        ("gl_FrontFacing", _) => Feed::IsFront,
        ("gl_HelperInvocation", _) => Feed::IsHelper,
        ("gl_PointCoord", _) => Feed::PointCoordinate(word),
        ("gl_PrimitiveID", _) => Feed::PrimitiveId,
        ("gl_SamplePosition", _) => Feed::Constant(0.5f32.to_bits()),
        ("gl_SampleMaskIn", _) => Feed::Constant(1),
        _ => return None,
    })
}

impl Program {
    fn output_words(&self, shaded: &Shaded, name: &str) -> std::ops::Range<usize> {
        let port = self
            .stage(Stage::Vertex)
            .and_then(|module| shaded.ports.iter().find(|port| module[port.variable].name == name));
        port.map_or(0..0, |port| port.words.clone())
    }

    fn primitives(
        &self,
        shaded: &Shaded,
        vertices: &Vertices,
        viewport: Viewport,
    ) -> Vec<Primitive> {
        let floats = |name: &str| {
            let words = self.output_words(shaded, name);
            move |vertex: usize| {
                shaded.vertex(vertex)[words.clone()].iter().map(|&bits| f32::from_bits(bits))
            }
        };
        let (position, point_size, cull) =
            (floats("gl_Position"), floats("gl_PointSize"), floats("gl_CullDistance"));
        let (mut primitives, count) = (Vec::new(), vertices.indices.len());
        let assembled = vertices.topology.assemble(count);
        for (instance, (indices, id)) in (0..vertices.instances as usize)
            .flat_map(|n| assembled.iter().zip(0..).map(move |each| (n, each)))
        {
            let indices: SmallVec<[_; 3]> =
                indices.iter().map(|index| instance * count + index).collect();
            let is_culled = (0..cull(0).len())
                .any(|plane| indices.iter().all(|&vertex| cull(vertex).nth(plane) < Some(0.0)));
            let positions: SmallVec<[_; 3]> = indices
                .iter()
                .map(|&vertex| [0, 1, 2, 3].map(|n| position(vertex).nth(n).unwrap_or(0.0).into()))
                .collect();
            let size = point_size(indices[0])
                .find(|&size| size > 1.0)
                .map_or(1.0, |size| size.min(LARGEST_POINT));
            if !is_culled {
                let id = id / vertices.topology.pieces();
                viewport.set_up(id, &indices, &positions, size.into(), &mut primitives);
            }
        }
        primitives
    }

    /// Where each input that the shader reads comes from. Those that nothing feeds are zero.
    fn feeds(
        &self,
        kernel: &Kernel,
        module: &Module,
        shaded: &Shaded,
        height: u32,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<(usize, Feed)> {
        let vertex = self.stage(Stage::Vertex).filter(|_| !shaded.ports.is_empty());
        let pairs = vertex
            .map(|vertex| link::varyings(vertex, module, &mut Diagnostics::default()))
            .unwrap_or_default();
        let mut feeds = Vec::new();
        for port in &kernel.lowered.inputs {
            let (input, pair) =
                (&module[port.variable], pairs.iter().find(|pair| pair.input == port.variable));
            let source =
                pair.and_then(|pair| shaded.ports.iter().find(|port| port.variable == pair.output));
            if source.is_none() && !input.is_builtin {
                let mut warning = Inner::warning(
                    codes::UNSET,
                    input.span,
                    format!("nothing feeds the input `{}`, so it is zero", input.interface_name()),
                );
                warning.help("give a vertex shader too, or work from `gl_FragCoord`");
                warnings.push(self.locate(warning));
            }
            for (word, words) in
                word_qualifiers(&input.ty, input.qualifiers.words).into_iter().enumerate()
            {
                let varying =
                    source.and_then(|source| source.words.clone().nth(word)).map(|output| {
                        match words {
                            _ if words.has(Qualifier::Flat) => Feed::Flat(output),
                            _ if words.has(Qualifier::NoPerspective) => Feed::Linear(output),
                            _ => Feed::Perspective(output),
                        }
                    });
                feeds.push((
                    port.words.start + word,
                    builtin_feed(module, input, word, height)
                        .or(varying)
                        .unwrap_or(Feed::Constant(0)),
                ));
            }
        }
        feeds.retain(|&(input, _)| kernel.executable.reads(input));
        feeds
    }

    /// Without vertices, the fragment shader runs once for every pixel.
    pub fn draw(
        &self,
        state: &mut State,
        framebuffer: Framebuffer,
        vertices: Option<&Vertices>,
        budget: Budget,
    ) -> Result<Outcome<()>> {
        let viewport = Viewport(framebuffer.size);
        let Some(vertices) = vertices else {
            let nothing = Shaded { ports: Vec::new(), stride: 0, words: Vec::new() };
            return self.shade_fragments(state, framebuffer, &[viewport.whole()], &nothing, budget);
        };
        self.shade_vertices(state, vertices, budget)?.and_then(|mut shaded| {
            for name in ["gl_FrontColor", "gl_FrontSecondaryColor"] {
                let words = self.output_words(&shaded, name);
                let channels = shaded
                    .words
                    .chunks_mut(shaded.stride)
                    .flat_map(|vertex| &mut vertex[words.clone()]);
                channels.for_each(|bits| *bits = f32::from_bits(*bits).clamp(0.0, 1.0).to_bits());
            }
            self.shade_fragments(
                state,
                framebuffer,
                &self.primitives(&shaded, vertices, viewport),
                &shaded,
                budget,
            )
        })
    }

    fn shade_fragments(
        &self,
        state: &mut State,
        framebuffer: Framebuffer,
        primitives: &[Primitive],
        shaded: &Shaded,
        budget: Budget,
    ) -> Result<Outcome<()>> {
        let (module, Framebuffer { size: [width, height], targets, depths }) =
            (self.runnable(Stage::Fragment)?, framebuffer);
        let quads = (width.div_ceil(2) * height.div_ceil(2)) as usize;
        let shape = Shape {
            targets: targets.iter().map(|target| (target.0, target.1)).collect(),
            ..Shape::new(Stage::Fragment, Entry::Main, 4, quads)
        };
        let kernel = self.kernel(module, state, shape)?;
        let (buffers, mut diagnostics) = (kernel.buffers(state)?, Vec::new());
        let setup = Setup {
            kernel: &kernel,
            feeds: self.feeds(&kernel, module, shaded, height, &mut diagnostics),
            primitives,
            shaded,
            clip_distances: self.output_words(shaded, "gl_ClipDistance"),
            depth_output: kernel.lowered.outputs.first().map(|port| port.words.start),
            tests_depth_early: module.input_layout().has(Key::EarlyFragmentTests),
            width,
        };
        let rows = if kernel.writes() { height } else { TILE };
        let pixels = rows as usize * width as usize;
        let empty = |first: u32| Band {
            rows: first..height.min(first + rows),
            colors: Vec::new(),
            depths: None,
            primitives: Vec::new(),
        };
        let mut bands: Vec<_> = (0..height).step_by(rows as usize).map(empty).collect();
        for (_, format, words) in targets {
            bands
                .iter_mut()
                .zip(words.chunks_mut(pixels * format.words()))
                .for_each(|(band, words)| band.colors.push((words, format.words())));
        }
        bands
            .iter_mut()
            .zip(depths.into_iter().flat_map(|all| all.chunks_mut(pixels)))
            .for_each(|(band, depths)| band.depths = Some(depths));
        for (index, primitive) in primitives.iter().enumerate() {
            bands[(primitive.rows.start / rows) as usize
                ..primitive.rows.end.div_ceil(rows) as usize]
                .iter_mut()
                .for_each(|band| band.primitives.push(index));
        }
        bands.retain(|band| !band.primitives.is_empty());
        let total = AtomicU64::new(0);
        let size =
            primitives.iter().map(|each| each.rows.len() as u64 * each.columns.len() as u64).sum();
        let seen = Job { kernel: &kernel, buffers: &buffers, budget, size }.share(
            bands.into_iter(),
            |worker, band| {
                setup.draw(worker, band).map(|count| _ = total.fetch_add(count, Relaxed))
            },
        );
        let seen = seen.map_err(|halt| self.halted(&kernel, halt, budget))?;
        kernel.commit(buffers, state);
        diagnostics.retain(|warning| !self.compiler.silences(warning));
        diagnostics.extend(self.report(&kernel, seen, total.into_inner()));
        Outcome::new((), diagnostics)
    }
}
