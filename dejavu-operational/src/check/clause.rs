//! A clause's assignments, and which value each name has as they run.

use super::constants::convert;
use super::context::{Context, all};
use super::variables::Variables;
use crate::ast::{self, Assignment};
use crate::limits::{MAX_KEYED_ASSIGNMENTS, too_many_keyed_assignments};
use crate::program::{Clause, Computation, Expr, Local, LocalId, Op, Store, Type, VariableId};
use dejavu_runtime::EventSignature;
use dejavu_syntax::ast::{Name, Span};
use dejavu_syntax::{Diagnostic, Findings};
use std::collections::BTreeMap;

pub struct ClauseChecker<'c, 'a> {
    pub(super) context: &'c Context<'a>,
    variables: &'c mut Variables<'a>,
    pub(super) findings: &'c mut Findings,
    pub(super) locals: Vec<Local>,
    /// The latest value of each variable without keys that this clause has set.
    current: BTreeMap<VariableId, LocalId>,
    /// The assignments with keys so far.
    keyed: Vec<Store>,
}

impl<'c, 'a> ClauseChecker<'c, 'a> {
    pub(super) fn new(
        context: &'c Context<'a>,
        variables: &'c mut Variables<'a>,
        findings: &'c mut Findings,
    ) -> Self {
        let (locals, current, keyed) = <_>::default();
        Self { context, variables, findings, locals, current, keyed }
    }

    pub fn check(mut self, clause: &ast::Clause) -> Option<Clause> {
        for parameter in &clause.parameters {
            if let Some(id) = self.variables.declared(parameter) {
                let local = self.bind(&parameter.name.text, self.variables.ty(id), None);
                self.current.insert(id, local);
            }
        }
        for assignment in &clause.assignments {
            self.assign(assignment);
        }
        let outputs = self.outputs(clause)?;
        let parameters: Vec<_> = clause.parameters.iter().map(|it| it.name.text.as_str()).collect();
        let plain =
            self.current.into_iter().map(|(variable, value)| Store { variable, key: None, value });
        Some(Clause {
            event: EventSignature::new(&clause.event.as_ref()?.text, &parameters),
            text: self.context.text(clause.span).into(),
            locals: self.locals,
            holds_outputs: !outputs.iter().skip(1).all(|output| output.is_inert()),
            outputs,
            stores: plain.chain(self.keyed).collect(),
        })
    }

    pub(super) fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.findings.add(error);
        None
    }

    pub(super) fn computation(&self, expr: Expr, span: Span) -> Computation {
        Computation { expr, line: self.context.line(span) }
    }

    fn bind(&mut self, name: &str, ty: Type, value: Option<Computation>) -> LocalId {
        self.locals.push(Local { name: name.into(), ty, value });
        self.locals.len() - 1
    }

    fn assign(&mut self, Assignment { target, value }: &Assignment) -> Option<()> {
        let Some(value) = value else {
            let error = Diagnostic::error(format!("`{}` is given no value", target.name));
            let hint = "add `:=` and a value, or move the declaration to `initiate`";
            return self.refuse(error.label(target.name.span, "").hint(hint));
        };
        if !target.keys.is_empty() && self.keyed.len() == MAX_KEYED_ASSIGNMENTS {
            return self.refuse(too_many_keyed_assignments(target.name.span));
        }
        let key = self.key(&target.keys).flatten().map(|key| self.bind_key(key, target.name.span));
        let Some(variable) = self.variables.declared(target) else {
            return self.expression(value).map(drop);
        };
        let expr = self.expect(value, self.variables.ty(variable))?;
        let value = self.bind(&target.name.text, expr.ty, Some(self.computation(expr, value.span)));
        match key {
            Some(_) => self.keyed.push(Store { variable, key, value }),
            None => _ = self.current.insert(variable, value),
        }
        Some(())
    }

    /// The text of the keys, if there are any.
    fn key(&mut self, keys: &[ast::Expr]) -> Option<Option<Expr>> {
        let mut parts =
            all(keys.iter().map(|key| Some(convert(self.expression(key)?, Type::Str))))?;
        Some(if parts.len() > 1 { Some(Expr::new(Type::Str, Op::Key, parts)) } else { parts.pop() })
    }

    fn bind_key(&mut self, key: Expr, span: Span) -> LocalId {
        let known = self.local_with(&key);
        known.unwrap_or_else(|| self.bind("key", Type::Str, Some(self.computation(key, span))))
    }

    /// A local that is known to hold `key`. Nothing changes within a clause, so equal expressions
    /// have equal values.
    fn local_with(&self, key: &Expr) -> Option<LocalId> {
        if let Op::Local(local) = key.op {
            return Some(local);
        }
        let newest = self.locals.len().checked_sub(1);
        let mut candidates = self.keyed.iter().filter_map(|store| store.key).chain(newest);
        candidates
            .find(|&local| self.locals[local].value.as_ref().is_some_and(|it| it.expr == *key))
    }

    pub(super) fn variable(
        &mut self,
        name: &Name,
        keys: &[ast::Expr],
        is_previous: bool,
    ) -> Option<Expr> {
        let (id, key) = (self.variables.read(name, keys.len(), self.findings), self.key(keys));
        let (id, key) = (id?, key?);
        let ty = self.variables.ty(id);
        let Some(key) = key else {
            let local = self.current.get(&id).filter(|_| !is_previous).copied();
            if local.is_none() {
                self.variables.keep(id);
            }
            return Some(Expr::new(ty, local.map_or(Op::Variable(id), Op::Local), []));
        };
        let writes = self.keyed.iter().filter(|store| store.variable == id && !is_previous);
        let writes: Vec<_> = writes.filter_map(|store| Some((store.key?, store.value))).collect();
        let local = self.local_with(&key);
        if let Some(&(_, value)) = writes.last().filter(|(written, _)| Some(*written) == local) {
            return Some(Expr::new(ty, Op::Local(value), []));
        }
        self.variables.keep(id);
        let key = local.map_or(key, |local| Expr::new(Type::Str, Op::Local(local), []));
        Some(Expr::new(ty, Op::Entry(id, writes), [key]))
    }
}
