//! Hyperbolic functions and their inverses.

use super::wide::{exp, log};

/// Extends `f` from positive arguments to an odd function with slope 1 at zero. Below 2⁻¹² such a
/// function rounds to its argument, and the formulas would cancel.
#[inline(always)]
fn odd(x: f32, f: impl Fn(f64) -> f64) -> f32 {
    let result = (f(x.abs() as f64) as f32).copysign(x);
    if x.abs() < 1.0 / 4096.0 { x } else { result }
}

#[inline(always)]
pub fn sinh(x: f32) -> f32 {
    odd(x, |x| 0.5 * (exp(x) - 1.0 / exp(x)))
}

#[inline(always)]
pub fn cosh(x: f32) -> f32 {
    let e = exp(x.abs() as f64);
    (0.5 * (e + 1.0 / e)) as f32
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    odd(x, |x| (exp(x + x) - 1.0) / (exp(x + x) + 1.0))
}

#[inline(always)]
pub fn asinh(x: f32) -> f32 {
    odd(x, |x| log(x + x.mul_add(x, 1.0).sqrt()))
}

#[inline(always)]
pub fn acosh(x: f32) -> f32 {
    let x = x as f64;
    let result = log(x + x.mul_add(x, -1.0).sqrt()) as f32;
    if x < 1.0 { f32::NAN } else { result }
}

#[inline(always)]
pub fn atanh(x: f32) -> f32 {
    odd(x, |x| 0.5 * log((1.0 + x) / (1.0 - x)))
}
