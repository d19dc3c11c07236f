//! Owns the generated code, and calls it.

use glslrun_ir::{Inst, Memory, MemoryId, Program, Value};
use glslrun_vm::{Buffer, CHUNK, Mask, Ports, Simd};
use memmap2::{Mmap, MmapMut};

use super::allocate::generate;
use super::callout::{Callout, Host};
use super::lir::{Fixed, GAVE_UP};
use super::memory::SPARE_ROWS;
use super::operations::SIGN;
use super::select::select;
use super::{LANES, VECTOR_BYTES, VECTOR_LANES};
use crate::Unfinished;

/// The host, the frame, the inputs, the outputs, the budget and the private memory.
type Entry = unsafe extern "sysv64" fn(
    *mut Host,
    *mut Slot,
    *const u32,
    *mut u32,
    u64,
    *mut [u32; LANES],
) -> u64;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Slot([u32; VECTOR_LANES]);

/// A program as machine code. Buffers that it writes need [`glslrun_vm::Guard::WrittenOnce`],
/// because its lanes do not run in lockstep.
pub struct Routine {
    code: Mmap,
    program: Program,
    prologue: Vec<Inst>,
    fixed: Vec<Fixed>,
    callouts: Vec<Callout>,
    frame_slots: usize,
    private_rows: usize,
    row_length: usize,
}

/// One thread's state for running a [`Routine`].
pub struct Runner<'r> {
    routine: &'r Routine,
    host: Host<'r>,
    frame: Vec<Slot>,
}

impl Routine {
    /// `None` if the CPU, the program or the system's rules on executable memory do not allow it.
    pub fn compile(program: &Program, lanes: usize) -> Option<Routine> {
        let row_length = Ports::row_length(lanes);
        let selected = select(program, row_length).filter(|_| Simd::detect().is_avx2())?;
        let (code, frame_bytes) = generate(&selected.lir);
        // The pages stop being writable when they become executable.
        let mut pages = MmapMut::map_anon(code.len()).ok()?;
        pages.copy_from_slice(&code);
        Some(Routine {
            code: pages.make_exec().ok()?,
            program: program.clone(),
            prologue: selected.prologue,
            fixed: selected.lir.fixed,
            callouts: selected.callouts,
            frame_slots: frame_bytes / VECTOR_BYTES,
            private_rows: selected.private_rows.last().map_or(0, |rows| rows.end + SPARE_ROWS),
            row_length,
        })
    }

    /// The first word of a memory that is not private, and how many it has.
    fn extent(&self, memory: MemoryId, buffers: &[Buffer]) -> (*const u32, usize) {
        match &self.program.memories[memory.index()] {
            Memory::Table(words) => (words.as_ptr(), words.len()),
            &Memory::Buffer { slot } => {
                let words = buffers[slot as usize].words();
                (words.as_ptr().cast(), words.len())
            }
            Memory::Private { .. } | Memory::Shared { .. } => unreachable!("lanes have their own"),
        }
    }

    fn frame(&self, buffers: &[Buffer]) -> Vec<Slot> {
        let known = (0..self.program.value_count() as u32)
            .map(|value| self.program.bits(Value(value)).unwrap_or(0));
        let mut bits: Vec<u64> = known.collect();
        for inst in &self.prologue {
            let operands: Vec<u64> =
                inst.operands().iter().map(|value| bits[value.index()]).collect();
            bits[inst.results()[0].index()] = match *inst {
                Inst::Op { op, .. } => op.eval(&operands),
                Inst::Size { memory, .. } => self.extent(memory, buffers).1 as u64,
                Inst::Load { memory, offset, .. } => {
                    let index = operands[0] as usize + offset as usize;
                    u64::from(match &self.program.memories[memory.index()] {
                        &Memory::Buffer { slot } => buffers[slot as usize].word(index),
                        Memory::Table(words) => words.get(index).copied().unwrap_or(0),
                        Memory::Private { .. } | Memory::Shared { .. } => {
                            unreachable!("lanes have their own")
                        }
                    })
                }
                _ => unreachable!("the prologue only computes and loads"),
            };
        }
        let slot = |content: &Fixed| match *content {
            Fixed::Lanes(lanes) => Slot(lanes),
            Fixed::Value(value) => Slot([bits[value.index()] as u32; VECTOR_LANES]),
            Fixed::Pointer(memory, offset) => {
                let address = self
                    .extent(memory, buffers)
                    .0
                    .wrapping_add(offset as usize)
                    .expose_provenance();
                Slot(std::array::from_fn(|word| (address >> (32 * (word % 2))) as u32))
            }
            Fixed::Room(memory, offset) => {
                let words = self.extent(memory, buffers).1.saturating_sub(offset as usize);
                // A gather's index is signed.
                Slot([words.min(i32::MAX as usize) as u32 ^ SIGN; VECTOR_LANES])
            }
        };
        let mut frame: Vec<_> = self.fixed.iter().map(slot).collect();
        frame.resize(self.frame_slots, Slot([0; VECTOR_LANES]));
        frame
    }
}

impl<'r> Runner<'r> {
    pub fn new(routine: &'r Routine, buffers: &'r [Buffer]) -> Self {
        let host = Host {
            arguments: [[0; LANES]; 3],
            callouts: &routine.callouts,
            buffers,
            private: vec![[0; LANES]; routine.private_rows],
            simd: Simd::detect(),
            has_conflict: false,
        };
        Runner { routine, host, frame: routine.frame(buffers) }
    }

    #[allow(unsafe_code)]
    pub fn run(&mut self, lanes: &Mask, budget: u32, ports: &mut Ports) -> Result<(), Unfinished> {
        let (entry, row_length) = (self.routine.program.entry(), self.routine.row_length);
        assert_eq!(
            (ports.inputs.len(), ports.outputs.len()),
            (entry.params.len() * row_length, entry.results.len() * row_length)
        );
        // SAFETY: the pages hold a function that `Assembler` made for this signature.
        let code = unsafe { std::mem::transmute::<*const u8, Entry>(self.routine.code.as_ptr()) };
        ports.finished.clear();
        for (chunk, bits) in lanes.chunks() {
            assert!((chunk + 1) * CHUNK <= row_length);
            for shift in (0..CHUNK).step_by(LANES) {
                let (first, active) =
                    (chunk * CHUNK + shift, bits >> shift & u32::MAX >> (CHUNK - LANES));
                if active == 0 {
                    continue;
                }
                self.host.arguments[0] = [active; LANES];
                let (inputs, outputs) = (
                    ports.inputs.as_ptr().wrapping_add(first),
                    ports.outputs.as_mut_ptr().wrapping_add(first),
                );
                let private = self.host.private.as_mut_ptr();
                // SAFETY: `compile` found AVX2. The code touches `LANES` words of each row of the
                // ports, whose lengths are asserted above, and the frame and private rows that it
                // was made with. It bounds every other index by the `Room` of a table or buffer,
                // which this runner borrows, and which no thread writes if the program reads it.
                let finished = unsafe {
                    code(
                        &mut self.host,
                        self.frame.as_mut_ptr(),
                        inputs,
                        outputs,
                        budget.into(),
                        private,
                    )
                };
                if finished == GAVE_UP {
                    return Err(if self.host.has_conflict {
                        Unfinished::Conflict
                    } else {
                        Unfinished::Declined
                    });
                }
                ports.finished.add(chunk, (finished as u32) << shift);
            }
        }
        Ok(())
    }
}
