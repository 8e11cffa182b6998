//! The clicks that the course begins with, which show how the tool maps the image to the page.

use optotype_base::finding::Finding;
use optotype_base::geom::{Delivered, OnScreen, Point, Rect};
use optotype_chart::screen::ScreenInternals;
use optotype_chart::target::Marker;

use super::action::{Action, At, Part, Step};
use super::aim::{aimed, in_view, whole};
use super::attempt::Attempt;
use super::course::{Course, View};
use super::findings::{ClicksLost, OnAnotherMonitor, UnitsUnknown};
use super::miss::Miss;
use super::offer::Offer;
use super::probes::Scene;
use crate::stack::clicks::findings::{ClickMissed, ClicksScatter};
use crate::stack::clicks::{Click, Clicker, Landing, Landings};

/// A probe that lands nearer than this to the page's edge may have been moved there.
const EDGE_PT: f64 = 8.0;
/// Where to click, in shares of the page, if a crop leaves no marker.
const CORNERS: [[f64; 2]; 4] = [[0.12, 0.12], [0.88, 0.88], [0.88, 0.12], [0.12, 0.88]];
const THIRD_PROBE: [f64; 2] = [0.62, 0.54];
/// Where the pointer looks for the page, in shares of it.
const SEARCHED: [[f64; 2]; 3] = [[0.5, 0.5], [0.85, 0.85], [0.15, 0.85]];
/// Two landings give a scale and an offset, and the third tests them.
const MOVES_TO_LAND: usize = 3;

impl Course {
    /// Without a probe among the monitors that did not find the page.
    fn opening(&self) -> Vec<&Attempt> {
        let mut clicks = Vec::from_iter(self.of(Part::Opening));
        if clicks.len() > 1 && is_vain_probe(clicks[0]) {
            clicks.remove(0);
        }
        clicks
    }

    pub(super) fn has_lost_a_press(&self) -> bool {
        let later = self.attempts.iter();
        let later = later.filter(|one| one.step.part != Part::Opening);
        self.opening()
            .into_iter()
            .chain(later)
            .any(Attempt::is_lost)
    }

    pub(super) fn next_opening(&self, offer: &Offer, view: &View) -> Option<Step> {
        let scene = Scene {
            frame: view.frame,
            click_space: offer.click_space,
            window: self.page.window.filter(|_| offer.is_desktop),
        };
        let probe = |at| Some(Step::of(Part::Opening, Action::Click(whole(at))));
        match self.opening()[..] {
            [first] if is_vain_probe(first) => probe(scene.first_probes().pop()?),
            ref made if made.iter().any(|one| one.is_lost()) => self.next_search(offer, &scene),
            ref made if made.len() >= offer.clicks => None,
            [] => probe(scene.first_probes()[0]),
            [first] => probe(scene.second_probe(first.step.action.point()?, first.landed()?)),
            _ => self.next_marker(view),
        }
    }

    /// A click that would leave the page is converted, and so lands on its marker.
    fn next_marker(&self, view: &View) -> Option<Step> {
        let so_far = self.landings()?;
        // Where clicks scatter, the next may land anywhere.
        if so_far.all.len() > 2 && so_far.scatter() && !view.frame.to_image.is_turned() {
            return None;
        }
        if so_far.all.len() == 2 && !so_far.all_land() && !is_simple(&so_far) {
            // The line through two clicks that may scatter is trusted only as far as the middle.
            let at = aimed(Some(&so_far), &view.frame, THIRD_PROBE);
            return Some(Step::of(Part::Opening, Action::Click(at)));
        }
        let from_page = so_far.to_page()?.inverse();
        // The earlier screenshots may have had another size.
        let convert = |at| {
            view.frame
                .to_image
                .apply(so_far.frame.on_page(from_page.apply(at)))
        };
        let expected = |at| so_far.expected(so_far.frame.to_image.apply(view.frame.on_page(at)));
        let is_new = |marker: &&Marker<Delivered>| {
            let mut clicked = self.of(Part::Opening).map(|one| one.step.marker.as_ref());
            clicked.all(|label| label != Some(&marker.label))
        };
        let choices = view.markers.iter().filter(is_new).map(|marker| {
            let landing = expected(marker.at).unwrap_or(view.frame.on_page(marker.at));
            (marker, landing)
        });
        let click = |at| Step::of(Part::Opening, Action::Click(whole(at)));
        let Some(marker) = so_far.most_telling(choices) else {
            let [width, height] = view.frame.page.points();
            let corners = CORNERS.map(|[x, y]| Point::new(x * width, y * height));
            return so_far.most_telling(corners.into_iter().map(|at| (click(convert(at)), at)));
        };
        let would_leave = expected(marker.at).is_none();
        let aim = match would_leave {
            true => convert(view.frame.on_page(marker.at)),
            false => marker.at,
        };
        Some(Step {
            marker: Some(marker.label.clone()),
            converted_from: would_leave.then_some(marker.at),
            ..click(aim)
        })
    }

    /// A move presses nothing, so it may look for a page that the first click missed.
    fn next_search(&self, offer: &Offer, scene: &Scene) -> Option<Step> {
        let made = Vec::from_iter(self.of(Part::Search));
        let was_refused = self.attempts.iter().any(|one| one.refusal.is_some());
        if !offer.moves || was_refused || self.opening().len() > 1 {
            return None;
        }
        let at = match made.iter().position(|one| one.landed().is_some()) {
            None => {
                let shares = *SEARCHED.get(made.len())?;
                scene.frame.to_image.apply(in_view(&scene.frame, shares))
            }
            Some(found) if made.len() - found >= MOVES_TO_LAND => return None,
            Some(_) => {
                let latest = made.last()?;
                let (sent, landed) = (latest.step.action.point()?, latest.landed()?);
                let step = scene.second_probe(sent, landed);
                // A step of another length, so that the last does not undo the one before.
                let share = if made.len() % 2 == 0 { 0.6 } else { 1.0 };
                Point::new(
                    sent.x + share * (step.x - sent.x),
                    sent.y + share * (step.y - sent.y),
                )
            }
        };
        Some(Step::of(Part::Search, Action::Move(whole(at))))
    }

    /// The opening clicks.
    pub fn clicks(&self) -> Vec<Click> {
        let click = |one: &Attempt| {
            let (step, sent) = (&one.step, one.step.action.point()?);
            let aimed = step.converted_from.unwrap_or(sent);
            Some(Click {
                marker: step.marker.clone(),
                converted: step.converted_from.is_some(),
                sent: Point::new(sent.x, sent.y),
                intended: step.marker.is_some().then(|| one.frame.on_page(aimed)),
                landed: one.landed(),
                refusal: one.refusal.clone(),
            })
        };
        self.opening().into_iter().filter_map(click).collect()
    }

    /// Those of the opening clicks, or of the moves that looked for the page. `None` if none landed.
    pub fn landings(&self) -> Option<Landings> {
        let mut frame = None;
        let mut all = Vec::new();
        for one in self.opening().into_iter().chain(self.of(Part::Search)) {
            if let (Some(sent), Some(landed)) = (one.step.action.point(), one.landed()) {
                let intended = one.frame.on_page(sent);
                all.push(Landing { intended, landed });
                frame = Some(one.frame);
            }
        }
        Some(Landings { frame: frame?, all })
    }

    pub(super) fn judge_opening(&self, clicker: Clicker) -> Vec<Finding> {
        let made = self.opening();
        let lost = made.iter().find(|one| one.is_over && one.is_lost());
        let landings = self.landings();
        let mut causes = Vec::from_iter(landings.iter().flat_map(|all| all.findings(clicker)));
        // That an image is turned is said of the image.
        let is_turned = made.iter().any(|one| one.frame.to_image.is_turned());
        causes.retain(|cause| cause.code != ClickMissed::CODE || (lost.is_none() && !is_turned));
        let Some(lost) = lost else {
            return causes;
        };

        let landed = landings.as_ref().map_or(0, |landings| landings.all.len());
        let is_foreseen = landings.zip(lost.step.action.point());
        let is_foreseen = is_foreseen.is_some_and(|(all, sent)| all.expected(sent).is_none());
        let scatters = causes.iter().any(|cause| cause.code == ClicksScatter::CODE);
        if scatters || (is_foreseen && landed > 1 && !causes.is_empty()) {
            return causes;
        }
        let origin = (landed == 0).then(|| self.origin_off_by(lost)).flatten();
        let finding = match (origin, self.inset_that_excuses(lost, clicker)) {
            (Some(by), _) => OnAnotherMonitor(At(by)).raise(),
            (None, Some(inset)) => UnitsUnknown(At(inset)).raise(),
            (None, None) => ClicksLost(1, made.len(), lost.refusal.as_deref()).raise(),
        };
        // Two landings fit any scale, and a loss that they do not foresee speaks against it.
        causes.retain(|_| landed > 2);
        std::iter::once(finding).chain(causes).collect()
    }

    /// How far into the screenshot the page begins, if units that only the agent knows may have
    /// taken the first click short of it. No one place is on such a page at every scale.
    fn inset_that_excuses(&self, lost: &Attempt, clicker: Clicker) -> Option<Point<OnScreen>> {
        let converts = matches!(clicker, Clicker::Tool { agent_converts } if agent_converts);
        let is_all_that_is_known = self.opening().len() == 1
            && self.of(Part::Search).next().is_none()
            && lost.refusal.is_none();
        let corner = lost.frame.on_page(Point::new(0.0, 0.0));
        let inset = Point::new((-corner.x).max(0.0), (-corner.y).max(0.0));
        (converts && is_all_that_is_known && inset.x.max(inset.y) > EDGE_PT).then_some(inset)
    }

    /// Where the screenshot's corner is among the monitors, if the page is beyond its reach.
    fn origin_off_by(&self, lost: &Attempt) -> Option<Point<OnScreen>> {
        let scene = Scene {
            frame: lost.frame,
            click_space: None,
            window: self.page.window,
        };
        scene.among_monitors().filter(|_| lost.refusal.is_none())?;
        let [left, top] = self.page.corner.or(self.page.window)?;
        let in_image = lost.frame.on_page(Point::new(0.0, 0.0));
        Some(Point::new(left + in_image.x, top + in_image.y))
    }
}

/// Whether it was sent beyond the image, where the browser says that the page is, and missed.
fn is_vain_probe(probe: &Attempt) -> bool {
    let image = Rect::of(probe.frame.image);
    let is_beyond = probe
        .step
        .action
        .point()
        .is_some_and(|at| !image.contains(at));
    // A system moves a click that is off the screen to its edge.
    let inside = probe.frame.page.bounds().grown(-EDGE_PT);
    is_beyond && !probe.landed().is_some_and(|at| inside.contains(at))
}

/// Whether a scale alone, or an offset alone, explains them.
fn is_simple(clicks: &Landings) -> bool {
    let corner = clicks.frame.on_page(Point::new(0.0, 0.0));
    let miss = Miss::of(&clicks.all, corner, clicks.frame.slack_pt(1.0) / 2.0);
    !matches!(miss, Some(Miss::Unexplained(_)))
}
