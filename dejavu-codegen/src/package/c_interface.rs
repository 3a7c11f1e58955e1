//! The C header, and the list of functions that the runtime exports for it.

use super::PackageName;
use crate::names::event_methods;
use dejavu_planner::UniqueNames;
use dejavu_runtime::Signature;
use itertools::Itertools;

/// Arguments for `cargo` that build the two C libraries of a package, after which come
/// `--release` and the like.
pub const C_LIBRARY_ARGUMENTS: [&str; 6] = [
    "rustc",
    "--lib",
    "--no-default-features",
    "--features=c",
    "--crate-type=staticlib,cdylib",
    // LTO would merge the standard library into the monitor's object file, where it clashes with
    // that of any other static Rust library.
    "--config=profile.release.lto=false",
];

pub(super) struct CInterface<'a> {
    prefix: String,
    header: String,
    signature: &'a Signature,
    functions: Vec<Function>,
}

/// The function for one event.
struct Function {
    name: String,
    comment: String,
    event: Option<usize>,
    parameters: Vec<String>,
}

impl<'a> CInterface<'a> {
    pub(super) fn new(signature: &'a Signature, name: &PackageName) -> Self {
        let other = Function {
            name: "on_other_event".into(),
            comment: "An event that the spec does not mention, which is still a step.".into(),
            event: None,
            parameters: Vec::new(),
        };
        let names = event_methods(signature);
        let events = signature.events.iter().enumerate().map(|(index, event)| {
            let call = format!("{}({})", event.name, event.parameters.join(", "));
            // The suffix keeps clear of the keywords and macros of C and C++.
            let mut taken = UniqueNames::besides(&["dejavu_value"]);
            let parameters = event.parameters.iter().map(|p| taken.claim(&format!("{p}_value")));
            Function {
                name: names[index].clone(),
                comment: format!("The event `{}`.", call.trim_end_matches("()").escape_debug()),
                event: Some(index),
                parameters: parameters.collect(),
            }
        });
        let functions = events.chain([other]).collect();
        Self { prefix: name.prefix(), header: name.header(), signature, functions }
    }

    pub(super) fn header(&self) -> String {
        let (monitor, upper) = (format!("{}_monitor", self.prefix), self.prefix.to_uppercase());
        let mut names = UniqueNames::default();
        let properties = self.signature.properties.iter().map(|property| {
            let constant = names.claim(&format!("property_{property}")).to_uppercase();
            format!("    {upper}_{constant},\n")
        });
        let events = self.functions.iter().map(|Function { name, comment, parameters, .. }| {
            let values = parameters.iter().map(String::as_str).chain(self.time());
            let values = values.map(|name| format!(",\n    dejavu_value {name}")).join("");
            format!(
                "\n// {comment}\ndejavu_status {monitor}_{name}(\n    {monitor} *monitor{values});\n"
            )
        });
        format!(
            include_str!("templates/header.h.in"),
            prefix = self.prefix,
            upper = upper,
            monitor = monitor,
            types = include_str!("templates/types.h"),
            properties = properties.collect::<String>(),
            events = events.collect::<String>(),
        )
    }

    /// The spec is copied and not included, because `spec.qtl` may change before the monitor does.
    pub(super) fn exports(&self, spec: &str) -> String {
        let time = self.time().map_or(String::new(), |time| format!(" at {time}"));
        let events = self.functions.iter().map(|Function { name, event, parameters, .. }| {
            format!("        {name:?} => {event:?}, ({}){time};\n", parameters.join(", "))
        });
        let lines = spec.lines().map(|line| format!("        {:?},\n", format!("{line}\n")));
        format!(
            include_str!("templates/c.rs.in"),
            header = self.header,
            prefix = self.prefix,
            events = events.collect::<String>(),
            spec = lines.collect::<String>(),
        )
    }

    fn time(&self) -> Option<&str> {
        self.signature.time_bound.as_ref().map(|_| "time")
    }
}
