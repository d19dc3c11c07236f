//! The commands that set uniforms and buffers.

use glslrun_eval::resources::{COUNTER_SLOT, UNIFORM_SLOT, write_scalar};
use glslrun_eval::{Basic, Scalar, Storage, Type};
use glslrun_parser::Stage;

use super::words::{Words, malformed, unsupported};
use super::{Context, Failure, Stop};
use crate::device::state::{Location, Slot};
use crate::{binding, codes, limits};

const STAGES: [(&str, Stage); 3] = [
    ("GL_VERTEX_SHADER", Stage::Vertex),
    ("GL_FRAGMENT_SHADER", Stage::Fragment),
    ("GL_COMPUTE_SHADER", Stage::Compute),
];

pub(super) fn basic_type(words: &mut Words) -> Result<Basic, Failure> {
    let name = words.word()?;
    Type::from_name(name)
        .and_then(|ty| ty.basic())
        .ok_or_else(|| unsupported(format_args!("the type `{name}` here")))
}

impl Context<'_> {
    /// As in OpenGL, an array's name stands for its first element.
    fn locate(&self, name: &str, stage: Option<Stage>) -> Result<Location, Failure> {
        let in_element = name
            .split_once('.')
            .map(|(block, rest)| format!("{block}[{}].{rest}", self.block_element));
        let in_element =
            in_element.filter(|path| self.state.find_block(&self.program, path).is_some());
        let found = in_element
            .as_deref()
            .into_iter()
            .chain([name])
            .find_map(|path| self.state.find(&self.program, path, stage));
        let location = found.ok_or_else(|| {
            Failure(codes::EXPECTATION, format!("the program has no uniform `{name}`"))
        })?;
        Ok(location.element(0).unwrap_or(location))
    }

    pub(super) fn uniform(&mut self, words: &mut Words) -> Result<(), Failure> {
        let (given, name) = (basic_type(words)?, words.word()?);
        let location = self.locate(name, None)?;
        let declared = location.ty.basic().unwrap_or(Scalar::Int.vector(1));
        // A block is plain memory, so only a loose uniform has its shape checked.
        let given = if location.slot == UNIFORM_SLOT { given } else { declared.with(given.scalar) };
        let is_truth = declared.scalar == Scalar::Bool;
        if given.with(declared.scalar) != declared
            || !is_truth
                && (given.scalar.is_float(), given.scalar.words())
                    != (declared.scalar.is_float(), declared.scalar.words())
        {
            return Err(Failure(
                codes::EXPECTATION,
                format!("`{name}` is `{}`, not `{given}`", location.ty),
            ));
        }
        let read = |_| {
            // As in piglit, components that are left out are zero.
            if words.is_empty() {
                return Ok(0);
            }
            words.bits(given.scalar).map(|bits| {
                if is_truth { Scalar::Bool.encode(given.scalar.decode(bits)) } else { bits }
            })
        };
        let bits = (0..given.count()).map(read).collect::<Result<Vec<_>, _>>()?;
        self.state.write(&location, &bits);
        Ok(())
    }

    pub(super) fn subroutine(&mut self, words: &mut Words) -> Result<(), Stop> {
        let (stage, name) = (words.one_of(&STAGES)?, words.word()?);
        let location = self.locate(name, Some(stage))?;
        let module = self.program.modules.iter().filter(|module| module.stage == stage);
        let function = binding::subroutine(module, &location.ty.to_string(), words.word()?)?;
        self.state.write(&location, &function.bits);
        Ok(())
    }

    pub(super) fn reset_counters(&mut self, words: &mut Words) -> Result<(), Failure> {
        words.integer().map(|_| self.state.slots[COUNTER_SLOT as usize].stored.clear())
    }

    pub(super) fn storage_slot(&mut self, binding: u32) -> Result<&mut Slot, Failure> {
        let slot = self
            .storage_slots
            .get(&binding)
            .ok_or_else(|| malformed(format!("no `ssbo` command has made buffer {binding}")))?;
        Ok(&mut self.state.slots[*slot as usize])
    }

    pub(super) fn storage_buffer(&mut self, words: &mut Words) -> Result<(), Failure> {
        let binding = words.integer()?;
        if words.eat("subdata") {
            let (ty, mut offset) = (basic_type(words)?, u64::from(words.integer()? / 4));
            let buffer = self.storage_slot(binding)?.words_mut();
            while !words.is_empty() {
                write_scalar(buffer, offset, ty.scalar, words.bits(ty.scalar)?);
                offset += u64::from(ty.scalar.words());
            }
            return Ok(());
        }
        let bytes = Some(words.integer()? as usize)
            .filter(|&bytes| bytes <= limits::DATA_BYTES)
            .ok_or_else(|| unsupported("a buffer this large"))?;
        let slot = self.state.add(Slot { stored: Vec::new(), length: bytes / 4 });
        self.storage_slots.insert(binding, slot);
        for block in
            self.program.resources.blocks.iter().filter(|block| block.storage == Storage::Buffer)
        {
            let bindings = (0..).map(|n| block.binding.map_or(0, |first| first + n));
            block
                .elements
                .clone()
                .zip(bindings)
                .filter(|&(_, own)| own == binding)
                .for_each(|(element, _)| self.state.bindings.block_slots[element] = slot);
        }
        Ok(())
    }
}
