//! From the syntax tree to the core formula: no macros, no `P`, `H` or intervals, no lower-case
//! quantifiers, and no ordering that a temporal operator separates from its guards.

mod guards;
mod uses;

use crate::formula::{Formula, Limit, Predicate, Term, Variable, Variables};
use dejavu_runtime::Text;
use dejavu_syntax::ast::{self, Bound, Callee, Comparison, Domain, FormulaKind, Quantifier};
use dejavu_syntax::{Diagnostic, Spec};
use guards::Guarded;
use itertools::Itertools;
use std::collections::BTreeSet;
use uses::{RuleUses, Uses};

/// A spec in the core logic.
///
/// An ordering in it is false of anything but numbers, and its guards make that choice immaterial.
#[derive(Clone, Debug)]
pub struct Core {
    pub variables: Variables,
    pub properties: Vec<Property>,
    /// The rules of all properties; [`Predicate::Rule`] indexes them.
    pub rules: Vec<Rule>,
    /// For each event and each of its positions, the condition on [`Term::Argument`]s under which
    /// the value there must be a number.
    pub ordered: Vec<Vec<Formula>>,
    /// The temporal formulas that macros give a name to.
    pub macro_names: Vec<(Formula, Text)>,
    /// The number of parts in the spec, with macros expanded.
    pub size: usize,
}

#[derive(Clone, Debug)]
pub struct Property {
    /// The variables of the leading universal quantifiers.
    pub outer: Vec<Variable>,
    /// The property is false if this holds for some values of `outer`.
    pub violation: Formula,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Text,
    pub parameters: Vec<Variable>,
    pub body: Formula,
}

/// Lowers a spec, or says which orderings cannot be evaluated.
pub fn lower(spec: &Spec) -> Result<Core, Vec<Diagnostic>> {
    let mut core = Core {
        variables: Variables::default(),
        properties: Vec::new(),
        rules: Vec::new(),
        ordered: Vec::new(),
        macro_names: Vec::new(),
        size: 0,
    };
    let unordered = |event: &ast::Head| vec![Formula::constant(false); event.parameters.len()];
    core.ordered = spec.events.iter().map(unordered).collect();
    let mut errors = Vec::new();
    for property in &spec.properties {
        let first_rule = core.rules.len();
        let rule_uses = RuleUses::new(first_rule, Vec::new());
        let (core, uses, scope) = (&mut core, Uses::default(), Vec::new());
        Lowering { spec, property, core, first_rule, rule_uses, uses, scope }.property(&mut errors);
    }
    errors.sort_by_key(|error| error.labels[0].span);
    errors.dedup_by_key(|error| error.labels[0].span);
    if errors.is_empty() { Ok(core) } else { Err(errors) }
}

/// The terms that the names in one body stand for.
type Names<'a> = Vec<(&'a str, Term)>;

struct Lowering<'a> {
    spec: &'a Spec,
    property: &'a ast::Property,
    core: &'a mut Core,
    first_rule: usize,
    rule_uses: RuleUses,
    /// The atoms met so far, including those that constant folding drops.
    uses: Uses,
    /// Every variable whose quantifier is open, also outside the current macro.
    scope: Vec<Variable>,
}

impl<'a> Lowering<'a> {
    fn property(mut self, errors: &mut Vec<Diagnostic>) {
        // A lower-case quantifier in one rule needs the atoms of all, so rules are lowered twice.
        let rules = &self.property.rules;
        let drafts = rules.iter().map(|rule| (self.rule(rule).0, std::mem::take(&mut self.uses)));
        let drafts = drafts.collect();
        self.rule_uses = RuleUses::new(self.first_rule, drafts);
        for rule in rules {
            let (parameters, body) = self.rule(rule);
            let (name, body) = (rule.head.name.text.as_str().into(), body.finish(errors));
            self.core.rules.push(Rule { name, parameters, body });
        }
        let mut outer = Vec::new();
        let holds = self.outer(&self.property.formula, &Names::new(), &mut outer).finish(errors);
        self.core.properties.push(Property { outer, violation: !holds });
        for (event, position, condition) in self.uses.ordered_positions(&self.rule_uses) {
            let known = &mut self.core.ordered[event][position];
            *known = Formula::or([known.clone(), condition]).simplified();
        }
    }

    fn rule(&mut self, rule: &'a ast::Definition) -> (Vec<Variable>, Guarded) {
        let names = rule.head.parameters.iter().map(|name| name.text.as_str());
        self.scope = names.clone().map(|name| self.core.variables.add(name)).collect();
        let body = self.formula(&rule.body, &names.zip(Term::all(&self.scope)).collect());
        (std::mem::take(&mut self.scope), body)
    }

    /// Like [`Self::formula`], but leaves the variables of leading universal quantifiers free.
    fn outer(
        &mut self,
        formula: &'a ast::Formula,
        names: &Names<'a>,
        outer: &mut Vec<Variable>,
    ) -> Guarded {
        let FormulaKind::Quantified { quantifier: Quantifier::Forall, domain, variable, body } =
            &formula.kind
        else {
            return self.formula(formula, names);
        };
        let (variable, counterexample) =
            self.scoped(*domain, variable, names, |this, names| !this.outer(body, names, outer));
        outer.insert(0, variable);
        !counterexample
    }

    fn formula(&mut self, formula: &'a ast::Formula, names: &Names<'a>) -> Guarded {
        self.core.size += 1;
        let always = Guarded::constant(true, &self.scope);
        let mut lower = |operand| self.formula(operand, names);
        match &formula.kind {
            FormulaKind::Constant(value) => Guarded::constant(*value, &self.scope),
            FormulaKind::Not(operand) => !lower(operand),
            FormulaKind::And(operands) => Guarded::and(operands.iter().map(lower).collect()),
            FormulaKind::Or(operands) => {
                !Guarded::and(operands.iter().map(|p| !lower(p)).collect())
            }
            FormulaKind::Implies(left, right) => !Guarded::and(vec![lower(left), !lower(right)]),
            FormulaKind::Iff(left, right) => Guarded::iff(lower(left), lower(right)),
            FormulaKind::Previous(operand) => Guarded::previous(lower(operand)),
            FormulaKind::Once(bound, operand) => {
                Guarded::since(always, limit(*bound), lower(operand))
            }
            FormulaKind::Historically(bound, operand) => {
                !Guarded::since(always, limit(*bound), !lower(operand))
            }
            FormulaKind::Since { left, bound, right } => {
                Guarded::since(lower(left), limit(*bound), lower(right))
            }
            FormulaKind::StrictlySince { left, within, right } => {
                Guarded::since(lower(left), Limit::StrictlyWithin(*within), lower(right))
            }
            FormulaKind::Interval { start, end } => {
                let start = lower(start);
                Guarded::since(!lower(end), Limit::None, start)
            }
            FormulaKind::Quantified { quantifier, domain, variable, body } => {
                let sign = *quantifier == Quantifier::Exists;
                let (variable, body) = self.scoped(*domain, variable, names, |this, names| {
                    this.formula(body, names).signed(sign)
                });
                Guarded::exists(variable, body).signed(sign)
            }
            FormulaKind::Call { name, arguments } => {
                self.call(&name.text, arguments.iter().map(|a| term(a, names)).collect())
            }
            FormulaKind::Compare { left, operator, right } => {
                self.compare(term(left, names), *operator, term(right, names), formula.span)
            }
        }
    }

    /// Lowers the body of an existential quantifier, and confines the variable to its domain.
    fn scoped(
        &mut self,
        domain: Domain,
        name: &'a ast::Name,
        names: &Names<'a>,
        body: impl FnOnce(&mut Self, &Names<'a>) -> Guarded,
    ) -> (Variable, Guarded) {
        let variable = self.core.variables.add(&name.text);
        self.scope.push(variable);
        let body = body(self, &[&names[..], &[(name.text.as_str(), variable.into())]].concat());
        self.scope.pop();
        if domain == Domain::All {
            return (variable, body);
        }
        if body.fixes(variable) {
            // Nothing needs storing, and as a conjunction the body guards its own orderings.
            return (variable, Guarded::and(vec![body]));
        }
        let seen = self.uses.seen(variable, &self.rule_uses, &mut self.core.variables);
        let seen = Guarded::atom(seen, BTreeSet::from([variable]));
        (variable, Guarded::and(vec![seen, body]))
    }

    fn call(&mut self, name: &str, arguments: Vec<Term>) -> Guarded {
        let callee = self.spec.callee(self.property, name);
        let (predicate, fixed) = match callee.expect("a checked spec has no unknown names") {
            Callee::Macro(definition) => return self.expand(definition, arguments),
            Callee::Rule(rule) => (Predicate::Rule(self.first_rule + rule), BTreeSet::new()),
            Callee::Event(event) => {
                (Predicate::Event(event), arguments.iter().filter_map(Term::variable).collect())
            }
        };
        self.uses.add(predicate, &arguments);
        Guarded::atom(Formula::atom(predicate, arguments), fixed)
    }

    fn expand(&mut self, definition: &'a ast::Definition, arguments: Vec<Term>) -> Guarded {
        let parameters = definition.head.parameters.iter().map(|name| name.text.as_str());
        let is_general =
            arguments.iter().all_unique() && arguments.iter().all(|a| a.variable().is_some());
        let body = self.formula(&definition.body, &parameters.zip(arguments).collect());
        if is_general && body.formula().is_temporal() {
            let name = definition.head.name.text.as_str().into();
            self.core.macro_names.push((body.formula().clone(), name));
        }
        body
    }

    fn compare(
        &mut self,
        left: Term,
        operator: Comparison,
        right: Term,
        span: ast::Span,
    ) -> Guarded {
        let (predicate, terms) = match operator {
            Comparison::Equal | Comparison::NotEqual => {
                let equality = Guarded::atom(Formula::equal(left, right), BTreeSet::new());
                return equality.signed(operator == Comparison::Equal);
            }
            Comparison::Less => (Predicate::Less, vec![left, right]),
            Comparison::LessOrEqual => (Predicate::AtMost, vec![left, right]),
            Comparison::Greater => (Predicate::Less, vec![right, left]),
            Comparison::GreaterOrEqual => (Predicate::AtMost, vec![right, left]),
        };
        self.uses.add(predicate, &terms);
        Guarded::ordering(Formula::atom(predicate, terms), span, &self.core.variables)
    }
}

fn term(term: &ast::Term, names: &Names) -> Term {
    match term {
        ast::Term::Constant { text, .. } => Term::Constant(text.as_str().into()),
        ast::Term::Variable(name) => {
            let binding = names.iter().rfind(|(bound, _)| *bound == name.text);
            binding.expect("a checked spec has no free variables").1.clone()
        }
    }
}

fn limit(bound: Option<Bound>) -> Limit {
    match bound {
        None => Limit::None,
        Some(Bound::AtMost(bound)) => Limit::Within(bound),
        Some(Bound::MoreThan(bound)) => Limit::Beyond(bound),
    }
}
