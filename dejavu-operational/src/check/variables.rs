//! The one scope that all variables share.

use super::constants;
use super::context::counted;
use crate::ast::{Assignment, Declaration, Document, Kind};
use crate::program::{Type, Variable, VariableId};
use dejavu_syntax::ast::{Name, Span};
use dejavu_syntax::{Diagnostic, Findings, did_you_mean};
use foldhash::{HashMap, HashSet};

pub struct Variables<'a> {
    entries: Vec<Entry<'a>>,
    ids: HashMap<&'a str, VariableId>,
    /// Names that may have been declared by something that is reported already.
    lost: HashSet<&'a str>,
}

struct Entry<'a> {
    variable: Variable,
    first: &'a Declaration,
    is_used: bool,
}

impl<'a> Variables<'a> {
    /// Any clause may read a variable of any other, so all are declared first.
    pub fn declare(document: &'a Document<'a>, findings: &mut Findings) -> Self {
        let lost = document.lost_words.clone();
        let mut variables = Self { entries: Vec::new(), ids: HashMap::default(), lost };
        refuse_repeats(document.initial.iter().map(|it| &it.target), "initiated", findings);
        for assignment in &document.initial {
            variables.initiate(assignment, findings);
        }
        for clause in &document.clauses {
            refuse_repeats(clause.parameters.iter(), "a parameter", findings);
            for parameter in &clause.parameters {
                if let Some(key) = parameter.keys.first() {
                    let error =
                        Diagnostic::error("a parameter cannot have keys").label(key.span, "");
                    findings.add(error.hint("assign it in the clause: `last[key]: int := value`"));
                } else if let Some(id) = variables.add(parameter, findings) {
                    variables.entries[id].is_used = true;
                }
            }
            for assignment in &clause.assignments {
                variables.add(&assignment.target, findings);
            }
        }
        variables
    }

    fn initiate(&mut self, Assignment { target, value }: &'a Assignment, findings: &mut Findings) {
        for key in &target.keys {
            if !matches!(key.kind, Kind::Variable { is_previous: false, .. } if key.height == 0) {
                let error = Diagnostic::error("`initiate` cannot set a single key");
                let hint =
                    "write a name that stands for every key, as in `count[product]: int := 1`";
                findings.add(error.label(key.span, "").hint(hint));
            }
        }
        if let (Some(id), Some(value)) = (self.add(target, findings), value)
            && !matches!(value.kind, Kind::Invalid)
        {
            match constants::initial(value, self.ty(id)) {
                Ok(constant) => self.entries[id].variable.initial = constant,
                Err(error) => findings.add(error),
            }
        }
    }

    fn add(&mut self, declared: &'a Declaration, findings: &mut Findings) -> Option<VariableId> {
        let Declaration { name, keys, type_name } = declared;
        let Some(ty) = declared_type(declared) else {
            let names = Type::NAMES.iter().map(|(name, _)| *name);
            let hint = did_you_mean(&type_name.text, names);
            let hint =
                hint.unwrap_or("the types are `int`, `float`, `double`, `bool` and `str`".into());
            let error = Diagnostic::error(format!("`{type_name}` is not a type"));
            findings.add(error.label(type_name.span, "").hint(hint));
            self.lost.insert(&name.text);
            return None;
        };
        if ["true", "false"].contains(&name.text.as_str()) {
            let error = Diagnostic::error(format!("`{name}` cannot be the name of a variable"));
            findings.add(error.label(name.span, "").hint("choose another name"));
        }
        let id = *self.ids.entry(&name.text).or_insert(self.entries.len());
        if id == self.entries.len() {
            let (name, keys, initial) = (name.text.clone(), keys.len(), ty.zero());
            let variable = Variable { name, keys, initial, is_kept: false };
            self.entries.push(Entry { variable, first: declared, is_used: false });
        }
        if self.ty(id) != ty {
            findings.add(
                Diagnostic::error(format!("`{name}` has two types"))
                    .label(type_name.span, format!("{ty} here"))
                    .label(self.entries[id].first.type_name.span, format!("{} here", self.ty(id)))
                    .hint(
                        "all clauses share their variables and parameters; rename one of the two",
                    ),
            );
            return None;
        }
        self.has_keys(id, keys.len(), name.span, findings).then_some(id)
    }

    /// The variable that [`Variables::declare`] made of a declaration, unless it refused to.
    pub fn declared(&self, declaration: &Declaration) -> Option<VariableId> {
        let id = *self.ids.get(declaration.name.text.as_str())?;
        let fits = self.entries[id].variable.keys == declaration.keys.len();
        (fits && declared_type(declaration) == Some(self.ty(id))).then_some(id)
    }

    /// The variable that an expression reads.
    pub fn read(
        &mut self,
        name: &Name,
        keys: usize,
        findings: &mut Findings,
    ) -> Option<VariableId> {
        if self.lost.contains(name.text.as_str()) || findings.is_full() {
            return None;
        }
        let Some(&id) = self.ids.get(name.text.as_str()) else {
            let hint = did_you_mean(&name.text, self.ids.keys().copied().chain(["true", "false"]));
            let hint = hint
                .unwrap_or("declare it in `initiate`, as a parameter or by assigning it".into());
            let error = Diagnostic::error(format!("there is no variable `{name}`"));
            findings.add(error.label(name.span, "").hint(hint));
            return None;
        };
        self.entries[id].is_used = true;
        self.has_keys(id, keys, name.span, findings).then_some(id)
    }

    fn has_keys(&self, id: VariableId, keys: usize, span: Span, findings: &mut Findings) -> bool {
        let Entry { variable: Variable { name, keys: expected, .. }, first, .. } =
            &self.entries[id];
        if keys != *expected {
            findings.add(
                Diagnostic::error(format!("`{name}` takes {}", counted(*expected, "key")))
                    .label(span, format!("{} here", counted(keys, "key")))
                    .label(first.name.span, "first declared here")
                    .hint(
                        "a variable has the same number of keys everywhere, as in `count[product]`",
                    ),
            );
        }
        keys == *expected
    }

    pub fn ty(&self, id: VariableId) -> Type {
        self.entries[id].variable.initial.ty()
    }

    pub fn keep(&mut self, id: VariableId) {
        self.entries[id].variable.is_kept = true;
    }

    pub fn warn_of_unread(&self, findings: &mut Findings) {
        for Entry { first: Declaration { name, .. }, is_used, .. } in &self.entries {
            if !is_used && !name.text.starts_with('_') {
                let warning = Diagnostic::warning(format!("`{name}` is never read"));
                let hint = "check its spelling, remove it, or start its name with `_`";
                findings.add(warning.label(name.span, "").hint(hint));
            }
        }
    }

    pub fn into_list(self) -> Vec<Variable> {
        self.entries.into_iter().map(|entry| entry.variable).collect()
    }
}

fn declared_type(declaration: &Declaration) -> Option<Type> {
    Type::NAMES.iter().find(|(name, _)| *name == declaration.type_name.text).map(|(_, ty)| *ty)
}

/// `role` completes "`x` is … twice".
fn refuse_repeats<'a>(
    list: impl Iterator<Item = &'a Declaration>,
    role: &str,
    findings: &mut Findings,
) {
    let mut seen = HashMap::default();
    for Declaration { name, .. } in list {
        if let Some(earlier) = seen.insert(&name.text, name.span) {
            let error = Diagnostic::error(format!("`{name}` is {role} twice"));
            let error = error.label(name.span, "again here").label(earlier, "first here");
            findings.add(error.hint("rename or remove one of them"));
        }
    }
}
