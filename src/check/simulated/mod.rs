//! Whole checks of seeded stacks, sound and faulty.

mod faults;
mod stack;

use std::collections::BTreeSet;
use std::time::Duration;

use optotype_base::finding::{Finding, Severity};
use optotype_base::seeded::Draws;
use rayon::prelude::*;

use self::faults::{Fault, KINDS, figures};
use self::stack::{Running, Stack};
use super::analysis::{Check, Expectations};
use super::examiner::Examiner;
use crate::editions::Edition;
use crate::stack::delivery::Delivery;

/// The result, and how many clicks left the page.
fn checked(stack: &Stack, seed: u64) -> (Check, usize) {
    let edition = Edition::newest();
    let examiner = Examiner::new(edition, seed, Delivery::Server, None, Duration::ZERO).unwrap();
    let mut device = Running::of(stack);
    let expected = Expectations {
        screen: None,
        size: None,
        agent_converts: false,
        rule: None,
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

/// Each kind in turn, and a second fault in a third of them.
fn faulty(seed: u64) -> Stack {
    let mut draws = Draws::new(seed, "faulty stacks");
    let mut stack = Stack::sound(&mut draws);
    let first = Fault::drawn(seed as usize % KINDS, stack.page, &mut draws);
    stack.faults.push(first);
    if draws.below(3) == 0 {
        let others =
            std::iter::repeat_with(|| Fault::drawn(draws.below(KINDS), stack.page, &mut draws));
        let second = others.take(30).find(|&other| first.goes_with(other));
        stack.faults.extend(second);
    }
    stack
}

/// Each fault is named with its figures, and nothing else is but what follows from one.
fn is_diagnosed(stack: &Stack, check: &Check) -> bool {
    let made: BTreeSet<&str> = stack.faults.iter().map(|fault| fault.code()).collect();
    let misses_clicks = made.contains("click_scale") || made.contains("click_offset");
    // These two are excused only by clicks that land.
    let follows = |kind: &str| misses_clicks && matches!(kind, "bars" | "stretched");
    let is_named = |fault: &Fault| {
        let mut own = faults_in(check).filter(|finding| kind_of(finding) == fault.code());
        own.any(|finding| fault.is_told_by(finding, check, stack.page, stack.shrink))
    };
    let is_due = |finding: &Finding| made.contains(kind_of(finding)) || follows(finding.code);
    stack.faults.iter().all(is_named) && faults_in(check).all(is_due)
}

fn count_diagnosed(seeds: std::ops::Range<u64>) -> usize {
    let is_right = |&seed: &u64| {
        let stack = faulty(seed);
        let (check, strays) = checked(&stack, seed);
        assert!(strays <= 1, "it clicked on after a miss: {stack:?}");
        let is_right = is_diagnosed(&stack, &check);
        if !is_right {
            let said = Vec::from_iter(faults_in(&check).map(|finding| &finding.message));
            println!("{seed}: {stack:?}\n  {said:?}");
        }
        is_right
    };
    seeds.into_par_iter().filter(is_right).count()
}

fn assert_no_fault(seed: u64) {
    let stack = Stack::sound(&mut Draws::new(seed, "sound stacks"));
    let (check, strays) = checked(&stack, seed);
    let faults = Vec::from_iter(faults_in(&check));
    assert!(
        faults.is_empty() && strays == 0,
        "{seed}: {stack:?}\n{faults:#?}"
    );
    assert_eq!(check.later_screenshots.len(), 2, "{seed}: {stack:?}");
}

/// Does what the finding's fix says, with the figures that it gives.
fn follow(finding: &Finding, stack: &mut Stack) {
    match kind_of(finding) {
        "click_scale" => {
            let factors = figures(r"by (\d+\.\d+)(?: across and (\d+\.\d+))?", &finding.fix);
            stack.correction.0 = [factors[0], factors[factors.len() - 1]];
        }
        "click_offset" => {
            let shift = figures(r"Add \((-?\d+), (-?\d+)\)", &finding.fix);
            stack.correction.1 = [shift[0], shift[1]];
        }
        "stretched" => stack.shrink[1] = stack.shrink[0],
        "bars" => stack.surround = [0; 4],
        // The others name a cause to remove.
        kind => stack.faults.retain(|fault| fault.code() != kind),
    }
}

fn assert_fixes_work(seed: u64) {
    let mut draws = Draws::new(seed, "fixes");
    let mut stack = Stack::sound(&mut draws);
    stack
        .faults
        .push(Fault::drawn(seed as usize % KINDS, stack.page, &mut draws));
    let (before, _) = checked(&stack, seed);
    assert!(
        is_diagnosed(&stack, &before),
        "{seed}: {stack:?}\n{:#?}",
        before.findings
    );

    let known: BTreeSet<&str> = faults_in(&before).map(kind_of).collect();
    for finding in faults_in(&before) {
        let mut mended = stack.clone();
        follow(finding, &mut mended);
        let after: BTreeSet<&str> = faults_in(&checked(&mended, seed).0).map(kind_of).collect();
        let is_mended = !after.contains(kind_of(finding)) && after.is_subset(&known);
        assert!(is_mended, "{seed}: {mended:?}\n{finding:?} left {after:?}");
    }
}

#[test]
fn each_kind_of_fault_is_named_and_its_fix_makes_it_go_and_brings_no_other() {
    (0..KINDS as u64)
        .into_par_iter()
        .for_each(assert_fixes_work);
}

#[test]
fn a_few_sound_stacks_get_no_fault() {
    (0..4).into_par_iter().for_each(assert_no_fault);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_five_hundred_sound_stacks_get_no_fault() {
    (1000..1500).into_par_iter().for_each(assert_no_fault);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_nineteen_in_twenty_faulty_stacks_are_diagnosed() {
    let seeds = 1000..1500;
    let with_two = seeds.clone().filter(|&seed| faulty(seed).faults.len() == 2);
    let diagnosed = count_diagnosed(seeds);
    println!(
        "{diagnosed} of 500 are diagnosed; {} have two faults",
        with_two.count()
    );
    assert!(diagnosed >= 475);
}
