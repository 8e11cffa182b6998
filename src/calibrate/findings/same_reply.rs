//! A server that gives one reply to different images, as a cache that ignores the image does.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::finding::{Finding, finding};

use crate::calibrate::analysis::pointing::points_in;
use crate::calibrate::analysis::replies::{offers_strings, score_reply};
use crate::calibrate::rows::{Answer, Measure, Run};
use crate::stack::scoring::tally;

/// So many strings cannot be right by chance.
const FEWEST_RIGHT: u32 = 2;
/// A model that cannot point gives one place for everything, and that is its own fault.
const FEWEST_PLACES: usize = 3;
/// With no sign that the reply belongs to any of them, two charts may be a coincidence.
const FEWEST_CHARTS_OF_A_CONSTANT: usize = 3;

finding! {
    /// Different charts got the same reply, as from a cache that ignores the image. The model is not
    /// judged. Turn off the cache in the server or gateway.
    pub SameReply(charts: usize) = "same_reply", Fault at Provider;
    message("{charts} different charts got the very same reply, so the replies do not come from \
             the images, and say nothing of how the model reads or points.");
    fix("Look for a cache in the server or a gateway that is keyed by the prompt and not by \
         the image, and turn it off.");
}

pub fn same_reply(run: &Run) -> Option<Finding> {
    // Reading shows it best. If readings follow their images, equal points are the model's own.
    let measure = run.setup.questions.first()?.measure;
    let answers: Vec<Answer<'_>> = run
        .trials
        .keys()
        .filter_map(|&trial| run.answer(trial))
        .filter(|answer| answer.question.measure == measure)
        .collect();
    let mut by_reply: BTreeMap<_, Vec<Answer<'_>>> = BTreeMap::new();
    for &answer in &answers {
        let reply = (&answer.question.prompt, &answer.reply.text);
        by_reply.entry(reply).or_default().push(answer);
    }
    let shared: Vec<&Vec<Answer<'_>>> = by_reply
        .values()
        .filter(|same| charts_in(same) > 1)
        .collect();
    let every_reply_is_shared = shared.len() == by_reply.len();
    let has_one_reply_a_question = every_reply_is_shared && {
        let prompts: BTreeSet<&String> = by_reply.keys().map(|(prompt, _)| *prompt).collect();
        prompts.len() == by_reply.len()
    };

    let alphabet = &run.setup.spec.characters;
    let is_telling = |same: &&&Vec<Answer<'_>>| match measure {
        Measure::Reading => {
            let is_constant =
                has_one_reply_a_question && charts_in(same) >= FEWEST_CHARTS_OF_A_CONSTANT;
            reads_one_of_them(same, alphabet) || (is_constant && offers_strings(same[0], alphabet))
        }
        _ => has_one_reply_a_question && places_in(&answers) >= FEWEST_PLACES,
    };
    let charts = charts_in(shared.iter().find(is_telling)?);
    Some(SameReply(charts).raise())
}

fn charts_in(answers: &[Answer<'_>]) -> usize {
    BTreeSet::from_iter(answers.iter().map(|answer| answer.image.chart)).len()
}

fn reads_one_of_them(answers: &[Answer<'_>], alphabet: &str) -> bool {
    answers
        .iter()
        .any(|&answer| tally(&score_reply(answer, alphabet)).read >= FEWEST_RIGHT)
}

fn places_in(answers: &[Answer<'_>]) -> usize {
    let given = points_in(answers.iter().copied());
    BTreeSet::from_iter(
        given
            .samples
            .iter()
            .map(|sample| sample.said.map(f64::to_bits)),
    )
    .len()
}
