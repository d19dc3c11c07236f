//! Finds results that are undefined from constants alone, without running anything.

use glslrun_parser::Diagnostics;
use glslrun_parser::ast::BinaryOp;

use crate::lower::{certainly_undefined, fold};
use crate::tree::{Expr, ExprKind, Module, Stmt};

/// Warns of each, except in code that a constant condition rules out. The module has no errors.
pub fn warn_of_undefined_constants(module: &Module, diagnostics: &mut Diagnostics) {
    let mut lint = Lint { module, diagnostics };
    module
        .variables
        .iter()
        .filter_map(|constant| constant.undefined_value.as_deref())
        .for_each(|value| lint.expr(value));
    lint.statements(&module.prologue);
    module
        .functions
        .iter()
        .flat_map(|function| &function.body)
        .for_each(|body| lint.statements(&body.statements));
}

struct Lint<'a> {
    module: &'a Module,
    diagnostics: &'a mut Diagnostics,
}

impl Lint<'_> {
    /// Checks a condition, and says whether it can be true and whether it can be false.
    fn outcomes(&mut self, condition: &Expr) -> [bool; 2] {
        self.expr(condition);
        let known = condition.constant.then(|| fold(self.module, condition).ok()).flatten();
        [true, false]
            .map(|outcome| known.as_ref().is_none_or(|folded| (folded.bits[0] != 0) == outcome))
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Expr(expr) | Stmt::Declare(_, Some(expr)) | Stmt::Return(Some(expr)) => {
                    self.expr(expr)
                }
                Stmt::If(condition, then, otherwise) => {
                    let sides = [then, otherwise].into_iter().zip(self.outcomes(condition));
                    sides.filter(|side| side.1).for_each(|side| self.statements(side.0));
                }
                Stmt::Switch(selector, cases) => {
                    self.expr(selector);
                    cases.iter().for_each(|case| self.statements(&case.body));
                }
                Stmt::Loop(repeated) => {
                    repeated
                        .condition
                        .iter()
                        .chain(&repeated.step)
                        .for_each(|expr| self.expr(expr));
                    self.statements(&repeated.body);
                }
                _ => {}
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use BinaryOp::*;
        let (operands, has_constant) =
            (expr.operands(), expr.operands().iter().any(|operand| operand.constant));
        let is_risky = match &expr.kind {
            ExprKind::Binary(op, _) | ExprKind::Assign(Some(op), _) => {
                matches!(op, Div | Rem | ShiftLeft | ShiftRight)
                    && expr.ty.contains_scalar(crate::Scalar::is_integer)
            }
            ExprKind::Builtin(overload, _) => !overload.builtin.undefined.is_empty(),
            _ => false,
        };
        let finding = match &expr.kind {
            _ if expr.constant => {
                has_constant.then(|| fold(self.module, expr).ok()?.finding).flatten()
            }
            ExprKind::Ternary(_) | ExprKind::Binary(And | Or, _) => {
                let mut outcomes = self.outcomes(&operands[0]);
                outcomes.rotate_left(usize::from(matches!(expr.kind, ExprKind::Binary(Or, _))));
                return operands[1..]
                    .iter()
                    .zip(outcomes)
                    .filter(|side| side.1)
                    .for_each(|side| self.expr(side.0));
            }
            _ => {
                operands.iter().for_each(|operand| self.expr(operand));
                (is_risky && has_constant).then(|| certainly_undefined(self.module, expr)).flatten()
            }
        };
        if let Some((span, rule, message)) = finding {
            self.diagnostics.warning(rule, span, format!("undefined result: {message}"));
        }
    }
}
