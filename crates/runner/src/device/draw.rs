//! A draw, from vertices to the framebuffer.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glslrun_eval::format::Format;
use glslrun_eval::qualifiers::{Key, Words};
use glslrun_eval::{Entry, Module, Type, VariableId, link};
use glslrun_parser::ast::Qualifier;
use glslrun_parser::{Diagnostic as Inner, Diagnostics, Stage};

use super::feeds::Feed;
use smallvec::SmallVec;

use super::fragments::{Band, Setup, TILE};
use super::kernel::{Kernel, Shape};
use super::raster::{self, Position, Primitive, Viewport};
use super::state::State;
use super::vertices::{Shaded, Vertices};
use super::workers::Job;
use super::{Budget, Program};
use crate::{Diagnostic, Outcome, Result, Undefined, codes};

const LARGEST_POINT: f32 = 1024.0;

pub struct Framebuffer<'f> {
    pub size: [u32; 2],
    /// Each with the location of the output that it takes.
    pub targets: Vec<(u32, Format, &'f mut [u32])>,
    /// Without it there is no depth test.
    pub depths: Option<&'f mut [f32]>,
    /// Set for each pixel that has something to report.
    pub marks: Option<&'f mut [bool]>,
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
        ("gl_FragCoord", 1) if layout.has(Key::OriginUpperLeft) && !module.is_vulkan() => {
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
    fn output_words(&self, shaded: &Shaded, name: &str) -> Range<usize> {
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
        let is_vulkan = self.is_vulkan();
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
                // Vulkan's depths start at 0, and not at -w.
                .map(|[x, y, z, w]: Position| [x, y, if is_vulkan { 2.0 * z - w } else { z }, w])
                .collect();
            let size = point_size(indices[0])
                .find(|&size| size > 1.0)
                .map_or(1.0, |size| size.min(LARGEST_POINT));
            if !is_culled {
                let id = id / vertices.topology.pieces();
                viewport.set_up(id, &indices, &positions, size.into(), &mut primitives);
            }
        }
        // Vulkan's rows run downwards, which turns the winding round.
        let triangles = primitives
            .iter_mut()
            .filter(|primitive| is_vulkan && matches!(primitive.shape, raster::Shape::Triangle(_)));
        triangles.for_each(|triangle| triangle.is_front ^= true);
        primitives
    }

    /// Each input that the vertex shader feeds, with the words of the output that does.
    fn varyings(&self, module: &Module, shaded: &Shaded) -> Vec<(VariableId, Range<usize>)> {
        let vertex = self.stage(Stage::Vertex).filter(|_| !shaded.ports.is_empty());
        let pairs = vertex
            .into_iter()
            .flat_map(|vertex| link::varyings(vertex, module, &mut Diagnostics::default()));
        pairs
            .filter_map(|pair| {
                Some((
                    pair.input,
                    shaded.ports.iter().find(|port| port.variable == pair.output)?.words.clone(),
                ))
            })
            .collect()
    }

    /// Where each input comes from. Those that nothing feeds are zero.
    fn feeds(
        &self,
        kernel: &Kernel,
        module: &Module,
        varyings: &[(VariableId, Range<usize>)],
        height: u32,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<(usize, Feed)> {
        let mut feeds = Vec::new();
        for port in &kernel.lowered.inputs {
            let (input, source) =
                (&module[port.variable], varyings.iter().find(|pair| pair.0 == port.variable));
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
                    source.and_then(|source| source.1.clone().nth(word)).map(
                        |output| match words {
                            _ if words.has(Qualifier::Flat) => Feed::Flat(output),
                            _ if words.has(Qualifier::NoPerspective) => Feed::Linear(output),
                            _ => Feed::Perspective(output),
                        },
                    );
                feeds.push((
                    port.words.start + word,
                    builtin_feed(module, input, word, height)
                        .or(varying)
                        .unwrap_or(Feed::Constant(0)),
                ));
            }
        }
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
            let nothing = Shaded::default();
            return self.shade_fragments(state, framebuffer, &[viewport.whole()], &nothing, budget);
        };
        // The focus is on a pixel, and so on no vertex.
        let focus = (budget.focus.is_some() || self.compiler.traces).then_some([u32::MAX; 3]);
        self.shade_vertices(state, vertices, Budget { focus, ..budget })?.and_then(|mut shaded| {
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
        mut framebuffer: Framebuffer,
        primitives: &[Primitive],
        shaded: &Shaded,
        budget: Budget,
    ) -> Result<Outcome<()>> {
        let (module, [width, height]) = (self.runnable(Stage::Fragment)?, framebuffer.size);
        let varyings = self.varyings(module, shaded);
        let is_doubtful = |word| {
            !shaded.unset.is_empty()
                && (0..shaded.words.len() / shaded.stride)
                    .any(|vertex| shaded.is_unset(vertex, word))
        };
        let words = varyings.iter().flat_map(|(input, words)| {
            words.clone().enumerate().map(|(offset, word)| ((*input, offset), word))
        });
        let (doubtful_inputs, doubtful_outputs): (Vec<_>, Vec<_>) =
            words.filter(|&(_, word)| is_doubtful(word)).unzip();
        let shape = Shape {
            targets: framebuffer.targets.iter().map(|target| (target.0, target.1)).collect(),
            doubtful_inputs,
            ..Shape::new(
                Stage::Fragment,
                Entry::Main,
                4,
                (width.div_ceil(2) * height.div_ceil(2)) as usize,
            )
        };
        let pass = |kernel: &Kernel, framebuffer: &mut Framebuffer| {
            let (buffers, mut diagnostics) = (kernel.buffers(state)?, Vec::new());
            let mut feeds = self.feeds(kernel, module, &varyings, height, &mut diagnostics);
            for (input, &word) in doubtful_outputs.iter().enumerate() {
                let is_flat =
                    feeds.iter().any(|feed| matches!(feed.1, Feed::Flat(flat) if flat == word));
                feeds.push((input, Feed::Unset { word, first: if is_flat { 2 } else { 0 } }));
            }
            feeds.retain(|&(input, _)| kernel.executable.reads(input));
            let setup = Setup {
                kernel,
                feeds,
                primitives,
                shaded,
                clip_distances: self.output_words(shaded, "gl_ClipDistance"),
                depth_output: kernel.lowered.outputs.first().map(|port| port.words.start),
                tests_depth_early: module.input_layout().has(Key::EarlyFragmentTests),
                width,
            };
            let size = primitives
                .iter()
                .map(|each| each.rows.len() as u64 * each.columns.len() as u64)
                .sum();
            let (bands, total) = (
                framebuffer.bands(if kernel.writes() { height } else { TILE }, primitives),
                AtomicU64::new(0),
            );
            let seen = Job { kernel, buffers: &buffers, budget, size }.share(
                bands.into_iter(),
                |worker, band| {
                    setup.draw(worker, band).map(|count| _ = total.fetch_add(count, Relaxed))
                },
            );
            let seen = seen.map_err(|halt| self.halted(kernel, halt, budget))?;
            let is_suspicious = seen.is_suspicious;
            diagnostics.retain(|warning| !self.allowances.silence(warning));
            diagnostics.extend(self.report(kernel, seen, total.into_inner()));
            Ok((buffers, diagnostics, is_suspicious))
        };
        let kernel = self.kernel(module, state, shape.clone())?;
        let mut earlier_depths = framebuffer
            .depths
            .as_deref()
            .filter(|_| self.compiler.undefined != Undefined::Allow)
            .map(<[f32]>::to_vec);
        let (buffers, mut diagnostics, is_suspicious) = pass(&kernel, &mut framebuffer)?;
        if is_suspicious {
            let hunter = self.kernel(module, state, Shape { hunts: true, ..shape })?;
            let mut again = Framebuffer { depths: earlier_depths.as_deref_mut(), ..framebuffer };
            let (_, mut causes, _) = pass(&hunter, &mut again)?;
            causes.retain(|cause| {
                cause.is_undefined_result()
                    && diagnostics
                        .iter()
                        .all(|known| !known.is_undefined_result() || known.span() != cause.span())
            });
            diagnostics.extend(causes);
        }
        kernel.commit(buffers, state);
        Outcome::new((), diagnostics)
    }
}

impl Framebuffer<'_> {
    /// The runs of this many rows that some primitive reaches into.
    fn bands(&mut self, rows: u32, primitives: &[Primitive]) -> Vec<Band<'_>> {
        let (pixels, height) = (rows as usize * self.size[0] as usize, self.size[1]);
        let mut colors: Vec<_> = self
            .targets
            .iter_mut()
            .map(|(_, format, words)| (words.chunks_mut(pixels * format.words()), format.words()))
            .collect();
        let mut depths = self.depths.iter_mut().flat_map(|all| all.chunks_mut(pixels));
        let mut marks = self.marks.iter_mut().flat_map(|all| all.chunks_mut(pixels));
        let band = |first: u32| Band {
            rows: first..height.min(first + rows),
            colors: colors
                .iter_mut()
                .filter_map(|(chunks, size)| Some((chunks.next()?, *size)))
                .collect(),
            depths: depths.next(),
            marks: marks.next(),
            primitives: Vec::new(),
        };
        let mut bands: Vec<_> = (0..height).step_by(rows as usize).map(band).collect();
        for (index, primitive) in primitives.iter().enumerate() {
            let reached =
                (primitive.rows.start / rows) as usize..primitive.rows.end.div_ceil(rows) as usize;
            bands[reached].iter_mut().for_each(|band| band.primitives.push(index));
        }
        bands.retain(|band| !band.primitives.is_empty());
        bands
    }
}
