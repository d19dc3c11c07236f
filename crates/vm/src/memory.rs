//! Loads and stores. Lanes take their turns from the lowest, so the highest one's store stays.

use glslrun_ir::{Memory, MemoryId};

use crate::buffer::Buffer;
use crate::code::{Executable, Location};
use crate::machine::{Batch, Stop};
use crate::mask::{CHUNK, Mask};
use crate::registers::{Chunk, Register, Registers};

/// A machine's view of the program's memories.
pub(crate) struct Memories<'e> {
    kinds: &'e [Memory],
    chunks: usize,
    /// A private memory holds each word like a register, so lanes that agree on an address move
    /// whole chunks.
    private: Vec<Vec<Chunk<u32>>>,
}

#[inline(always)]
fn index(registers: &Registers, location: &Location, lane: usize) -> usize {
    (registers.word(location.address, lane) as usize).saturating_add(location.offset as usize)
}

impl<'e> Memories<'e> {
    pub fn new(executable: &'e Executable) -> Self {
        let Executable { memories: kinds, chunks, .. } = executable;
        let private = kinds.iter().map(|kind| match kind {
            Memory::Private { words } => vec![Chunk([0; CHUNK]); *words as usize * chunks],
            _ => Vec::new(),
        });
        Memories { kinds, chunks: *chunks, private: private.collect() }
    }

    pub fn size(&self, memory: MemoryId, buffers: &[Buffer]) -> usize {
        match &self.kinds[memory.index()] {
            Memory::Table(words) => words.len(),
            Memory::Private { words } => *words as usize,
            Memory::Buffer { slot } => buffers[*slot as usize].len(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, memory: MemoryId, mask: &Mask) {
        for word in self.private[memory.index()].chunks_exact_mut(self.chunks) {
            mask.chunks().for_each(|(chunk, bits)| word[chunk].blend(&Chunk([0; CHUNK]), bits));
        }
    }

    #[inline(always)]
    pub fn load(
        &self,
        registers: &mut Registers,
        out: Register,
        location: &Location,
        mask: &Mask,
        batch: &Batch,
    ) -> Result<(), Stop> {
        let private = &self.private[location.memory.index()];
        let row = |word: usize, chunk| {
            private.get(word.saturating_mul(self.chunks).saturating_add(chunk))
        };
        let kind = &self.kinds[location.memory.index()];
        if matches!(kind, Memory::Private { .. }) && !location.address.varies() {
            let word = index(registers, location, 0);
            for (chunk, _) in mask.chunks() {
                registers.narrow[out.at(chunk)] = *row(word, chunk).unwrap_or(&Chunk([0; CHUNK]));
            }
            return Ok(());
        }
        let read = |word: usize, lane: usize| match kind {
            Memory::Table(words) => Ok(words.get(word).copied().unwrap_or(0)),
            Memory::Private { .. } => Ok(row(word, lane / CHUNK).map_or(0, |c| c.0[lane % CHUNK])),
            Memory::Buffer { slot } => {
                batch.buffers[*slot as usize].load(word, batch.unit(lane)).ok_or(Stop::Conflict)
            }
        };
        if !out.varies() {
            let value = read(index(registers, location, 0), 0)?;
            registers.splat(out, value.into());
            return Ok(());
        }
        for lane in mask.iter() {
            let value = read(index(registers, location, lane), lane)?;
            registers.narrow[out.at(lane / CHUNK)].0[lane % CHUNK] = value;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn store(
        &mut self,
        registers: &Registers,
        location: &Location,
        value: Register,
        mask: &Mask,
        batch: &Batch,
    ) -> Result<(), Stop> {
        if let Memory::Buffer { slot } = self.kinds[location.memory.index()] {
            let buffer = &batch.buffers[slot as usize];
            for lane in mask.iter() {
                let (word, value) = (index(registers, location, lane), registers.word(value, lane));
                buffer.store(word, batch.unit(lane), value).ok_or(Stop::Conflict)?;
            }
            return Ok(());
        }
        let private = &mut self.private[location.memory.index()];
        let at = |lane: usize| {
            index(registers, location, lane)
                .saturating_mul(self.chunks)
                .saturating_add(lane / CHUNK)
        };
        if location.address.varies() {
            for lane in mask.iter() {
                if let Some(row) = private.get_mut(at(lane)) {
                    row.0[lane % CHUNK] = registers.word(value, lane);
                }
            }
        } else {
            for (chunk, bits) in mask.chunks() {
                if let Some(row) = private.get_mut(at(chunk * CHUNK)) {
                    row.blend(&registers.narrow[value.at(chunk)], bits);
                }
            }
        }
        Ok(())
    }
}
