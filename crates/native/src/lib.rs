//! The native engine, which compiles the IR to x86-64 AVX2 code.
//!
//! This crate is internal to `glslrun` and may change in any release.
//!
//! A [`Routine`] runs 16 lanes at a time, as two interleaved vectors. It only ever does the common
//! case. It does not cover programs with 64-bit lanes, real calls, shared memory, atomics or votes,
//! and it declines a batch that has something to report or runs out of steps. The batch engine then
//! runs that batch, so reports have one source.
//!
//! `select` turns the IR into `lir`, which has unlimited registers, `allocate` gives it the CPU's
//! sixteen, and `assemble` encodes it. All `unsafe` is in `routine`.

#[cfg(target_arch = "x86_64")]
mod x86;
#[cfg(target_arch = "x86_64")]
pub use x86::{Routine, Runner};

#[cfg(not(target_arch = "x86_64"))]
mod absent;
#[cfg(not(target_arch = "x86_64"))]
pub use absent::{Routine, Runner};

/// Why a batch has no results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfinished {
    /// The batch engine has to run it.
    Declined,
    /// A buffer's guard refused a store.
    Conflict,
}
