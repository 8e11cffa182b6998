//! A run is held to its commit in all that its commands could read.

use super::{RUN, committed_study};
use crate::experiment::confirmatory::{commit, git};
use crate::support::{Ran, Scratch, assert_finds, assert_mentions};

const PASSES: &str = r#"echo '{"passed": true}'"#;

fn with_a_prompt(agent: &str) -> Scratch {
    let scratch = committed_study(6, agent);
    scratch.write("src/prompt.txt", "Be careful.");
    commit(&scratch);
    scratch
}

#[track_caller]
fn assert_prompt_is_named(ran: &Ran) {
    assert_eq!(ran.json["confirmatory"], false);
    assert_finds(&ran.json, "files_changed");
    assert_mentions(&ran.json["findings"], "(src/prompt.txt)");
}

#[test]
fn an_edit_before_the_run_is_warned_of_and_undoing_it_later_mends_nothing() {
    let scratch = with_a_prompt(PASSES);
    scratch.write("src/prompt.txt", "Be quick.");
    git(&scratch, "add .");
    let ran = scratch.run(RUN);
    assert_eq!(ran.stderr.matches("src/prompt.txt").count(), 1);
    assert_prompt_is_named(&ran);
    git(&scratch, "reset --hard");
    assert_prompt_is_named(&scratch.run("experiment verdict run"));
}

#[test]
fn an_edit_between_starts_counts_even_if_it_is_committed() {
    let scratch = with_a_prompt(PASSES);
    scratch.expect(3, &format!("{RUN} --max-calls 2"));
    scratch.write("src/prompt.txt", "Be quick.");
    commit(&scratch);
    let resumed = scratch.run(RUN);
    assert_mentions(&resumed.stderr, "src/prompt.txt");
    assert_prompt_is_named(&resumed);
}

#[test]
fn an_edit_during_the_run_counts_even_if_it_is_undone_before_the_end() {
    let scratch = with_a_prompt(&format!(
        "[ $2 = 512 ] && [ ! -e edited ] && touch edited && rm ../src/prompt.txt \
         || printf 'Be careful.' > ../src/prompt.txt\n{PASSES}"
    ));
    let ran = scratch.run(RUN);
    assert_eq!(scratch.read("src/prompt.txt"), "Be careful.");
    assert_prompt_is_named(&ran);
}

#[test]
fn our_own_files_a_comment_in_the_plan_and_edits_after_the_end_do_not_count() {
    let scratch = with_a_prompt(PASSES);
    scratch.expect(3, &format!("{RUN} --max-calls 2"));
    commit(&scratch);
    scratch.edit("study/plan.toml", "hypothesis", "# Why.\nhypothesis");
    scratch.write("untracked.txt", "");
    assert_eq!(scratch.expect(0, RUN)["confirmatory"], true);
    scratch.write("src/prompt.txt", "Be quick.");
    assert_eq!(scratch.expect(0, RUN)["confirmatory"], true);
}

#[test]
fn a_trial_that_git_cannot_vouch_for_is_not_taken_to_be_clean() {
    let scratch = with_a_prompt(&format!(
        "if [ -e ../.git/HEAD ] && [ ! -e hidden ]; then mv ../.git/HEAD hidden; \
         elif [ ! -e ../.git/HEAD ]; then cp hidden ../.git/HEAD; fi\n{PASSES}"
    ));
    let result = scratch.expect(0, RUN);
    assert_eq!(result["confirmatory"], false);
    assert_mentions(&result["findings"], "git could not compare them");
}
