//! Reads JSON Lines.

use super::consumer::Flow;
use super::cursor::Cursor;
use super::emitter::Emitter;
use super::names::Name;
use super::split::line_end;
use crate::error::Error;
use dejavu_runtime::EventSignature;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// Reads lines until the text has no whole one left, or the cursor has a line end to skip.
pub fn read(
    text: &str,
    last: bool,
    cursor: &mut Cursor,
    emitter: &mut Emitter<'_, '_>,
) -> Result<Flow, Error> {
    while cursor.skip == 0 && cursor.at < text.len() {
        let (length, extent) = line_end(text, cursor.at);
        if !extent.is_whole(text, last) {
            break;
        }
        let result = match text[cursor.at..][..length].trim_start_matches('\u{feff}').trim_ascii() {
            "" => Ok(Flow::Continue),
            record => event(record, cursor.line, emitter),
        };
        if emitter.advance(result, cursor, extent)? == Flow::Stop {
            return Ok(Flow::Stop);
        }
    }
    Ok(Flow::Continue)
}

fn event(record: &str, line: u64, emitter: &mut Emitter<'_, '_>) -> Result<Flow, Error> {
    let (options, signature) = (emitter.context.options, emitter.context.signature);
    if record.starts_with('#')
        && let Name::Control(control) = emitter.names().find(record)?
    {
        return emitter.control(control);
    }
    let object = Object::parse(record).map_err(|error| {
        error.with_hint(if record.starts_with(['{', '}', '[', ']', '"']) {
            "`jq -c` writes one object a line, and `jq -c '.[]'` those of an array".into()
        } else {
            format!("if it is a title, pass --skip-rows {line}; if the file is CSV, --input csv")
        })
    })?;
    let (name, is_call) = match object.text(options.name_field())? {
        None if options.name_field.is_none() => (object.text("name")?, true),
        name => (name, false),
    };
    let name = name.ok_or_else(|| missing(options.name_field(), "--name-field FIELD"))?;
    let found = emitter.names().find(&name)?;
    let expected = match found {
        Name::Control(control) => return emitter.control(control),
        Name::Known(index) => Some(&signature.events[index]),
        Name::Other | Name::Suspicious => None,
    };
    if is_call && expected.is_none() && object.get("args")?.is_none() {
        refuse_name_elsewhere(&object, &signature.events)?;
    }
    let time = if emitter.timed || signature.time_bound.is_some() {
        let field = options.time_field();
        Some(object.text(field)?.ok_or_else(|| missing(field, "--time-field FIELD"))?)
    } else {
        None
    };
    let values = match expected {
        Some(event) => values(&object, event, is_call, emitter)?,
        None => object.arguments().ok().flatten().unwrap_or_default(),
    };
    let values: Vec<&str> = values.iter().map(AsRef::as_ref).collect();
    emitter.emit(&name, found, &values, time.as_deref(), line)
}

/// A field `name` may be a person's or a host's, while another field names the event.
fn refuse_name_elsewhere(object: &Object<'_>, events: &[EventSignature]) -> Result<(), Error> {
    for (Key(field), json) in &object.0 {
        let text = json.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        if let Some(event) = events.iter().find(|event| Some(event.name.as_str()) == text) {
            let cause =
                format!("`name` is no event of the spec, but `{field}` is `{}`", event.name);
            return Err(
                Error::bad_event(cause).with_hint("say which names the event with --name-field")
            );
        }
    }
    Ok(())
}

/// In `{"name": ..., "args": ...}`, a call, `args` comes before fields named after parameters.
fn values<'t>(
    object: &Object<'t>,
    event: &EventSignature,
    is_call: bool,
    emitter: &Emitter<'_, '_>,
) -> Result<Vec<Cow<'t, str>>, Error> {
    let by_name = |object: &Object<'t>| {
        let values = event.parameters.iter().map(|parameter| {
            let field = emitter.context.options.field(parameter);
            object.text(field)?.ok_or_else(|| missing(field, &format!("--field {parameter}=FIELD")))
        });
        let values = values.collect::<Result<Vec<_>, _>>()?;
        emitter.context.has_read_by_name.update(|earlier| earlier || !values.is_empty());
        Ok(values)
    };
    let from_args = || match object.get("args")? {
        Some(args) if args.starts_with('{') => by_name(&Object::parse(args)?).map(Some),
        _ => object.arguments(),
    };
    if is_call {
        from_args()?.map_or_else(|| by_name(object), Ok)
    } else {
        by_name(object).or_else(|error| from_args().ok().flatten().ok_or(error))
    }
}

fn missing(field: &str, flag: &str) -> Error {
    Error::bad_event(format!("this record has no field `{field}`"))
        .with_hint(format!("if it has another name, pass {flag}"))
}

/// The members of an object, with each value as it is written, so that numbers keep their text.
struct Object<'t>(Vec<(Key<'t>, &'t RawValue)>);

#[derive(serde::Deserialize)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

impl<'t> Object<'t> {
    fn parse(json: &'t str) -> Result<Self, Error> {
        serde_json::from_str(json).map_err(invalid)
    }

    fn member(&self, key: &str) -> Result<Option<&'t str>, Error> {
        let mut members = self.0.iter().filter(|(other, _)| other.0 == key);
        match (members.next(), members.next()) {
            (_, Some(_)) => Err(Error::bad_event(format!("the field `{key}` is repeated"))),
            (member, None) => Ok(member.map(|(_, value)| value.get())),
        }
    }

    /// The JSON at a key or, where there is no such key, at a dotted path. Any dot may be part of a key.
    fn get(&self, path: &str) -> Result<Option<&'t str>, Error> {
        if let Some(value) = self.member(path)? {
            return Ok(Some(value));
        }
        for (dot, _) in path.match_indices('.') {
            if let Some(inner) = self.member(&path[..dot])?.filter(|json| json.starts_with('{'))
                && let Some(value) = Self::parse(inner)?.get(&path[dot + 1..])?
            {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn text(&self, path: &str) -> Result<Option<Cow<'t, str>>, Error> {
        self.get(path)?.map(|json| scalar(json, path)).transpose()
    }

    /// The values in `args`, if that is an array.
    fn arguments(&self) -> Result<Option<Vec<Cow<'t, str>>>, Error> {
        let Some(args) = self.get("args")?.filter(|json| json.starts_with('[')) else {
            return Ok(None);
        };
        let args: Vec<&RawValue> = serde_json::from_str(args).map_err(invalid)?;
        args.into_iter().map(|json| scalar(json.get(), "args")).collect::<Result<_, _>>().map(Some)
    }
}

fn scalar<'t>(json: &'t str, field: &str) -> Result<Cow<'t, str>, Error> {
    let kind = match json.as_bytes() {
        [b'"', inner @ .., _] if !inner.contains(&b'\\') => return Ok(json[1..=inner.len()].into()),
        [b'"', ..] => return serde_json::from_str::<String>(json).map(Cow::from).map_err(invalid),
        [b'{', ..] => "an object",
        [b'[', ..] => "an array",
        b"null" => "null",
        _ => return Ok(json.into()),
    };
    Err(Error::bad_event(format!("`{field}` has {kind}, not a string, number or boolean")))
}

fn invalid(error: serde_json::Error) -> Error {
    let cause = error.to_string().replace(" at line 1 column ", " at column ");
    Error::bad_event(format!("this line is not one JSON object: {cause}"))
}

impl<'t> Deserialize<'t> for Object<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(16)))
    }
}

impl<'t> Visitor<'t> for Object<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
