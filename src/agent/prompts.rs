//! An edition's words, filled in for one arm, task or screen. A registration freezes them.

use serde_json::{Value, json};

use super::arm::{Arm, LoopRules, Protocol};
use super::policy;
use super::task::definition::Definition;
use super::tools::offered::Offer;
use super::tools::usage;
use crate::device::{Dialog, DialogKind, Element, Notice};
use crate::editions::{Edition, Wording};

const MOST_DIALOG_CHARACTERS: usize = 2000;

pub fn system(arm: &Arm, offer: &Offer, wording: &Wording) -> String {
    match arm.protocol() {
        Protocol::Tools => wording.prompts.system_with_tools.into(),
        Protocol::Text => {
            let calls = usages(offer, wording).join("\n");
            wording.prompts.system_in_text.fill(&[("calls", &calls)])
        }
    }
}

fn usages(offer: &Offer, wording: &Wording) -> Vec<String> {
    let tools = offer.tools.iter();
    tools
        .map(|&tool| usage(tool, offer, &wording.tools))
        .collect()
}

pub fn task(task: &Definition, rules: &LoopRules, wording: &Wording) -> String {
    let words = &wording.prompts;
    let instruction = ("instruction", task.instruction.as_str());
    match &task.url {
        Some(url) if rules.agent_opens_page => {
            words.task_with_url.fill(&[("url", url), instruction])
        }
        _ => words.task.fill(&[instruction]),
    }
}

/// It gives no coordinates, so it is the same in every arm.
pub fn observation(url: &str, elements: &[Element], wording: &Wording) -> String {
    let words = &wording.observation;
    let mut rows = String::new();
    for (id, element) in (1usize..).zip(elements) {
        let form = if element.name.is_empty() {
            words.unnamed_row
        } else {
            words.row
        };
        let row = form.fill(&[
            ("id", &id.to_string()),
            ("role", &element.role),
            ("name", &format!("{:?}", element.name)),
            ("state", &element.state),
        ]);
        rows.push_str(row.trim_end());
    }
    if rows.is_empty() {
        rows.push_str(words.no_rows);
    }
    let url: String = url.chars().take(words.most_url_characters).collect();
    words.table.fill(&[("url", &url), ("rows", &rows)])
}

/// Stands in for the table while a dialog is open.
pub fn dialog(dialog: &Dialog, wording: &Wording) -> String {
    let words = &wording.dialog;
    let quoted = |text: &str| format!("{:?}", format!("{text:.MOST_DIALOG_CHARACTERS$}"));
    let message = quoted(&dialog.message);
    match dialog.kind {
        DialogKind::Alert | DialogKind::Confirm => words.says.fill(&[("message", &message)]),
        DialogKind::Prompt => {
            let suggestion = quoted(&dialog.suggestion);
            let values = [("message", &*message), ("suggestion", &*suggestion)];
            words.asks_for_text.fill(&values)
        }
        DialogKind::Leave => words.asks_to_leave.into(),
    }
}

pub fn effect(report: &str, notices: &[Notice], changed: bool, wording: &Wording) -> String {
    let notices: Vec<String> = notices
        .iter()
        .map(|notice| notice.worded(&wording.device))
        .collect();
    let mut sentences = vec![report];
    sentences.extend(notices.iter().map(String::as_str));
    sentences.push(if changed {
        wording.effects.changed
    } else {
        wording.effects.unchanged
    });
    sentences.join(" ")
}

/// The main prompts as they would be sent, with a sample standing in for the page.
///
/// Registrations hold this, so its keys and their order are part of their format.
pub fn frozen(arm: &Arm, rules: &LoopRules, edition: Edition) -> Value {
    let wording = &edition.wording;
    let sample_element = Element {
        role: "role".into(),
        name: "name".into(),
        state: "state".into(),
        ..Element::default()
    };
    let sample_task = Definition {
        instruction: "instruction".into(),
        url: Some("url".into()),
        ..Definition::default()
    };
    let offer = arm.offer(rules);
    let mut frozen = json!({
        "system": system(arm, &offer, wording),
        "tools": usages(&offer, wording),
        "task": task(&sample_task, rules, wording),
        "observation": observation("url", &[sample_element], wording),
        "notes": [
            effect("report", &[], true, wording),
            effect("report", &[], false, wording),
            wording.tools.cut_off,
            wording.notice.repeated,
            wording.conversation.one_at_a_time,
            wording.conversation.image_dropped,
        ],
    });
    for spec in &arm.policy {
        frozen[spec.name.word()] = json!(policy::registered_words(spec.name, wording));
    }
    frozen
}
