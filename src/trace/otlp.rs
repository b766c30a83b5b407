//! The OTLP/JSON encoding. Each span is reduced as it is read, so captured content never piles up.

use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::io::BufRead;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::conventions;
use super::span::Span;

/// The spans of one file.
pub struct Spans {
    pub spans: Vec<Span>,
    /// The line at which the file stops in the middle of a document.
    pub cut_at: Option<usize>,
}

/// Reads one export request, or any number of them one after another.
pub fn read(name: &str, mut text: impl BufRead) -> Result<Spans> {
    let mut spans = Vec::new();
    let mut is_otlp = false;
    let mut failure = None;
    for export in serde_json::Deserializer::from_reader(&mut text).into_iter::<Export>() {
        match export {
            Ok(Export {
                resource_spans: Some(resources),
            }) => {
                is_otlp = true;
                let scopes = resources
                    .into_iter()
                    .flat_map(|resource| resource.scope_spans);
                spans.extend(
                    scopes
                        .flat_map(|scope| scope.spans)
                        .map(|reduced| reduced.0),
                );
            }
            Ok(_logs_or_metrics) => {}
            Err(error) => {
                failure = Some(error);
                break;
            }
        }
    }
    let cut_at = match failure {
        Some(error) if is_otlp && stops_short(&error, text) => Some(last_line(&error)),
        Some(error) => return Err(located(name, &error)),
        None if is_otlp => None,
        None => bail!("{name}: no `resourceSpans` here\nhelp: {EXPECTED}"),
    };
    Ok(Spans { spans, cut_at })
}

const EXPECTED: &str =
    "give OTLP/JSON traces, as the OpenTelemetry Collector's file exporter writes them";

/// A line that is cut inside a value and then ended has its line break as the offending byte.
fn stops_short(error: &serde_json::Error, rest: impl BufRead) -> bool {
    let is_at_line_break =
        error.column() == 0 || error.to_string().starts_with("control character");
    let blank = |byte: std::io::Result<u8>| byte.is_ok_and(|byte| byte.is_ascii_whitespace());
    error.is_eof() || (error.is_syntax() && is_at_line_break && rest.bytes().all(blank))
}

fn last_line(error: &serde_json::Error) -> usize {
    (error.line() - usize::from(error.column() == 0)).max(1)
}

fn located(name: &str, error: &serde_json::Error) -> anyhow::Error {
    if error.is_io() {
        return anyhow!("cannot read {name}: {error}");
    }
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(what, _)| what);
    let message = super::span::excerpt(message);
    anyhow!(
        "{name}:{}:{}: {message}\nhelp: {EXPECTED}",
        last_line(error),
        error.column().max(1)
    )
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `resourceSpans`")]
struct Export {
    #[serde(alias = "resource_spans", alias = "batches")]
    resource_spans: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `scopeSpans`")]
struct Resource {
    #[serde(default, alias = "scope_spans", alias = "instrumentationLibrarySpans")]
    scope_spans: Vec<Scope>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `spans`")]
struct Scope {
    #[serde(default)]
    spans: Vec<Reduced>,
}

#[derive(Deserialize)]
#[serde(try_from = "RawSpan")]
struct Reduced(Span);

impl TryFrom<RawSpan> for Reduced {
    type Error = &'static str;

    /// An absent time reads as 1970, which would make the span last for decades.
    fn try_from(raw: RawSpan) -> Result<Self, Self::Error> {
        const TEN_YEARS_NS: u64 = 10 * 365 * 86_400 * 1_000_000_000;
        let span = conventions::reduce(raw);
        if span.end_ns - span.start_ns > TEN_YEARS_NS {
            return Err("this span's start time is missing, or is years before its end");
        }
        Ok(Self(span))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a span")]
pub struct RawSpan {
    #[serde(alias = "trace_id")]
    pub trace_id: String,
    #[serde(alias = "span_id")]
    pub span_id: String,
    #[serde(alias = "parent_span_id")]
    pub parent_span_id: Option<String>,
    #[serde(default)]
    pub name: String,
    #[serde(
        default,
        alias = "start_time_unix_nano",
        deserialize_with = "nanoseconds"
    )]
    pub start_time_unix_nano: u64,
    #[serde(
        default,
        alias = "end_time_unix_nano",
        deserialize_with = "nanoseconds"
    )]
    pub end_time_unix_nano: u64,
    #[serde(default)]
    attributes: Vec<Attribute>,
    #[serde(default)]
    pub links: Vec<Link>,
    status: Option<Status>,
}

#[derive(Deserialize)]
pub struct Link {
    #[serde(default, rename = "traceId", alias = "trace_id")]
    pub trace_id: String,
}

#[derive(Deserialize)]
struct Status {
    #[serde(default)]
    code: Value,
    message: Option<String>,
}

impl RawSpan {
    /// The first of these attributes that holds text.
    pub fn text(&self, keys: &[&str]) -> Option<&str> {
        self.values(keys)
            .filter_map(Value::as_str)
            .find(|text| !text.is_empty())
    }

    /// The first of these attributes that holds a whole number, however it is written.
    pub fn count(&self, keys: &[&str]) -> Option<u64> {
        self.values(keys).find_map(whole_number)
    }

    /// The first of these attributes that is a structure, or JSON text of one.
    pub fn json(&self, keys: &[&str]) -> Option<Value> {
        self.values(keys).find_map(|value| match value {
            Value::String(text) => serde_json::from_str(text).ok(),
            structure => Some(structure.clone()),
        })
    }

    fn values<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = &'a Value> {
        let find = |key: &&str| {
            self.attributes
                .iter()
                .find(|attribute| attribute.key == *key)
        };
        keys.iter()
            .filter_map(find)
            .map(|attribute| &attribute.value)
    }

    /// What went wrong, if the span's status is an error.
    pub fn error(&self) -> Option<&str> {
        let status = self.status.as_ref()?;
        let failed = status.code == 2 || status.code == "STATUS_CODE_ERROR";
        let message = status
            .message
            .as_deref()
            .filter(|message| !message.is_empty());
        failed.then(|| message.or(self.text(&["error.type"])).unwrap_or("failed"))
    }
}

/// Ids are opaque: hexadecimal in either case, or base64 from protobuf's own JSON encoder.
pub fn id(text: &str) -> Option<u64> {
    if text.bytes().all(|byte| byte == b'0') {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    if text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        hasher.write(text.to_ascii_lowercase().as_bytes());
    } else {
        hasher.write(text.as_bytes());
    }
    Some(hasher.finish())
}

fn whole_number(value: &Value) -> Option<u64> {
    match value {
        Value::String(digits) => digits.parse().ok(),
        number => number.as_u64().or_else(|| {
            number
                .as_f64()
                .filter(|float| *float >= 0.0 && float.fract() == 0.0)
                .map(|float| float as u64)
        }),
    }
}

fn nanoseconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    whole_number(&Value::deserialize(deserializer)?)
        .ok_or_else(|| de::Error::custom("a span's time must be a whole number of nanoseconds"))
}

/// A key and its value. The history sent to a model, which is most of a file, is skipped unread.
struct Attribute {
    key: String,
    value: Value,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum AttributeField {
    Key,
    Value,
    #[serde(other)]
    Other,
}

impl<'de> Deserialize<'de> for Attribute {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Attribute {
            key: String::new(),
            value: Value::Null,
        })
    }
}

impl<'de> Visitor<'de> for Attribute {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an attribute with `key` and `value`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_key()? {
            match field {
                AttributeField::Key => self.key = map.next_value()?,
                AttributeField::Value if !conventions::is_history(&self.key) => {
                    self.value = plain(map.next_value()?)
                }
                _ => {
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(self)
    }
}

/// Unwraps an `AnyValue`: `{"stringValue": "a"}` is `"a"`.
fn plain(any: Value) -> Value {
    let Value::Object(fields) = any else {
        return any;
    };
    let Some((kind, mut value)) = fields.into_iter().next() else {
        return Value::Null;
    };
    let Some(Value::Array(items)) = value.get_mut("values").map(Value::take) else {
        return value;
    };
    if kind.starts_with("array") {
        return items.into_iter().map(plain).collect();
    }
    let entry = |mut item: Value| {
        Some((
            item.get("key")?.as_str()?.to_owned(),
            plain(item.get_mut("value")?.take()),
        ))
    };
    Value::Object(items.into_iter().filter_map(entry).collect())
}
