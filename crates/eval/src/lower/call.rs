//! Calls of the shader's own functions.
//!
//! A program that stays small is inlined completely, with its globals in registers. Otherwise only
//! tiny functions are inlined, and globals live in memory where every function can reach them.

use std::sync::Arc;

use glslrun_parser::Span;
use rustc_hash::FxHashSet;

use super::place::Place;
use super::{Exits, Lowerer, Lowering};
use crate::emit::{Val, Vals};
use crate::qualifiers::PRECISION;
use crate::rules;
use crate::sites::{Caller, Event, Purpose, Traced};
use crate::tree::{Callee, Direction, Expr, FunctionId, Module, Param, Signature, VariableId};
use crate::types::Type;

/// Sizes count expressions, with everything inlined.
const INLINED_PROGRAM: usize = 200_000;
const INLINED_FUNCTION: usize = 64;

#[derive(Default)]
pub(super) struct Plan {
    pub inlines_all: bool,
    tiny: FxHashSet<FunctionId>,
    /// The globals that a call may change.
    pub written_globals: Vec<VariableId>,
}

impl Plan {
    /// `roots` are the functions that the entry point calls, once for each call.
    pub fn new(module: &Module, roots: &[FunctionId]) -> Plan {
        let order = module.call_order(roots.iter().copied()).expect("the linker refuses recursion");
        let mut sizes = vec![0usize; module.functions.len()];
        for &id in &order {
            let own = 1 + module[id].body.as_ref().map_or(0, |body| body.size);
            sizes[id.0] = module
                .callees(id)
                .iter()
                .fold(own, |sum, (callee, _)| sum.saturating_add(sizes[callee.0]));
        }
        let written = module.globals().filter(|(_, variable)| variable.usage.written_outside_main);
        Plan {
            inlines_all: roots.iter().fold(0usize, |sum, id| sum.saturating_add(sizes[id.0]))
                <= INLINED_PROGRAM,
            tiny: order.into_iter().filter(|id| sizes[id.0] <= INLINED_FUNCTION).collect(),
            written_globals: written.map(|(id, _)| id).collect(),
        }
    }
}

/// The arguments of a call, after evaluation.
pub(super) struct Arguments<'e> {
    /// For each parameter, what goes in. An `out` parameter gets nothing.
    pub values: Vec<Vals<'e>>,
    /// Where the `out` and `inout` parameters go back to.
    places: Vec<(Place<'e>, Type, Span)>,
}

fn converted<'e>(values: &[Val<'e>], ty: &Type) -> Vals<'e> {
    values.iter().zip(ty.flatten()).map(|(value, scalar)| value.to(scalar)).collect()
}

/// The types of what a call gives back: its result, and then its `out` and `inout` parameters.
pub(super) fn result_types(signature: &Signature) -> impl Iterator<Item = &Type> {
    let outputs = signature.params.iter().filter(|param| param.direction != Direction::In);
    [&signature.returns].into_iter().chain(outputs.map(|param| &param.ty))
}

impl<'e> Lowerer<'e> {
    pub(super) fn arguments(&mut self, params: &[Param], args: &[Expr]) -> Lowering<Arguments<'e>> {
        let mut evaluated = Arguments { values: Vec::new(), places: Vec::new() };
        for (param, arg) in params.iter().zip(args) {
            if param.direction == Direction::In {
                // A built-in's parameters have no precision of their own.
                let has_own = param.words.among(PRECISION).first().is_some();
                evaluated.values.push(if has_own {
                    self.expr_for(param.words, arg)?
                } else {
                    self.expr(arg)?
                });
                continue;
            }
            self.within_limits(arg)?;
            let place = self.place(arg)?;
            let goes_in =
                if param.direction == Direction::InOut { self.load(&place) } else { Vals::new() };
            evaluated.values.push(converted(&goes_in, &param.ty));
            evaluated.places.push((place, arg.ty.clone(), arg.span));
        }
        Ok(evaluated)
    }

    /// Stores the parts of `results` that are for parameters, and returns the call's own value.
    pub(super) fn copy_out(
        &mut self,
        arguments: &Arguments<'e>,
        returns: &Type,
        results: &[Val<'e>],
    ) -> Vals<'e> {
        let (returned, mut rest) = results.split_at(returns.scalars() as usize);
        for (place, ty, span) in &arguments.places {
            let (values, after) = rest.split_at(ty.scalars() as usize);
            let values = converted(values, ty);
            self.store(place, &values, *span);
            self.trace(*span, Traced::Target(*span), ty, &values);
            rest = after;
        }
        returned.into()
    }

    pub(super) fn call(&mut self, id: FunctionId, args: &[Expr], span: Span) -> Lowering<Vals<'e>> {
        let signature = &self.module[id].signature;
        let arguments = self.arguments(&signature.params, args)?;
        let results = self.invoke(self.module.definition(id), &arguments.values, span)?;
        Ok(self.copy_out(&arguments, &signature.returns, &results))
    }

    pub(super) fn dispatch(
        &mut self,
        uniform: &Expr,
        args: &[Expr],
        call: &Expr,
    ) -> Lowering<Vals<'e>> {
        let Type::Subroutine(name) = &uniform.ty else { unreachable!("a subroutine is called") };
        let targets = self.module.targets(&Callee::Subroutine(name.clone()));
        let chosen = self.expr(uniform)?[0];
        self.e.depend_on(&[chosen], uniform.span, Purpose::Condition, None);
        let Some(&first) = targets.first() else { return Ok(self.zeros(&call.ty, None).into()) };
        let signature = &self.module[first].signature;
        let arguments = self.arguments(&signature.params, args)?;
        let result = self.temporary(&call.ty, &self.zeros(&call.ty, None));
        for id in targets {
            self.either_way(chosen.eq(f64::from(id.number())), |this, is_chosen| {
                if is_chosen {
                    let results = this.invoke(id, &arguments.values, call.span)?;
                    let values = this.copy_out(&arguments, &call.ty, &results);
                    this.store(&result, &values, call.span);
                }
                Ok(())
            })?;
        }
        Ok(self.load(&result))
    }

    /// Gives the scalars of [`result_types`].
    fn invoke(&mut self, id: FunctionId, values: &[Vals<'e>], span: Span) -> Lowering<Vals<'e>> {
        self.step(span, Event::Call);
        let function = &self.module[id];
        if self.plan.inlines_all || self.plan.tiny.contains(&id) {
            let outer = self.e.callers.take();
            self.e.callers.replace(Some(Arc::new(Caller {
                callee: function.name.clone(),
                span,
                outer: outer.clone(),
            })));
            let results = self.unconsumed(|this| this.inline(id, values));
            self.e.callers.replace(outer);
            return results;
        }
        let callee = *self.functions.entry(id).or_insert_with(|| {
            self.unfinished.push(id);
            self.e.ir().declare_function()
        });
        let scalars: Vec<_> = result_types(function).flat_map(Type::flatten).collect();
        let widths: Vec<_> = scalars.iter().map(|scalar| scalar.kind().width()).collect();
        let results = self.e.ir().call(
            callee,
            values.iter().flatten().map(|arg| arg.value).collect(),
            &widths,
        );
        Ok(scalars
            .into_iter()
            .zip(results)
            .map(|(scalar, value)| self.e.val(scalar, value))
            .collect())
    }

    pub(super) fn inline(&mut self, id: FunctionId, values: &[Vals<'e>]) -> Lowering<Vals<'e>> {
        let function = &self.module[id];
        let body = function.body.as_deref().expect("the linker finds each definition");
        for ((&variable, param), values) in body.params.iter().zip(&function.params).zip(values) {
            if param.direction == Direction::Out {
                self.declare_unwritten(variable)?;
                continue;
            }
            self.declare(variable, Ok(values))?;
            if !param.ty.contains_opaque() {
                self.trace(
                    self.module[variable].span,
                    Traced::Variable(param.name.clone()),
                    &param.ty,
                    values,
                );
            }
        }
        let result = self.temporary(&function.returns, &self.zeros(&function.returns, None));
        let end = self.e.ir().begin_block();
        let exits = Exits {
            returns: Some((end, result.clone())),
            result_words: function.return_words,
            ..Exits::default()
        };
        let outer = std::mem::replace(&mut self.exits, exits);
        self.statements(&body.statements)?;
        if function.returns != Type::Void {
            let message = format!("`{}` ends without returning a value", function.name);
            let origin =
                self.e.flag(rules::MISSING_RETURN, function.span, self.e.bool(true), message, &[]);
            self.store(&result, &self.zeros(&function.returns, origin), function.span);
        }
        self.exits = outer;
        self.e.ir().end();
        let mut results = self.load(&result);
        for (&variable, param) in body.params.iter().zip(&function.params) {
            if param.direction != Direction::In {
                let place = self.variable(variable)?;
                results.extend(self.load(&place));
            }
        }
        Ok(results)
    }

    /// Makes the bodies of the functions that were called but not inlined.
    pub(super) fn finish_functions(&mut self) -> Lowering<()> {
        while let Some(id) = self.unfinished.pop() {
            let param = |scalar: crate::Scalar| {
                self.e.val(scalar, self.e.ir().param(scalar.kind().width()))
            };
            let values = self.module[id].params.iter().map(|declared| match declared.direction {
                Direction::Out => Vals::new(),
                _ => declared.ty.flatten().into_iter().map(param).collect(),
            });
            let results = self.inline(id, &values.collect::<Vec<_>>())?;
            self.e.ir().finish_function(
                self.functions[&id],
                results.iter().map(|result| result.value).collect(),
            );
        }
        Ok(())
    }
}
