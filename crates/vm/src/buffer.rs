//! Memory that all invocations share.
//!
//! Results are defined as if units of work ran one after another. To run them at once all the
//! same, each unit claims every word it touches in a written buffer. While no claim is refused,
//! no unit has seen or overwritten another's data, so the order cannot have mattered.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const UNCLAIMED: u32 = 0;
const WRITTEN: u32 = 1;
const READ_BY_SEVERAL: u32 = u32::MAX - 1;

/// An array of words.
pub struct Buffer {
    words: Vec<AtomicU32>,
    /// For each word, twice its owner's number plus two, plus [`WRITTEN`]. Empty if not guarded.
    claims: Vec<AtomicU32>,
}

impl Buffer {
    /// Guarded buffers can tell this many units of work apart.
    pub const MAX_UNITS: u64 = (READ_BY_SEVERAL / 2 - 1) as u64;

    /// A buffer of `length` words: `contents`, then zeros.
    pub fn new(contents: &[u32], length: usize) -> Buffer {
        let mut words: Vec<AtomicU32> = bytemuck::zeroed_vec(length);
        words.iter_mut().zip(contents).for_each(|(word, &value)| *word.get_mut() = value);
        Buffer { words, claims: Vec::new() }
    }

    /// Makes a machine stop when two units of work meet at a word that one of them writes.
    pub fn guarded(self) -> Buffer {
        Buffer { claims: bytemuck::zeroed_vec(self.words.len()), ..self }
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words.into_iter().map(AtomicU32::into_inner).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn is_guarded(&self) -> bool {
        !self.claims.is_empty()
    }

    /// Reads without a claim.
    #[inline(always)]
    pub(crate) fn word(&self, index: usize) -> u32 {
        self.words.get(index).map_or(0, |word| word.load(Relaxed))
    }

    /// `None` if another unit wrote the word.
    #[inline(always)]
    pub(crate) fn load(&self, index: usize, unit: u32) -> Option<u32> {
        if let Some(claim) = self.claims.get(index) {
            let own = 2 * unit + 2;
            let next = |state: u32| match state {
                UNCLAIMED => Some(own),
                _ if state & WRITTEN != 0 || state == own || state == READ_BY_SEVERAL => None,
                _ => Some(READ_BY_SEVERAL),
            };
            let (Ok(before) | Err(before)) = claim.fetch_update(Relaxed, Relaxed, next);
            if before & WRITTEN != 0 && before != own | WRITTEN {
                return None;
            }
        }
        Some(self.word(index))
    }

    /// `None` if another unit touched the word. The buffer is then of no further use.
    #[inline(always)]
    pub(crate) fn store(&self, index: usize, unit: u32, value: u32) -> Option<()> {
        if let Some(claim) = self.claims.get(index) {
            let own = 2 * unit + 2;
            let before = claim.swap(own | WRITTEN, Relaxed);
            if before != UNCLAIMED && before & !WRITTEN != own {
                return None;
            }
        }
        if let Some(word) = self.words.get(index) {
            word.store(value, Relaxed);
        }
        Some(())
    }
}
