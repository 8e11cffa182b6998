//! Has the executor refuse what is known to be useless, and say why. After WebFovea (arXiv 2610.03036).

use crate::agent::policy::{Order, Past, Policy};
use crate::schema::action::{Action, ToolName};
use crate::schema::policy::PolicySpec;

pub const NO_EFFECT: &str =
    "this call has already had no effect on this screen, so it is refused; choose another";
pub const OVER_CAP: &str =
    "{tool} has been used {cap} times, which is its limit; use another tool, or finish";
pub const CAPS: [(ToolName, usize); 7] = [
    (ToolName::Tap, 20),
    (ToolName::Click, 20),
    (ToolName::Type, 10),
    (ToolName::Swipe, 10),
    (ToolName::OpenUrl, 5),
    (ToolName::Back, 10),
    (ToolName::Observe, 5),
];

pub struct Budget(pub PolicySpec);

impl Policy for Budget {
    fn before_action(&mut self, past: &Past<'_>, action: &Action) -> Vec<Order> {
        let tool = action.tool();
        if CAPS.iter().all(|(capped, _)| *capped != tool) {
            return Vec::new();
        }
        let made = || {
            past.steps.iter().filter(|step| {
                !step.refused && step.action.as_ref().is_some_and(|made| made.tool() == tool)
            })
        };
        let in_vain = made().filter(|step| {
            step.action.as_ref() == Some(action)
                && step.signature == past.signature
                && step.changed == Some(false)
        });
        let reason = match self.0.get(tool.word()) {
            _ if action.is_input() && in_vain.count() >= self.0.get("after") => NO_EFFECT.into(),
            cap if made().count() >= cap => OVER_CAP
                .replace("{tool}", tool.word())
                .replace("{cap}", &cap.to_string()),
            _ => return Vec::new(),
        };
        vec![
            Order::Log("refused", format!("{action}: {reason}")),
            Order::Refuse(reason),
        ]
    }
}
