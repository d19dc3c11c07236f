//! Finds results that are undefined from constants alone, without running anything.

use glslrun_parser::Diagnostics;
use glslrun_parser::ast::BinaryOp;

use crate::lower::{certainly_undefined, fold, selects_undefined};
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
        .for_each(|body| _ = lint.statements(&body.statements));
}

struct Lint<'a> {
    module: &'a Module,
    diagnostics: &'a mut Diagnostics,
}

impl Lint<'_> {
    /// The bits of a scalar that is constant.
    fn known(&self, expr: &Expr) -> Option<u64> {
        Some(expr.constant.then(|| fold(self.module, expr).ok())??.bits[0])
    }

    /// Checks a condition, and says whether it can be true and whether it can be false.
    fn outcomes(&mut self, condition: &Expr) -> [bool; 2] {
        match &condition.kind {
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), sides) if !condition.constant => {
                let (goes_on, stops) = if *op == BinaryOp::And { (0, 1) } else { (1, 0) };
                let left = self.outcomes(&sides[0]);
                let mut both = if left[goes_on] { self.outcomes(&sides[1]) } else { left };
                both[stops] |= left[stops];
                both
            }
            _ => {
                self.expr(condition);
                self.known(condition).map_or([true; 2], |bits| [bits != 0, bits == 0])
            }
        }
    }

    /// Says whether control can come out at the end.
    fn statements(&mut self, statements: &[Stmt]) -> bool {
        statements.iter().all(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Expr(expr) | Stmt::Declare(_, Some(expr)) | Stmt::Return(Some(expr)) => {
                self.expr(expr)
            }
            Stmt::If(condition, then, otherwise) => {
                let [yes, no] = self.outcomes(condition);
                return (yes && self.statements(then)) | (no && self.statements(otherwise));
            }
            Stmt::Switch(selector, cases) => {
                self.expr(selector);
                let with = |label| cases.iter().position(|case| case.labels.contains(&label));
                match self.known(selector).map(|bits| with(Some(bits)).or(with(None))) {
                    Some(first) => {
                        let mut run = cases.iter().skip(first.unwrap_or(cases.len()));
                        run.all(|case| self.statements(&case.body));
                    }
                    None => cases.iter().for_each(|case| _ = self.statements(&case.body)),
                }
            }
            Stmt::Loop(repeated) => {
                let holds = repeated.condition.as_ref().is_none_or(|test| self.outcomes(test)[0]);
                if holds || !repeated.tests_first {
                    repeated.step.iter().for_each(|step| self.expr(step));
                    self.statements(&repeated.body);
                }
            }
            _ => {}
        }
        !matches!(statement, Stmt::Return(_) | Stmt::Break | Stmt::Continue | Stmt::Discard)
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
            _ if expr.constant => has_constant
                .then(|| fold(self.module, expr).ok()?.finding)
                .flatten()
                .filter(|&(span, ..)| selects_undefined(self.module, expr, span)),
            ExprKind::Binary(And | Or, _) => {
                self.outcomes(expr);
                None
            }
            ExprKind::Ternary(_) => {
                let outcomes = self.outcomes(&operands[0]);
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
