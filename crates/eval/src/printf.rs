//! The formats of `debugPrintfEXT`: those of C, with `%v3f` and its kin for vectors.

use sprintf::{Printf, vsprintf};

use crate::print::plain;
use crate::types::{Basic, Scalar};

/// Wider fields, and more digits, are not printed.
const LONGEST_NUMBER: usize = 3;
const FOR_FLOATS: &str = "aAeEfFgG";

#[derive(Debug)]
enum Piece {
    Text(String),
    /// C's flags, width and precision, the letter, and the number of components.
    Conversion(String, char, usize),
}

/// A format, with the types of the values that fill it.
#[derive(Debug)]
pub struct Template {
    pieces: Vec<Piece>,
    types: Vec<Basic>,
}

/// Reads what follows a `%`, and returns the rest.
fn conversion(text: &str) -> Option<(Piece, &str)> {
    let (modifiers, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !"-+ #.".contains(c))?);
    let size = ["v2", "v3", "v4"].iter().position(|size| rest.starts_with(size));
    let mut rest = rest[size.map_or(0, |_| 2)..].trim_start_matches('l').chars();
    let letter =
        rest.next().filter(|&letter| "diuoxX".contains(letter) || FOR_FLOATS.contains(letter))?;
    let is_modest =
        modifiers.split(|c: char| !c.is_ascii_digit()).all(|number| number.len() <= LONGEST_NUMBER);
    is_modest.then(|| {
        (
            Piece::Conversion(modifiers.into(), letter, size.map_or(1, |size| size + 2)),
            rest.as_str(),
        )
    })
}

/// C's `%a`, with as many digits as the number needs.
fn hexadecimal(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    let (bits, sign) = (number.abs().to_bits(), if number.is_sign_negative() { "-" } else { "" });
    let exponent = if bits == 0 { 0 } else { (bits >> 52).max(1) as i32 - 1023 };
    let digits = format!("{}.{:013x}", u8::from(number.is_normal()), bits & ((1 << 52) - 1));
    format!("{sign}0x{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// An integer conversion shows a float's bits, and a float conversion an integer's value.
fn formatted(modifiers: &str, letter: char, scalar: Scalar, bits: u64) -> String {
    let bits = if scalar == Scalar::Bool { bits & 1 } else { bits };
    if let 'a' | 'A' = letter {
        let (text, width) = (hexadecimal(scalar.decode(bits)), modifiers.split('.').next());
        let text = if letter == 'A' { text.to_uppercase() } else { text };
        return vsprintf(&format!("%{}s", width.unwrap_or_default()), &[&text]).unwrap_or(text);
    }
    let signed = if scalar.words() == 1 { (bits as i32).into() } else { bits as i64 };
    let value: &dyn Printf = match letter {
        'd' | 'i' => &signed,
        'u' | 'o' | 'x' | 'X' => &bits,
        _ => &scalar.decode(bits),
    };
    vsprintf(&format!("%{modifiers}{letter}"), &[value]).unwrap_or_else(|_| plain(scalar, bits))
}

impl Template {
    pub(crate) fn new(mut format: &str, types: Vec<Basic>) -> Template {
        let mut pieces = Vec::new();
        while let Some(at) = format.find(['%', '\\']) {
            let (marker, rest) = (&format[at..=at], &format[at + 1..]);
            let escapes =
                [("%%", "%"), ("\\n", "\n"), ("\\t", "\t"), ("\\\\", "\\"), ("\\\"", "\"")];
            let escape = escapes.iter().find(|row| format[at..].starts_with(row.0));
            let (piece, rest) = escape
                .map(|row| (Piece::Text(row.1.into()), &rest[1..]))
                .or_else(|| conversion(rest).filter(|_| marker == "%"))
                .unwrap_or((Piece::Text(marker.into()), rest));
            pieces.extend([Piece::Text(format[..at].into()), piece]);
            format = rest;
        }
        pieces.push(Piece::Text(format.into()));
        Template { pieces, types }
    }

    /// How the conversions fail to fit the values.
    pub(crate) fn problem(&self) -> Option<String> {
        let conversions = self.pieces.iter().filter_map(|piece| match *piece {
            Piece::Conversion(_, letter, size) => Some((letter, size)),
            Piece::Text(_) => None,
        });
        let (wanted, given) = (conversions.clone().count(), self.types.len());
        if wanted != given {
            return Some(format!("the format takes {wanted} values, but gets {given}"));
        }
        let fits = |(letter, size): (char, usize), ty: Basic| {
            size == ty.count() && FOR_FLOATS.contains(letter) == ty.scalar.is_float()
        };
        let (index, (_, ty)) = conversions
            .zip(&self.types)
            .enumerate()
            .find(|&(_, (conversion, &ty))| !fits(conversion, ty))?;
        Some(format!("conversion {} of the format does not fit a `{ty}`", index + 1))
    }

    /// The text for the bits of all the values' components.
    pub fn fill(&self, mut bits: &[u64]) -> String {
        let mut types = self.types.iter();
        let text = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Conversion(modifiers, letter, _) => types.next().map_or("?".into(), |ty| {
                let own = bits.split_off(..ty.count()).unwrap_or_default().iter();
                own.map(|&bits| formatted(modifiers, *letter, ty.scalar, bits))
                    .collect::<Vec<_>>()
                    .join(", ")
            }),
        });
        text.collect()
    }
}
