//! The sections of a `.shader_test` file, and its requirements.

use glslrun_eval::builtins::limit;
use glslrun_eval::{Scalar, Type};
use glslrun_parser::{Extension, ExtensionSet, Profile, SourceFile, Span, Version};

use super::Failure;
use super::words::{Words, malformed, unsupported};
use crate::Stage;
use crate::device::vertices::Attribute;

const SHADER_SECTIONS: [(&str, Stage); 6] = [
    ("[vertex shader]", Stage::Vertex),
    ("[tessellation control shader]", Stage::TessControl),
    ("[tessellation evaluation shader]", Stage::TessEvaluation),
    ("[geometry shader]", Stage::Geometry),
    ("[fragment shader]", Stage::Fragment),
    ("[compute shader]", Stage::Compute),
];

const LIMITS: [(&str, &str); 4] = [
    ("GL_MAX_VARYING_COMPONENTS", "gl_MaxVaryingComponents"),
    ("GL_MAX_VERTEX_UNIFORM_COMPONENTS", "gl_MaxVertexUniformComponents"),
    ("GL_MAX_FRAGMENT_UNIFORM_COMPONENTS", "gl_MaxFragmentUniformComponents"),
    ("GL_MAX_VERTEX_ATTRIBS", "gl_MaxVertexAttribs"),
];

#[derive(Clone, Copy)]
pub struct Line<'t> {
    pub text: &'t str,
    pub span: Span,
}

pub struct Script<'t> {
    pub profile: Profile,
    pub extensions: ExtensionSet,
    pub size: [u32; 2],
    pub is_separable: bool,
    /// Each text keeps its line numbers. The pass-through vertex shader has none.
    pub shaders: Vec<(Stage, Option<String>)>,
    pub vertex_data: Vec<Line<'t>>,
    pub commands: Vec<Line<'t>>,
}

type Located<T> = Result<T, (Span, Failure)>;

impl<'t> Script<'t> {
    pub fn parse(file: &'t SourceFile) -> Located<Script<'t>> {
        let (shaders, vertex_data, commands, extensions) = Default::default();
        let mut script = Script {
            profile: Profile::core(Version::OLDEST),
            extensions,
            size: [250, 250],
            is_separable: false,
            shaders,
            vertex_data,
            commands,
        };
        let (mut section, mut start) = ("", file.start);
        for (number, whole) in file.text.split_inclusive('\n').enumerate() {
            let (text, first) = (
                whole.split('#').next().unwrap_or_default().trim(),
                start + (whole.len() - whole.trim_start().len()) as u32,
            );
            let line = Line { text, span: Span::new(first, first + text.len() as u32) };
            start += whole.len() as u32;
            let is_header = whole.starts_with('[') && text.ends_with(']');
            section = if is_header { text } else { section };
            match (
                section,
                SHADER_SECTIONS.iter().find(|row| row.0 == section),
                script.shaders.last_mut(),
            ) {
                (_, Some(&(_, stage)), _) if is_header => {
                    script.shaders.push((stage, Some("\n".repeat(number + 1))))
                }
                (_, Some(_), Some((_, Some(shader)))) => *shader += whole,
                ("[vertex shader passthrough]", ..) => {
                    script.shaders.extend(is_header.then_some((Stage::Vertex, None)))
                }
                ("[require]" | "[test]" | "[vertex data]", ..) if is_header || text.is_empty() => {}
                ("[require]", ..) => {
                    script.require(text).map_err(|failure| (line.span, failure))?
                }
                ("[test]", ..) => script.commands.push(line),
                ("[vertex data]", ..) => script.vertex_data.push(line),
                ("", ..) => {}
                _ => return Err((line.span, unsupported(format_args!("the section `{section}`")))),
            }
        }
        if script.shaders.is_empty() {
            return Err((
                Span::new(file.start, file.start),
                malformed("there is no shader section, such as `[fragment shader]`"),
            ));
        }
        Ok(script)
    }

    fn require(&mut self, line: &str) -> Result<(), Failure> {
        let mut words = Words::new(line);
        let is_met = match words.word()? {
            "SIZE" => words.integers().map(|size| self.size = size).map(|()| true)?,
            "SSO" => {
                self.is_separable = true;
                true
            }
            "rlimit" | "depthbuffer" => true,
            "GLSL" => {
                let suffix = if words.eat("ES") { "es" } else { "" };
                let (is_least, number) = (words.eat(">="), words.word()?);
                format!("{number}{suffix}")
                    .parse()
                    .ok()
                    .filter(|_| is_least)
                    .map(|profile| self.profile = profile)
                    .is_some()
            }
            "GL" => {
                let newest = if words.eat("ES") { 3.2 } else { 4.6 };
                self.extensions.set(Extension::ARB_compatibility, words.eat("COMPAT"));
                words.eat("CORE");
                words.comparison()?(&(newest + 0.001), &words.floats::<1>()?[0])
            }
            name => match (LIMITS.iter().find(|row| row.0 == name), name.strip_prefix('!')) {
                (Some(row), _) => {
                    words.comparison()?(&limit(row.1).into(), &words.floats::<1>()?[0])
                }
                (None, Some(absent)) => Extension::from_name(absent).is_none(),
                (None, None) => Extension::from_name(name).is_some(),
            },
        };
        if is_met { Ok(()) } else { Err(unsupported(format_args!("the requirement `{line}`"))) }
    }
}

/// Reads a header such as `position/float/2` or `weights/float/vec4/1`.
fn column(header: &str) -> Option<Attribute> {
    let parts: Vec<_> = header.split('/').collect();
    let scalar = Type::from_name(parts.get(1)?)?
        .basic()
        .map(|basic| basic.scalar)
        .filter(|&scalar| scalar != Scalar::Bool)?;
    let components = parts
        .get(2)?
        .parse()
        .ok()
        .or_else(|| Some(Type::from_name(parts[2])?.basic()?.rows.into()))
        .filter(|n| (1..=4).contains(n))?;
    let (name, element) = parts[0].trim_end_matches(']').split_once('[').unwrap_or((parts[0], "0"));
    let columns = Type::from_name(parts[2])
        .and_then(|ty| ty.basic())
        .map_or(1, |basic| usize::from(basic.columns));
    let column = element.parse::<u16>().ok()? as usize * columns
        + parts.get(3).map_or(Some(0), |column| column.parse::<u16>().ok())? as usize;
    Some(Attribute { name: name.into(), column, scalar, components, bits: Vec::new() })
}

pub fn attributes(lines: &[Line]) -> Located<Vec<Attribute>> {
    let Some((header, rows)) = lines.split_first() else { return Ok(Vec::new()) };
    let read = |text| {
        column(text).ok_or_else(|| (header.span, unsupported(format_args!("the column `{text}`"))))
    };
    let mut attributes = header.text.split_whitespace().map(read).collect::<Located<Vec<_>>>()?;
    for row in rows {
        let mut words = Words::new(row.text);
        for attribute in &mut attributes {
            for _ in 0..attribute.components {
                attribute
                    .bits
                    .push(words.bits(attribute.scalar).map_err(|failure| (row.span, failure))?);
            }
        }
    }
    Ok(attributes)
}
