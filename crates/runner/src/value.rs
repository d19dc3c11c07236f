//! GLSL values, as text and as JSON.

use std::fmt;

use glslrun_eval::{Scalar, Type, print};
use glslrun_ir::Lane;
use serde::ser::{Serialize, Serializer};
use serde_json::Value as Json;

use crate::{Error, Result, codes};

/// An aggregate that takes more characters than this prints one part to a line.
const LINE_WIDTH: usize = 100;

/// A value of any GLSL type.
///
/// It prints as GLSL that evaluates to the same bits. It is made from, and turns into, Rust's
/// scalars, arrays of them and mint's vectors and matrices. An array of two to four scalars also
/// passes for a vector, and an array of such arrays for a matrix's columns.
///
/// ```
/// let value = glslrun::eval("uvec2(1, 2) << 4")?.value;
/// assert_eq!(value.to_string(), "uvec2(16u, 32u)");
/// assert_eq!(value.get::<[u32; 2]>()?, [16, 32]);
/// # Ok::<(), glslrun::Error>(())
/// ```
#[derive(Clone)]
pub struct Value {
    pub(crate) ty: Type,
    pub(crate) bits: Vec<u64>,
}

impl Value {
    /// The name of its type, such as `vec3`, `int[4]` or `void`.
    pub fn type_name(&self) -> String {
        self.ty.to_string()
    }

    /// A member of a struct or a block.
    pub fn field(&self, name: &str) -> Option<Value> {
        let index = self.ty.as_struct()?.fields.iter().position(|field| field.name == name)?;
        self.parts().into_iter().nth(index)
    }

    /// Its elements, members, columns or components. A scalar has none.
    pub fn parts(&self) -> Vec<Value> {
        print::parts(&self.ty, &self.bits)
            .into_iter()
            .map(|(ty, bits)| Value { ty, bits: bits.to_vec() })
            .collect()
    }

    /// Takes a value of this type from the start of `words`, in which wide scalars take two.
    pub(crate) fn from_words(ty: &Type, words: &mut impl Iterator<Item = u32>) -> Value {
        if is_made_of_words(ty) {
            let bits = words.map(u64::from).chain(std::iter::repeat(0)).take(ty.scalars() as usize);
            return Value { ty: ty.clone(), bits: bits.collect() };
        }
        let scalar = |scalar: Scalar| {
            let pair = [0, 1]
                .map(|half| if half < scalar.words() { words.next().unwrap_or(0) } else { 0 });
            glslrun_eval::resources::read_scalar(&pair, 0, scalar)
        };
        Value { ty: ty.clone(), bits: ty.flatten().into_iter().map(scalar).collect() }
    }

    pub(crate) fn words(&self) -> Vec<u32> {
        if is_made_of_words(&self.ty) {
            return self.bits.iter().map(|&bits| bits as u32).collect();
        }
        let words = self.ty.flatten().into_iter().zip(&self.bits).flat_map(|(scalar, &bits)| {
            let mut pair = [0; 2];
            glslrun_eval::resources::write_scalar(&mut pair, 0, scalar, bits);
            pair.into_iter().take(scalar.words() as usize)
        });
        words.collect()
    }

    /// The text for a terminal or a snapshot: integers with their bits, long values in many lines.
    pub(crate) fn annotated(&self) -> String {
        let mut text = String::new();
        write_lines(&self.ty, &self.bits, 0, ("", String::new()), &mut text);
        text.trim_end().to_owned()
    }

    /// A line for each member of a block, or one for any other value.
    pub(crate) fn as_assignments(&self, name: &str) -> String {
        let Some(block) = self.ty.block() else {
            return format!("{name} = {}\n", self.annotated());
        };
        block
            .fields
            .iter()
            .zip(self.parts())
            .map(|(field, value)| value.as_assignments(&format!("{name}.{}", field.name)))
            .collect()
    }

    /// Reads JSON in the shape that [`Serialize`] gives. An array without a size takes the JSON's,
    /// and members that are left out are zero. `path` names the value in errors.
    pub(crate) fn from_json(ty: &Type, json: &Json, path: &str) -> Result<Value> {
        // What a dispatch saved is keyed by block, and can be given to the next.
        let saved =
            ty.block().filter(|block| block.fields.iter().all(|own| own.name != block.name));
        let json = saved.and_then(|block| json.get(block.name.as_str())).unwrap_or(json);
        let mut bits = Vec::new();
        let ty = read_json(ty, json, &|| path.to_owned(), &mut bits)?;
        Ok(Value { ty, bits })
    }
}

/// Whether each scalar's bits are one word as they are, which is the quick case for long arrays.
fn is_made_of_words(ty: &Type) -> bool {
    ty.innermost()
        .basic()
        .is_some_and(|basic| basic.scalar.words() == 1 && basic.scalar != Scalar::Bool)
}

/// Writes a value with what follows it: a comma, if any, and a label for the comment.
fn write_lines(
    ty: &Type,
    bits: &[u64],
    depth: usize,
    (comma, label): (&str, String),
    out: &mut String,
) {
    let indent = "    ".repeat(depth);
    let line =
        (ty.basic().is_some() || bits.len() <= LINE_WIDTH / 3).then(|| print::expression(ty, bits));
    let comment = |remark: Option<String>| {
        let text = [label.as_str(), &remark.unwrap_or_default()].join(" ");
        if text.trim().is_empty() { String::new() } else { format!("  // {}", text.trim()) }
    };
    match line.filter(|line| ty.basic().is_some() || indent.len() + line.len() <= LINE_WIDTH) {
        Some(line) => {
            *out += &format!("{indent}{line}{comma}{}\n", comment(print::remark(ty, bits)))
        }
        None => {
            *out += &format!("{indent}{ty}({}\n", comment(None));
            let parts = print::parts(ty, bits);
            for (index, (part, bits)) in parts.iter().enumerate() {
                let label = ty.as_struct().map_or(format!("[{index}]"), |definition| {
                    format!(".{}", definition.fields[index].name)
                });
                write_lines(
                    part,
                    bits,
                    depth + 1,
                    (if index + 1 < parts.len() { "," } else { "" }, label),
                    out,
                );
            }
            *out += &format!("{indent}){comma}\n");
        }
    }
}

pub(crate) fn scalar_from_json(scalar: Scalar, json: &Json) -> Option<u64> {
    let float = || {
        json.as_f64().or_else(|| {
            json.as_str().filter(|text| ["inf", "-inf", "nan"].contains(text))?.parse().ok()
        })
    };
    let whole =
        || json.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i128);
    let integer = || {
        json.as_number()
            .and_then(serde_json::Number::as_i128)
            .or_else(|| json.as_str()?.parse().ok())
            .or_else(whole)
    };
    match scalar {
        Scalar::Bool => json.as_bool().map(Lane::encode),
        Scalar::Int => i32::try_from(integer()?).ok().map(Lane::encode),
        Scalar::Uint => u32::try_from(integer()?).ok().map(Lane::encode),
        Scalar::Int64 => i64::try_from(integer()?).ok().map(Lane::encode),
        Scalar::Uint64 => u64::try_from(integer()?).ok(),
        Scalar::Float => float().map(|number| (number as f32).encode()),
        Scalar::Double => float().map(Lane::encode),
    }
}

fn json_form(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "`true` or `false`",
        Scalar::Int | Scalar::Int64 => "a whole number that fits",
        Scalar::Uint | Scalar::Uint64 => "a whole number that fits and is not negative",
        Scalar::Float | Scalar::Double => "a number",
    }
}

/// Appends the bits, and returns the type with its sizes filled in.
fn read_json(
    ty: &Type,
    json: &Json,
    path: &dyn Fn() -> String,
    bits: &mut Vec<u64>,
) -> Result<Type> {
    let wrong = |wanted: String| {
        let found: String = json.to_string().chars().take(40).collect();
        let kind = if ty.block().is_some() { "a block".into() } else { format!("`{ty}`") };
        Error::new(
            codes::INPUT,
            format!("`{}` is {kind}, so it needs {wanted}, not `{found}`", path()),
        )
    };
    let (element, length) = match ty {
        Type::Basic(basic) if basic.is_scalar() => {
            bits.push(
                scalar_from_json(basic.scalar, json)
                    .ok_or_else(|| wrong(json_form(basic.scalar).into()))?,
            );
            return Ok(ty.clone());
        }
        Type::Basic(basic) if basic.is_matrix() => {
            (basic.column().into(), Some(basic.columns.into()))
        }
        Type::Basic(basic) => (basic.scalar.vector(1).into(), Some(basic.rows.into())),
        Type::Array(element, length) => ((**element).clone(), *length),
        Type::Struct(definition) => {
            let (object, mut fields) = (
                json.as_object().ok_or_else(|| wrong("an object keyed by member".into()))?,
                definition.fields.clone(),
            );
            if let Some(key) =
                object.keys().find(|key| fields.iter().all(|field| field.name != key.as_str()))
            {
                let error = Error::new(codes::INPUT, format!("`{}` has no member `{key}`", path()));
                return Err(error.among(key, fields.iter().map(|field| &field.name)));
            }
            for field in &mut fields {
                match object.get(field.name.as_str()) {
                    Some(json) => {
                        field.ty = read_json(
                            &field.ty,
                            json,
                            &|| format!("{}.{}", path(), field.name),
                            bits,
                        )?
                    }
                    None if field.ty.is_unsized() => {}
                    None => bits.resize(bits.len() + field.ty.scalars() as usize, 0),
                }
            }
            return Ok(if definition.is_block {
                Type::structure(definition.name.clone(), fields, true)
            } else {
                ty.clone()
            });
        }
        _ => return Err(wrong("no value".into())),
    };
    let items =
        json.as_array().filter(|items| length.is_none_or(|length| items.len() == length as usize));
    let items = items.ok_or_else(|| {
        wrong(length.map_or("an array".into(), |length| format!("an array of {length}")))
    })?;
    for (index, item) in items.iter().enumerate() {
        read_json(&element, item, &|| format!("{}[{index}]", path()), bits)?;
    }
    Ok(if ty.is_array() { element.array(Some(items.len() as u32)) } else { ty.clone() })
}

/// Values are equal if their types and all their bits are.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.ty.matches(&other.ty) && self.bits == other.bits
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&print::expression(&self.ty, &self.bits))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

struct View<'v>(&'v Type, &'v [u64]);

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &View(ty, bits) = self;
        match (ty, ty.basic().filter(|basic| basic.is_scalar()).map(|basic| basic.scalar)) {
            (Type::Void, _) => serializer.serialize_unit(),
            (_, Some(scalar)) if !print::is_finite(scalar, bits[0]) => {
                serializer.serialize_str(&print::plain(scalar, bits[0]).to_lowercase())
            }
            (_, Some(scalar @ (Scalar::Int64 | Scalar::Uint64))) => {
                serializer.serialize_str(&print::plain(scalar, bits[0]))
            }
            (_, Some(Scalar::Bool)) => serializer.serialize_bool(bits[0] != 0),
            (_, Some(Scalar::Uint)) => serializer.serialize_u32(bits[0] as u32),
            (_, Some(Scalar::Float)) => serializer.serialize_f32(Lane::decode(bits[0])),
            (_, Some(Scalar::Double)) => serializer.serialize_f64(Lane::decode(bits[0])),
            _ if *ty == Type::INT || ty.is_opaque() => serializer.serialize_i32(bits[0] as i32),
            (Type::Array(element, _), _) => serializer.collect_seq(
                bits.chunks(element.scalars() as usize).map(|bits| View(element, bits)),
            ),
            _ => {
                let parts = print::parts(ty, bits);
                let views = parts.iter().map(|(ty, bits)| View(ty, bits));
                match ty.as_struct() {
                    Some(definition) => serializer.collect_map(
                        definition.fields.iter().map(|field| field.name.as_str()).zip(views),
                    ),
                    None => serializer.collect_seq(views),
                }
            }
        }
    }
}

/// A matrix is an array of columns and a struct a map. 64-bit integers, infinities and NaNs are
/// strings.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        View(&self.ty, &self.bits).serialize(serializer)
    }
}
