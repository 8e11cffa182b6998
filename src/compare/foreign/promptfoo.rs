//! promptfoo's output: a grid of tests against columns, each a provider with a prompt.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::Read;

use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::log::{Attempt, Log, Outcome, amounts};
use super::{Choice, json_stream};
use crate::compare::scoresheet::{Amounts, Harness};

const WHAT: &str = "promptfoo's output";
/// The `failureReason` of an error. That of a failed assertion is 1.
const ERROR: u8 = 2;
const MOST_NAME_LETTERS: usize = 60;

/// An output file has its summary in `results`, and a summary has its rows there.
#[derive(Deserialize)]
struct Output {
    #[serde(deserialize_with = "rows_within")]
    results: Vec<Row>,
}

fn rows_within<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Row>, D::Error> {
    struct Rows;

    impl<'de> Visitor<'de> for Rows {
        type Value = Vec<Row>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a summary or a list of results")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<Vec<Row>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(rows))
        }

        fn visit_map<A: MapAccess<'de>>(self, summary: A) -> Result<Vec<Row>, A::Error> {
            Ok(Output::deserialize(MapAccessDeserializer::new(summary))?.results)
        }
    }

    from.deserialize_any(Rows)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenRow {
    test_idx: usize,
    prompt_idx: usize,
    success: bool,
    failure_reason: Option<u8>,
    error: Option<IgnoredAny>,
    grading_result: Option<Grading>,
    #[serde(default)]
    provider: Labelled,
    #[serde(default)]
    prompt: Labelled,
    #[serde(default)]
    test_case: TestCase,
    vars: Option<Vars>,
    response: Option<Response>,
    latency_ms: Option<f64>,
}

/// Sorted by name, as the order in which they were written makes no other test.
type Vars = BTreeMap<String, Value>;

#[derive(Default, Deserialize)]
struct Labelled {
    id: Option<String>,
    label: Option<String>,
}

#[derive(Default, Deserialize)]
struct TestCase {
    description: Option<String>,
    vars: Option<Vars>,
    assert: Option<Vec<Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    cached: Option<bool>,
    token_usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    total: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Grading {
    metadata: Option<GradingNotes>,
    component_results: Option<Vec<Option<Grading>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GradingNotes {
    #[serde(default)]
    grader_error: Value,
}

impl Grading {
    /// promptfoo counts a grading model's outage as a failed assertion.
    fn broke_down(&self) -> bool {
        let mut parts = self.component_results.iter().flatten().flatten();
        let notes = self.metadata.as_ref();
        notes.is_some_and(|notes| notes.grader_error == true) || parts.any(Self::broke_down)
    }
}

impl WrittenRow {
    fn outcome(&self) -> Outcome {
        let is_error = match self.failure_reason {
            Some(reason) => reason == ERROR,
            // A failed assertion fills in `error` too, but was graded.
            None => self.error.is_some() && self.grading_result.is_none(),
        };
        if is_error
            || self
                .grading_result
                .as_ref()
                .is_some_and(Grading::broke_down)
        {
            Outcome::Error
        } else {
            Outcome::Verdict(self.success)
        }
    }

    /// `testIdx` is no name: each repeat has its own, and a filter or a new test moves the rest.
    fn test_name(&self) -> String {
        let test = &self.test_case;
        let vars = test.vars.iter().chain(&self.vars).take(1).flatten();
        let mut words: Vec<String> = test.description.iter().cloned().collect();
        words.extend(vars.map(|(name, value)| format!("{name}={value}")));
        if words.is_empty() {
            words.extend(test.assert.iter().flatten().map(Value::to_string));
        }
        if words.is_empty() {
            return self.test_idx.to_string();
        }
        shortened(&words.join(" "))
    }

    /// A reply from the cache cost nothing this time, which says nothing about the provider.
    fn amounts(&self) -> Amounts {
        let response = self.response.as_ref();
        if response.is_some_and(|response| response.cached == Some(true)) {
            return Amounts::default();
        }
        let tokens = response.and_then(|response| response.token_usage.as_ref()?.total);
        amounts([
            // It writes 0 for a provider that does not count.
            ("tokens", tokens.filter(|&tokens| tokens > 0.0)),
            ("seconds", self.latency_ms.map(|time| time / 1000.0)),
        ])
    }
}

/// A variable or a prompt may be a whole image. The hash keeps long ones apart.
fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_NAME_LETTERS) {
        Some((end, _)) => format!("{}...{}", &text[..end], &sha256(text)[..12]),
        None => text.to_owned(),
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Column {
    index: usize,
    provider_id: String,
    provider_label: String,
    prompt: String,
}

/// The little that is kept of each.
#[derive(Deserialize)]
#[serde(from = "WrittenRow")]
struct Row {
    column: Column,
    test_index: usize,
    attempt: Attempt,
}

impl From<WrittenRow> for Row {
    fn from(row: WrittenRow) -> Self {
        let attempt = Attempt {
            task: row.test_name(),
            repeat: 1,
            outcome: row.outcome(),
            stratum: None,
            amounts: row.amounts(),
        };
        Self {
            column: Column {
                index: row.prompt_idx,
                provider_id: row.provider.id.unwrap_or_default(),
                provider_label: row.provider.label.unwrap_or_default(),
                prompt: shortened(&row.prompt.label.unwrap_or_default()),
            },
            test_index: row.test_idx,
            attempt,
        }
    }
}

/// A column, as the user is shown it and may choose it.
struct Arm {
    /// From 1.
    number: usize,
    column: Column,
    /// By `testIdx`, in the file's order.
    attempts: Vec<(usize, Attempt)>,
}

impl Arm {
    fn fits(&self, choice: &Choice<'_>) -> bool {
        let is_provider =
            |name: &str| name == self.column.provider_label || name == self.column.provider_id;
        let is_arm = |name: &str| match name.parse::<usize>() {
            Ok(number) => number == self.number,
            Err(_) => shortened(name) == self.column.prompt || is_provider(name),
        };
        choice.model.is_none_or(is_provider) && choice.arm.is_none_or(is_arm)
    }
}

impl Display for Arm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let provider = match self.column.provider_label.as_str() {
            "" => &self.column.provider_id,
            label => label,
        };
        let prompt = &self.column.prompt;
        write!(formatter, "{} ({provider}, `{prompt}`)", self.number)
    }
}

pub fn read_json(source: impl Read, choice: &Choice<'_>) -> Result<Log> {
    let output: Output = json_stream::parse(source, None, WHAT)?;
    log(output.results, choice)
}

pub fn read_lines(source: impl Read, choice: &Choice<'_>) -> Result<Log> {
    let rows: Result<Vec<Row>, _> = json_stream::open(source).into_iter().collect();
    let rows = rows.map_err(|cause| json_stream::unreadable(cause, WHAT))?;
    log(rows, choice)
}

fn log(rows: Vec<Row>, choice: &Choice<'_>) -> Result<Log> {
    let mut arm = choose(arms(rows), choice)?;
    let mut log = Log::new(Harness::Promptfoo, format!("column {arm}"));
    // Tests with one name are repeats, in the order of their indexes. Only an error is retried:
    // after a result, the same index is from another run in the same file.
    arm.attempts.sort_by_key(|(index, _)| *index);
    let mut latest = BTreeMap::<String, (usize, Option<usize>)>::new();
    for (index, mut attempt) in arm.attempts {
        let (repeat, awaiting_retry) = latest.entry(attempt.task.clone()).or_default();
        *repeat += usize::from(*awaiting_retry != Some(index));
        *awaiting_retry = (!attempt.outcome.is_result()).then_some(index);
        attempt.repeat = *repeat;
        log.add(attempt)?;
    }
    Ok(log)
}

fn arms(rows: Vec<Row>) -> Vec<Arm> {
    let mut columns = BTreeMap::<Column, Vec<(usize, Attempt)>>::new();
    for row in rows {
        let attempts = columns.entry(row.column).or_default();
        attempts.push((row.test_index, row.attempt));
    }
    let numbered = columns.into_iter().zip(1..);
    let arms = numbered.map(|((column, attempts), number)| Arm {
        number,
        column,
        attempts,
    });
    arms.collect()
}

fn choose(mut arms: Vec<Arm>, choice: &Choice<'_>) -> Result<Arm> {
    if arms.is_empty() {
        reject!("it has no results; run `promptfoo eval` again with `--output`");
    }
    let listing: Vec<String> = arms.iter().map(Arm::to_string).collect();
    arms.retain(|arm| arm.fits(choice));
    match (arms.len(), choice.of_two) {
        (1, _) => Ok(arms.remove(0)),
        (2, Some(place)) => Ok(arms.remove(place)),
        _ => reject!(
            "choose one of its columns by number, with --arm-a or --arm-b: {}",
            listing.join(", ")
        ),
    }
}
