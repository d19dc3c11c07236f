//! Turns what a run saw into diagnostics: one for each place, however many invocations hit it.

use std::collections::BTreeMap;
use std::fmt;

use glslrun_eval::sites::{Event, SiteInfo};
use glslrun_eval::{Assertion, print, rules};
use glslrun_ir::Site;
use glslrun_parser::{Diagnostic as Inner, Severity};
use glslrun_vm::{Finding, Machine, Record};

use super::kernel::Kernel;
use super::workers::Halt;
use super::{Budget, Program};
use crate::{Diagnostic, Error, Undefined, codes};

const SHOWN_CALLERS: usize = 6;

/// Invocations sort in the order in which they count as running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Invocation {
    Only,
    Call(usize),
    Compute { index: u64, id: [u32; 3] },
    Vertex { instance: u32, index: u32 },
    Pixel { y: u32, x: u32 },
}

impl Invocation {
    fn plural(self) -> &'static str {
        match self {
            Invocation::Only | Invocation::Compute { .. } => "invocations",
            Invocation::Call(_) => "calls",
            Invocation::Vertex { .. } => "vertices",
            Invocation::Pixel { .. } => "fragments",
        }
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Invocation::Only => f.write_str("the invocation"),
            Invocation::Call(index) => write!(f, "call {index}"),
            Invocation::Compute { id: [x, y, z], .. } => write!(f, "invocation ({x}, {y}, {z})"),
            Invocation::Vertex { instance: 0, index } => write!(f, "vertex {index}"),
            Invocation::Vertex { instance, index } => {
                write!(f, "vertex {index} of instance {instance}")
            }
            Invocation::Pixel { x, y } => write!(f, "pixel ({x}, {y})"),
        }
    }
}

#[derive(Clone)]
enum Sighting {
    Undefined(Finding),
    Logged(Record),
}

struct Tally {
    first: Invocation,
    sighting: Sighting,
    count: u64,
}

#[derive(Default)]
pub struct Observations {
    by_place: BTreeMap<Site, Tally>,
}

impl Observations {
    pub fn observe(
        &mut self,
        kernel: &Kernel,
        machine: &Machine,
        who: impl Fn(usize) -> Option<Invocation>,
    ) {
        let place = |site: Site| kernel.lowered.program.places[site.index()];
        for finding in machine.findings() {
            // What only a discarded fragment's outputs would have shown is never reported.
            let Some(first) = who(finding.lane) else { continue };
            self.add(
                place(finding.origin),
                Tally { first, sighting: Sighting::Undefined(finding.clone()), count: 1 },
            );
        }
        for record in machine.log() {
            let Some(first) = who(record.lane) else { continue };
            self.add(
                place(record.site),
                Tally { first, sighting: Sighting::Logged(record.clone()), count: 1 },
            );
        }
    }

    fn add(&mut self, place: Site, tally: Tally) {
        let merged = match self.by_place.remove(&place) {
            Some(earlier) if earlier.first <= tally.first => {
                Tally { count: earlier.count + tally.count, ..earlier }
            }
            earlier => {
                Tally { count: earlier.map_or(0, |earlier| earlier.count) + tally.count, ..tally }
            }
        };
        self.by_place.insert(place, merged);
    }

    pub fn merge(&mut self, other: Observations) {
        other.by_place.into_iter().for_each(|(place, tally)| self.add(place, tally));
    }
}

impl Program {
    /// `total` is the number of invocations that ran.
    pub fn report(&self, kernel: &Kernel, seen: Observations, total: u64) -> Vec<Diagnostic> {
        let site = |site: Site| &kernel.lowered.sites[site.index()];
        let described = seen.by_place.into_values().map(|Tally { first, sighting, count }| {
            let mut facts = Vec::new();
            if first != Invocation::Only {
                facts.extend([
                    format!("first in {first}"),
                    format!("{count} of {total} {}", first.plural()),
                ]);
            }
            let (info, mut diagnostic) = match &sighting {
                Sighting::Logged(record) => {
                    (site(record.site), self.failed_assertion(site(record.site), &record.values))
                }
                Sighting::Undefined(finding) => {
                    if let SiteInfo { event: Event::Use(purpose), span, .. } = site(finding.used_at)
                    {
                        facts.push(format!(
                            "{} at {}",
                            purpose.describe(finding.detail),
                            self.sources.describe(*span)
                        ));
                    }
                    (
                        site(finding.origin),
                        self.undefined_result(site(finding.origin), &finding.operands),
                    )
                }
            };
            diagnostic.notes.extend((!facts.is_empty()).then(|| facts.join("; ")));
            self.add_callers(&mut diagnostic, info);
            self.locate(diagnostic)
        });
        let mut diagnostics: Vec<_> =
            described.filter(|d| !d.is_undefined_result() || !self.compiler.silences(d)).collect();
        diagnostics.sort_by_key(Diagnostic::span);
        diagnostics
    }

    fn add_callers(&self, diagnostic: &mut Inner, info: &SiteInfo) {
        for caller in
            std::iter::successors(info.callers.as_deref(), |caller| caller.outer.as_deref())
                .take(SHOWN_CALLERS)
        {
            diagnostic.note(format!(
                "in `{}`, called at {}",
                caller.callee,
                self.sources.describe(caller.span)
            ));
        }
    }

    fn undefined_result(&self, info: &SiteInfo, operands: &[u64]) -> Inner {
        let Event::Undefined { rule, .. } = info.event else {
            unreachable!("an origin is a flag's site")
        };
        let is_error =
            self.compiler.undefined == Undefined::Error && !rules::ONLY_WARN.contains(&rule);
        let diagnostic = Inner::error(
            rule,
            info.span,
            format!("undefined result: {}", info.event.describe(operands)),
        );
        Inner { severity: if is_error { Severity::Error } else { Severity::Warning }, ..diagnostic }
    }

    fn failed_assertion(&self, info: &SiteInfo, mut bits: &[u64]) -> Inner {
        let Event::FailedAssertion(assertion, args) = &info.event else {
            unreachable!("only assertions log")
        };
        let (message, names): (_, &[&str]) = match assertion {
            Assertion::True => ("the condition is false", &["value"]),
            Assertion::Equal => ("the values differ", &[" left", "right"]),
            Assertion::Near => (
                "the values are not within the tolerance",
                &["     left", "    right", "tolerance"],
            ),
        };
        let mut diagnostic =
            Inner::error(codes::ASSERTION, info.span, format!("assertion failed: {message}"));
        for (ty, name) in args
            .iter()
            .zip(names)
            .filter(|(ty, _)| *assertion != Assertion::True || ty.scalars() > 1)
        {
            let (own, rest) = bits.split_at(ty.scalars() as usize);
            let remark =
                print::remark(ty, own).map(|remark| format!("  // {remark}")).unwrap_or_default();
            diagnostic.note(format!("{name}: {}{remark}", print::expression(ty, own)));
            bits = rest;
        }
        diagnostic
    }

    pub fn halted(&self, kernel: &Kernel, halt: Halt, budget: Budget) -> Error {
        let Halt::OutOfSteps(site, who) = halt else {
            unreachable!("a run that keeps order has no conflicts")
        };
        let (info, who) = (
            &kernel.lowered.sites[site.index()],
            who.map_or("a helper invocation".into(), |who| who.to_string()),
        );
        let what = if matches!(info.event, Event::Loop) { "loop" } else { "call" };
        let mut error = Inner::error(
            codes::STEPS,
            info.span,
            format!("{who} is still in this {what} after {} steps", budget.steps),
        );
        self.add_callers(&mut error, info);
        error.help("each loop iteration and each call is a step; if the shader does end, raise `--max-steps`");
        self.fail(error)
    }
}
