//! A program's interface: its inputs, outputs and uniforms, and the layout of its blocks in bytes.

use glslrun_eval::layout::{Arrangement, Parts};
use glslrun_eval::qualifiers::Key;
use glslrun_eval::{Storage, Type};
use serde::Serialize;

use crate::Shader;

#[derive(Serialize)]
struct Variable {
    stage: String,
    storage: String,
    name: String,
    #[serde(rename = "type")]
    ty: String,
    location: Option<u32>,
    binding: Option<u32>,
}

#[derive(Serialize)]
struct Member {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    offset: u64,
    array_stride: Option<u64>,
    matrix_stride: Option<u64>,
    row_major: bool,
}

#[derive(Serialize)]
struct Block {
    storage: &'static str,
    name: String,
    binding: Option<u32>,
    size: u64,
    members: Vec<Member>,
}

#[derive(Serialize)]
pub struct Interface {
    variables: Vec<Variable>,
    blocks: Vec<Block>,
}

/// Adds a member, and then the members of its first element if that is a struct.
fn add_member(
    name: String,
    ty: &Type,
    arrangement: &Arrangement,
    offset: u64,
    out: &mut Vec<Member>,
) {
    let levels: Vec<_> = std::iter::successors(Some(arrangement), |level| {
        if let Parts::Repeated { element, .. } = &level.parts { Some(&**element) } else { None }
    })
    .collect();
    let stride = |level: &Arrangement| {
        if let Parts::Repeated { stride, .. } = level.parts { Some(4 * stride) } else { None }
    };
    let (innermost, dimensions) = (levels[levels.len() - 1], ty.levels().count() - 1);
    let (column_step, row_step) = match &innermost.parts {
        Parts::Components { offsets, .. } if levels.len() > dimensions + 1 => {
            (stride(levels[dimensions]), Some(4 * u64::from(offsets[1])))
        }
        _ => (None, None),
    };
    let array_stride = stride(arrangement).filter(|_| ty.is_array());
    out.push(Member {
        name: name.clone(),
        ty: ty.to_string(),
        offset: 4 * offset,
        array_stride,
        matrix_stride: column_step.max(row_step),
        row_major: row_step > column_step,
    });
    add_fields(
        &format!("{name}{}.", "[0]".repeat(dimensions)),
        ty.innermost(),
        innermost,
        offset,
        out,
    );
}

fn add_fields(
    prefix: &str,
    ty: &Type,
    arrangement: &Arrangement,
    base: u64,
    out: &mut Vec<Member>,
) {
    if let (Some(definition), Parts::Fields(placed)) = (ty.as_struct(), &arrangement.parts) {
        for (field, (offset, inner)) in definition.fields.iter().zip(placed.iter()) {
            add_member(format!("{prefix}{}", field.name), &field.ty, inner, base + offset, out);
        }
    }
}

impl Interface {
    pub fn of(shader: &Shader) -> Interface {
        let globals = shader
            .program
            .modules
            .iter()
            .flat_map(|module| module.globals().map(|(_, variable)| (module.stage, variable)));
        let is_listed = |variable: &glslrun_eval::Variable| match variable.storage {
            Storage::Uniform => variable.ty.block().is_none(),
            storage => matches!(storage, Storage::In | Storage::Out | Storage::Shared),
        };
        let variables = globals
            .filter(|(_, variable)| !variable.is_builtin && is_listed(variable))
            .map(|(stage, variable)| Variable {
                stage: stage.to_string(),
                storage: format!("{:?}", variable.storage).to_lowercase(),
                name: variable.interface_name().to_string(),
                ty: variable.ty.to_string(),
                location: variable.qualifiers.layout.number(Key::Location),
                binding: variable.qualifiers.layout.number(Key::Binding),
            });
        let blocks = shader.program.resources.blocks.iter().map(|block| {
            let (storage, mut members) =
                (if block.storage == Storage::Buffer { "buffer" } else { "uniform" }, Vec::new());
            add_fields("", &block.ty, &block.arrangement, 0, &mut members);
            Block {
                storage,
                name: block.name.to_string(),
                binding: block.binding,
                size: 4 * block.arrangement.size,
                members,
            }
        });
        Interface { variables: variables.collect(), blocks: blocks.collect() }
    }
}

fn labelled(label: &str, number: Option<impl std::fmt::Display>) -> String {
    number.map(|number| format!(", {label} {number}")).unwrap_or_default()
}

impl std::fmt::Display for Interface {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        for Variable { stage, storage, name, ty, location, binding } in &self.variables {
            writeln!(
                f,
                "{stage}: {storage} {ty} {name}{}{}",
                labelled("location", *location),
                labelled("binding", *binding)
            )?;
        }
        for Block { storage, name, binding, size, members } in &self.blocks {
            writeln!(f, "{storage} {name}{}, {size} bytes", labelled("binding", *binding))?;
            for Member { name, ty, offset, array_stride, matrix_stride, row_major } in members {
                let matrix = labelled(
                    if *row_major { "row stride" } else { "column stride" },
                    *matrix_stride,
                );
                writeln!(
                    f,
                    "{offset:8}  {ty} {name}{}{matrix}",
                    labelled("array stride", *array_stride)
                )?;
            }
        }
        Ok(())
    }
}
