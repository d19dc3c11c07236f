//! The work that generated code hands back to Rust.

use glslrun_ir::op::{Definition, Visitor};
use glslrun_ir::{Lane, Op};
use glslrun_vm::{Buffer, Simd, sweep};

use super::LANES;
use super::lir::{Address, HOST};

type Arguments = [[u32; LANES]; 3];

#[derive(Clone)]
pub enum Callout {
    /// Replaces the first argument by the result.
    Compute(fn(Simd, &mut Arguments)),
    /// Takes addresses, values and a mask.
    Store { slot: usize, offset: u32 },
    /// Takes values and a mask, for these rows of private memory.
    Fill(std::ops::Range<usize>),
}

/// What the generated code knows of its caller. It uses the arguments, which come first.
#[repr(C, align(64))]
pub struct Host<'r> {
    pub arguments: Arguments,
    pub callouts: &'r [Callout],
    pub buffers: &'r [Buffer],
    /// One row for each word.
    pub private: Vec<[u32; LANES]>,
    pub simd: Simd,
    pub has_conflict: bool,
}

pub fn argument(index: usize) -> Address {
    Address(HOST, index * 4 * LANES)
}

impl Callout {
    pub fn compute(op: Op) -> Callout {
        fn kernel<D: Definition>(simd: Simd, arguments: &mut Arguments) {
            simd.run(
                #[inline(always)]
                || {
                    let [a, b, c] = &*arguments;
                    let operands = |n: usize| {
                        (
                            Lane::decode(a[n].into()),
                            Lane::decode(b[n].into()),
                            Lane::decode(c[n].into()),
                        )
                    };
                    arguments[0] = sweep::<D, _, LANES>(operands, |bits| bits as u32);
                },
            )
        }
        struct Choose;
        impl Visitor for Choose {
            type Output = Option<Callout>;
            fn visit<D: Definition>(self) -> Option<Callout> {
                if const { D::A::KIND.is_wide() || D::Out::KIND.is_wide() } {
                    None
                } else {
                    Some(Callout::Compute(kernel::<D>))
                }
            }
        }
        op.visit(Choose).flatten().expect("programs with wide lanes are not compiled")
    }
}

/// Does a callout, and says whether the code has to give up.
pub extern "sysv64" fn enter(host: &mut Host, index: u32) -> bool {
    match &host.callouts[index as usize] {
        Callout::Compute(kernel) => kernel(host.simd, &mut host.arguments),
        &Callout::Store { slot, offset } => {
            let [addresses, values, mask] = &host.arguments;
            let bits = (0..LANES).fold(0, |bits, lane| bits | mask[lane] & 1 << lane);
            host.has_conflict =
                host.buffers[slot].scatter(addresses, offset, values, bits).is_none();
        }
        Callout::Fill(rows) => {
            let [values, mask, _] = host.arguments;
            for row in &mut host.private[rows.clone()] {
                *row =
                    std::array::from_fn(|lane| values[lane] & mask[lane] | row[lane] & !mask[lane]);
            }
        }
    }
    host.has_conflict
}
