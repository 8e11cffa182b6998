//! A trial's steps in one form, whether our loop took them or a command did.

use optotype_base::pattern;
use serde_json::Value;

use super::rows::own_agent::ForwardedCall;
use super::rows::thumbnail::Thumbnail;
use super::rows::trial::{SentImage, StepRow, Trial};
use super::tools::action::Action;
use crate::model::reply::Said;
use crate::reply::points::{answer_in, taken_out};

/// Text with more words than this is no command, and is never the same twice.
const MOST_WORDS_OF_A_COMMAND: usize = 12;

pub struct Move<'a> {
    pub source: Source<'a>,
    pub image: Option<SentImage>,
    /// For people.
    pub action: String,
    /// The action without its points and its reasons. `None` for prose.
    pub gist: Option<String>,
    /// As they were written, which is mostly in the image's pixels.
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    Loop(&'a StepRow),
    Command(&'a ForwardedCall, &'a Said),
}

/// A command has none unless its replies were kept.
pub fn moves(trial: &Trial) -> Vec<Move<'_>> {
    match &trial.own_agent {
        Some(run) => run.acting_calls().filter_map(Move::of_call).collect(),
        None => trial.steps.iter().map(Move::of_step).collect(),
    }
}

impl<'a> Move<'a> {
    fn of_step(step: &'a StepRow) -> Self {
        let (gist, points) = match &step.action {
            Some(Action::Click { x, y }) => {
                let at = step.tapped.map_or([*x, *y], |at| [at.x, at.y]);
                ("click".into(), vec![at])
            }
            other => (format!("{other:?}"), Vec::new()),
        };
        Self {
            source: Source::Loop(step),
            image: step.image.clone(),
            action: step.described(),
            gist: Some(gist),
            points,
        }
    }

    fn of_call(call: &'a ForwardedCall) -> Option<Self> {
        let said = call.said.as_ref()?;
        let (action, is_prose) = action_in(said);
        // Numbers that are only typed are not a place.
        let points_somewhere = pattern!(
            r#"(?i)click|tap|press|move|drag|swipe|scroll|hover|point|coordinate|\bx"?\s*[:=]"#
        );
        let (points, gist) = match points_somewhere.is_match(&action) {
            true => taken_out(&action),
            false => (Vec::new(), action.clone()),
        };
        let image = call.image.as_ref().and_then(|image| {
            let (file, size) = (image.file.clone()?, image.size);
            Some(SentImage { file, size })
        });
        Some(Self {
            source: Source::Command(call, said),
            image,
            action,
            gist: (!is_prose).then_some(gist),
            points,
        })
    }

    pub fn model(&self) -> Option<&str> {
        match self.source {
            Source::Loop(step) => step.reply.model.as_deref(),
            Source::Command(call, _) => call.model.as_deref(),
        }
    }

    pub fn thumbnail(&self) -> Option<&Thumbnail> {
        match self.source {
            Source::Loop(_) => None,
            Source::Command(call, _) => call.image.as_ref()?.thumbnail.as_ref(),
        }
    }
}

/// The reply's calls or its JSON, or else its text, and whether that is prose.
fn action_in(said: &Said) -> (String, bool) {
    if !said.calls.is_empty() {
        let calls = said.calls.iter();
        let calls = calls.map(|call| format!("{} {}", call.name, bare(&call.arguments)));
        return (Vec::from_iter(calls).join("; "), false);
    }
    let text = answer_in(&said.text);
    let start = text.find('{').unwrap_or(0);
    let json = serde_json::from_str(&text).or_else(|_| {
        let end = text.rfind('}').map_or(0, |end| end + 1);
        serde_json::from_str(text.get(start..end).unwrap_or_default())
    });
    match json {
        Ok(json) => (bare(&json).to_string(), false),
        Err(_) => {
            let is_sentence = text.ends_with(['.', '!', '?']);
            let is_prose = is_sentence || text.split_whitespace().count() > MOST_WORDS_OF_A_COMMAND;
            (text, is_prose)
        }
    }
}

/// Without the fields in which a model explains itself, and with the others in one order.
fn bare(value: &Value) -> Value {
    let explains = pattern!(
        r"(?i)^(think|thought|reason|rationale|expla|evaluation|memory|next_goal|current_|plan|intent$|summary$|log$|observation|safety_)"
    );
    match value {
        Value::Array(items) => items.iter().map(bare).collect(),
        Value::Object(fields) => {
            let kept =
                (fields.iter()).filter(|(name, it)| !it.is_null() && !explains.is_match(name));
            let mut kept = Value::from_iter(kept.map(|(name, it)| (name, bare(it))));
            kept.sort_all_objects();
            kept
        }
        other => other.clone(),
    }
}
