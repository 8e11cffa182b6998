//! Has an agent open the page, look or wait, until there is a chart to point in.

use optotype_chart::observer::Inspection;

use super::{MOST_IDLE_TURNS, Script};
use crate::api::answer::{Answer, Purpose};
use crate::listen::forms::{Form, Forms, Goal};
use crate::listen::page::ChartPage;

const NO_SCREEN_YET: &str = "I need to see the screen first.";

impl Script {
    /// What must come before a click, if the request has a way to say it.
    pub(super) fn prepare(
        &self,
        forms: &Forms<'_>,
        form: Option<Form>,
        seen: Option<&Inspection>,
        page: &ChartPage,
    ) -> Option<Answer> {
        let request = forms.request;
        let say = |goal: Goal| forms.say(&goal).map(|(answer, _)| answer);
        let is_patient = self.idle_turns < MOST_IDLE_TURNS;
        if let Some(url) = &self.own_agents_page
            && !page.is_open()
            && self.idle_turns == 0
            && let Some(open) = say(Goal::Open(url.clone()))
        {
            return Some(open);
        }
        if !request.has_picture_since_last_call {
            // A history with turns shows that a look was not answered. Others have to be counted.
            let has_turns = form.is_none_or(|form| form == Form::Tool);
            let may_look = request.last_call() != Some(Purpose::Look) && (has_turns || is_patient);
            let look = may_look.then(|| say(Goal::Look)).flatten();
            return look.or_else(|| self.stall(forms, form?));
        }
        // A history in text keeps its old screenshots, and a new one may have to be asked for.
        let is_stale = seen.is_some_and(|seen| page.staleness_of(seen).is_some());
        if is_stale && form == Some(Form::Prompted) && self.idle_turns == 0 {
            return say(Goal::Look);
        }
        // The page may have been loading.
        let shows_chart = seen.is_some_and(|seen| !seen.markers.is_empty());
        let is_expected = page.is_open() || self.own_agents_page.is_some();
        if !shows_chart && is_expected && is_patient {
            return say(Goal::Wait).or_else(|| say(Goal::Look));
        }
        None
    }

    /// An agent may send its first screenshot only after its first step. A blind click could hit
    /// anything, so that step does nothing.
    fn stall(&self, forms: &Forms<'_>, form: Form) -> Option<Answer> {
        let is_first = !self.has_seen_an_image && self.idle_turns < MOST_IDLE_TURNS;
        let has_looked = forms.request.last_call() == Some(Purpose::Look);
        // A planner may never be shown the screen.
        if self.own_agents_page.is_none() || !is_first || has_looked || form == Form::Description {
            return None;
        }
        let wait = forms.say(&Goal::Wait).map(|(answer, _)| answer);
        Some(
            wait.or_else(|| forms.any_answer())
                .unwrap_or(Answer::Text(NO_SCREEN_YET.into())),
        )
    }
}
