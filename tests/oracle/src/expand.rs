//! Formulas with macros put in, every variable made distinct, and `P`, `H`, `->` and intervals
//! replaced by their definitions.

use crate::values::{Value, Values};
use dejavu_syntax::Spec;
use dejavu_syntax::ast::{
    Bound, Comparison, Definition, Domain, Formula, FormulaKind, Property, Quantifier, Term,
};
use std::collections::BTreeSet;

/// An index into [`Expansion::nodes`].
pub type Id = usize;
/// An index into [`Expansion::names`].
pub type Variable = usize;
pub type Scope = [(String, Argument)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Variable(Variable),
    Constant(Value),
}

#[derive(Debug)]
pub enum Node {
    Constant(bool),
    Event(usize, Vec<Argument>),
    /// The property, its rule and the arguments.
    Rule(usize, usize, Vec<Argument>),
    Compare(Argument, Comparison, Argument),
    Not(Id),
    And(Vec<Id>),
    Or(Vec<Id>),
    Iff(Id, Id),
    Previous(Id),
    Since {
        left: Id,
        right: Id,
        bound: Option<Bound>,
        strict: bool,
    },
    Quantified {
        quantifier: Quantifier,
        domain: Domain,
        variable: Variable,
        body: Id,
    },
}

#[derive(Debug)]
pub struct Rule {
    pub parameters: Vec<Variable>,
    pub body: Id,
}

pub struct Expansion<'a> {
    pub spec: &'a Spec,
    pub nodes: Vec<Node>,
    /// The free variables of each node.
    pub free: Vec<BTreeSet<Variable>>,
    pub names: Vec<String>,
    pub constants: BTreeSet<Value>,
    /// By property.
    pub roots: Vec<Id>,
    pub rules: Vec<Vec<Rule>>,
}

impl Argument {
    pub fn variable(&self) -> Option<Variable> {
        match self {
            Self::Variable(variable) => Some(*variable),
            Self::Constant(_) => None,
        }
    }
}

impl Node {
    pub fn children(&self) -> Vec<Id> {
        match self {
            Self::Constant(_) | Self::Event(..) | Self::Rule(..) | Self::Compare(..) => vec![],
            Self::Not(body) | Self::Previous(body) | Self::Quantified { body, .. } => vec![*body],
            Self::And(operands) | Self::Or(operands) => operands.clone(),
            Self::Iff(left, right) | Self::Since { left, right, .. } => vec![*left, *right],
        }
    }

    /// The variables that stand in this node itself.
    pub fn variables(&self) -> BTreeSet<Variable> {
        let arguments = match self {
            Self::Event(_, arguments) | Self::Rule(_, _, arguments) => arguments.clone(),
            Self::Compare(left, _, right) => vec![*left, *right],
            _ => vec![],
        };
        arguments.iter().filter_map(Argument::variable).collect()
    }

    pub fn is_ordering(&self) -> bool {
        use Comparison::{Equal, NotEqual};
        matches!(self, Self::Compare(_, operator, _) if !matches!(operator, Equal | NotEqual))
    }
}

impl<'a> Expansion<'a> {
    pub fn new(spec: &'a Spec, values: &mut Values) -> Self {
        let (nodes, free, names, constants, roots, rules) = Default::default();
        let mut all = Self { spec, nodes, free, names, constants, roots, rules };
        for (index, Property { formula, rules, .. }) in spec.written.properties.iter().enumerate() {
            let (_, root) = all.add(index, formula, [], values);
            all.roots.push(root);
            let rules = rules.iter().map(|rule| {
                let names = rule.head.parameters.iter().map(|name| name.text.as_str());
                let (parameters, body) = all.add(index, &rule.body, names, values);
                Rule { parameters, body }
            });
            let rules = rules.collect();
            all.rules.push(rules);
        }
        all
    }

    /// Adds a formula whose free variables have the given names.
    pub fn add<'n>(
        &mut self,
        property: usize,
        formula: &Formula,
        names: impl IntoIterator<Item = &'n str>,
        values: &mut Values,
    ) -> (Vec<Variable>, Id) {
        let mut expander = Expander { into: self, property, values };
        let variables: Vec<_> = names.into_iter().map(|name| expander.declare(name)).collect();
        let scope: Vec<_> = variables.iter().map(|&variable| expander.entry(variable)).collect();
        (variables, expander.formula(formula, &scope))
    }

    /// A variable and the rule parameters that it is passed to, directly or not.
    pub fn aliases(&self, variable: Variable) -> BTreeSet<Variable> {
        let (mut found, mut pending) = (BTreeSet::from([variable]), vec![variable]);
        while let Some(next) = pending.pop() {
            for node in &self.nodes {
                let Node::Rule(property, rule, arguments) = node else { continue };
                let parameters = &self.rules[*property][*rule].parameters;
                for (argument, &parameter) in arguments.iter().zip(parameters) {
                    if argument.variable() == Some(next) && found.insert(parameter) {
                        pending.push(parameter);
                    }
                }
            }
        }
        found
    }

    /// The atoms that can give `variable` a value, also through rules.
    pub fn sources(&self, variable: Variable) -> Vec<Source> {
        let aliases = self.aliases(variable);
        let mut sources = Vec::new();
        for node in &self.nodes {
            let Node::Event(event, arguments) = node else { continue };
            for (position, argument) in arguments.iter().enumerate() {
                if argument.variable().is_some_and(|variable| aliases.contains(&variable)) {
                    sources.push(Source { event: *event, arguments: arguments.clone(), position });
                }
            }
        }
        sources
    }

    /// The argument positions that must hold numbers.
    pub fn ordered_sources(&self) -> Vec<Source> {
        let orderings = self.nodes.iter().filter(|node| node.is_ordering());
        let compared: BTreeSet<_> = orderings.flat_map(Node::variables).collect();
        (0..self.names.len())
            .filter(|&variable| !self.aliases(variable).is_disjoint(&compared))
            .flat_map(|variable| self.sources(variable))
            .collect()
    }

    pub fn is_timed(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Since { bound: Some(_), .. }))
    }
}

/// One argument position of an event atom.
pub struct Source {
    event: usize,
    arguments: Vec<Argument>,
    position: usize,
}

impl Source {
    /// The value in this position, if the event matches the atom's constants and repeats.
    pub fn value(&self, event: Option<usize>, values: &[Value]) -> Option<Value> {
        let pairs = || self.arguments.iter().zip(values);
        let fits = |(argument, value): (&Argument, &Value)| match argument {
            Argument::Constant(constant) => constant == value,
            Argument::Variable(_) => pairs().all(|(a, v)| a != argument || v == value),
        };
        (event == Some(self.event) && pairs().all(fits)).then(|| values[self.position])
    }
}

struct Expander<'a, 'b> {
    into: &'b mut Expansion<'a>,
    property: usize,
    values: &'b mut Values,
}

impl Expander<'_, '_> {
    fn declare(&mut self, name: &str) -> Variable {
        self.into.names.push(name.to_owned());
        self.into.names.len() - 1
    }

    fn entry(&self, variable: Variable) -> (String, Argument) {
        (self.into.names[variable].clone(), Argument::Variable(variable))
    }

    fn push(&mut self, node: Node) -> Id {
        let mut free = node.variables();
        free.extend(node.children().iter().flat_map(|&child| &self.into.free[child]));
        if let Node::Quantified { variable, .. } = &node {
            free.remove(variable);
        }
        self.into.free.push(free);
        self.into.nodes.push(node);
        self.into.nodes.len() - 1
    }

    fn formula(&mut self, formula: &Formula, scope: &Scope) -> Id {
        let mut sub = |formula: &Formula| self.formula(formula, scope);
        let node = match &formula.kind {
            FormulaKind::Constant(truth) => Node::Constant(*truth),
            FormulaKind::Call { callee: name, arguments } => {
                return self.call(&name.text, arguments, scope);
            }
            FormulaKind::Compare { left, operator, right } => {
                Node::Compare(self.term(left, scope), *operator, self.term(right, scope))
            }
            FormulaKind::Not(p) => Node::Not(sub(p)),
            FormulaKind::And(operands) => Node::And(operands.iter().map(sub).collect()),
            FormulaKind::Or(operands) => Node::Or(operands.iter().map(sub).collect()),
            FormulaKind::Implies(p, q) => {
                Node::Or(vec![self.negated(p, scope), self.formula(q, scope)])
            }
            FormulaKind::Iff(p, q) => Node::Iff(sub(p), sub(q)),
            FormulaKind::Previous(p) => Node::Previous(sub(p)),
            FormulaKind::Once(bound, p) => since(sub(p), *bound, self.push(Node::Constant(true))),
            FormulaKind::Historically(bound, p) => {
                let once = since(self.negated(p, scope), *bound, self.push(Node::Constant(true)));
                Node::Not(self.push(once))
            }
            FormulaKind::Since { left, bound, right } => since(sub(right), *bound, sub(left)),
            FormulaKind::StrictlySince { left, within, right } => {
                let bound = Some(Bound::AtMost(*within));
                Node::Since { left: sub(left), right: sub(right), bound, strict: true }
            }
            FormulaKind::Interval { start, end } => {
                since(sub(start), None, self.negated(end, scope))
            }
            FormulaKind::Quantified { quantifier, domain, variable, body } => {
                let variable = self.declare(&variable.text);
                let body = self.formula(body, &[scope, &[self.entry(variable)]].concat());
                Node::Quantified { quantifier: *quantifier, domain: *domain, variable, body }
            }
        };
        self.push(node)
    }

    fn negated(&mut self, formula: &Formula, scope: &Scope) -> Id {
        let operand = self.formula(formula, scope);
        self.push(Node::Not(operand))
    }

    fn call(&mut self, name: &str, terms: &[Term], scope: &Scope) -> Id {
        let arguments: Vec<_> = terms.iter().map(|term| self.term(term, scope)).collect();
        let spec = self.into.spec;
        let named = |definition: &Definition| definition.head.name.text == name;
        if let Some(rule) = spec.written.properties[self.property].rules.iter().position(named) {
            self.push(Node::Rule(self.property, rule, arguments))
        } else if let Some(definition) = spec.written.macros.iter().find(|it| named(it)) {
            let names = definition.head.parameters.iter().map(|name| name.text.clone());
            self.formula(&definition.body, &names.zip(arguments).collect::<Vec<_>>())
        } else {
            let event = spec.events.iter().position(|event| event.name.text == name);
            self.push(Node::Event(event.expect("the spec is checked"), arguments))
        }
    }

    fn term(&mut self, term: &Term, scope: &Scope) -> Argument {
        match term {
            Term::Variable(name) => {
                let entry = scope.iter().rfind(|(bound, _)| *bound == name.text);
                entry.unwrap_or_else(|| panic!("`{}` has no value", name.text)).1
            }
            Term::Constant { text, .. } => {
                let value = self.values.intern(text);
                self.into.constants.insert(value);
                Argument::Constant(value)
            }
        }
    }
}

/// `start` held at some step within the bound, and `kept` at every step after it.
fn since(start: Id, bound: Option<Bound>, kept: Id) -> Node {
    Node::Since { left: kept, right: start, bound, strict: false }
}
