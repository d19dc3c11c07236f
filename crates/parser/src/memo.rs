//! Spares the lexer and the grammar when a source is read in many versions.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::SourceFile;
use crate::ast::Item;
use crate::grammar::Classified;
use crate::lexer::{Lexed, lex};

/// A deeper tree may only be dropped on a stack that was made for it.
const DEEPEST: usize = 256;
const MOST_TOKENS: usize = 1 << 20;
const MOST_FILES: usize = 256;

/// A shader's items, with their depth.
pub(crate) type Tree = (Arc<Vec<Item>>, usize);

#[derive(Default)]
struct Contents {
    /// By their first offset and their text.
    files: Vec<(u32, String, Arc<Lexed>)>,
    /// Shaders that parsed without a diagnostic, by their tokens.
    trees: Vec<(Vec<Classified>, Tree)>,
    tokens: usize,
}

#[derive(Default)]
pub struct Memo(Mutex<Contents>);

impl Memo {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_room_for(&self, tokens: usize) -> Option<MutexGuard<'_, Contents>> {
        let mut contents = self.contents();
        contents.tokens += tokens;
        (contents.tokens <= MOST_TOKENS && contents.files.len() < MOST_FILES).then_some(contents)
    }

    pub(crate) fn lex(&self, file: &SourceFile, most: usize) -> Lexed {
        let is_same = |known: &&(u32, String, _)| known.0 == file.start && known.1 == file.text;
        let known = self.contents().files.iter().find(is_same).map(|known| known.2.clone());
        known.map(|lexed| Lexed::clone(&lexed)).unwrap_or_else(|| {
            let lexed = lex(file, most);
            if lexed.tokens.len() <= most
                && let Some(mut contents) = self.with_room_for(lexed.tokens.len())
            {
                contents.files.push((file.start, file.text.clone(), lexed.clone().into()));
            }
            lexed
        })
    }

    pub(crate) fn tree(&self, tokens: &[Classified]) -> Option<Tree> {
        self.contents().trees.iter().find(|known| known.0 == tokens).map(|known| known.1.clone())
    }

    pub(crate) fn keep(&self, tokens: Vec<Classified>, tree: Tree) {
        if tree.1 <= DEEPEST
            && let Some(mut contents) = self.with_room_for(tokens.len())
        {
            contents.trees.push((tokens, tree));
        }
    }
}
