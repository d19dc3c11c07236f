//! Gathers fragments into batches of quads, shades them, and writes their colours.

use std::ops::Range;

use glslrun_vm::Mask;

use super::kernel::Kernel;
use super::raster::{Primitive, Shape};
use super::reports::Invocation;
use super::vertices::Shaded;
use super::workers::{Halt, Worker};

/// A batch is gathered from tiles of this many pixels along a side, so that its lanes tend to agree.
pub const TILE: u32 = 16;

/// Where one word of a fragment's inputs comes from.
#[derive(Clone, Copy, Debug)]
pub enum Feed {
    Constant(u32),
    /// A window coordinate: `offset + sign * index`.
    Coordinate {
        axis: usize,
        offset: f32,
        sign: f32,
    },
    Depth,
    InverseW,
    IsFront,
    IsHelper,
    PointCoordinate(usize),
    PrimitiveId,
    /// These name a word of the vertex shader's outputs.
    Flat(usize),
    Perspective(usize),
    Linear(usize),
}

/// What is the same for all fragments of a draw.
pub struct Setup<'a> {
    pub kernel: &'a Kernel,
    pub feeds: Vec<(usize, Feed)>,
    pub primitives: &'a [Primitive],
    pub shaded: &'a Shaded,
    /// The vertex outputs that must not be negative.
    pub clip_distances: Range<usize>,
    /// The output that replaces the depth.
    pub depth_output: Option<usize>,
    pub tests_depth_early: bool,
    pub width: u32,
}

/// Some rows of the framebuffer.
pub struct Band<'f> {
    pub rows: Range<u32>,
    /// For each target, its words and how many a texel has.
    pub colors: Vec<(&'f mut [u32], usize)>,
    /// A fragment passes if it is nearer.
    pub depths: Option<&'f mut [f32]>,
    /// The primitives that reach into it, in order.
    pub primitives: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Quad<'a> {
    primitive: &'a Primitive,
    x: u32,
    y: u32,
    /// A bit for each of its pixels that is covered.
    coverage: u8,
}

impl Quad<'_> {
    #[inline(always)]
    fn pixel(&self, corner: usize) -> (u32, u32) {
        (self.x + (corner & 1) as u32, self.y + (corner >> 1) as u32)
    }

    #[inline(always)]
    fn covers(&self, corner: usize) -> bool {
        self.coverage >> corner & 1 != 0
    }

    fn weights(&self, corner: usize) -> [f64; 3] {
        let (x, y) = self.pixel(corner);
        self.primitive.weights(x, y)
    }
}

/// Sets an input in every lane from a function of its quad and its corner.
#[inline(always)]
fn fill(lanes: &mut [u32], quads: &[Quad], value: impl Fn(&Quad, usize) -> u32) {
    for (lanes, quad) in lanes.chunks_exact_mut(4).zip(quads) {
        lanes.copy_from_slice(&[value(quad, 0), value(quad, 1), value(quad, 2), value(quad, 3)]);
    }
}

impl<'a> Setup<'a> {
    /// A value that all vertices agree on is kept exactly.
    fn interpolate(&self, primitive: &Primitive, word: usize, weights: [f64; 3]) -> u32 {
        let bits = primitive.vertices.map(|vertex| self.shaded.vertex(vertex)[word]);
        if bits[0] == bits[1] && bits[1] == bits[2] {
            return bits[0];
        }
        let sum: f64 = bits
            .iter()
            .zip(weights)
            .map(|(&bits, weight)| f64::from(f32::from_bits(bits)) * weight)
            .sum();
        let value = (sum / weights.iter().sum::<f64>()) as f32;
        if value.is_nan() { glslrun_ir::CANONICAL_F32 } else { value.to_bits() }
    }

    fn coverage(&self, quad: &Quad, band: &mut Band) -> u8 {
        let is_plain = self.clip_distances.is_empty() && !self.tests_depth_early;
        let Primitive { shape, columns, rows, .. } = quad.primitive;
        if is_plain
            && matches!(shape, Shape::Rectangle)
            && quad.x + 1 < columns.end
            && quad.y + 1 < rows.end
        {
            return 0xf;
        }
        let mut passes = |corner: usize| {
            let (x, y) = quad.pixel(corner);
            let is_unclipped = |word| {
                f32::from_bits(self.interpolate(quad.primitive, word, quad.weights(corner))) >= 0.0
            };
            quad.primitive.covers(x, y)
                && self.clip_distances.clone().all(is_unclipped)
                && (!self.tests_depth_early
                    || self.test_depth(band, (x, y), quad.primitive.depth(quad.weights(corner))))
        };
        (0..4).fold(0, |coverage, corner| coverage | u8::from(passes(corner)) << corner)
    }

    fn index(&self, band: &Band, (x, y): (u32, u32)) -> usize {
        (y - band.rows.start) as usize * self.width as usize + x as usize
    }

    fn test_depth(&self, band: &mut Band, pixel: (u32, u32), depth: f32) -> bool {
        let (index, depth) = (self.index(band, pixel), depth.clamp(0.0, 1.0));
        let Some(stored) = band.depths.as_mut().map(|depths| &mut depths[index]) else {
            return true;
        };
        let passes = depth < *stored;
        *stored = stored.min(depth);
        passes
    }

    /// Draws a band, and returns how many fragments it had.
    pub fn draw(&self, worker: &mut Worker, mut band: Band) -> Result<u64, Halt> {
        let (mut quads, mut count) = (Vec::with_capacity(self.kernel.units), 0);
        // Fragments that write to memory go row by row, whatever the size of a batch.
        let tile = if self.kernel.writes() { 2 } else { TILE };
        for primitive in
            std::mem::take(&mut band.primitives).into_iter().map(|index| &self.primitives[index])
        {
            let rows = (primitive.rows.start & !1).max(band.rows.start)
                ..primitive.rows.end.min(band.rows.end);
            let columns = primitive.columns.start & !1..primitive.columns.end;
            for (top, left) in rows
                .clone()
                .step_by(tile as usize)
                .flat_map(|y| columns.clone().step_by(tile as usize).map(move |x| (y, x)))
            {
                for y in (top..rows.end.min(top + tile)).step_by(2) {
                    for x in (left..columns.end.min(left + tile)).step_by(2) {
                        let mut quad = Quad { primitive, x, y, coverage: 0 };
                        quad.coverage = self.coverage(&quad, &mut band);
                        if quad.coverage == 0 {
                            continue;
                        }
                        count += u64::from(quad.coverage.count_ones());
                        quads.push(quad);
                        if quads.len() == self.kernel.units {
                            self.shade(worker, &quads, &mut band)?;
                            quads.clear();
                        }
                    }
                }
            }
        }
        if !quads.is_empty() {
            self.shade(worker, &quads, &mut band)?;
        }
        Ok(count)
    }

    fn feed(&self, lanes: &mut [u32], quads: &[Quad], feed: Feed) {
        match feed {
            Feed::Constant(word) => lanes.fill(word),
            Feed::Coordinate { axis: 0, offset, sign } => fill(lanes, quads, |quad, n| {
                (offset + sign * quad.pixel(n).0 as i32 as f32).to_bits()
            }),
            Feed::Coordinate { offset, sign, .. } => fill(lanes, quads, |quad, n| {
                (offset + sign * quad.pixel(n).1 as i32 as f32).to_bits()
            }),
            Feed::Depth => {
                fill(lanes, quads, |quad, n| quad.primitive.depth(quad.weights(n)).to_bits())
            }
            Feed::InverseW => {
                fill(lanes, quads, |quad, n| (quad.weights(n).iter().sum::<f64>() as f32).to_bits())
            }
            Feed::IsFront => fill(lanes, quads, |quad, _| quad.primitive.is_front.into()),
            Feed::IsHelper => fill(lanes, quads, |quad, n| (!quad.covers(n)).into()),
            Feed::PrimitiveId => fill(lanes, quads, |quad, _| quad.primitive.id),
            Feed::PointCoordinate(axis) => fill(lanes, quads, |quad, n| {
                let Shape::Sprite(centre, size) = quad.primitive.shape else { return 0 };
                let along = (f64::from([quad.pixel(n).0, quad.pixel(n).1][axis]) + 0.5
                    - centre[axis])
                    / size;
                ((0.5 + [along, -along][axis]) as f32).to_bits()
            }),
            Feed::Flat(word) => {
                fill(lanes, quads, |quad, _| self.shaded.vertex(quad.primitive.vertices[2])[word])
            }
            Feed::Perspective(word) => fill(lanes, quads, |quad, n| {
                self.interpolate(quad.primitive, word, quad.weights(n))
            }),
            Feed::Linear(word) => fill(lanes, quads, |quad, n| {
                let weights = quad.weights(n);
                self.interpolate(
                    quad.primitive,
                    word,
                    [0, 1, 2].map(|vertex| weights[vertex] * quad.primitive.positions[vertex][3]),
                )
            }),
        }
    }

    fn shade(&self, worker: &mut Worker, quads: &[Quad], band: &mut Band) -> Result<(), Halt> {
        self.feeds
            .iter()
            .for_each(|&(input, feed)| self.feed(worker.machine.input_mut(input), quads, feed));
        let (all, is_covered) =
            (0..4 * quads.len(), |lane: usize| quads[lane / 4].covers(lane % 4));
        let runs_all =
            self.kernel.lowered.reads_neighbours || quads.iter().all(|quad| quad.coverage == 0xf);
        let lanes = if runs_all {
            Mask::first(all.len())
        } else {
            all.filter(|&lane| is_covered(lane)).collect()
        };
        worker.run(&lanes, 0, |lane| {
            let (x, y) = quads[lane / 4].pixel(lane % 4);
            is_covered(lane).then_some(Invocation::Pixel { x, y })
        })?;
        let machine = &worker.machine;
        for (index, quad) in quads.iter().enumerate() {
            let mut kept = quad.coverage & machine.finished().quad(index);
            for corner in (0..4)
                .filter(|_| band.depths.is_some() && !self.tests_depth_early)
                .collect::<Vec<_>>()
            {
                let own = self.depth_output.map(|output| {
                    f32::from_bits(machine.output(output, 4 * index + corner) as u32)
                });
                let depth = own.unwrap_or_else(|| quad.primitive.depth(quad.weights(corner)));
                kept &= !(u8::from(
                    kept >> corner & 1 != 0 && !self.test_depth(band, quad.pixel(corner), depth),
                ) << corner);
            }
            let first = self.index(band, (quad.x, quad.y));
            let places =
                [first, first + 1, first + self.width as usize, first + self.width as usize + 1];
            for ((texels, size), outputs) in band.colors.iter_mut().zip(&self.kernel.lowered.colors)
            {
                for (word, output) in outputs.clone().unwrap_or_default().enumerate() {
                    let values = machine.quad_output(output, index);
                    (0..4)
                        .filter(|corner| kept >> corner & 1 != 0)
                        .for_each(|corner| texels[places[corner] * *size + word] = values[corner]);
                }
            }
        }
        Ok(())
    }
}
