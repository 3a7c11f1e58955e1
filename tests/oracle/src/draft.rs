//! A spec as pieces of text, which prints without the definitions that nothing calls.

use std::fmt;

#[derive(Clone, Default)]
pub struct Draft {
    pub events: Vec<String>,
    pub macros: Vec<Definition>,
    pub properties: Vec<Property>,
}

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub parameters: Vec<String>,
    pub body: String,
}

#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub formula: String,
    pub rules: Vec<Definition>,
}

pub fn mentions(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|part| part == word)
}

pub fn call(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(", ")) }
}

/// Leaves out a quantifier whose variable is unused, since that is an error.
pub fn quantify(keyword: &str, variable: &str, body: String) -> String {
    if mentions(&body, variable) { format!("({keyword} {variable} . {body})") } else { body }
}

impl Draft {
    /// The names of the macros and rules that a property calls, directly or not.
    fn reached<'a>(&'a self, property: &'a Property) -> Vec<&'a str> {
        let (mut names, mut pending) = (Vec::new(), vec![&property.formula]);
        while let Some(text) = pending.pop() {
            for Definition { name, body, .. } in self.macros.iter().chain(&property.rules) {
                if mentions(text, name) && !names.contains(&name.as_str()) {
                    names.push(name.as_str());
                    pending.push(body);
                }
            }
        }
        names
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.events.is_empty() {
            writeln!(f, "events {}", self.events.join(", "))?;
        }
        let reached: Vec<_> = self.properties.iter().map(|p| self.reached(p)).collect();
        for Definition { name, parameters, body } in &self.macros {
            if reached.iter().flatten().any(|called| called == name) {
                writeln!(f, "pred {} = {body}", call(name, parameters))?;
            }
        }
        for (property, reached) in self.properties.iter().zip(&reached) {
            write!(f, "prop {} : {}", property.name, property.formula)?;
            let rules = property.rules.iter().filter(|rule| reached.contains(&rule.name.as_str()));
            for (index, Definition { name, parameters, body }) in rules.enumerate() {
                let opening = if index == 0 { "\n  where" } else { ",\n       " };
                write!(f, "{opening} {} := {body}", call(name, parameters))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
