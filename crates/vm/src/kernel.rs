//! Loops over lanes, made from the IR's scalar definitions.
//!
//! The compiler vectorises each loop twice: for the CPU's baseline, and for AVX2 with FMA.

use std::marker::PhantomData;

use glslrun_ir::op::{Definition, Visitor};
use glslrun_ir::{Lane, Op};

use crate::mask::{CHUNK, ones};
use crate::registers::{Register, Registers};

/// The vector instructions that a machine uses. The choice never changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Simd {
    #[cfg(target_arch = "x86_64")]
    avx2: Option<fearless_simd::Avx2>,
}

impl Simd {
    /// What every CPU of this architecture has.
    pub const BASELINE: Simd = Simd {
        #[cfg(target_arch = "x86_64")]
        avx2: None,
    };

    /// The best that this CPU has.
    pub fn detect() -> Simd {
        Simd {
            #[cfg(target_arch = "x86_64")]
            avx2: fearless_simd::Level::new().as_avx2(),
        }
    }

    /// Runs `work`, which must be inlined to be compiled for the chosen instructions.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn baseline<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.avx2 {
            return fearless_simd::Simd::vectorize(avx2, work);
        }
        baseline(work)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operands {
    pub out: Register,
    pub args: [Register; 3],
}

/// Computes one operation for the chunks whose bits are set.
pub(crate) type Kernel = fn(&mut Registers, &Operands, u32);

pub(crate) fn kernel(op: Op, varies: bool) -> Kernel {
    struct Choose(bool);
    impl Visitor for Choose {
        type Output = Kernel;
        fn visit<D: Definition>(self) -> Kernel {
            if self.0 { for_chunks::<D> } else { for_one_lane::<D> }
        }
    }
    op.visit(Choose(varies)).expect("programs hold only defined operations")
}

/// One chunk of an operand. Only the array of `T`'s width is read.
struct Source<'r, T> {
    narrow: &'r [u32; CHUNK],
    wide: &'r [u64; CHUNK],
    lane: PhantomData<T>,
}

impl<'r, T: Lane> Source<'r, T> {
    #[inline(always)]
    fn new(files: Files<'r>, register: Register, chunk: usize, used: bool) -> Self {
        let (mut narrow, mut wide) = (&[0; CHUNK], &[0; CHUNK]);
        if used && T::KIND.is_wide() {
            wide = &files.1[register.at(chunk)].0;
        } else if used {
            narrow = &files.0[register.at(chunk)].0;
        }
        Source { narrow, wide, lane: PhantomData }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> T {
        T::decode(if T::KIND.is_wide() { self.wide[lane] } else { self.narrow[lane].into() })
    }
}

type Files<'r> = (&'r [crate::registers::Chunk<u32>], &'r [crate::registers::Chunk<u64>]);
type Sources<'r, D> = (
    Source<'r, <D as Definition>::A>,
    Source<'r, <D as Definition>::B>,
    Source<'r, <D as Definition>::C>,
);

#[inline(always)]
fn sources<D: Definition>(files: Files<'_>, args: [Register; 3], chunk: usize) -> Sources<'_, D> {
    (
        Source::new(files, args[0], chunk, true),
        Source::new(files, args[1], chunk, D::ARITY > 1),
        Source::new(files, args[2], chunk, D::ARITY > 2),
    )
}

#[inline(always)]
fn sweep<D: Definition, Out: Copy + Default>(
    (a, b, c): Sources<'_, D>,
    store: impl Fn(u64) -> Out,
) -> [Out; CHUNK] {
    let mut out = [Out::default(); CHUNK];
    let mut any_rare = false;
    for (lane, slot) in out.iter_mut().enumerate() {
        *slot = store(D::usual(a.get(lane), b.get(lane), c.get(lane)).encode());
        any_rare |= D::is_rare(a.get(lane));
    }
    if D::HAS_RARE_PATH && any_rare {
        for (lane, slot) in out.iter_mut().enumerate() {
            if D::is_rare(a.get(lane)) {
                *slot = store(D::apply(a.get(lane), b.get(lane), c.get(lane)).encode());
            }
        }
    }
    out
}

fn for_chunks<D: Definition>(registers: &mut Registers, operands: &Operands, chunks: u32) {
    registers.simd.run(
        #[inline(always)]
        move || {
            let Operands { out, args } = *operands;
            let (narrow, wide) = (&mut registers.narrow[..], &mut registers.wide[..]);
            for chunk in ones(chunks) {
                let sources = sources::<D>((narrow, wide), args, chunk);
                let at = out.base as usize + chunk;
                if D::Out::KIND.is_wide() {
                    wide[at].0 = sweep::<D, _>(sources, |bits| bits);
                } else {
                    narrow[at].0 = sweep::<D, _>(sources, |bits| bits as u32);
                }
            }
        },
    )
}

fn for_one_lane<D: Definition>(registers: &mut Registers, operands: &Operands, _: u32) {
    registers.simd.run(
        #[inline(always)]
        move || {
            let (a, b, c) = sources::<D>((&registers.narrow, &registers.wide), operands.args, 0);
            let bits = D::apply(a.get(0), b.get(0), c.get(0)).encode();
            registers.splat(Register { wide: D::Out::KIND.is_wide(), ..operands.out }, bits);
        },
    )
}
