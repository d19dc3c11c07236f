//! Undefined results that come from an invocation's neighbours or from a bound texture.

use glslrun_ir::Lanes;
use glslrun_parser::Span;

use super::Lowerer;
use super::builtin::Named;
use crate::builtins::Lookup;
use crate::emit::{Origin, Tracking, Val, Vals, all};
use crate::rules;
use crate::texture::{Filter, TextureBinding};
use crate::types::{Scalar, Type};

fn is_fine(derivative: &Named) -> bool {
    derivative.overload.builtin.name.ends_with("Fine")
}

impl<'e> Lowerer<'e> {
    /// The origin for a result that needs all four fragments of a quad.
    pub(super) fn need_neighbours(&mut self, span: Span) -> Origin {
        self.reads_neighbours = true;
        if self.e.tracking != Tracking::On {
            return None;
        }
        let complete =
            all((0..4).map(|set| self.e.bool(true).across(Lanes::Quad { keep: 0, set })));
        let message = "this needs derivatives, but a neighbouring fragment does not get here";
        self.e.flag(rules::DERIVATIVE, span, !complete, message, &[])
    }

    pub(super) fn note_derivatives(&mut self, results: &[Val], named: &Named) {
        let varying = results.iter().filter(|result| result.bits().is_none());
        self.derivatives.extend(varying.map(|result| (result.value, is_fine(named))));
    }

    /// The origin for the derivative of `operand`, if that is a derivative itself. GLSL defines the
    /// result if both are fine.
    pub(super) fn need_first_order(&self, operand: Val, named: &Named) -> Origin {
        let inner = self.derivatives.get(&operand.value);
        let is_undefined = self.e.bool(inner.is_some_and(|&fine| !(fine && is_fine(named))));
        let message = "this takes the derivative of a derivative";
        self.e.flag(rules::SECOND_DERIVATIVE, named.span, is_undefined, message, &[])
    }

    /// The origin for an index below `length` on which the invocations that vote together disagree.
    pub(super) fn need_uniform(&mut self, index: Val<'e>, length: Val, span: Span) -> Origin {
        if index.bits().is_some() || !self.e.tracks(rules::DIVERGENT_INDEX, span) {
            return None;
        }
        let counts = !self.is_helper();
        let in_some = |holds: Val<'e>| (holds & counts).across(Lanes::Any);
        let splits = (0..length.bits()?.next_power_of_two().ilog2()).map(|bit| {
            let is_set = ((index >> bit as i32) & 1).ne(0);
            in_some(is_set) & in_some(!is_set)
        });
        let differs = splits.reduce(|earlier, split| earlier | split)?;
        let message = "the index is {0} here, and different in a neighbouring invocation";
        self.e.flag(rules::DIVERGENT_INDEX, span, differs, message, &[index])
    }

    /// Marks those results of a texture function that its arguments leave undefined.
    pub(super) fn checked_lookup(
        &self,
        lookup: Lookup,
        named: &Named<'_, 'e>,
        results: Vals<'e>,
    ) -> Vals<'e> {
        let (Type::Texture(ty), Tracking::On) =
            (&named.overload.signature.params[0].ty, self.e.tracking)
        else {
            return results;
        };
        let blends = |texture: &TextureBinding| {
            [texture.sampler.minify, texture.sampler.magnify] == [Filter::Linear; 2]
        };
        let is_blended = lookup != Lookup::Gather
            && ty.scalar == Scalar::Float
            && !ty.target.arrayed
            && self.bindings.textures.iter().all(blends);
        match (lookup, named.scalar("lod")) {
            (Lookup::Size, Some(lod)) => {
                let (is_missing, message) =
                    (lod.ne(0).and(results[0].eq(0)), "the texture has no level {0}");
                let origin = self.e.flag(rules::INDEX, named.span, is_missing, message, &[lod]);
                results.into_iter().map(|size| size.marked(origin)).collect()
            }
            // Marks pass through a filter's weights, but not through a texel's address. A choice
            // between equal values hands them on.
            (Lookup::Sample | Lookup::Project | Lookup::Gather, _) if !is_blended => {
                let used = usize::from(ty.target.axes()) + usize::from(ty.target.arrayed);
                let carrier = all(named.values[1].iter().take(used).map(|along| along.eq(0)));
                results.into_iter().map(|channel| carrier.select(channel, channel)).collect()
            }
            _ => results,
        }
    }
}
