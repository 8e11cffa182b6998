//! Shares a user's targets out among the settings, for an examinee, which would remember one.

use optotype_base::seeded::Draws;

use super::items::can_be_boxed;
use super::roster::{Named, balanced, most_items, named};
use super::scene::View;
use super::sheet::Sheet;
use crate::calibrate::rows::turn::{Hand, PageTarget, Turn};
use crate::calibrate::rows::{Measure, OwnPages, Setup};
use crate::device::Target;

/// The order within a hand. A box shows where its target is, so boxes come last.
const MEASURES: [Measure; 3] = [Measure::Pointing, Measure::States, Measure::Boxes];
/// The order in which they take from a page that has too few targets for all. Only a switch
/// serves for a state.
const CLAIMS: [Measure; 3] = [Measure::States, Measure::Pointing, Measure::Boxes];

/// Adds the turns to the hands. Like turns should be neighbours: each run of them goes one to a
/// setting, in a random order.
pub fn deal(turns: impl IntoIterator<Item = Turn>, hands: &mut [Hand], draws: &mut Draws) {
    let mut waiting: Vec<usize> = Vec::new();
    for turn in turns {
        if waiting.is_empty() {
            waiting.extend(0..hands.len());
            draws.shuffle(&mut waiting);
        }
        hands[waiting.swap_remove(0)].push(turn);
    }
}

/// Each setting gets as many questions of each measure, and no name is in two questions.
///
/// `address_of` gives a view's place among the run's addresses.
pub fn of_pages(
    sheets: &[Vec<Sheet>],
    address_of: impl Fn(View) -> usize,
    setup: &Setup,
    pages: &OwnPages,
) -> Vec<Hand> {
    let mut draws = Draws::new(setup.seed, "deal");
    let readings = setup.charts * setup.questions.len();
    let mut hands = vec![vec![Turn::Strings; readings]; setup.settings.len()];
    let chosen = choose(sheets, setup, pages, &mut draws);
    for measure in MEASURES {
        let mut alike = Vec::from_iter(chosen.iter().filter(|(it, _)| *it == measure));
        alike.sort_by(|(_, (_, one)), (_, (_, other))| one.size_pt.total_cmp(&other.size_pt));
        let turns = alike.into_iter().map(|(_, (view, target))| {
            Turn::Target(PageTarget {
                measure,
                page: address_of(*view),
                screen: view.screen,
                name: target.name.clone(),
            })
        });
        deal(turns, &mut hands, &mut draws);
    }
    hands
}

/// The measures take turns at taking one target for every setting.
fn choose<'a>(
    sheets: &'a [Vec<Sheet>],
    setup: &Setup,
    pages: &OwnPages,
    draws: &mut Draws,
) -> Vec<(Measure, Named<'a>)> {
    let mut left = named(sheets, draws);
    let switches = balanced(&left, draws);
    let is_switch = |target: &Target| switches.iter().any(|(_, it)| it.name == target.name);
    left.retain(|(_, target)| !is_switch(target));
    left.extend(&switches);

    let settings = setup.settings.len();
    let most = pages.most_targets.unwrap_or(usize::MAX);
    let most_of = |measure| match measure {
        _ if !pages.measures.contains(&measure) => 0,
        // Clicks bear on the recommendation, so most of a short hand goes to them.
        Measure::States | Measure::Boxes if pages.measures.contains(&Measure::Pointing) => {
            setup.charts.min((most / 4).max(1))
        }
        _ => setup.charts * most_items(measure),
    };
    let mut chosen = Vec::new();
    for pass in 0..setup.charts * most_items(Measure::Pointing) {
        for measure in CLAIMS {
            let suits = |target: &Target| match measure {
                Measure::States => is_switch(target),
                Measure::Boxes => can_be_boxed(target, setup),
                _ => true,
            };
            let places = (0..left.len()).filter(|&place| suits(left[place].1));
            let places = Vec::from_iter(places.take(settings));
            let wants_more = pass < most_of(measure) && chosen.len() / settings < most;
            if wants_more && places.len() == settings {
                let taken = places.into_iter().rev().map(|place| left.remove(place));
                chosen.extend(taken.map(|target| (measure, target)));
            }
        }
    }
    chosen
}

/// The names that are yet to be clicked after this turn. Each setting's boxes follow its clicks.
pub fn clicked_later(hands: &[Hand], setting: usize) -> Vec<String> {
    let clicked = |turn: &Turn| match turn {
        Turn::Target(it) if it.measure == Measure::Pointing => Some(it.name.to_lowercase()),
        _ => None,
    };
    let later = hands[setting + 1..].iter().flatten();
    later.filter_map(clicked).collect()
}
