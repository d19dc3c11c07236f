//! Float to integer conversions that equal Rust's `as` but, unlike it, vectorise on x86.

/// The truncated magnitude, saturated to 32 bits. NaN gives zero.
#[inline(always)]
fn magnitude(x: f32) -> u32 {
    let significand = x.to_bits() << 8 | 1 << 31;
    let shift = 158u32.wrapping_sub(x.to_bits() >> 23 & 0xff);
    let in_range = if shift < 32 { significand >> shift } else { 0 };
    if x.abs() >= 4_294_967_296.0 { u32::MAX } else { in_range }
}

#[inline(always)]
pub fn to_u32(x: f32) -> u32 {
    if x < 0.0 { 0 } else { magnitude(x) }
}

#[inline(always)]
pub fn to_i32(x: f32) -> i32 {
    let sign = x.to_bits() as i32 >> 31;
    let limit = (i32::MAX as u32).wrapping_sub(sign as u32);
    (magnitude(x).min(limit) as i32 ^ sign).wrapping_sub(sign)
}
