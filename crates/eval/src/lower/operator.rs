//! Operators and constructors on values.

use glslrun_parser::Span;
use glslrun_parser::ast::BinaryOp;

use crate::builtins::matrix_product;
use crate::emit::{Val, Vals, all};
use crate::rules;
use crate::types::{Basic, Scalar, Type};

/// Component `index` of a value, where a scalar stands for every component.
pub(super) fn component<'e>(values: &[Val<'e>], index: usize) -> Val<'e> {
    values[if values.len() == 1 { 0 } else { index }]
}

pub(super) fn equal<'e>(left: &[Val<'e>], right: &[Val<'e>]) -> Val<'e> {
    all(left.iter().zip(right).map(|(&a, &b)| a.eq(b)))
}

pub(super) fn is_matrix_product(op: BinaryOp, left: &Type, right: &Type) -> bool {
    let fit = |(a, b): (Basic, Basic)| {
        (a.is_matrix() || b.is_matrix()) && !a.is_scalar() && !b.is_scalar()
    };
    op == BinaryOp::Mul && left.basic().zip(right.basic()).is_some_and(fit)
}

pub(super) fn binary<'e>(
    op: BinaryOp,
    left: (&[Val<'e>], &Type),
    right: (&[Val<'e>], &Type),
    span: Span,
) -> Vals<'e> {
    match (op, right.1.basic()) {
        (BinaryOp::Equal, _) => [equal(left.0, right.0)].into_iter().collect(),
        (BinaryOp::NotEqual, _) => [!equal(left.0, right.0)].into_iter().collect(),
        (_, Some(b)) if is_matrix_product(op, left.1, right.1) => {
            matrix_product(left.0, right.0, b.rows.into())
        }
        _ => {
            let count = left.0.len().max(right.0.len());
            (0..count)
                .map(|n| scalar_binary(op, component(left.0, n), component(right.0, n), span))
                .collect()
        }
    }
}

pub(super) fn scalar_binary<'e>(op: BinaryOp, a: Val<'e>, b: Val<'e>, span: Span) -> Val<'e> {
    let (e, bits) = (a.e, 32 * a.scalar.words() as i32);
    let by_zero = || e.flag(rules::DIVISION, span, b.eq(0), "{0} is divided by 0", &[a]);
    let bad_count = || {
        let message = if bits == 32 {
            "the shift count {0} is not from 0 to 31"
        } else {
            "the shift count {0} is not from 0 to 63"
        };
        e.flag(rules::SHIFT, span, b.unsigned().ge(bits), message, &[b])
    };
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div if a.scalar.is_float() => a / b,
        BinaryOp::Div if a.scalar.is_signed() => {
            let overflows = a.eq(a.like(1.0) << (bits - 1)).and(b.eq(-1));
            let overflow = e.flag(
                rules::DIVISION_OVERFLOW,
                span,
                overflows,
                "{0} divided by -1 overflows",
                &[a],
            );
            (a / b).marked(e.either(by_zero(), overflow))
        }
        BinaryOp::Div => (a / b).marked(by_zero()),
        BinaryOp::Rem if a.scalar.is_signed() => {
            let negative = e.flag(
                rules::REMAINDER,
                span,
                (a | b).lt(0).implied_by([a.lt(0), b.lt(0)]),
                "{0} % {1} has a negative operand",
                &[a, b],
            );
            (a % b).marked(e.either(by_zero(), negative))
        }
        BinaryOp::Rem => (a % b).marked(by_zero()),
        BinaryOp::ShiftLeft => (a << b).marked(bad_count()),
        BinaryOp::ShiftRight => (a >> b).marked(bad_count()),
        BinaryOp::BitAnd | BinaryOp::And => a & b,
        BinaryOp::BitOr | BinaryOp::Or => a | b,
        BinaryOp::BitXor | BinaryOp::Xor => a ^ b,
        BinaryOp::Equal => a.eq(b),
        BinaryOp::NotEqual => a.ne(b),
        BinaryOp::Less => a.lt(b),
        BinaryOp::Greater => a.gt(b),
        BinaryOp::LessEqual => a.le(b),
        BinaryOp::GreaterEqual => a.ge(b),
    }
}

fn convert(value: Val<'_>, to: Scalar, span: Span) -> Val<'_> {
    if !value.scalar.is_float() || !to.is_integer() {
        return value.to(to);
    }
    let end = 2f64.powi(32 * to.words() as i32 - i32::from(to.is_signed()));
    let start = if to.is_signed() { -end } else { 0.0 };
    // The fraction is dropped first, so -0.5 fits a `uint`.
    let is_spaced = value.like(start - 1.0).bits() == value.like(start).bits();
    let fits = (if is_spaced { value.ge(start) } else { value.gt(start - 1.0) }) & value.lt(end);
    let message = format!("{{0}} does not fit in `{}`", to.vector(1));
    value.to(to).marked(value.e.flag(rules::CONVERSION, span, !fits, message, &[value]))
}

/// A scalar, vector or matrix from its constructor's arguments.
pub(super) fn construct<'e>(to: Basic, args: &[(Vals<'e>, &Type)], span: Span) -> Vals<'e> {
    let first = args[0].0[0];
    let positions = (0..to.columns).flat_map(|column| (0..to.rows).map(move |row| (column, row)));
    let identity = |column, row| first.e.number(to.scalar, f64::from(column == row));
    match (args.len(), args[0].1.basic()) {
        (1, Some(from)) if from.is_scalar() => {
            let value = convert(first, to.scalar, span);
            positions
                .map(|(c, r)| if to.is_matrix() && c != r { identity(c, r) } else { value })
                .collect()
        }
        (1, Some(from)) if from.is_matrix() && to.is_matrix() => {
            let entry = |c: u8, r: u8| args[0].0[usize::from(c * from.rows + r)].to(to.scalar);
            positions
                .map(
                    |(c, r)| {
                        if c < from.columns && r < from.rows { entry(c, r) } else { identity(c, r) }
                    },
                )
                .collect()
        }
        _ => {
            let scalars = args.iter().flat_map(|arg| &arg.0).take(to.count());
            scalars.map(|&value| convert(value, to.scalar, span)).collect()
        }
    }
}
