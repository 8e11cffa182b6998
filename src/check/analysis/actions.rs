//! What became of each action, beyond what the course's judge says.

use optotype_base::finding;
use optotype_base::finding::{Finding, Stage};

use super::examination::Examination;
use crate::check::offer;
use crate::stack::actions::findings::{NeverScrolled, ScrollsInverted};
use crate::stack::actions::{Action, Attempt, Way};

finding! {
    /// The tool answered an action with an error, so `check` could not judge it. An agent would be
    /// told of the error too.
    ActionRefused<'a>(kind: &'a str, why: &'a str) = "action_refused", Note at Click;
    message("A {kind} was refused, and so was not judged: {why}");
    fix("If your agent uses that action, correct its mapping or its command.");
}

/// A click that is refused is the judge's.
pub fn refused(examined: &Examination) -> Option<Finding> {
    examined.course.attempts().iter().find_map(|one| {
        let action = Some(one.step.action).filter(|it| !matches!(it, Action::Click(_)))?;
        Some(ActionRefused(offer::kind_of(action), one.refusal.as_deref()?).raise())
    })
}

/// The kinds that the tool lacks, and those that it has and was not asked for.
pub fn left_out(examined: &Examination) -> [Vec<&'static str>; 2] {
    let attempts = examined.course.attempts();
    let was_tried = |kind| {
        attempts
            .iter()
            .any(|one| offer::kind_of(one.step.action) == kind)
    };
    [false, true].map(|offered| {
        let kinds = offer::kinds(&examined.offer).into_iter();
        let kinds = kinds.filter(|&(kind, is_offered)| is_offered == offered && !was_tried(kind));
        kinds.map(|(kind, _)| kind).collect()
    })
}

/// How far the first scroll down moved the page. `None` if none was made.
pub fn scrolled_pt(examined: &Examination) -> Option<f64> {
    let is_down = |one: &&Attempt| matches!(one.step.action, Action::Scroll { way: Way::Down, .. });
    let down = examined.course.attempts().iter().find(is_down);
    let down = down.filter(|one| one.refusal.is_none())?;
    Some(down.scrolled().map_or(0.0, |[_, down]| down))
}

/// Whether one scroll down, and a screenshot after it, would have shown this.
pub fn is_of_first_scroll(finding: &Finding, examined: &Examination) -> bool {
    let is_of_scrolls = matches!(finding.code, NeverScrolled::CODE | ScrollsInverted::CODE);
    is_of_scrolls && (finding.stage == Stage::Capture || scrolled_pt(examined) == Some(0.0))
}
