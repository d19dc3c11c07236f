//! Removes values that nothing observable depends on.

use super::flow::{Implications, for_each_copy, receivers};
use crate::{Inst, Program, Value};

fn is_pure(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Op { .. }
            | Inst::Load { .. }
            | Inst::Size { .. }
            | Inst::Flag { .. }
            | Inst::Across { .. }
    )
}

fn live_values(program: &Program) -> Vec<bool> {
    let mut live = Implications::new(program);
    for_each_copy(program, |from, to| live.imply(to.0, from.0));
    for inst in program.instructions() {
        if is_pure(inst) {
            inst.operands().iter().for_each(|operand| live.imply(inst.results()[0].0, operand.0));
        } else if !matches!(
            inst,
            Inst::Loop { .. } | Inst::Jump { .. } | Inst::Repeat { .. } | Inst::Call { .. }
        ) {
            inst.operands().iter().for_each(|operand| live.assume(operand.0));
        }
    }
    let entry = program.entry();
    entry.results.iter().chain(&entry.params).for_each(|value| live.assume(value.0));
    // Calls keep all results, so that every call of a function has the same form.
    for function in &program.functions {
        function.results.iter().for_each(|value| live.assume(value.0));
    }
    live.solve()
}

pub(super) fn remove(program: &mut Program) {
    let live = live_values(program);
    let is_live = |value: &Value| live[value.index()];
    let receivers = receivers(program);
    for (function, receivers) in program.functions.iter_mut().zip(receivers) {
        function.params.retain(is_live);
        for (inst, receivers) in function.body.iter_mut().zip(receivers) {
            if let Inst::Jump { args, .. }
            | Inst::Repeat { args }
            | Inst::Loop { inits: args, .. }
            | Inst::Call { args, .. } = inst
            {
                let mut receivers = receivers.iter();
                args.retain(|_| receivers.next().is_some_and(is_live));
            }
            if let Inst::Block { results, .. } | Inst::Loop { params: results, .. } = inst {
                results.retain(is_live);
            }
        }
        function.body.retain(|inst| !is_pure(inst) || is_live(&inst.results()[0]));
    }
}
