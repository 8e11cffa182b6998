//! An examinee that gives strings which no eye could read.

use optotype_base::finding::{Finding, finding};

use crate::calibrate::rows::{Answer, Run};

/// In a long run, one guess may be right by chance.
const FEWEST_RIGHT: usize = 2;

finding! {
    /// The examinee gave strings that are too small for any eye, so the result is void. It had them
    /// from a program or a file. Start a new session that only looks at the images, and a new run.
    pub OutsideHelp(strings: usize) = "outside_help", Fault at Model;
    message("The examinee gave {strings} strings that are too small for any eye. It had outside \
             help, so the result is void, and none of its answers is scored.");
    fix("Start a new run with a new session of the agent, and let it use only its image viewer.");
}

pub fn outside_help(run: &Run) -> Option<Finding> {
    let answers = run.trials.keys().filter_map(|&trial| run.answer(trial));
    let right: usize = answers.map(unreadable_strings_in).sum();
    (right >= FEWEST_RIGHT).then(|| OutsideHelp(right).raise())
}

fn unreadable_strings_in(answer: Answer<'_>) -> usize {
    let is_given = |string: &&String| answer.reply.text.contains(*string);
    answer.image.unreadable.iter().filter(is_given).count()
}
