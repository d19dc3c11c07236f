//! Moves what is the same in every iteration of a loop in front of it.

use crate::{Inst, Program};

pub(super) fn out_of_loops(program: &mut Program) {
    let fixed = program.fixed_memories();
    // For each value, the number of loops around its definition.
    let mut depths = vec![0; program.value_count()];
    for function in &mut program.functions {
        // The code outside all loops, and then that of each open loop.
        let mut levels: Vec<Vec<Inst>> = vec![Vec::new()];
        let mut is_loop = Vec::new();
        for inst in function.body.drain(..) {
            if inst.opens_region() {
                is_loop.push(matches!(inst, Inst::Loop { .. }));
                levels.extend(matches!(inst, Inst::Loop { .. }).then(Vec::new));
            }
            let can_move = match inst {
                Inst::Op { .. } | Inst::Size { .. } => true,
                Inst::Load { memory, .. } => fixed[memory.index()],
                _ => false,
            };
            let depth = match can_move {
                true => {
                    inst.operands().iter().map(|value| depths[value.index()]).max().unwrap_or(0)
                }
                false => levels.len() - 1,
            };
            inst.results().iter().for_each(|value| depths[value.index()] = depth);
            let ends_loop = matches!(inst, Inst::End) && is_loop.pop() == Some(true);
            levels[depth].push(inst);
            if ends_loop {
                let inner = levels.pop().expect("a loop is open");
                levels[depth - 1].extend(inner);
            }
        }
        function.body = levels.pop().expect("all loops are closed");
    }
}
