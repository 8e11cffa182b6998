//! What `loops` prints.

use super::count::Loops;
use crate::render::output::{Output, Status};
use crate::render::words::count;

const MOST_TORN_SHOWN: usize = 20;

pub fn output(loops: &Loops) -> Output {
    let repeats = repeats_among_actions(loops);
    let mut text = if loops.upper_bound {
        format!(
            "At most {repeats} were unchanged repeats. \
             This is an upper bound: the log does not say whether the screen changed."
        )
    } else {
        let trials = count(loops.trials, "trial");
        format!("{repeats} were unchanged repeats, in {trials}.")
    };
    if loops.torn > 0 {
        text += &format!("\n{}", torn_lines(loops));
    }
    Output::new(loops, text, Status::Clean)
}

fn repeats_among_actions(loops: &Loops) -> String {
    let counts = format!("{} of {} taps and types", loops.repeats, loops.actions);
    if loops.actions == 0 {
        return counts;
    }
    let percent = 100.0 * loops.repeats as f64 / loops.actions as f64;
    format!("{counts} ({percent:.1}%)")
}

fn torn_lines(loops: &Loops) -> String {
    let shown = loops.torn_lines.iter().take(MOST_TORN_SHOWN);
    let mut numbers: Vec<String> = shown.map(u64::to_string).collect();
    if loops.torn > MOST_TORN_SHOWN {
        numbers.push("...".into());
    }
    let lines = count(loops.torn, "torn line");
    format!("{lines} left out: {}", numbers.join(", "))
}
