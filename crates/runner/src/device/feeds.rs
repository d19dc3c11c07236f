//! Gives fragments their inputs.

use super::raster::{Primitive, Shape, Weights, per_corner, weighted};
use super::vertices::Shaded;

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
    /// Whether a vertex of the primitive, from the `first` on, left the word unset.
    Unset {
        word: usize,
        first: usize,
    },
}

/// Four fragments of one primitive: two in a row, and then the two above them.
#[derive(Clone, Copy)]
pub struct Quad<'a> {
    pub primitive: &'a Primitive,
    pub x: u32,
    pub y: u32,
    /// A bit for each of its pixels that is covered.
    pub coverage: u8,
}

impl Quad<'_> {
    #[inline(always)]
    pub fn pixel(&self, corner: usize) -> (u32, u32) {
        (self.x + (corner & 1) as u32, self.y + (corner >> 1) as u32)
    }

    #[inline(always)]
    pub fn covers(&self, corner: usize) -> bool {
        self.coverage >> corner & 1 != 0
    }

    #[inline(always)]
    pub fn depths(&self) -> [f32; 4] {
        self.primitive.depths(&self.primitive.weights(self.x, self.y))
    }

    /// The weights that add up to one: corrected for perspective, or else linear on the screen.
    #[inline(always)]
    pub fn shares(&self, is_linear: bool) -> Weights {
        let mut weights = self.primitive.weights(self.x, self.y);
        for (weights, position) in
            weights.iter_mut().zip(&self.primitive.positions).filter(|_| is_linear)
        {
            *weights = per_corner(|n| weights[n] * position[3]);
        }
        let scales = per_corner(|n| 1.0 / (weights[0][n] + weights[1][n] + weights[2][n]));
        weights.iter_mut().for_each(|weights| *weights = per_corner(|n| weights[n] * scales[n]));
        weights
    }

    /// A value that all vertices agree on is kept exactly.
    #[inline(always)]
    pub fn interpolate(&self, shaded: &Shaded, word: usize, shares: &Weights) -> [u32; 4] {
        let of =
            |vertex: usize| shaded.words[self.primitive.vertices[vertex] * shaded.stride + word];
        let (a, b, c, number) = (of(0), of(1), of(2), |bits| f64::from(f32::from_bits(bits)));
        if a == b && b == c {
            return [a; 4];
        }
        let sums = weighted(shares, [number(a), number(b), number(c)]);
        per_corner(|n| {
            if sums[n].is_nan() { glslrun_ir::CANONICAL_F32 } else { (sums[n] as f32).to_bits() }
        })
    }
}

#[inline(always)]
fn fill(lanes: &mut [u32], quads: &[Quad], value: impl Fn(&Quad) -> [u32; 4]) {
    for (lanes, quad) in lanes.as_chunks_mut().0.iter_mut().zip(quads) {
        *lanes = value(quad);
    }
}

/// The quads' shares of both kinds, each worked out when the first input needs it.
#[derive(Default)]
pub struct Shares([Vec<Weights>; 2]);

impl Shares {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }
}

impl Feed {
    #[inline(always)]
    pub fn apply(self, lanes: &mut [u32], quads: &[Quad], shaded: &Shaded, shares: &mut Shares) {
        match self {
            Feed::Constant(word) => lanes.fill(word),
            Feed::Coordinate { axis, offset, sign } => {
                let steps = per_corner(|n| offset + sign * (n >> axis & 1) as f32);
                fill(lanes, quads, |quad| {
                    let first = sign * (if axis == 0 { quad.x } else { quad.y }) as i32 as f32;
                    per_corner(|n| (first + steps[n]).to_bits())
                })
            }
            Feed::Depth => fill(lanes, quads, |quad| quad.depths().map(f32::to_bits)),
            Feed::InverseW => fill(lanes, quads, |quad| {
                weighted(&quad.primitive.weights(quad.x, quad.y), [1.0; 3])
                    .map(|sum| (sum as f32).to_bits())
            }),
            Feed::IsFront => fill(lanes, quads, |quad| [quad.primitive.is_front.into(); 4]),
            Feed::IsHelper => fill(lanes, quads, |quad| per_corner(|n| (!quad.covers(n)).into())),
            Feed::PrimitiveId => fill(lanes, quads, |quad| [quad.primitive.id; 4]),
            Feed::PointCoordinate(axis) => fill(lanes, quads, |quad| {
                let Shape::Sprite(centre, size) = quad.primitive.shape else { return [0; 4] };
                per_corner(|n| {
                    let along = (f64::from([quad.pixel(n).0, quad.pixel(n).1][axis]) + 0.5
                        - centre[axis])
                        / size;
                    ((0.5 + [along, -along][axis]) as f32).to_bits()
                })
            }),
            Feed::Unset { word, first } => fill(lanes, quads, |quad| {
                [quad.primitive.vertices[first..]
                    .iter()
                    .any(|&vertex| shaded.is_unset(vertex, word))
                    .into(); 4]
            }),
            Feed::Flat(word) => {
                fill(lanes, quads, |quad| [shaded.vertex(quad.primitive.vertices[2])[word]; 4])
            }
            Feed::Perspective(word) | Feed::Linear(word) => {
                let is_linear = matches!(self, Feed::Linear(_));
                let shares = &mut shares.0[usize::from(is_linear)];
                for quad in &quads[shares.len()..] {
                    shares.push(quad.shares(is_linear));
                }
                for ((lanes, quad), shares) in
                    lanes.as_chunks_mut().0.iter_mut().zip(quads).zip(&*shares)
                {
                    *lanes = quad.interpolate(shaded, word, shares);
                }
            }
        }
    }
}
