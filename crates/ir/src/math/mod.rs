//! Single-precision transcendentals with the same bits on every CPU.
//!
//! They use only operations that IEEE 754 defines exactly, and choose with selects, not branches,
//! so that a loop over them vectorises. The commonest (`sin`, `cos`, `exp`, `log`) work in single
//! precision with minimax polynomials. The others work in double precision with Taylor series and
//! round once. Stored snapshots depend on every bit: `docs/semantics.md` gives the errors, and a
//! test pins the results.

mod convert;
mod exponential;
mod hyperbolic;
mod inverse;
mod trigonometric;
mod wide;

pub use convert::{to_i32, to_u32};
pub use exponential::{exp, exp2, log, log2, pow};
pub use hyperbolic::{acosh, asinh, atanh, cosh, sinh, tanh};
pub use inverse::{acos, asin, atan2};
pub use trigonometric::{
    COS, HUGE_ANGLE, QUARTER_TURN, SIN, cos, cos_moderate, is_huge_angle, sin, sin_moderate, tan,
    tan_moderate,
};

/// Adding this rounds a small float to an integer, which then sits in the sum's low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// Evaluates a polynomial whose coefficients start at the constant term.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    coefficients[..N - 1].iter().rev().fold(coefficients[N - 1], |sum, &c| sum.mul_add(x, c))
}
