//! Identities that the builder applies.
//!
//! None of them drops an operand that could carry an undefined mark: `x * 0` stays as it is.

use crate::{Kind, Name, Op, Program, TRUE, Value};

/// The operand that `op` merely passes on, if there is one.
pub(crate) fn passed_operand(program: &Program, op: Op, args: &[Value]) -> Option<Value> {
    let bits = |index: usize| program.bits(args[index]);
    if op.name == Name::Select {
        return bits(0).map(|choice| if choice == 0 { args[2] } else { args[1] });
    }
    // A mask of all ones or none is a choice, which ignores the other operand's marks.
    if op.name == Name::SelectBits {
        return [(TRUE, args[1]), (0, args[2])]
            .into_iter()
            .find(|row| bits(0) == Some(row.0))
            .map(|row| row.1);
    }
    // Float identities would skip the step that makes a NaN canonical.
    if op.kind.is_float() {
        return None;
    }
    let all_ones = if op.kind.is_wide() { u64::MAX } else { TRUE };
    let (neutral, commutes) = match op.name {
        Name::Add | Name::Or | Name::Xor | Name::FirstNonZero => (0, true),
        Name::Sub | Name::ShiftLeft | Name::ShiftRight => (0, false),
        Name::Mul => (1, true),
        Name::Div => (1, false),
        Name::And => (all_ones, true),
        _ => return None,
    };
    if bits(1) == Some(neutral) {
        Some(args[0])
    } else {
        (commutes && bits(0) == Some(neutral)).then_some(args[1])
    }
}

/// A cheaper operation and second operand with the same result as `op` by the constant `bits`.
pub(crate) fn cheaper(op: Op, bits: u64) -> Option<(Name, u64)> {
    match (op.name, op.kind) {
        (Name::Div, Kind::U32) if bits.is_power_of_two() => {
            Some((Name::ShiftRight, bits.ilog2().into()))
        }
        (Name::Mul, Kind::U32) if bits.is_power_of_two() => {
            Some((Name::ShiftLeft, bits.ilog2().into()))
        }
        (Name::Rem, Kind::U32) if bits.is_power_of_two() => Some((Name::And, bits - 1)),
        (Name::Div, Kind::F32) => {
            let divisor = f32::from_bits(bits as u32);
            let is_power_of_two = bits & 0x7f_ffff == 0 && divisor.is_normal();
            is_power_of_two.then(|| (Name::Mul, divisor.recip().to_bits().into()))
        }
        _ => None,
    }
}
