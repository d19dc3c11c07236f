//! Loads and stores. Lanes take their turns from the lowest, so the highest one's store stays.

use glslrun_ir::{Memory, MemoryId, Update};

use crate::buffer::Buffer;
use crate::code::{Executable, Location};
use crate::machine::{Batch, Stop};
use crate::mask::{CHUNK, Mask, ones};
use crate::registers::{Chunk, Register, Registers};

enum Store<'e> {
    Table(&'e [u32]),
    /// Each word is held like a register, so lanes that agree on an address move whole chunks.
    Private(Vec<Chunk<u32>>),
    /// The words of each unit of work.
    Shared(Vec<Vec<u32>>),
    Buffer(usize),
}

/// A machine's view of the program's memories.
pub(crate) struct Memories<'e> {
    stores: Vec<Store<'e>>,
    chunks: usize,
    /// For each lane, its unit of work within the batch.
    units: Vec<u32>,
}

#[inline(always)]
fn index(registers: &Registers, location: &Location, lane: usize) -> usize {
    (registers.word(location.address, lane) as usize).saturating_add(location.offset as usize)
}

/// Loads in the lanes of `mask`. `read` gets a word's index and the lane.
#[inline(always)]
fn gather(
    registers: &mut Registers,
    out: Register,
    location: &Location,
    mask: &Mask,
    read: impl Fn(usize, usize) -> u32,
) {
    if !out.varies() {
        return registers.splat(out, read(index(registers, location, 0), 0).into());
    }
    for (chunk, _) in mask.chunks() {
        let addresses = registers.narrow[location.address.at(chunk)].0;
        for (lane, slot) in registers.narrow[out.at(chunk)].0.iter_mut().enumerate() {
            let word = (addresses[lane] as usize).saturating_add(location.offset as usize);
            *slot = read(word, chunk * CHUNK + lane);
        }
    }
}

/// Calls `write` with the word's index, the lane and the value, for each lane of `mask`.
#[inline(always)]
fn scatter(
    registers: &Registers,
    location: &Location,
    value: Register,
    mask: &Mask,
    mut write: impl FnMut(usize, usize, u32) -> Option<()>,
) -> Result<(), Stop> {
    for (chunk, bits) in mask.chunks() {
        let addresses = &registers.narrow[location.address.at(chunk)].0;
        let values = &registers.narrow[value.at(chunk)].0;
        for lane in ones(bits) {
            let word = (addresses[lane] as usize).saturating_add(location.offset as usize);
            write(word, chunk * CHUNK + lane, values[lane]).ok_or(Stop::Conflict)?;
        }
    }
    Ok(())
}

fn put(slot: Option<&mut u32>, value: u32) -> Option<()> {
    slot.into_iter().for_each(|slot| *slot = value);
    Some(())
}

impl<'e> Memories<'e> {
    pub fn new(executable: &'e Executable) -> Self {
        let &Executable { chunks, units, lanes_per_unit, .. } = executable;
        let stores = executable.memories.iter().map(|memory| match *memory {
            Memory::Table(ref words) => Store::Table(words),
            Memory::Private { words } => {
                Store::Private(vec![Chunk([0; CHUNK]); words as usize * chunks])
            }
            Memory::Shared { words } => Store::Shared(vec![vec![0; words as usize]; units]),
            Memory::Buffer { slot } => Store::Buffer(slot as usize),
        });
        let units = (0..chunks * CHUNK).map(|lane| (lane / lanes_per_unit).min(units - 1) as u32);
        Memories { stores: stores.collect(), chunks, units: units.collect() }
    }

    pub fn size(&self, memory: MemoryId, buffers: &[Buffer]) -> usize {
        match &self.stores[memory.index()] {
            Store::Table(words) => words.len(),
            Store::Private(rows) => rows.len() / self.chunks,
            Store::Shared(units) => units[0].len(),
            Store::Buffer(slot) => buffers[*slot].len(),
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, registers: &Registers, memory: MemoryId, value: Register, mask: &Mask) {
        match &mut self.stores[memory.index()] {
            Store::Private(rows) => {
                for word in rows.chunks_exact_mut(self.chunks) {
                    for (chunk, bits) in mask.chunks() {
                        word[chunk].blend(&registers.narrow[value.at(chunk)], bits);
                    }
                }
            }
            Store::Shared(units) => {
                units.iter_mut().for_each(|words| words.fill(registers.word(value, 0)))
            }
            Store::Table(_) | Store::Buffer(_) => unreachable!("only local memories are filled"),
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
        let word_of = |words: &[u32], word: usize| words.get(word).copied().unwrap_or(0);
        match &self.stores[location.memory.index()] {
            Store::Table(words) => {
                gather(registers, out, location, mask, |word, _| word_of(words, word))
            }
            Store::Shared(units) => gather(registers, out, location, mask, |word, lane| {
                word_of(&units[self.units[lane] as usize], word)
            }),
            Store::Private(rows) => {
                let row = |word: usize, chunk| {
                    rows.get(word.saturating_mul(self.chunks).saturating_add(chunk))
                };
                if location.address.varies() {
                    let read =
                        |word, lane| row(word, lane / CHUNK).map_or(0, |row| row.0[lane % CHUNK]);
                    gather(registers, out, location, mask, read);
                    return Ok(());
                }
                let word = index(registers, location, 0);
                for (chunk, _) in mask.chunks() {
                    registers.narrow[out.at(chunk)] =
                        *row(word, chunk).unwrap_or(&Chunk([0; CHUNK]));
                }
            }
            Store::Buffer(slot) => {
                let buffer = &batch.buffers[*slot];
                if !buffer.is_guarded() {
                    gather(registers, out, location, mask, |word, _| buffer.word(word));
                    return Ok(());
                }
                for lane in mask.iter() {
                    let (word, unit) =
                        (index(registers, location, lane), batch.first_unit + self.units[lane]);
                    registers.set_word(out, lane, buffer.load(word, unit).ok_or(Stop::Conflict)?);
                }
                if let Some(lane) = mask.iter().next().filter(|_| !out.varies()) {
                    registers.splat(out, registers.word(out, lane).into());
                }
            }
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
        let Memories { stores, chunks, units: unit_of } = self;
        let row = |word: usize, chunk: usize| word.saturating_mul(*chunks).saturating_add(chunk);
        match &mut stores[location.memory.index()] {
            Store::Buffer(slot) => {
                scatter(registers, location, value, mask, |word, lane, value| {
                    batch.buffers[*slot].store(word, batch.first_unit + unit_of[lane], value)
                })
            }
            Store::Shared(units) => {
                scatter(registers, location, value, mask, |word, lane, value| {
                    put(units[unit_of[lane] as usize].get_mut(word), value)
                })
            }
            Store::Private(rows) if location.address.varies() => {
                scatter(registers, location, value, mask, |word, lane, value| {
                    put(
                        rows.get_mut(row(word, lane / CHUNK)).map(|row| &mut row.0[lane % CHUNK]),
                        value,
                    )
                })
            }
            Store::Private(rows) => {
                for (chunk, bits) in mask.chunks() {
                    if let Some(row) = rows.get_mut(row(index(registers, location, 0), chunk)) {
                        row.blend(&registers.narrow[value.at(chunk)], bits);
                    }
                }
                Ok(())
            }
            Store::Table(_) => unreachable!("tables are never written"),
        }
    }

    pub fn update(
        &mut self,
        registers: &mut Registers,
        update: Update,
        location: &Location,
        [out, value, expected]: [Register; 3],
        mask: &Mask,
        batch: &Batch,
    ) -> Result<(), Stop> {
        for lane in mask.iter() {
            let (word, unit) = (index(registers, location, lane), self.units[lane]);
            let value = registers.word(value, lane);
            let next = |old: u32| match update {
                Update::Combine(op) => op.eval(&[old.into(), value.into()]) as u32,
                Update::CompareExchange if old != registers.word(expected, lane) => old,
                Update::Exchange | Update::CompareExchange => value,
            };
            let old = match &mut self.stores[location.memory.index()] {
                Store::Shared(units) => {
                    let slot = units[unit as usize].get_mut(word);
                    slot.map_or(0, |slot| std::mem::replace(slot, next(*slot)))
                }
                Store::Buffer(slot) => {
                    let (buffer, unit) = (&batch.buffers[*slot], batch.first_unit + unit);
                    let old = buffer.load(word, unit).ok_or(Stop::Conflict)?;
                    buffer.store(word, unit, next(old)).ok_or(Stop::Conflict)?;
                    old
                }
                Store::Table(_) | Store::Private(_) => {
                    unreachable!("atomics work on common memory")
                }
            };
            registers.set_word(out, lane, old);
        }
        Ok(())
    }
}
