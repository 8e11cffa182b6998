//! Gathers each setting's findings, and says where each one holds.

use optotype_base::finding::Finding;

use super::{coordinates, images, replies};
use crate::calibrate::analysis::provider_rule::ProviderRule;
use crate::calibrate::analysis::setting::Setting;
use crate::calibrate::rows::Run;

/// A finding that is the same at several settings is given once.
pub fn by_setting(
    run: &Run,
    settings: &[Setting],
    rule: Option<&ProviderRule>,
    replies_count: bool,
) -> Vec<Finding> {
    let mut gathered: Vec<Placed> = Vec::new();
    for setting in settings {
        for finding in of_setting(run, setting, rule, replies_count) {
            let place = setting.path.to_string();
            match gathered.iter_mut().find(|seen| seen.finding == finding) {
                Some(seen) => seen.places.push(place),
                None => gathered.push(Placed {
                    finding,
                    places: vec![place],
                }),
            }
        }
    }
    gathered
        .into_iter()
        .map(|placed| placed.into_finding(settings.len()))
        .collect()
}

fn of_setting(
    run: &Run,
    setting: &Setting,
    rule: Option<&ProviderRule>,
    replies_count: bool,
) -> Vec<Finding> {
    let mut findings = images::altered_by_another_program(run, setting);
    // Such an alteration already explains markers that moved or went missing.
    if findings.is_empty() {
        findings.extend(images::markers_moved(setting).or_else(|| images::markers_lost(setting)));
    }
    findings.extend(images::not_received(run, setting));
    findings.extend(images::over_provider_limit(run, setting));
    if replies_count {
        findings.extend(of_replies(run, setting, rule));
    }
    if run.setup.model.is_hosted()
        && let Some(resize) = setting.provider_resize()
    {
        findings.push(resize.note_for_setting(rule.and_then(ProviderRule::advice)));
    }
    findings
}

fn of_replies(run: &Run, setting: &Setting, rule: Option<&ProviderRule>) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(replies::unusable(setting));
    findings.extend(replies::looping(setting));
    if !run.setup.search && !run.terms.confirm {
        findings.extend(replies::too_few_charts(setting));
    }
    match (&setting.mixed_units, &setting.pointing) {
        (Some(mixed), _) => findings.push(coordinates::in_mixed_units(mixed)),
        (_, Some(pointing)) => findings.extend(coordinates::about(pointing, setting, rule)),
        (_, None) => findings.extend(replies::cannot_point(setting)),
    }
    findings
}

struct Placed {
    finding: Finding,
    places: Vec<String>,
}

impl Placed {
    fn into_finding(self, settings_in_run: usize) -> Finding {
        let is_everywhere = self.places.len() > 1 && self.places.len() == settings_in_run;
        let place = if is_everywhere {
            "every setting".into()
        } else {
            self.places.join(" and ")
        };
        let mut finding = self.finding;
        finding.message = format!("At {place}: {}", without_capital(&finding.message));
        finding
    }
}

fn without_capital(sentence: &str) -> String {
    let (first, rest) = sentence.split_at(sentence.ceil_char_boundary(1));
    first.to_lowercase() + rest
}
