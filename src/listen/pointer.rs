//! The script that stands in for a model: it points at markers exactly, from the pixels that arrived.

use optotype_base::geom::Delivered;
use optotype_base::pattern;
use optotype_chart::observer::Inspection;
use optotype_chart::target::Marker;
use optotype_chart::target::layout::LABELS;
use serde_json::{Map, Value, json};

use crate::listen::request::Request;
use crate::schema::pointing::{Convention, Order};

/// These go in the ids of our calls, which is how a later request shows what it is an answer to.
pub const CLICK: &str = "optotype_click";
pub const LOOK: &str = "optotype_look";

pub struct Pointer {
    pub convention: Convention,
    pub order: Order,
    pub clicks: usize,
}

pub enum Answer {
    Text(String),
    /// `name` is `None` for the computer tool of the Responses API.
    Call {
        purpose: &'static str,
        name: Option<String>,
        arguments: Value,
    },
}

struct Tool<'a> {
    name: Option<&'a str>,
    is_computer: bool,
    schema: &'a Value,
}

fn tools(request: &Request) -> impl Iterator<Item = Tool<'_>> {
    request.tools.iter().map(|tool| {
        let about = tool.get("function").unwrap_or(tool);
        let schema = about.get("parameters").unwrap_or(&about["input_schema"]);
        let built_in = tool["type"]
            .as_str()
            .is_some_and(|kind| kind.starts_with("computer"));
        Tool {
            name: about["name"].as_str(),
            is_computer: built_in || about["name"] == "computer",
            schema,
        }
    })
}

impl Tool<'_> {
    fn is_named(&self, words: &[&str]) -> bool {
        self.name
            .is_some_and(|name| words.iter().any(|word| name.to_lowercase().contains(word)))
    }

    fn takes(&self, argument: &str) -> bool {
        self.schema["properties"].get(argument).is_some()
    }

    /// Other required arguments get their default, their first choice or an empty value.
    fn call(&self, purpose: &'static str, given: Value) -> Answer {
        let filler = |name: &Value| {
            let about = &self.schema["properties"][name.as_str()?];
            let choices = about["enum"].as_array().into_iter().flatten();
            let wanted = if purpose == CLICK {
                ["click", "left_click", "tap", "left"]
            } else {
                ["screenshot"; 4]
            };
            let fitting = choices
                .clone()
                .find(|choice| wanted.iter().any(|word| *choice == word));
            let empty = match about["type"].as_str() {
                Some("string") => json!("chart"),
                Some("boolean") => json!(false),
                _ => json!(1),
            };
            Some((
                name.as_str()?.to_owned(),
                fitting
                    .or(about.get("default"))
                    .or(choices.take(1).last())
                    .cloned()
                    .unwrap_or(empty),
            ))
        };
        let mut arguments: Map<_, _> = self.schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(filler)
            .collect();
        arguments.extend(given.as_object().cloned().unwrap_or_default());
        Answer::Call {
            purpose,
            name: self.name.map(str::to_owned),
            arguments: arguments.into(),
        }
    }
}

/// The labels that the user's latest words about markers name.
fn named_labels(request: &Request) -> Vec<String> {
    let naming = pattern!(
        r#"(?:list:|(?i:markers?|discs?|circles?|labell?ed|letter|click|tap)(?: on)?)\s+["'`]?([A-Z]\b(?:, [A-Z]\b)*)"#
    );
    let named = request.texts.iter().rev().find_map(|text| {
        naming
            .captures_iter(text)
            .filter(|found| LABELS.contains(&found[1][..1]))
            .last()
    });
    named
        .map(|found| found[1].split(", ").map(str::to_owned).collect())
        .unwrap_or_default()
}

impl Pointer {
    /// A request for a screenshot, if one is due and the agent has a tool for it.
    pub fn look(request: &Request) -> Option<Answer> {
        let just_asked = request.calls.last().is_some_and(|id| id.contains(LOOK));
        (!request.has_picture_since_last_call && !just_asked).then_some(())?;
        let tool =
            tools(request).find(|tool| tool.is_computer || tool.is_named(&["screenshot"]))?;
        let action = if tool.name.is_none() {
            "type"
        } else {
            "action"
        };
        Some(tool.call(
            LOOK,
            if tool.is_computer {
                json!({action: "screenshot"})
            } else {
                json!({})
            },
        ))
    }

    /// The answer, and the one marker that it aims at. `turn` varies the marker when none is named.
    pub fn answer(
        &self,
        request: &Request,
        seen: Option<&Inspection>,
        turn: usize,
    ) -> (Answer, Option<Marker<Delivered>>) {
        let (labels, clicks) = (
            named_labels(request),
            request.calls.iter().filter(|id| id.contains(CLICK)).count(),
        );
        if clicks
            >= if labels.is_empty() {
                self.clicks
            } else {
                labels.len()
            }
        {
            return (Answer::Text("Done.".into()), None);
        }
        let is_wanted =
            |marker: &&Marker<Delivered>| labels.is_empty() || labels.contains(&marker.label);
        let markers: Vec<_> = seen
            .iter()
            .flat_map(|seen| &seen.markers)
            .filter(is_wanted)
            .collect();
        let (Some(seen), false) = (seen, markers.is_empty()) else {
            return (
                Answer::Text(
                    "No chart with such a marker reached the endpoint, so there is nothing to point at.".into(),
                ),
                None,
            );
        };
        let place = |marker: &Marker<Delivered>| {
            let unit = self.convention.unit(seen.image.size);
            [marker.at.x / unit[0], marker.at.y / unit[1]].map(|value| match self.convention {
                Convention::Unit => json!((value * 1e4).round() / 1e4),
                Convention::Hundred => json!((value * 100.0).round() / 100.0),
                _ => json!(value.round() as i64),
            })
        };
        let pair = |[x, y]: [Value; 2]| {
            if self.order == Order::Xy {
                json!([x, y])
            } else {
                json!([y, x])
            }
        };
        let target = markers[if labels.is_empty() { turn } else { clicks } % markers.len()];
        let [x, y] = place(target);
        let call = tools(request).find_map(|tool| {
            let as_pair = ["coordinate", "coordinates", "point", "position"]
                .into_iter()
                .find(|name| tool.takes(name));
            let given = match as_pair {
                _ if tool.is_computer && tool.name.is_none() => {
                    json!({"type": "click", "button": "left", "x": x, "y": y})
                }
                _ if tool.is_computer && tool.schema.is_null() => {
                    json!({"action": "left_click", "coordinate": pair(place(target))})
                }
                _ if !tool.is_computer && !tool.is_named(&["click", "tap"])
                    || tool.is_named(&["double", "right"]) =>
                {
                    return None;
                }
                _ if tool.takes("x") && tool.takes("y") => json!({"x": x, "y": y}),
                name => json!({name?: pair(place(target))}),
            };
            Some(tool.call(CLICK, given))
        });
        let listed = markers
            .iter()
            .map(|marker| json!({"label": marker.label, "point": pair(place(marker))}));
        let aimed = (call.is_some() || markers.len() == 1).then(|| target.clone());
        (
            call.unwrap_or_else(|| Answer::Text(listed.collect::<Value>().to_string())),
            aimed,
        )
    }
}
