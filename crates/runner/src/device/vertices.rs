//! Vertex inputs, and the vertex stage.

use glslrun_eval::link::attribute_locations;
use glslrun_eval::resources::write_scalar;
use glslrun_eval::{Entry, Module, Port, Scalar, VariableId};
use glslrun_ir::Lane;
use glslrun_parser::Stage;
use glslrun_vm::Mask;

use super::kernel::Shape;
use super::reports::Invocation;
use super::state::State;
use super::workers::{Worker, share};
use super::{Budget, Program};
use crate::{Error, Outcome, Result, codes, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    QuadStrip,
}

impl Topology {
    pub const NAMES: [(&str, Topology); 9] = [
        ("points", Topology::Points),
        ("lines", Topology::Lines),
        ("line_strip", Topology::LineStrip),
        ("line_loop", Topology::LineLoop),
        ("triangles", Topology::Triangles),
        ("triangle_strip", Topology::TriangleStrip),
        ("triangle_fan", Topology::TriangleFan),
        ("quads", Topology::Quads),
        ("quad_strip", Topology::QuadStrip),
    ];

    pub fn from_name(name: &str) -> Option<Topology> {
        Topology::NAMES.iter().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| row.1)
    }

    /// How many of the assembled primitives count as one for `gl_PrimitiveID`.
    pub fn pieces(self) -> u32 {
        1 + u32::from(matches!(self, Topology::Quads | Topology::QuadStrip))
    }

    /// The vertices of each primitive. The last of each gives the `flat` outputs.
    pub fn assemble(self, count: usize) -> Vec<Vec<usize>> {
        let ends = |first: usize, step: usize| (first..count).step_by(step);
        match self {
            Topology::Points => ends(0, 1).map(|n| vec![n]).collect(),
            Topology::Lines => ends(1, 2).map(|n| vec![n - 1, n]).collect(),
            Topology::LineStrip => ends(1, 1).map(|n| vec![n - 1, n]).collect(),
            Topology::LineLoop => {
                ends(0, 1).filter(|_| count > 1).map(|n| vec![n, (n + 1) % count]).collect()
            }
            Topology::Triangles => ends(2, 3).map(|n| vec![n - 2, n - 1, n]).collect(),
            Topology::TriangleStrip => {
                ends(2, 1).map(|n| vec![n - 2 + n % 2, n - 1 - n % 2, n]).collect()
            }
            Topology::TriangleFan => ends(2, 1).map(|n| vec![0, n - 1, n]).collect(),
            Topology::Quads => {
                ends(3, 4).flat_map(|n| [vec![n - 3, n - 2, n], vec![n - 2, n - 1, n]]).collect()
            }
            Topology::QuadStrip => {
                ends(3, 2).flat_map(|n| [vec![n - 3, n - 2, n], vec![n - 1, n - 3, n]]).collect()
            }
        }
    }
}

/// The data for one location of an input. Components that it lacks are (0, 0, 0, 1).
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    /// Which column or element of the input it is.
    pub column: usize,
    pub scalar: Scalar,
    pub components: usize,
    pub bits: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Vertices {
    pub topology: Topology,
    pub attributes: Vec<Attribute>,
    /// The values of `gl_VertexID`, in the order of drawing.
    pub indices: Vec<u32>,
    pub instances: u32,
}

impl Attribute {
    /// Two floats for each corner of a rectangle, as a triangle strip.
    pub fn rectangle(name: &str, [x, y, width, height]: [f32; 4]) -> Attribute {
        let corners = [x, y, x + width, y, x, y + height, x + width, y + height];
        Attribute {
            name: name.to_owned(),
            column: 0,
            scalar: Scalar::Float,
            components: 2,
            bits: corners.map(Lane::encode).into(),
        }
    }
}

impl Vertices {
    pub fn strip(attributes: Vec<Attribute>) -> Vertices {
        Vertices {
            topology: Topology::TriangleStrip,
            attributes,
            indices: vec![0, 1, 2, 3],
            instances: 1,
        }
    }

    /// A quad over the whole image. The first input gets positions from -1 to 1, and a `vec2` after
    /// it coordinates from 0 to 1. A shader without inputs draws one triangle.
    pub fn covering(module: &Module) -> Vertices {
        let mut inputs = attribute_locations(module);
        inputs.sort_by_key(|input| input.1);
        let mut own = inputs.iter().map(|&(id, _)| &module[id]);
        let has_fixed = module.globals().any(|(_, variable)| variable.name == "gl_Vertex");
        let Some(position) = (if has_fixed {
            Some("gl_Vertex")
        } else {
            own.next().map(|input| input.name.as_str())
        }) else {
            return Vertices { indices: vec![0, 1, 2], ..Vertices::strip(Vec::new()) };
        };
        let coordinates = own
            .find(|input| input.ty.basic() == Some(Scalar::Float.vector(2)))
            .map_or("gl_MultiTexCoord0", |input| &input.name);
        Vertices::strip(vec![
            Attribute::rectangle(position, [-1.0, -1.0, 2.0, 2.0]),
            Attribute::rectangle(coordinates, [0.0, 0.0, 1.0, 1.0]),
        ])
    }

    /// The words of an input for one vertex.
    fn fetch(
        &self,
        module: &Module,
        input: VariableId,
        [index, instance]: [u32; 2],
        words: &mut [u32],
    ) {
        let (name, ty) = (
            module[input].name.as_str(),
            module[input].ty.innermost().basic().expect("a vertex input is of a basic type"),
        );
        let (rows, step) = (usize::from(ty.rows), ty.scalar.words() as usize);
        let defaults = match name {
            "gl_VertexID" => [index.into(); 4],
            "gl_InstanceID" | "gl_InstanceIDARB" => [instance.into(); 4],
            "gl_Color" => [1.0; 4],
            "gl_Normal" => [0.0, 0.0, 1.0, 0.0],
            _ => [0.0, 0.0, 0.0, 1.0],
        };
        for (column, words) in words.chunks_mut(rows * step).enumerate() {
            let source = self
                .attributes
                .iter()
                .rfind(|attribute| attribute.name == name && attribute.column == column);
            for (row, default) in defaults.into_iter().enumerate().take(rows) {
                let given = source.filter(|source| row < source.components).and_then(|source| {
                    Some((
                        source.scalar,
                        *source.bits.get(index as usize * source.components + row)?,
                    ))
                });
                let bits = match given {
                    Some((scalar, bits)) if scalar == ty.scalar => bits,
                    Some((scalar, bits)) => ty.scalar.encode(scalar.decode(bits)),
                    None => ty.scalar.encode(default),
                };
                write_scalar(words, (row * step) as u64, ty.scalar, bits);
            }
        }
    }
}

/// The outputs of every vertex of every instance.
pub struct Shaded {
    pub ports: Vec<Port>,
    pub stride: usize,
    pub words: Vec<u32>,
}

impl Shaded {
    pub fn vertex(&self, index: usize) -> &[u32] {
        &self.words[index * self.stride..][..self.stride]
    }
}

impl Program {
    pub fn shade_vertices(
        &self,
        state: &mut State,
        vertices: &Vertices,
        budget: Budget,
    ) -> Result<Outcome<Shaded>> {
        let (module, per_instance) = (self.runnable(Stage::Vertex)?, vertices.indices.len());
        let count = per_instance.saturating_mul(vertices.instances as usize);
        let kernel =
            self.kernel(module, state, Shape::new(Stage::Vertex, Entry::Main, 1, count))?;
        let (lowered, buffers) = (&kernel.lowered, kernel.buffers(state)?);
        let outputs = lowered.outputs.last().map_or(0, |port| port.words.end);
        let stride = outputs.max(1);
        if count > limits::VERTICES || count * stride > limits::DATA_BYTES / 4 {
            return Err(Error::new(
                codes::LIMIT,
                format!(
                    "a draw may have {} vertices, with {} MiB of outputs",
                    limits::VERTICES,
                    limits::DATA_BYTES >> 20
                ),
            ));
        }
        let mut words = vec![0; count * stride];
        let batch =
            |worker: &mut Worker, (batch, out): (usize, &mut [u32])| {
                let (first, lanes) = (batch * kernel.units, out.len() / stride);
                let id = |lane: usize| {
                    [
                        vertices.indices[(first + lane) % per_instance],
                        ((first + lane) / per_instance) as u32,
                    ]
                };
                for port in &lowered.inputs {
                    let mut fetched = vec![0; port.words.len()];
                    for lane in 0..lanes {
                        vertices.fetch(module, port.variable, id(lane), &mut fetched);
                        port.words.clone().zip(&fetched).for_each(|(input, &word)| {
                            worker.machine.input_mut(input)[lane] = word
                        });
                    }
                }
                worker.run(&Mask::first(lanes), 0, |lane| {
                    Some(Invocation::Vertex { index: id(lane)[0], instance: id(lane)[1] })
                })?;
                for (lane, vertex) in out.chunks_mut(stride).enumerate() {
                    vertex.iter_mut().zip(0..outputs).for_each(|(slot, output)| {
                        *slot = worker.machine.output(output, lane) as u32
                    });
                }
                Ok(())
            };
        let tasks = words.chunks_mut(kernel.units * stride).enumerate();
        let seen = share(&kernel, &buffers, budget, tasks, batch)
            .map_err(|halt| self.halted(&kernel, halt, budget))?;
        kernel.commit(buffers, state);
        Outcome::new(
            Shaded { ports: lowered.outputs.clone(), stride, words },
            self.report(&kernel, seen, count as u64),
        )
    }
}
