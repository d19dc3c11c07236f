//! What lowering needs to know about a bound texture: its shape and its sampler's state.

use crate::format::Format;
use crate::types::Target;

#[derive(Clone, Debug, PartialEq)]
pub struct TextureBinding {
    /// The texture unit or image unit.
    pub unit: u32,
    /// The buffer that holds its texels.
    pub slot: u32,
    pub target: Target,
    pub format: Format,
    /// From the base level on.
    pub levels: Vec<Level>,
    pub samples: u32,
    pub sampler: Sampler,
}

/// One mipmap level. Rows run from the bottom up, and a texel's samples lie together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// Its first word in the buffer.
    pub offset: u32,
    /// The width, the height, and the number of slices, layers or faces.
    pub size: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
    Border,
}

/// The outcomes of comparing a reference with a stored value that count as passing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
}

impl Comparison {
    /// By OpenGL's names.
    pub const NAMES: [(&str, Comparison); 8] = {
        const fn of(less: bool, equal: bool, greater: bool) -> Comparison {
            Comparison { less, equal, greater }
        }
        [
            ("never", of(false, false, false)),
            ("less", of(true, false, false)),
            ("equal", of(false, true, false)),
            ("lequal", of(true, true, false)),
            ("greater", of(false, false, true)),
            ("notequal", of(true, false, true)),
            ("gequal", of(false, true, true)),
            ("always", of(true, true, true)),
        ]
    };
}

/// Where a component of the result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}

pub const UNSWIZZLED: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub minify: Filter,
    pub magnify: Filter,
    /// How levels are chosen. Without it only the base level is read.
    pub mipmap: Option<Filter>,
    pub wrap: [Wrap; 3],
    pub border: [f32; 4],
    pub comparison: Comparison,
    pub lod_bias: f32,
    pub lod_range: [f32; 2],
    /// How a depth spreads over the components, for the functions that return a vector.
    pub depth_mode: [Channel; 4],
    pub swizzle: [Channel; 4],
}

impl Default for Sampler {
    fn default() -> Sampler {
        Sampler {
            minify: Filter::Linear,
            magnify: Filter::Linear,
            mipmap: None,
            wrap: [Wrap::Repeat; 3],
            border: [0.0; 4],
            comparison: Comparison { less: true, equal: true, greater: false },
            lod_bias: 0.0,
            lod_range: [-1000.0, 1000.0],
            depth_mode: UNSWIZZLED,
            swizzle: UNSWIZZLED,
        }
    }
}
