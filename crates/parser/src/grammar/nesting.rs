//! Refuses, from the tokens alone, input whose tree would be too deep to walk or too large to hold.

use super::classify::{Class, Classified};
use crate::{Diagnostics, codes, limits};

/// What is known of the contents of one open bracket.
#[derive(Default)]
struct Level {
    /// Whether its commas separate arguments and so do not nest.
    is_list: bool,
    /// The operators and control keywords of the current item, each of which may add a level.
    links: usize,
    deepest_child: usize,
    deepest_item: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest_item.max(self.links + self.deepest_child)
    }

    fn end_item(&mut self) {
        *self = Level { is_list: self.is_list, deepest_item: self.depth(), ..Level::default() };
    }
}

/// The depth of the tree, if it is within the limits.
pub(super) fn check(tokens: &[Classified], diagnostics: &mut Diagnostics) -> Option<usize> {
    let (mut deepest, mut statements) = (0, 0);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &tokens[index]);
        let next = tokens.get(index + 1).map_or("", |next| &next.text);
        match token.text.as_str() {
            _ if !matches!(token.class, Class::Syntax | Class::EndOfParameters) => {}
            "(" | "[" | "{" => {
                let is_list = match token.text.as_str() {
                    "(" => previous
                        .is_some_and(|p| matches!(p.class, Class::Name | Class::Type) || p.is("]")),
                    "{" => previous.is_some_and(|p| p.is("=") || level.is_list),
                    _ => false,
                };
                outer.push(std::mem::replace(&mut level, Level { is_list, ..Level::default() }));
            }
            closer @ (")" | "]" | "}") => {
                if let Some(parent) = outer.pop() {
                    let child = std::mem::replace(&mut level, parent);
                    level.deepest_child = level.deepest_child.max(child.depth() + 1);
                    level.links += usize::from(closer == "]" || next == "(");
                    if closer == "}" && !child.is_list && next != "else" {
                        level.end_item();
                    }
                }
            }
            ";" if next == "else" => {}
            ";" => level.end_item(),
            "," if level.is_list => level.end_item(),
            _ => level.links += 1,
        }
        deepest = deepest.max(outer.len() + level.depth());
        statements += usize::from(token.is(";") || token.is("}") || token.is(":"));
        if statements > limits::STATEMENTS {
            let message = format!("the source has more than {} statements", limits::STATEMENTS);
            diagnostics.error(codes::LIMIT, token.span, message);
            return None;
        }
        if deepest > limits::NESTING {
            let message = format!("the code nests more than {} levels deep", limits::NESTING);
            diagnostics
                .error(codes::LIMIT, token.span, message)
                .note("each operator of a chain counts as a level");
            return None;
        }
    }
    Some(deepest)
}
