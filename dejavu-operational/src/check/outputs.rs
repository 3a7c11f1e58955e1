//! A clause's outputs, against the events of the spec.

use super::clause::ClauseChecker;
use super::constants::convert;
use super::context::{all, counted};
use crate::ast;
use crate::program::{Action, Computation, Expr, Op, Type};
use dejavu_syntax::ast::Name;
use dejavu_syntax::{Diagnostic, did_you_mean};

impl ClauseChecker<'_, '_> {
    pub(super) fn outputs(&mut self, clause: &ast::Clause) -> Option<Vec<Action>> {
        if let (Some(event), [], false) = (&clause.event, &clause.outputs[..], clause.is_damaged) {
            let error = Diagnostic::error(format!("the clause for `{event}` has no output"));
            let hint = "end it with `output event(x)`, or with `output skip` to hide the event";
            return self.refuse(error.label(event.span, "").hint(hint));
        }
        all(clause.outputs.iter().map(|output| self.action(output)))
    }

    fn action(&mut self, action: &ast::Action) -> Option<Action> {
        Some(match action {
            ast::Action::Skip => Action::Skip,
            ast::Action::Emit { event, arguments } => {
                self.compare_with_spec(event, arguments);
                let arguments = all(arguments.iter().map(|argument| self.argument(argument)))?;
                Action::Emit { event: event.text.clone(), arguments }
            }
            ast::Action::Choose { condition, branches } => {
                let typed = self.expect(condition, Type::Bool);
                let branches = all(branches.iter().map(|branch| self.action(branch)))?;
                let condition = self.computation(typed?, condition.span);
                Action::Choose { condition, branches: branches.try_into().ok()? }
            }
        })
    }

    fn argument(&mut self, argument: &ast::Expr) -> Option<Computation> {
        let text = match self.expression(argument)? {
            Expr { ty: Type::Int, op: Op::Local(local), .. }
                if self.locals[local].value.is_none() =>
            {
                Expr::new(Type::Str, Op::Respell(local), [])
            }
            value => convert(value, Type::Str),
        };
        Some(self.computation(text, argument.span))
    }

    fn compare_with_spec(&mut self, event: &Name, arguments: &[ast::Expr]) {
        let Some(head) = self.context.events.get(event.text.as_str()) else {
            let hint = did_you_mean(&event.text, self.context.events.keys().copied());
            let hint = hint.unwrap_or("it still counts as a step; `output skip` does not".into());
            let warning = Diagnostic::warning(format!("the spec has no event `{event}`"));
            return self.findings.add(warning.label(event.span, "").hint(hint));
        };
        if head.parameters.len() != arguments.len() {
            let expected = counted(head.parameters.len(), "value");
            let line = self.context.spec.line(head.name.span);
            self.findings.add(
                Diagnostic::error(format!("`{event}` takes {expected} in the spec"))
                    .label(event.span, format!("{} here", counted(arguments.len(), "value")))
                    .hint(format!("line {line} of the spec has `{head}`")),
            );
        }
    }
}
