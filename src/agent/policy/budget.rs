//! Has the executor refuse what is known to be useless, and say why.
//! After WebFovea (arXiv 2610.03036).

use super::seam::{Order, Past, Policy};
use super::settings::PolicySpec;
use crate::agent::rows::trial::InterventionKind;
use crate::agent::tools::action::Action;
use crate::editions::{BudgetWording, Wording};

pub struct Budget {
    /// It has a cap for each tool that has one, under the tool's name.
    spec: PolicySpec,
    words: &'static BudgetWording,
}

impl Budget {
    pub fn new(spec: &PolicySpec, wording: &'static Wording) -> Self {
        Self {
            spec: spec.clone(),
            words: &wording.budget,
        }
    }

    fn objection(&self, past: &Past<'_>, action: &Action) -> Option<String> {
        let tool = action.tool();
        let cap = self.spec.find(tool.word())?;
        let mut uses = 0;
        let mut uses_in_vain = 0;
        for step in past.steps {
            if step.refused || step.action.as_ref().map(Action::tool) != Some(tool) {
                continue;
            }
            uses += 1;
            let is_same = step.action.as_ref() == Some(action) && step.signature == past.signature;
            if is_same && step.changed == Some(false) {
                uses_in_vain += 1;
            }
        }
        if action.is_input() && uses_in_vain >= self.spec.get("after") {
            Some(self.words.no_effect.into())
        } else if uses >= cap {
            let values = [("tool", tool.word()), ("cap", &cap.to_string())];
            Some(self.words.over_cap.fill(&values))
        } else {
            None
        }
    }
}

impl Policy for Budget {
    fn before_action(&mut self, past: &Past<'_>, action: &Action) -> Vec<Order> {
        let Some(reason) = self.objection(past, action) else {
            return Vec::new();
        };
        vec![
            Order::Log(InterventionKind::Refused, format!("{action}: {reason}")),
            Order::Refuse(reason),
        ]
    }
}
