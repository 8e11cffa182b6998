//! Servers with random faults, and sound ones in front of imperfect readers.

use optotype_base::seeded::Draws;
use rayon::prelude::*;

use super::server::{Counting, Fault, Habit, SOUND, Stack};
use super::{calibrate, faults};
use crate::simulation::{assert_nineteen_in_twenty, many_seeds};
use crate::support::string;

/// Each fault, its code, and the words that name it.
const KINDS: [(Fault, &str, &str); 9] = [
    (Fault::KeepsFirstImage, "image_unseen", "the newest image"),
    (Fault::KeepsLastImage, "image_unseen", "an earlier turn's"),
    (Fault::DropsLaterImages, "image_unseen", "in a later turn"),
    (Fault::KeepsFirstOfAMessage, "image_unseen", "the second of"),
    (Fault::FusesIntoFirst, "adjacent_images_fused", "only one"),
    (Fault::FusesIntoSecond, "adjacent_images_fused", "only one"),
    (Fault::Blends, "adjacent_images_fused", "only one"),
    (
        Fault::RefusesSecondImage(400),
        "conversation_fails",
        "a second image",
    ),
    (
        Fault::RefusesSecondTurn(500),
        "conversation_fails",
        "a second turn",
    ),
];

pub fn pick<T: Copy>(draws: &mut Draws, choices: &[T]) -> T {
    choices[draws.below(choices.len())]
}

fn imperfect(seed: u64, draws: &mut Draws) -> Stack {
    Stack {
        image_tokens: 64 + draws.below(2000),
        hidden_tokens: pick(draws, &[0, 0, 1500]),
        lapses: pick(draws, &[0.0, 0.0, 0.05]),
        missed_strings: draws.between(0.0, 0.3),
        errors: pick(draws, &[0.0, 0.0, 0.1]),
        seed,
        ..SOUND
    }
}

fn sound(seed: u64) -> Stack {
    use Counting::{Absent, Constant, FewerTiles, Honest};
    use Habit::{Every, First, FirstWithText, Last, LastWithText, LostInAHistory, LostWithTwo};
    let draws = &mut Draws::new(seed, "sound server");
    let habits = [
        Every,
        FirstWithText,
        LastWithText,
        First,
        Last,
        LostWithTwo,
        LostInAHistory,
    ];
    let habit = pick(draws, &habits);
    // With no count, nothing could tell such a model from a server that drops the second image.
    let counting = match habit {
        First => Honest,
        _ => pick(draws, &[Honest, Honest, Absent, Constant, FewerTiles]),
    };
    Stack {
        habit,
        counting,
        lapses: pick(draws, &[0.0, 0.1, 0.25]),
        missed_strings: draws.between(0.0, 0.6),
        ..imperfect(seed, draws)
    }
}

fn is_faulted(seed: u64) -> bool {
    let stack = sound(seed);
    let result = calibrate(stack, "").json;
    let found = faults(&result);
    if !found.is_empty() {
        eprintln!("{stack:?}\n{found:?}");
    }
    assert!(result["conversation"].is_object(), "{stack:?}\n{result}");
    !found.is_empty()
}

/// Whether the fault is named, and nothing else is. Each fix that it prints must then work.
fn is_named_and_mended(seed: u64) -> bool {
    let draws = &mut Draws::new(seed, "faulty server");
    let (fault, code, words) = KINDS[seed as usize % KINDS.len()];
    // Only the count tells these from a model's own habits.
    let counting = match fault {
        Fault::KeepsLastImage | Fault::Blends => Counting::Honest,
        _ => pick(draws, &[Counting::Honest, Counting::Absent]),
    };
    let habits = [Habit::Every, Habit::FirstWithText, Habit::LastWithText];
    let stack = Stack {
        fault,
        counting,
        habit: pick(draws, &habits),
        ..imperfect(seed, draws)
    };
    let result = calibrate(stack, "").json;
    let found = faults(&result);
    let named = match found[..] {
        [only] if only["code"] == code && string(&only["message"]).contains(words) => only,
        _ => {
            eprintln!("{stack:?}\n{found:?} {}", result["conversation"]);
            return false;
        }
    };
    let fix = string(&named["fix"]);
    let spaced = Stack {
        spaces_images: true,
        ..stack
    };
    let mut fixes = vec![(stack.with(Fault::None), String::new())];
    for (words, mended, flags) in [
        ("--keep-images 1", stack, "--keep-images 1".to_owned()),
        ("--allow", stack, format!("--allow {code}")),
        ("text between", spaced, String::new()),
    ] {
        fixes.extend(fix.contains(words).then_some((mended, flags)));
    }
    for (mended, flags) in fixes {
        let ran = calibrate(mended, &flags);
        assert_eq!(
            ran.status, 0,
            "{mended:?} {flags}\n{}",
            ran.json["findings"]
        );
    }
    true
}

#[test]
fn each_kind_of_faulty_server_is_named_and_its_fixes_work() {
    assert!((0..KINDS.len() as u64).all(is_named_and_mended));
}

#[test]
fn sound_servers_with_imperfect_readers_are_not_faulted() {
    assert!(!(0..12).any(is_faulted));
}

#[test]
#[ignore = "runs calibrate a thousand times"]
fn acceptance_of_200_faulty_and_500_sound_servers() {
    let seeds = |count| many_seeds(count).into_par_iter();
    let named = seeds(200).filter(|&it| is_named_and_mended(it)).count();
    assert_nineteen_in_twenty(named, many_seeds(200), "faulty servers");
    assert_eq!(seeds(500).filter(|&it| is_faulted(it)).count(), 0);
}
