//! Whole checks of seeded stacks, sound and faulty. A family of quirks has a file, and a row here.

mod boxes;
mod faults;
mod frames;
mod gestures;
mod payload;
mod pointing;
mod running;
mod stack;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use optotype_base::finding::{Finding, Severity};
use optotype_base::seeded::Draws;
use optotype_chart::observer::inspect;
use rayon::prelude::*;

use self::running::Running;
use self::stack::{Draw, Quirk, Stack};
use super::analysis::{Check, Expectations};
use super::examiner::Examiner;
use crate::editions::Edition;
use crate::simulation::{assert_nineteen_in_twenty, many_seeds};
use crate::stack::clicks::{Frame, Picture, redrawn};
use crate::stack::delivery::Delivery;

const FAULTS: &[&[Draw]] = &[
    faults::FAULTS,
    pointing::FAULTS,
    gestures::FAULTS,
    payload::FAULTS,
    boxes::FAULTS,
    frames::FAULTS,
];
/// Stacks that are sound, and might be taken for faulty.
const TWINS: &[&[Draw]] = &[
    &[|_, _| {}],
    pointing::TWINS,
    gestures::TWINS,
    payload::TWINS,
    boxes::TWINS,
    frames::TWINS,
];

fn count(table: &[&[Draw]]) -> u64 {
    table.concat().len() as u64
}

/// Seeds in a row take each kind in turn.
fn drawn(table: &[&[Draw]], seed: u64, draws: &mut Draws) -> Stack {
    let mut stack = Stack::sound(draws);
    table.concat()[(seed % count(table)) as usize](&mut stack, draws);
    stack
}

/// The result, and how many presses left the page.
fn checked(stack: &Stack, seed: u64) -> (Check, usize) {
    let edition = Edition::newest();
    let examiner = Examiner::new(edition, seed, Delivery::Server, None, Duration::ZERO).unwrap();
    let mut device = Running::of(stack);
    let expected = Expectations {
        screen: None,
        size: None,
        agent_converts: stack.agent_converts,
        rule: None,
        server: None,
        edition,
    };
    let examined = examiner.examine(&mut device).unwrap();
    (Check::of(&examined, &expected), device.strays)
}

/// A gain that is the device's scale has a name of its own.
fn kind_of(finding: &Finding) -> &'static str {
    match finding.code {
        "pixels_as_points" => "click_scale",
        kind => kind,
    }
}

fn faults_in(check: &Check) -> impl Iterator<Item = &Finding> {
    let findings = check.findings.iter();
    findings.filter(|finding| finding.severity != Severity::Note)
}

/// A third of them have a second fault.
fn faulty(seed: u64) -> Stack {
    let mut draws = Draws::new(seed, "faulty stacks");
    let stack = drawn(FAULTS, seed, &mut draws);
    if draws.below(3) > 0 {
        return stack;
    }
    let with_another = std::iter::repeat_with(|| {
        let mut both = stack.clone();
        FAULTS.concat()[draws.below(count(FAULTS) as usize)](&mut both, &mut draws);
        both
    });
    // The first one's figures are those of its page.
    let keeps_its_page = |both: &Stack| both.page == stack.page && both.shrink == stack.shrink;
    let mut choices = with_another.take(30).filter(keeps_its_page);
    choices.find(can_all_be_seen).unwrap_or(stack.clone())
}

fn can_all_be_seen(stack: &Stack) -> bool {
    let mut pairs = stack.quirks.iter().flat_map(|one| {
        let others = stack.quirks.iter().filter(|other| !Arc::ptr_eq(one, other));
        others.filter_map(move |other| Some((one, other.code()?)))
    });
    pairs.all(|(one, code)| one.code() != Some(code) && !one.hides(code))
}

/// Each fault is named with its figures, and nothing else is but what follows from one.
fn is_diagnosed(stack: &Stack, check: &Check) -> bool {
    let made = BTreeSet::from_iter(stack.quirks.iter().filter_map(|quirk| quirk.code()));
    let clicks_miss = [
        "click_scale",
        "click_offset",
        "clicks_scatter",
        "clicks_lost",
    ];
    let misses_clicks = clicks_miss.iter().any(|code| made.contains(code));
    // These two are excused only by clicks that land.
    let follows = |kind: &str| misses_clicks && matches!(kind, "bars" | "stretched");
    let is_named = |quirk: &Arc<dyn Quirk>| {
        let is_own = |finding: &&Finding| Some(kind_of(finding)) == quirk.code();
        let mut own = check.findings.iter().filter(is_own);
        let is_told = own.any(|finding| quirk.is_told_by(finding, check, stack));
        quirk.code().is_none() || is_told
    };
    let is_due = |finding: &Finding| made.contains(kind_of(finding)) || follows(finding.code);
    stack.quirks.iter().all(is_named) && faults_in(check).all(is_due)
}

fn said(check: &Check) -> Vec<&String> {
    Vec::from_iter(faults_in(check).map(|finding| &finding.message))
}

fn is_diagnosed_at(seed: u64) -> bool {
    let stack = faulty(seed);
    let (check, strays) = checked(&stack, seed);
    assert!(strays <= 1, "it pressed on after a miss: {stack:?}");
    let is_right = is_diagnosed(&stack, &check);
    if !is_right {
        println!("{seed}: {stack:?}\n  {:?}", said(&check));
    }
    is_right
}

fn is_unmeasured(check: &Check) -> bool {
    faults_in(check).map(kind_of).eq(["clicks_not_measured"])
}

fn filled(stack: &Stack) -> Stack {
    let mut filled = stack.clone();
    filled.surround = [0; 4];
    filled
}

/// What is wrong, if anything.
fn false_alarm(seed: u64) -> Option<String> {
    let stack = drawn(TWINS, seed, &mut Draws::new(seed, "sound stacks"));
    let (mut check, mut strays) = checked(&stack, seed);
    if is_unmeasured(&check) {
        println!("{seed} is not measured until its page fills the screenshot");
        (check, strays) = checked(&filled(&stack), seed);
    }
    // Units that only the agent knows may take the first click off the page. Moves then measure them.
    let has_gone_on = strays == 0 && !check.later_screenshots.is_empty();
    let is_clean = said(&check).is_empty() && (has_gone_on || stack.agent_converts && strays == 1);
    (!is_clean).then(|| format!("{seed}: {stack:?}\n  {strays} strays, {:?}", said(&check)))
}

/// Does what the finding's fix says, with the figures that it gives.
fn follow(finding: &Finding, stack: &mut Stack) {
    let is_cause = |quirk: &Arc<dyn Quirk>| quirk.code() == Some(kind_of(finding));
    match (stack.quirks.iter().position(is_cause), finding.code) {
        (Some(cause), _) => match stack.quirks[cause].remedy(finding) {
            Some(remedy) => stack.quirks.push(remedy),
            None => drop(stack.quirks.remove(cause)),
        },
        (None, "stretched") => stack.shrink[1] = stack.shrink[0],
        (None, _) => stack.surround = [0; 4],
    }
}

fn failed_fix(seed: u64) -> Option<String> {
    let stack = drawn(FAULTS, seed, &mut Draws::new(seed, "fixes"));
    let (before, _) = checked(&stack, seed);
    if !is_diagnosed(&stack, &before) {
        return Some(format!("{seed}: {stack:?}\n  {:?}", said(&before)));
    }
    let known = BTreeSet::from_iter(faults_in(&before).map(kind_of));
    faults_in(&before).find_map(|finding| {
        let mut mended = stack.clone();
        follow(finding, &mut mended);
        let (check, _) = checked(&mended, seed);
        let after = BTreeSet::from_iter(faults_in(&check).map(kind_of));
        let is_mended = !after.contains(kind_of(finding)) && after.is_subset(&known);
        (!is_mended).then(|| {
            format!(
                "{seed}: {mended:?}\n  {} left {:?}",
                finding.fix,
                said(&check)
            )
        })
    })
}

fn assert_none(seeds: std::ops::Range<u64>, wrong: fn(u64) -> Option<String>) {
    let wrong: Vec<String> = seeds.into_par_iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_kind_of_fault_is_named_and_its_fix_makes_it_go_and_brings_no_other() {
    assert_none(0..count(FAULTS), failed_fix);
}

#[test]
fn each_kind_of_sound_stack_gets_no_fault() {
    assert_none(0..count(TWINS), false_alarm);
}

#[test]
fn a_first_click_that_converted_units_take_into_a_toolbar_is_not_measured_and_no_fault() {
    let mut stack = Stack::sound(&mut Draws::new(0, "toolbar"));
    stack.page = "900x400@1".parse().unwrap();
    (stack.surround, stack.shrink) = ([0, 300, 0, 0], [1.0; 2]);
    stack.offered.moves = false;
    stack.add(pointing::Odd::Converted(0.3));
    assert!(faults_in(&checked(&stack, 0).0).any(|it| it.code == "clicks_lost"));

    stack.agent_converts = true;
    let (check, _) = checked(&stack, 0);
    assert!(is_unmeasured(&check), "{:?}", said(&check));
    assert!(
        said(&check)[0].contains("(0, 300) pt"),
        "{:?}",
        said(&check)
    );
    let (check, strays) = checked(&filled(&stack), 0);
    assert_eq!((said(&check), strays), (vec![], 0));
}

#[test]
fn the_report_draws_each_click_on_the_marker_that_it_was_aimed_at() {
    let (check, _) = checked(&Stack::sound(&mut Draws::new(0, "backdrop")), 0);
    let Picture::PageAlone(code, _) = check.backdrop.unwrap().picture else {
        panic!("a device's screenshot is not kept");
    };
    let drawn = inspect(&redrawn(&code, u32::MAX).unwrap().bytes, None).unwrap();
    let frame = Frame::of(&drawn).unwrap();
    let aimed = Vec::from_iter(check.clicks.iter().filter(|click| click.marker.is_some()));
    assert_eq!(aimed.len(), 4);
    for click in aimed {
        let mut markers = drawn.markers.iter();
        let marker = markers.find(|it| Some(&it.label) == click.marker.as_ref());
        let at = frame.on_page(marker.unwrap().at);
        assert!(at.distance(click.intended.unwrap()) < 3.0, "{click:?}");
    }
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_five_hundred_sound_stacks_get_no_fault() {
    assert_none(many_seeds(500), false_alarm);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_nineteen_in_twenty_faulty_stacks_are_diagnosed() {
    let seeds = many_seeds(500).into_par_iter();
    let named = seeds.filter(|&seed| is_diagnosed_at(seed)).count();
    assert_nineteen_in_twenty(named, many_seeds(500), "faulty stacks");
}
