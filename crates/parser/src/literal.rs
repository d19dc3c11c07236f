//! The values of numbers.

use crate::ast::Literal;
use crate::keywords::{DOUBLES, INT64, UNSIGNED};
use crate::lexer::Token;
use crate::{Availability, Diagnostics, Dialect, Fix, codes};

const FLOAT_SUFFIX: Availability = Availability::since(120, 300);

/// Splits an integer into its value and its suffix.
pub(crate) fn integer(text: &str) -> Result<(u64, &str), String> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let suffix = digits.trim_start_matches(|c: char| c.is_digit(radix.max(10)));
    let digits = &digits[..digits.len() - suffix.len()];
    match u64::from_str_radix(digits, radix) {
        Ok(value) => Ok((value, suffix)),
        Err(_) if digits.is_empty() => Err(format!("`{text}` has no digits")),
        Err(_) if radix == 8 && digits.contains(['8', '9']) => Err(format!(
            "`{text}` starts with 0, so it is octal and cannot have the digits 8 and 9"
        )),
        Err(_) => Err(format!("`{text}` does not fit in 64 bits")),
    }
}

/// The value, its suffix, and where that suffix is available.
type Read<'t> = Result<(Literal, &'t str, Availability), String>;

fn read_integer(text: &str) -> Read<'_> {
    let (value, suffix) = integer(text)?;
    let narrow = || u32::try_from(value).map_err(|_| format!("`{text}` does not fit in 32 bits"));
    Ok(match suffix {
        "" => (Literal::Int(narrow()? as i32), suffix, Availability::ALWAYS),
        "u" | "U" => (Literal::Uint(narrow()?), suffix, UNSIGNED),
        "l" | "L" => (Literal::Int64(value as i64), suffix, INT64),
        "ul" | "UL" => (Literal::Uint64(value), suffix, INT64),
        "f" | "F" | "lf" | "LF" => {
            return Err(format!(
                "`{text}` needs a point before its suffix, as in `{value}.0{suffix}`"
            ));
        }
        _ => return Err(format!("`{text}` is not a number")),
    })
}

fn read_float(text: &str) -> Read<'_> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let suffix = &text[digits.len()..];
    let read = match suffix {
        "" => digits.parse().map(|x| (Literal::Float(x), suffix, Availability::ALWAYS)).ok(),
        "f" | "F" => digits.parse().map(|x| (Literal::Float(x), suffix, FLOAT_SUFFIX)).ok(),
        "lf" | "LF" => digits.parse().map(|x| (Literal::Double(x), suffix, DOUBLES)).ok(),
        _ => None,
    };
    read.ok_or_else(|| format!("`{text}` is not a number"))
}

pub(crate) fn number(token: &Token, dialect: &Dialect, diagnostics: &mut Diagnostics) -> Literal {
    let text = token.text.as_str();
    let is_float =
        text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', 'e', 'E']);
    match if is_float { read_float(text) } else { read_integer(text) } {
        Ok((literal, suffix, available)) => {
            if !dialect.has(&available) {
                let mut error =
                    dialect.lacks(&available, format!("the suffix `{suffix}`"), token.span);
                error.fix([Fix::Replace(token.span, text[..text.len() - suffix.len()].to_owned())]);
                diagnostics.push(error);
            }
            literal
        }
        Err(message) => {
            diagnostics.error(codes::LITERAL, token.span, message);
            Literal::Invalid
        }
    }
}
