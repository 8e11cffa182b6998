//! Examines the marks that an agent draws on the page's elements, and its clicks by number or ref.

use std::time::{Duration, Instant};

use optotype_chart::observer::Inspection;

use super::conversation::{Step, Turn};
use super::forms::{DONE, Form, Goal};
use super::listener::{Listener, POLL};
use super::named_markers::is_users_question;
use crate::api::answer::Answer;
use crate::api::request::{Part, Request, Speaker};
use crate::device::pages::PageElement;
use crate::stack::marks::{DrawnMarks, Pick, handle_of};

/// A click's report may be overtaken by the agent's next request.
const WAIT_FOR_HIT: Duration = Duration::from_secs(1);
/// A first screenshot may be taken before the marks are drawn.
const MOST_LOOKS: usize = 2;

impl Listener<'_> {
    /// `turn` is the script's. It gives way if it has no point to click, and an element can be.
    pub(super) fn examine_elements(
        &mut self,
        request: &Request,
        form: Option<Form>,
        seen: Option<&Inspection>,
        turn: Turn,
    ) -> Turn {
        let Some((seen, elements)) = seen.and_then(|it| Some((it, self.page.elements_in(it)?)))
        else {
            return turn;
        };
        self.look_for_marks(request, seen, &elements);
        let is_idle = matches!(turn.step, Step::Reply | Step::Finish);
        let by_number = self.script.forms(request).say(&Goal::Pick("1".into()));
        if form.is_some() || !is_idle || by_number.is_none() || is_users_question(request) {
            return turn;
        }
        let text = words_of(request);
        self.marking.clicks_by_number = true;
        self.marking.names_elements |= elements.iter().any(|it| text.contains(&it.name));
        match self.next_pick(request, &text, &elements) {
            Some(answer) => Turn::of(answer, Step::Reply),
            None if self.marking.is_measured(&self.page.picks) => {
                let done = self.script.forms(request).finish();
                Turn::of(done.unwrap_or(Answer::Text(DONE.into())), Step::Finish)
            }
            None => turn,
        }
    }

    fn look_for_marks(&mut self, request: &Request, seen: &Inspection, elements: &[PageElement]) {
        let so_far = &mut self.marking;
        let has_found = !matches!(so_far.marks, None | Some(DrawnMarks::NoBadges));
        // Only the first chart has rows of text, and the white paper on which thin lines show.
        let is_plain = !seen.lines.is_empty();
        if has_found || !is_plain || so_far.looks == MOST_LOOKS {
            return;
        }
        let latest = request.pictures.last().filter(|it| !it.is_zoom);
        if let Some(file) = latest.and_then(|it| it.bytes.as_ref()) {
            let model = self.script.pointer().units_for(request, seen.image.size);
            so_far.marks = DrawnMarks::find(file, seen, model.sight(), elements);
            so_far.looks += 1;
        }
    }

    /// A click on the next element, or else a call for their list.
    fn next_pick(
        &mut self,
        request: &Request,
        text: &str,
        elements: &[PageElement],
    ) -> Option<Answer> {
        let deadline = Instant::now() + WAIT_FOR_HIT;
        while self.page.awaits_a_hit() && Instant::now() < deadline {
            std::thread::sleep(POLL);
            self.hear_page();
        }
        // A click that missed the page may have pressed something else.
        let picks = &self.page.picks;
        if self.page.awaits_a_hit() || picks.len() >= self.script.wanted_clicks() {
            return None;
        }
        // The frame lets every click through, so some tools will not click what is in it.
        let is_due = |it: &&PageElement| {
            it.frame.is_none() && picks.iter().all(|pick| pick.element != it.name)
        };
        let mut due = elements.iter().filter(is_due);
        let forms = self.script.forms(request);
        if let Some(pick) = due.find_map(|it| Some(Pick::of(it, handle_of(&it.name, text)?))) {
            let (answer, _) = forms.say(&Goal::Pick(pick.handle.clone()))?;
            self.page.picks.push(pick);
            return Some(answer);
        }
        let so_far = &mut self.marking;
        let has_asked = std::mem::replace(&mut so_far.has_asked_for_list, true);
        let (answer, _) = forms
            .say(&Goal::List)
            .filter(|_| !has_asked && picks.is_empty())?;
        Some(answer)
    }
}

/// All that the agent and its tools have said.
fn words_of(request: &Request) -> String {
    let texts = request.parts.iter().filter_map(|part| match part {
        Part::Text(speaker, text) if *speaker != Speaker::Model => Some(text.as_str()),
        _ => None,
    });
    Vec::from_iter(texts).join("\n")
}
