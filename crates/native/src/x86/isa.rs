//! The two sets of vector instructions.

use fearless_simd::{Avx2, Avx512, Level, Simd};
use iced_x86::Register;

use super::VECTORS;
use crate::Widest;

/// Each holds the proof that the CPU has it.
#[derive(Clone, Copy)]
pub enum Isa {
    Avx2(Avx2),
    Avx512(Avx512),
}

impl Isa {
    pub fn detect(widest: Widest) -> Option<Isa> {
        let level = Level::new();
        let wide = level.as_avx512().filter(|_| widest == Widest::Avx512);
        wide.map(Isa::Avx512).or(level.as_avx2().map(Isa::Avx2))
    }

    pub fn is_wide(self) -> bool {
        matches!(self, Isa::Avx512(_))
    }

    pub fn vector_lanes(self) -> usize {
        8 << usize::from(self.is_wide())
    }

    pub fn vector_bytes(self) -> usize {
        4 * self.vector_lanes()
    }

    /// The lanes of one call of the generated code.
    pub fn lanes(self) -> usize {
        VECTORS * self.vector_lanes()
    }

    pub fn registers(self) -> usize {
        16 << usize::from(self.is_wide())
    }

    pub fn register(self, number: usize) -> Register {
        (if self.is_wide() { Register::ZMM0 } else { Register::YMM0 }) + number as u32
    }

    /// Runs work that is inlined, and so compiled for these instructions.
    #[inline(always)]
    pub fn run<W: Work>(self, work: W) -> W::Output {
        match self {
            Isa::Avx2(avx2) => avx2.vectorize(
                #[inline(always)]
                || work.run::<16>(),
            ),
            Isa::Avx512(avx512) => avx512.vectorize(
                #[inline(always)]
                || work.run::<32>(),
            ),
        }
    }
}

/// Rust code for the lanes of one call.
pub trait Work {
    type Output;
    fn run<const LANES: usize>(self) -> Self::Output;
}
