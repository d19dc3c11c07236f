//! The locations of inputs and outputs.

use std::collections::BTreeMap;

use glslrun_parser::ast::Qualifier;
use glslrun_parser::{Diagnostics, SmolStr, Span, Stage};

use super::clash;
use super::matching::differing_word;
use super::varyings::of_one_vertex;
use crate::builtins::limit;
use crate::codes;
use crate::qualifiers::{AUXILIARY, INTERPOLATION, Key, Qualifiers};
use crate::tree::{Module, Storage, Variable, VariableId};
use crate::types::{Scalar, Type};

/// How many locations a type takes. A vertex input takes one even for a `dvec4`.
fn count(ty: &Type, is_attribute: bool) -> u64 {
    ty.elements()
        * match ty.innermost() {
            Type::Basic(basic) if is_attribute => basic.columns.into(),
            Type::Basic(basic) => {
                u64::from(basic.columns)
                    * u64::from(basic.scalar.words() * u32::from(basic.rows)).div_ceil(4)
            }
            Type::Struct(inner) => {
                inner.fields.iter().map(|field| count(&field.ty, is_attribute)).sum()
            }
            _ => 1,
        }
}

/// The first location of each vertex input. Those without one take the lowest that are free.
pub fn attribute_locations(module: &Module) -> Vec<(VariableId, u32)> {
    let mut inputs: Vec<_> =
        module.globals().filter(|(_, v)| v.storage == Storage::In && !v.is_builtin).collect();
    inputs.sort_by_key(|(_, input)| !input.qualifiers.layout.has(Key::Location));
    let mut taken: Vec<std::ops::Range<u64>> = Vec::new();
    let placed = inputs.into_iter().map(|(id, input)| {
        let size = count(&input.ty, true);
        let is_free = |&first: &u64| {
            taken.iter().all(|other| other.end <= first || first + size <= other.start)
        };
        let lowest =
            [0].into_iter().chain(taken.iter().map(|other| other.end)).filter(is_free).min();
        let first =
            input.qualifiers.layout.number(Key::Location).map(u64::from).or(lowest).unwrap_or(0);
        taken.push(first..first + size);
        (id, first as u32)
    });
    placed.collect()
}

/// What one variable or member holds in one location.
struct Tenant<'v> {
    name: &'v SmolStr,
    span: Span,
    components: u32,
    /// `None` for a struct, which shares with nothing.
    scalar: Option<Scalar>,
    qualifiers: &'v Qualifiers,
}

struct Map<'v, 'd> {
    /// By the index of dual-source blending, and then by location.
    tenants: BTreeMap<(u32, u64), Vec<Tenant<'v>>>,
    limit_name: &'static str,
    locations: u64,
    is_attribute: bool,
    allows_aliases: bool,
    is_color: bool,
    diagnostics: &'d mut Diagnostics,
}

impl<'v, 'd> Map<'v, 'd> {
    fn new(stage: Stage, storage: Storage, is_es: bool, diagnostics: &'d mut Diagnostics) -> Self {
        let (limit_name, is_attribute, is_color) = match (stage, storage) {
            (Stage::Vertex, Storage::In) => ("gl_MaxVertexAttribs", true, false),
            (Stage::Fragment, Storage::Out) => ("gl_MaxDrawBuffers", false, true),
            _ => ("gl_MaxVaryingVectors", false, false),
        };
        let (tenants, locations) = (BTreeMap::new(), limit(limit_name).into());
        let allows_aliases = is_attribute && !is_es;
        Map { tenants, limit_name, locations, is_attribute, allows_aliases, is_color, diagnostics }
    }

    /// Places a variable or member, and returns the location after it.
    fn place(
        &mut self,
        first: u64,
        name: &'v SmolStr,
        ty: &Type,
        qualifiers: &'v Qualifiers,
        span: Span,
    ) -> u64 {
        let (end, layout, basic) =
            (first + count(ty, self.is_attribute), &qualifiers.layout, ty.innermost().basic());
        if end > self.locations {
            self.diagnostics.error(
                codes::RESOURCE,
                span,
                format!("`{name}` goes past the {} locations that there are", self.locations),
            );
            return end;
        }
        let words = basic.map_or(4, |basic| basic.scalar.words() * u32::from(basic.rows));
        let all_components = ((1u32 << words) - 1) << layout.number(Key::Component).unwrap_or(0);
        for location in first..end {
            let is_second_half = words > 4 && !self.is_attribute && (location - first) % 2 == 1;
            let components = all_components >> (4 * u32::from(is_second_half)) & 0xf;
            let tenant = Tenant {
                name,
                span,
                components,
                scalar: basic.map(|basic| basic.scalar),
                qualifiers,
            };
            let others =
                self.tenants.entry((layout.number(Key::Index).unwrap_or(0), location)).or_default();
            let kind = |tenant: &Tenant| {
                tenant.scalar.map(|scalar| {
                    (scalar.is_float(), scalar.words(), self.is_color && scalar.is_signed())
                })
            };
            let problem = |other: &Tenant| match differing_word(
                other.qualifiers.words,
                qualifiers.words,
                INTERPOLATION.union(AUXILIARY),
            ) {
                _ if self.allows_aliases => None,
                _ if other.components & components != 0 => Some("need the same components"),
                _ if kind(other) != kind(&tenant) => Some("have different kinds of number"),
                word => word.map(|_| "are interpolated differently"),
            };
            if let Some((other, problem)) =
                others.iter().find_map(|other| Some((other, problem(other)?)))
            {
                self.diagnostics.push(clash(
                    other.span,
                    span,
                    format!(
                        "`{}` and `{name}` share location {location}, but {problem}",
                        other.name
                    ),
                ));
                break;
            }
            others.push(tenant);
        }
        end
    }

    fn add(&mut self, variable: &'v Variable, ty: &'v Type) {
        let mut next = variable.qualifiers.layout.number(Key::Location).map(u64::from);
        let Some(block) = ty.block() else {
            next.map(|first| {
                self.place(first, &variable.name, ty, &variable.qualifiers, variable.span)
            });
            return;
        };
        for _ in 0..ty.elements().min(self.locations) {
            for field in &block.fields {
                let own = field.qualifiers.layout.number(Key::Location).map(u64::from);
                next = own.or(next).map(|first| {
                    self.place(first, &field.name, &field.ty, &field.qualifiers, field.span)
                });
            }
        }
    }
}

/// GLSL ES finds an overlap within one block when it compiles.
pub(crate) fn check_block_locations(block: &Variable, stage: Stage, diagnostics: &mut Diagnostics) {
    Map::new(stage, block.storage, true, diagnostics).add(block, of_one_vertex(block, stage));
}

pub(super) fn check(module: &Module, diagnostics: &mut Diagnostics) {
    let is_es = module.dialect().is_some_and(|dialect| dialect.is_es());
    for storage in [Storage::In, Storage::Out] {
        let mut map = Map::new(module.stage, storage, is_es, diagnostics);
        let Map { limit_name: name, locations, is_attribute, is_color, .. } = map;
        let own = || {
            module
                .globals()
                .map(|(_, variable)| variable)
                .filter(|v| v.storage == storage && !v.is_builtin)
        };
        own().for_each(|variable| map.add(variable, of_one_vertex(variable, module.stage)));
        // Varyings without locations may be packed, so for them only the components count.
        let unplaced = own().filter(|v| {
            v.is_used()
                && !v.qualifiers.layout.has(Key::Location)
                && !v.qualifiers.has(Qualifier::Patch)
        });
        let types = unplaced.map(|variable| of_one_vertex(variable, module.stage));
        let needed = if is_attribute || is_color {
            types.map(|ty| count(ty, is_attribute)).sum()
        } else {
            types.map(super::limits::words).sum::<u64>().div_ceil(4)
        };
        if needed > locations {
            let message = format!(
                "the {} shader's {storage}s need {needed} locations, but `{name}` is {locations}",
                module.stage
            );
            diagnostics.error(codes::RESOURCE, None, message);
        }
    }
}
