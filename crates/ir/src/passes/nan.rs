//! Finds where the bits of a NaN can be seen.

use super::flow::{Implications, for_each_copy};
use crate::{Inst, Name, Program};

/// For each value, whether one NaN in it could be told from another.
///
/// CPUs disagree on which NaN arithmetic makes. An engine has to make it canonical only in these
/// values, which spares nearly all intermediate results.
pub fn exposed_nans(program: &Program) -> Vec<bool> {
    let mut exposed = Implications::new(program);
    for_each_copy(program, |from, to| exposed.imply(to.0, from.0));
    for inst in program.instructions() {
        match inst {
            Inst::Op { op, result, args } if op.name == Name::Select => {
                args.iter().for_each(|arg| exposed.imply(result.0, arg.0));
            }
            Inst::Op { op, args, .. } => {
                let signature = op.signature();
                let as_bits = args.iter().zip(signature.operands()).filter(|(_, k)| !k.is_float());
                as_bits.for_each(|(arg, _)| exposed.assume(arg.0));
            }
            Inst::Across { result, value, .. } => exposed.imply(result.0, value.0),
            Inst::Loop { .. } | Inst::Jump { .. } | Inst::Repeat { .. } | Inst::Call { .. } => {}
            _ => inst.operands().iter().for_each(|operand| exposed.assume(operand.0)),
        }
    }
    program.entry().results.iter().for_each(|result| exposed.assume(result.0));
    exposed.solve()
}
