//! An explanation, as plain data. Its strings are raw: whoever shows them must escape them.

use dejavu_syntax::tree::Formula;
use serde::{Deserialize, Serialize};

/// Why a property is true or false at one event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    pub property: String,
    pub holds: bool,
    pub event: Citation,
    pub tree: Node,
}

/// The claim that a formula is true, or false, at every event from `from` to `to`.
/// If there are children, they imply it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    /// The whole claim as one line for people, with the values filled in.
    pub text: String,
    /// The formula in the spec's words, with its variables.
    pub formula: String,
    /// The same as a tree. It is not serialised.
    #[serde(skip)]
    pub syntax: Option<Formula>,
    /// The line of the spec on which the formula starts.
    pub spec_line: usize,
    pub holds: bool,
    pub from: u64,
    pub to: u64,
    /// What each free variable of the formula stands for.
    pub bindings: Vec<Binding>,
    /// The combinations of values for [`Value::Every`] that the claim leaves out.
    pub except: Vec<Vec<Binding>>,
    pub basis: Basis,
    pub timing: Option<Timing>,
    /// The events `from` and `to`, unless the claim is about values alone.
    pub events: Vec<Citation>,
    pub children: Vec<Node>,
}

/// How an earlier event stands to the formula's time bound. Times are exact decimal numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    pub event: u64,
    /// The time from that event to the claim's.
    pub elapsed: String,
    pub meets_bound: bool,
    /// The distance between `elapsed` and the bound.
    pub margin: String,
}

/// What a claim rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Children,
    /// It can be read off the trace or the values.
    Fact,
    /// It is part of a claim about the same rule above it, which is shown by induction on events.
    Induction,
    /// No one reason is shown to serve all of its events and values.
    Summary,
    /// A limit on the tree's size leaves out the reason.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Binding {
    pub variable: String,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Text(String),
    /// A value that neither spec nor trace shows. Different numbers are different values.
    Unseen(usize),
    /// The claim holds for every value.
    Every,
}

/// An event of the trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// From 1.
    pub number: u64,
    pub name: String,
    pub values: Vec<String>,
    /// As the trace writes it.
    pub time: Option<String>,
    pub file: String,
    pub line: u64,
}
