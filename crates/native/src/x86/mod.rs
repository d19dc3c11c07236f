//! The engine for x86-64.

mod allocate;
mod assemble;
mod callout;
mod lir;
mod memory;
mod operations;
mod routine;
mod select;

pub use routine::{Routine, Runner};

/// How many vectors run interleaved, so that one fills the other's latencies.
const VECTORS: usize = 2;
const VECTOR_LANES: usize = 8;
const VECTOR_BYTES: usize = 4 * VECTOR_LANES;
/// The lanes of one call of the generated code.
const LANES: usize = VECTORS * VECTOR_LANES;
