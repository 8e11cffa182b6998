//! Holds an experiment's rows against its logs of trials and of calls.

use std::collections::BTreeMap;

use optotype_base::finding::{Finding, finding};

use crate::agent::rows::episodes::{BegunTrial, Ending, TrialRow, final_try};
use crate::agent::rows::trial::Outcome;
use crate::experiment::stored::StoredExperiment;

const MOST_TRIALS_NAMED: usize = 3;
const RESTORE: &str = "Restore the run folder from a copy made before it was edited.";

finding! {
    /// The logs show trials that have no row, so the run is not confirmatory. A kill, a spent budget
    /// and a retry do not cause this. Restore the run folder from a copy.
    RowsMissing(trials: String) = "rows_missing", Note at Analysis;
    message("Not confirmatory: the logs show trials that have no row ({trials}).");
    fix("{RESTORE}");

    /// Trials that had a result were run or recorded again, so the run is not confirmatory. A retry
    /// that the plan allows does not count. Restore the run folder from a copy.
    RowsRepeated(trials: String) = "rows_repeated", Note at Analysis;
    message("Not confirmatory: trials that had a result were run or recorded again ({trials}).");
    fix("{RESTORE}");

    /// Rows differ from the logs of their trials and calls, so the run is not confirmatory. Restore
    /// the run folder from a copy.
    RowsDisagree(trials: String) = "rows_disagree", Note at Analysis;
    message("Not confirmatory: rows differ from the logs of their trials and calls ({trials}).");
    fix("{RESTORE}");
}

/// All that a folder holds about one task, repeat and arm.
#[derive(Default)]
struct Account<'a> {
    rows: Vec<&'a TrialRow>,
    begun: Vec<&'a BegunTrial>,
    calls_sent: usize,
    calls_ended: usize,
    calls_answered: usize,
}

/// A finding for each kind of disagreement. What a kill, a halt or a retry leaves is none.
pub fn audit_rows(run: &StoredExperiment) -> Vec<Finding> {
    let accounts = accounts_by_label(run);
    let retries = run.setup.frozen.plan.incomplete_pairs.retries();
    let (mut missing, mut repeated, mut altered) = (Vec::new(), Vec::new(), Vec::new());
    for (label, account) in &accounts {
        let lacks_a_row = account.lacks_a_row();
        let is_repeated = account.is_repeated(retries);
        if lacks_a_row {
            missing.push(label.as_str());
        }
        if is_repeated {
            repeated.push(label.as_str());
        }
        if !lacks_a_row && !is_repeated && !account.agrees_with_logs() {
            altered.push(label.as_str());
        }
    }
    let findings = [
        listed(&missing).map(|trials| RowsMissing(trials).raise()),
        listed(&repeated).map(|trials| RowsRepeated(trials).raise()),
        listed(&altered).map(|trials| RowsDisagree(trials).raise()),
    ];
    findings.into_iter().flatten().collect()
}

fn accounts_by_label(run: &StoredExperiment) -> BTreeMap<String, Account<'_>> {
    let mut accounts = BTreeMap::<String, Account<'_>>::new();
    for row in &run.episodes.rows {
        let account = accounts.entry(row.slot().label()).or_default();
        account.rows.push(row);
    }
    for trial in &run.episodes.begun {
        let account = accounts.entry(trial.slot().label()).or_default();
        account.begun.push(trial);
    }
    for sent in &run.sent {
        accounts.entry(sent.trial.clone()).or_default().calls_sent += 1;
    }
    for call in &run.calls {
        let account = accounts.entry(call.trial.clone()).or_default();
        account.calls_ended += 1;
        account.calls_answered += usize::from(call.error.is_none());
    }
    accounts
}

impl<'a> Account<'a> {
    /// Each trial that was begun, with its row. One that was cut off may have none.
    fn begun_with_rows(&self) -> impl Iterator<Item = (&'a BegunTrial, Option<&'a TrialRow>)> {
        let mut rows = self.rows.iter().copied().peekable();
        let begun = self.begun.iter().copied();
        begun.map(move |trial| (trial, rows.next_if(|row| row.start == trial.start)))
    }

    fn replies(&self) -> usize {
        let replies = self.rows.iter().flat_map(|row| row.trial.replies());
        replies.count()
    }

    fn cut_off(&self) -> usize {
        let begun = self.begun_with_rows();
        begun
            .filter(|(trial, row)| trial.ending.is_none() && row.is_none())
            .count()
    }

    fn lacks_a_row(&self) -> bool {
        let mut begun = self.begun_with_rows();
        let ended_with_none = begun.any(|(trial, row)| trial.ending.is_some() && row.is_none());
        let has_stray_answers = self.calls_answered > self.replies() && self.cut_off() == 0;
        ended_with_none || has_stray_answers
    }

    fn is_repeated(&self, retries: usize) -> bool {
        let goes_on_after_settling = |endings: Vec<Ending>| {
            let settling = final_try(endings.iter().copied(), retries);
            settling.is_some_and(|index| index + 1 < endings.len())
        };
        let in_rows = self.rows.iter().map(|row| row.ending());
        let in_log = self.begun.iter().filter_map(|trial| trial.ending);
        goes_on_after_settling(in_rows.collect()) || goes_on_after_settling(in_log.collect())
    }

    fn agrees_with_logs(&self) -> bool {
        let rows_as_logged = self.begun_with_rows().filter(|(trial, row)| {
            row.is_some_and(|row| trial.ending.is_none_or(|logged| logged == row.ending()))
        });
        // A trial that is cut off, or halted by a full disk, may leave one request with no end.
        let stopped = self.begun.iter();
        let stopped =
            stopped.filter(|trial| trial.ending.is_none_or(|it| it.outcome == Outcome::Halted));
        let possibly_sent = self.calls_ended..=self.calls_ended + stopped.count();
        rows_as_logged.count() == self.rows.len()
            && self.replies() <= self.calls_answered
            && possibly_sent.contains(&self.calls_sent)
    }
}

fn listed(labels: &[&str]) -> Option<String> {
    if labels.is_empty() {
        return None;
    }
    let (named, others) = labels.split_at(labels.len().min(MOST_TRIALS_NAMED));
    let mut named = named.join("; ");
    if !others.is_empty() {
        named += &format!("; and {} more", others.len());
    }
    Some(named)
}
