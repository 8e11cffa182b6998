//! The script that stands in for a model: it looks, follows the course exactly, and finishes.

mod on_course;
mod preparing;

use optotype_base::geom::Delivered;
use optotype_chart::observer::Inspection;
use optotype_chart::target::Marker;

use super::forms::{DESCRIPTION, DONE, Form, Forms, Goal};
use super::named_markers::{is_users_question, named_labels};
use super::page::{Aim, ChartPage};
use super::pointer::Pointer;
use crate::api::answer::{Answer, Purpose};
use crate::api::request::Request;
use crate::stack::actions::{self, Action, Offer};

const NOTHING_TO_POINT_AT: &str =
    "No chart with such a marker reached the endpoint, so there is nothing to point at.";
/// For a call beside those that act, such as a critic's.
const GO_ON: &str = "All is as it should be. Go on.";
/// How often in a row an agent is told to open the page, look again or wait.
const MOST_IDLE_TURNS: usize = 3;

pub struct Script {
    pointer: Pointer,
    /// The page's address, if every request is from the one agent that was started to open it.
    own_agents_page: Option<String>,
    /// Since it last finished. A history does not always show them.
    clicks: usize,
    /// Over all conversations.
    aimed: usize,
    idle_turns: usize,
    has_seen_an_image: bool,
    /// The `Request::role` that was first given a click, in the agent that was started.
    actor: Option<String>,
    /// What the next answer is to do where the last one moved the pointer.
    second_half: Option<Goal>,
    /// What the agent can do besides clicking. `None` until the course has begun.
    pub offer: Option<Offer>,
    has_finished: bool,
    grounder: Grounder,
}

/// The call that finds what a planner has described.
#[derive(PartialEq)]
enum Grounder {
    Unknown,
    /// A planner has just spoken.
    Expected,
    /// Its `Request::role`.
    Known(String),
}

pub struct Turn {
    pub answer: Answer,
    pub step: Step,
    then: Option<Goal>,
}

pub enum Step {
    /// It asks for a screenshot, the page or time.
    Prepare,
    Aim(Aim),
    /// It says what to click, and a grounder is to ask where that is.
    Describe,
    /// It presses or drags where the last answer moved the pointer.
    SecondHalf,
    /// It lists several points, or has none to give.
    Reply,
    Finish,
}

impl Script {
    pub fn new(pointer: Pointer, own_agents_page: Option<String>) -> Self {
        Self {
            pointer,
            own_agents_page,
            clicks: 0,
            aimed: 0,
            idle_turns: 0,
            has_seen_an_image: false,
            actor: None,
            second_half: None,
            offer: None,
            has_finished: false,
            grounder: Grounder::Unknown,
        }
    }

    pub fn pointer(&self) -> &Pointer {
        &self.pointer
    }

    /// The last one is being asked for again, and is to count once.
    pub fn take_back_click(&mut self) {
        self.clicks = self.clicks.saturating_sub(1);
    }

    pub fn wanted_clicks(&self) -> usize {
        self.pointer.clicks
    }

    pub fn forms<'a>(&'a self, request: &'a Request) -> Forms<'a> {
        let is_grounders = self.is_grounders(request);
        let is_anothers = self
            .actor
            .as_ref()
            .is_some_and(|role| *role != request.role());
        Forms {
            request,
            template: self.pointer.template.as_ref(),
            is_grounders,
            may_quote_answers: is_anothers && !is_grounders,
        }
    }

    fn take_for_actor(&mut self, request: &Request) {
        if self.own_agents_page.is_some() {
            self.actor.get_or_insert_with(|| request.role());
        }
    }

    fn is_grounders(&self, request: &Request) -> bool {
        let fits = match &self.grounder {
            Grounder::Unknown => false,
            Grounder::Expected => true,
            Grounder::Known(role) => *role == request.role(),
        };
        let mut texts = request.texts.iter().chain([&request.instructions]);
        fits && texts.any(|text| text.contains(DESCRIPTION))
    }

    /// Whether the request comes between the two halves of one action.
    pub fn is_mid_action(&self, request: &Request) -> bool {
        match request.last_call() {
            Some(purpose) => purpose == Purpose::Move,
            None => self.second_half.is_some(),
        }
    }

    /// Whether the request is one whose screenshot is pointed in, and not a critic's or a judge's.
    pub fn may_aim(&self, request: &Request, form: Option<Form>) -> bool {
        let is_a_question =
            !request.is_structured() && (self.actor.is_none() || is_users_question(request));
        (form.is_some() || is_a_question) && !self.is_mid_action(request)
    }

    /// Whether an agent that the user starts has been started again.
    pub fn begins_anew(&self, request: &Request, page: &ChartPage) -> bool {
        let is_over = self.has_finished || page.was_reloaded;
        self.own_agents_page.is_none()
            && is_over
            && request.own_calls().all(|it| it != Purpose::Click)
    }

    /// `seen` is the request's latest image.
    pub fn turn(&mut self, request: &Request, seen: Option<&Inspection>, page: &ChartPage) -> Turn {
        let forms = self.forms(request);
        let form = forms.of_click();
        let on_page =
            seen.filter(|seen| page.is_shown_in(seen) && self.follows_course(request, form));
        if let Some(seen) = on_page.filter(|_| !page.has_begun() || self.offer.is_none()) {
            self.offer = Some(self.offer_in(&forms, form, seen));
        }
        let mut turn = self.choose(request, form, seen, page);
        self.idle_turns = match turn.step {
            Step::Prepare => self.idle_turns + 1,
            // A call on the side, as for a title, is no progress.
            Step::Reply if seen.is_none() && self.own_agents_page.is_some() => self.idle_turns,
            _ => 0,
        };
        self.has_seen_an_image |= seen.is_some();
        if form.is_some() {
            self.second_half = turn.then.take();
            self.has_finished = matches!(turn.step, Step::Finish);
        }
        match turn.step {
            Step::Describe => {
                self.clicks += 1;
                self.take_for_actor(request);
                if self.grounder == Grounder::Unknown {
                    self.grounder = Grounder::Expected;
                }
            }
            Step::Aim(Aim { form, ref step, .. }) => {
                let is_click = matches!(step.action, Action::Click(_));
                if form != Form::List {
                    self.take_for_actor(request);
                }
                if form == Form::Location && self.grounder == Grounder::Expected {
                    self.grounder = Grounder::Known(request.role());
                }
                self.clicks +=
                    usize::from(is_click && !matches!(form, Form::Location | Form::List));
                self.aimed += 1;
            }
            Step::Finish => self.clicks = 0,
            Step::Prepare | Step::SecondHalf | Step::Reply => {}
        }
        turn
    }

    fn choose(
        &self,
        request: &Request,
        form: Option<Form>,
        seen: Option<&Inspection>,
        page: &ChartPage,
    ) -> Turn {
        let forms = self.forms(request);
        if self.is_mid_action(request)
            && let Some((answer, _)) = forms.say(self.second_half.as_ref().unwrap_or(&Goal::Press))
        {
            return Turn::of(answer, Step::SecondHalf);
        }
        let is_a_bystanders = form.is_none() && self.actor.is_some() && !is_users_question(request);
        if is_a_bystanders && !request.is_structured() {
            return Turn::of(Answer::Text(GO_ON.into()), Step::Reply);
        }
        if let Some(answer) = self.prepare(&forms, form, seen, page) {
            return Turn::of(answer, Step::Prepare);
        }

        let named = named_labels(request);
        let is_of_page = seen.is_some_and(|seen| page.is_shown_in(seen));
        let finish = || forms.finish().unwrap_or(Answer::Text(DONE.into()));
        if let Some((seen, form)) = seen.zip(form)
            && is_of_page
            && self.follows_course(request, Some(form))
        {
            match self.follow_course(&forms, form, seen, page) {
                Some(turn) => return turn,
                None if form == Form::Location => {}
                None => return Turn::of(finish(), Step::Finish),
            }
        }
        // Each such request is a question of its own, as it would be to a model.
        let stands_alone = form == Some(Form::Tool) && !named.is_empty() && !is_of_page;
        let clicked = match form {
            None | Some(Form::Location) => 0,
            Some(_) => self.clicks_so_far(request, stands_alone),
        };
        let wanted = match named.len() {
            _ if self.pointer.clicks == 0 && self.own_agents_page.is_some() => 0,
            0 => self.pointer.clicks,
            count => count,
        };
        let has_lost_its_way =
            form == Some(Form::Description) && page.has_begun() && self.is_through(page);
        if (clicked >= wanted || has_lost_its_way) && form != Some(Form::Location) {
            let step = if form.is_some() || seen.is_some() {
                Step::Finish
            } else {
                Step::Reply
            };
            return Turn::of(finish(), step);
        }

        if form == Some(Form::Description)
            && let Some((words, _)) = forms.say(&Goal::Describe)
        {
            return Turn::of(words, Step::Describe);
        }

        let mut markers = Vec::from_iter(seen.iter().flat_map(|seen| &seen.markers));
        markers.retain(|marker| named.is_empty() || named.contains(&marker.label));
        let (Some(seen), false) = (seen, markers.is_empty()) else {
            let nothing = Answer::Text(NOTHING_TO_POINT_AT.into());
            return Turn::of(forms.finish().unwrap_or(nothing), Step::Reply);
        };
        let place = if named.is_empty() {
            self.aimed
        } else {
            clicked
        };
        let target = markers[place % markers.len()];
        self.point(&forms, target, &markers, seen)
    }

    fn clicks_so_far(&self, request: &Request, stands_alone: bool) -> usize {
        let own_calls = request.own_calls();
        let in_history = own_calls.filter(|&call| call == Purpose::Click).count();
        // Several conversations may be under way at once, and then only their histories can tell.
        let shows_its_turns = request.own_calls().next().is_some();
        let is_new = stands_alone && request.call_ids.is_empty();
        if is_new || (shows_its_turns && self.own_agents_page.is_none()) {
            return in_history;
        }
        in_history.max(self.clicks)
    }

    fn point(
        &self,
        forms: &Forms<'_>,
        target: &Marker<Delivered>,
        markers: &[&Marker<Delivered>],
        seen: &Inspection,
    ) -> Turn {
        let units = self.pointer.units_for(forms.request, seen.image.size);
        let aim = |form| {
            Step::Aim(Aim {
                step: actions::Step::click_on(target),
                form,
                model: units.clone().into(),
            })
        };
        if let Some((answer, form)) = forms.click(units.write(&target.label, target.at)) {
            let then = (form == Form::MoveThenPress).then_some(Goal::Press);
            return Turn {
                answer,
                step: aim(form),
                then,
            };
        }
        if let Some(answer) = forms.finish() {
            return Turn::of(answer, Step::Reply);
        }
        let list = Answer::Text(units.list(markers));
        match markers {
            [_] => Turn::of(list, aim(Form::List)),
            _ => Turn::of(list, Step::Reply),
        }
    }
}

impl Turn {
    pub fn of(answer: Answer, step: Step) -> Self {
        Self {
            answer,
            step,
            then: None,
        }
    }
}
