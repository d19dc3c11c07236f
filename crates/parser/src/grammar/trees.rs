//! Spares the grammar, which is the slowest step, when a source is read in many versions.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::classify::Classified;
use crate::ast::Item;

/// A deeper tree may only be dropped on a stack that was made for it.
const DEEPEST: usize = 256;
const MOST_TOKENS: usize = 1 << 20;

type Entry = (Vec<Classified>, Arc<Vec<Item>>);

/// Shaders that parsed without a diagnostic, by their tokens.
#[derive(Default)]
pub struct Trees(Mutex<Vec<Entry>>);

impl Trees {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn find(&self, tokens: &[Classified]) -> Option<Arc<Vec<Item>>> {
        self.entries().iter().find(|entry| entry.0 == tokens).map(|entry| entry.1.clone())
    }

    pub(super) fn keep(&self, tokens: Vec<Classified>, items: &Arc<Vec<Item>>, depth: usize) {
        let mut entries = self.entries();
        let kept: usize = entries.iter().map(|entry| entry.0.len()).sum();
        if depth <= DEEPEST && kept + tokens.len() <= MOST_TOKENS {
            entries.push((tokens, items.clone()));
        }
    }
}
