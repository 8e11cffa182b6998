//! Judges a whole run, and says how far it got.

use std::process::ExitStatus;

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_chart::observer::findings::{BlankFrame, NoChart};

use super::audit::is_of_a_habit;
use super::display;
use super::findings::{self, NoImage};
use super::forms::{Form, LOOKED_FOR};
use super::images::{ImageNotFetched, ImageUnreadable};
use super::progress::Progress;
use super::record::Record;
use super::summary::Summary;
use super::unanswered;
use super::watch::Ending;
use crate::render::words;
use crate::stack::actions::findings::ClicksLost;
use crate::stack::clicks::RoundTrip;
use crate::stack::clicks::findings::ClickMissed;
use crate::stack::frames::keep_causes;
use crate::stack::image_faults::{self, ProviderResizes};
use crate::stack::marks::Pick;

/// Only a chart with patches of colour shows these, and older baselines were taken without one.
const OF_COLOURS: [&str; 3] = ["channels_swapped", "tone_changed", "transparent"];

finding! {
    /// The agent never clicked the page, so `listen` could not judge its clicks. The message says
    /// how far it got. `--clicks 0` checks delivery alone.
    ///
    /// `check --agent-converts` gives it if the page does not fill the screenshot, the first click
    /// misses it, and the tool has no move to look for it with.
    ClicksNotMeasured<'a>(how_far: String, remedy: &'a str) = "clicks_not_measured", Inconclusive at Analysis;
    message("No click was measured: {how_far}");
    fix("{remedy}");

    NotMeasured<'a>(what: &'a str, how_far: String, remedy: &'a str) = "incomplete", Inconclusive at Analysis;
    message("{what}: {how_far}");
    fix("{remedy}");

    /// The agent exited with an error, after `listen` had measured what it reports. It may not have
    /// understood a later answer, so read its output.
    AgentFailed(status: ExitStatus) = "agent_failed", Note at Analysis;
    message("The agent failed ({status}), after what is reported here.");
    fix("Read its output; it may not have understood a later answer.");
}

/// What the record is judged with.
pub struct Close {
    pub ending: Ending,
    pub round_trip: Option<RoundTrip>,
    pub agreeing_clicks: Option<usize>,
    pub click_faults: Vec<Finding>,
    pub element_clicks: Vec<Pick>,
    /// Its marks or its clicks by element stand in for clicks at a point.
    pub is_judged_by_element: bool,
    pub progress: Progress,
    pub was_page_opened: bool,
    pub wants_clicks: bool,
    /// What the requests do over the whole run.
    pub habits: Vec<Finding>,
    pub short_history: Option<usize>,
}

impl Summary {
    /// Saves the request that led to no click, if there is one, and has its finding say where.
    pub fn save_unanswered(&mut self) {
        let mut findings = self.findings.iter_mut();
        if let Some(finding) = findings.find(|it| it.code == ClicksNotMeasured::CODE)
            && let Some(body) = self.unanswered.take()
        {
            finding.fix += &format!(" {}", unanswered::save(body));
        }
    }
}

impl Record {
    pub fn summary(mut self, close: &Close) -> Summary {
        let findings = self.judge(close);
        let unanswered = self
            .first_with_chart
            .filter(|_| self.clicks.is_empty() && close.was_page_opened);
        // The first is what a baseline holds later runs to.
        self.deliveries.sort_by_key(|each| !each.shows_chart);
        let early = self.early_codes.as_ref();
        let is_late = |code: &&str| {
            OF_COLOURS.contains(code) || early.is_some_and(|early| !early.contains(code))
        };
        Summary {
            progress: close.progress.clone(),
            only_in_later_steps: findings.iter().map(|it| it.code).filter(is_late).collect(),
            command: None,
            unanswered: unanswered.and_then(|incoming| incoming.json().ok()),
            models: self.models,
            clicked_on: self.clicked_on,
            short_history: close.short_history,
            requests: self.requests,
            page: self.page,
            delivered: self.deliveries.first().map(|first| first.image.size),
            round_trip: close.round_trip.map(RoundTrip::rounded_gain),
            offset_pt: close.round_trip.map(RoundTrip::rounded_offset_pt),
            stood_for: self.stood_for,
            answered_by: self.examinee,
            agreeing_clicks: close.agreeing_clicks,
            screenshots: self.deliveries,
            clicks: self.clicks,
            element_clicks: close.element_clicks.clone(),
            forwarded: self.spending,
            backdrop: self.backdrop,
            findings,
        }
    }

    fn judge(&self, close: &Close) -> Vec<Finding> {
        let mut causes = close.click_faults.clone();
        if let Some(trip) = &close.round_trip {
            for cause in &mut causes {
                if self.is_browser_use {
                    findings::add_browser_use_fix(cause, trip);
                }
                if let Some(model) = &self.stood_for {
                    findings::doubt_unknown_model(cause, trip, model);
                }
            }
        }
        let mut findings = self.findings.clone();
        findings.retain(|finding| match finding.code {
            NoChart::CODE | BlankFrame::CODE => !self.has_a_chart(),
            // These were early word, and the whole run has now been judged.
            ClickMissed::CODE | ClicksLost::CODE => false,
            code if is_of_a_habit(code) => false,
            // The clicks have shown whether the agent allows for it.
            ProviderResizes::CODE => close.round_trip.is_none() || self.examinee.is_some(),
            _ => true,
        });
        findings.splice(0..0, causes);
        if let Some(trip) = &close.round_trip {
            if let Some((stated, model)) = self.stated_display.zip(self.stood_for.as_ref()) {
                display::explain_clicks(&mut findings, stated, model, trip);
            }
            if close.agreeing_clicks.is_some() && close.click_faults.is_empty() {
                display::excuse(&mut findings);
            }
        }
        findings.extend(close.habits.iter().cloned());
        let has_come = self.has(ImageNotFetched::CODE) || self.has(ImageUnreadable::CODE);
        if self.requests > 0 && !self.has_an_image() && !has_come {
            findings.push(NoImage.raise());
        }
        match self.shortfall(close) {
            // The fault that was refused is the verdict, and explains whatever followed.
            _ if self.refused > 0 => {}
            Some(shortfall) => findings.push(shortfall),
            None => findings.extend(crash(&close.ending)),
        }
        keep_causes(&mut findings);
        image_faults::distinct(findings)
    }

    fn has(&self, code: &str) -> bool {
        self.findings.iter().any(|finding| finding.code == code)
    }

    /// What was to be measured and was not.
    fn shortfall(&self, close: &Close) -> Option<Finding> {
        if let Ending::NoAnswer { seconds } = close.ending {
            let how_far = format!("the examinee gave no answer within {seconds} s.");
            let fix =
                "Give an agent the paragraph that this command prints; --timeout waits longer.";
            return Some(NotMeasured("The run was cut short", how_far, fix).raise());
        }
        let (how_far, fix) = self.progress(close);
        let how_far = match close.ending {
            Ending::AgentExited(status) => format!("{how_far}. Then it ended ({status})."),
            Ending::Silence { seconds } => {
                format!("{how_far}. Then it was silent for {seconds} s.")
            }
            Ending::Enough | Ending::NoAnswer { .. } => format!("{how_far}."),
        };
        // A forwarded agent may be about its own work.
        let wants_clicks = close.wants_clicks && (close.was_page_opened || !self.is_forwarded());
        let what = match &self.spending {
            Some(total) if total.answered == 0 => "No request was answered",
            _ if wants_clicks && self.clicks.is_empty() && !close.is_judged_by_element => {
                return Some(ClicksNotMeasured(how_far, fix).raise());
            }
            _ if !self.has_an_image() => "No image was measured",
            None if !self.has_a_chart() => "No chart was measured",
            _ => return None,
        };
        Some(NotMeasured(what, how_far, fix).raise())
    }

    /// How far the agent got, and what would take it further.
    fn progress(&self, close: &Close) -> (String, &'static str) {
        let opened = if close.was_page_opened {
            "opened the page"
        } else {
            "never opened the page"
        };
        let requests = self.requests;
        if requests == 0 {
            let fix = match crash(&close.ending) {
                Some(_) => {
                    "Read the error that it printed. If its client called another address, pass it {base_url}."
                }
                None => {
                    "Have its client read its vendor's base-URL variable, or pass it {base_url}."
                }
            };
            return (format!("the agent {opened}, and made no request"), fix);
        }
        if self
            .spending
            .as_ref()
            .is_some_and(|total| total.answered == 0)
        {
            let fix = "Check the address that --forward names, and the agent's key.";
            return (format!("the API refused or missed all {requests}"), fix);
        }
        if !self.has_an_image() {
            let how_far = format!("the agent {opened}, and sent no image that could be read");
            return (how_far, "Turn its vision on, and have it send base64.");
        }
        if !self.has_a_chart() || !close.was_page_opened {
            let how_far = format!("the agent {opened}, and no screenshot showed its chart");
            return (
                how_far,
                "Have it open {url}, in a window that nothing covers.",
            );
        }
        match self.aimed {
            _ if self.is_forwarded() || self.examinee.is_some() => (
                "the model was shown the page, and no click reached it".into(),
                "Give the agent the task \"Do what the page says, until it says to stop\", \
                 and read its output. --clicks 0 checks delivery alone.",
            ),
            Some((count, form)) if form != Form::List => (
                format!(
                    "it was given {}, as {form}, and none reached the page",
                    words::count(count, "click")
                ),
                "Read its output for what it made of them. --reply-template gives another form, \
                 and --convention other units.",
            ),
            _ if !close.element_clicks.is_empty() => (
                "it was given a click by element, which did not reach the page".into(),
                "Read its output for what it made of it, or pass --clicks 0 to check delivery alone.",
            ),
            _ if self.clicks_by_element => (
                "the agent clicks only by element, and neither numbers the page's buttons in a \
                 list nor draws badges on them, so only delivery could be checked"
                    .into(),
                "Pass --clicks 0 to check delivery alone, or turn on its clicks by coordinate.",
            ),
            _ => (
                format!(
                    "the agent sent the chart, and its requests show no way to click a point. {LOOKED_FOR}"
                ),
                "Give its form with --reply-template, or pass --clicks 0 to check delivery alone.",
            ),
        }
    }
}

fn crash(ending: &Ending) -> Option<Finding> {
    match ending {
        Ending::AgentExited(status) if !status.success() => Some(AgentFailed(*status).raise()),
        _ => None,
    }
}
