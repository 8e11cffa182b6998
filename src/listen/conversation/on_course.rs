//! Writes the course's steps as a model's answers.

use optotype_base::geom::{Delivered, Point};
use optotype_chart::observer::Inspection;

use super::{MOST_IDLE_TURNS, Script, Step, Turn};
use crate::api::request::Request;
use crate::listen::forms::{Form, Forms, Goal};
use crate::listen::named_markers::named_labels;
use crate::listen::page::{Aim, ChartPage};
use crate::stack::actions::Offer;
use crate::stack::pointing::Convention;

impl Script {
    /// Whether the course has no more to ask.
    pub fn is_through(&self, page: &ChartPage) -> bool {
        let offer = Offer {
            clicks: self.pointer.clicks,
            ..self.offer.unwrap_or_default()
        };
        let is_idle = page.has_begun() && page.awaited().is_none();
        offer.clicks == 0 || (is_idle && page.course.next(&offer).is_none())
    }

    /// The user may name the markers instead, and a planner's clicks are aimed by its grounder.
    pub(super) fn follows_course(&self, request: &Request, form: Option<Form>) -> bool {
        let points = form.is_some_and(|form| form != Form::Description);
        points && self.pointer.clicks > 0 && named_labels(request).is_empty()
    }

    pub(super) fn offer_in(
        &self,
        forms: &Forms<'_>,
        form: Option<Form>,
        seen: &Inspection,
    ) -> Offer {
        // Neither has words for anything but a click.
        if matches!(form, Some(Form::Template | Form::Location)) {
            return Offer::default();
        }
        let size = seen.image.size;
        let model = self.pointer.units_for(forms.request, size);
        forms.offer(model.convention == Convention::Pixels && model.sight().of(size) == size)
    }

    /// `None` if the course is done.
    pub(super) fn follow_course(
        &self,
        forms: &Forms<'_>,
        form: Form,
        seen: &Inspection,
        page: &ChartPage,
    ) -> Option<Turn> {
        if page.course.wants_a_look()
            && self.idle_turns < MOST_IDLE_TURNS
            && let Some((look, _)) = forms.say(&Goal::Look).or_else(|| forms.say(&Goal::Wait))
        {
            return Some(Turn::of(look, Step::Prepare));
        }
        // A grounder is asked for as long as its agent likes.
        let clicks = if form == Form::Location {
            usize::MAX
        } else {
            self.pointer.clicks
        };
        let step = page.course.next(&Offer {
            clicks,
            ..self.offer?
        })?;
        let model = self.pointer.units_for(forms.request, seen.image.size);
        let write = |at: Point<Delivered>| {
            let nearest = (seen.markers.iter())
                .min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)));
            model.write(nearest.map_or("", |marker| &marker.label), at)
        };
        let said = forms.act(&step.action, &write)?;
        let model = model.into();
        Some(Turn {
            answer: said.answer,
            step: Step::Aim(Aim { step, form, model }),
            then: said.then,
        })
    }
}
