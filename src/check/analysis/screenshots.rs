//! What is wrong with the screenshots that `check` took.

use optotype_base::finding::{Code, Finding, Severity, Stage};
use optotype_chart::observer::Inspection;
use optotype_chart::screen::Screen;

use super::examination::{Examination, Expectations, Look, LookKind};
use crate::device::Abilities;
use crate::device::spoiled::{Mishap, Spoiled};
use crate::stack::image_faults;

pub fn findings(examined: &Examination, expected: &Expectations) -> Vec<Finding> {
    let whole_screen = examined.abilities.whole_screen;
    let mut findings = Vec::new();
    for look in &examined.looks {
        for spoiled in &look.shot.spoiled {
            findings.push(mishap(spoiled, look.kind));
        }
        if let Some(seen) = &look.seen {
            findings.extend(framing(seen, &examined.abilities));
            findings.extend(mislabelled(look, seen));
            findings.extend(wrong_size(seen, expected));
            if !whole_screen
                && let Some(asked) = expected.screen
                && let Some(chart) = &seen.chart
            {
                findings.extend(other_screen(asked, chart.screen));
            }
        }
    }
    findings.extend(size_depends_on_content(examined));
    let hides_chart = |finding: &Finding| matches!(finding.kind, Code::BlankFrame | Code::Sheared);
    if findings.iter().any(hides_chart) {
        findings.retain(|finding| finding.kind != Code::NoChart);
    }
    findings
}

fn mishap(spoiled: &Spoiled, kind: LookKind) -> Finding {
    let finding = spoiled.finding();
    if spoiled.code == Mishap::PicturedOnce && kind == LookKind::Again {
        // It matters only across trials, and no setting of the tool changes it.
        return finding.with_severity(Severity::Note);
    }
    finding
}

fn framing(seen: &Inspection, device: &Abilities) -> Vec<Finding> {
    let mut findings = seen.findings.clone();
    // A few clear pixels, as at a window's corners, hide nothing.
    findings
        .retain(|finding| finding.kind != Code::Transparent || finding.severity != Severity::Note);
    // A whole screen holds more than the page, and only a click can show whether that matters.
    if device.is_desktop {
        for finding in &mut findings {
            if finding.kind == Code::Bars {
                finding.severity = Severity::Note;
                finding.fix = "That is usual for a window. Clicks must allow for it.".into();
            }
        }
    } else if device.whole_screen {
        findings.retain(|finding| finding.kind != Code::Bars);
    }
    findings
}

/// The image is not of the chart, or not of the type, that it is passed off as.
fn mislabelled(look: &Look, seen: &Inspection) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(stale) = image_faults::stale(seen, look.seed) {
        findings.push(stale.finding());
    }
    if let Some(declared) = &look.shot.declared_type {
        findings.extend(image_faults::wrong_media_type(declared, &seen.image));
    }
    findings
}

fn wrong_size(seen: &Inspection, expected: &Expectations) -> Vec<Finding> {
    let image = &seen.image;
    let mut findings = Vec::new();
    if let Some(asked) = &expected.size {
        let chart = seen.chart.as_ref();
        let scale = chart.map_or(1.0, |chart| chart.screen.scale());
        findings.extend(image_faults::over_asked(asked, image.size, scale));
    }
    if let Some(rule) = &expected.rule {
        findings.extend(image_faults::provider_limit(
            rule,
            image.size,
            image.bytes,
            None,
        ));
        findings.extend(image_faults::provider_resizes(rule, image.size));
    }
    findings
}

fn other_screen(asked: Screen, page: Screen) -> Option<Finding> {
    let size_differs = (0..2).any(|axis| (asked.points()[axis] - page.points()[axis]).abs() > 1.0);
    if !size_differs && asked.scale() == page.scale() {
        return None;
    }
    let message = format!(
        "The page was {page}, not the {asked} that --screen gave. \
         All else is measured against the page."
    );
    let fix = "Set the viewport and scale in the server's own flags.";
    Some(Finding::note(
        Code::ScreenNotApplied,
        Stage::Capture,
        message,
        fix,
    ))
}

fn size_depends_on_content(examined: &Examination) -> Option<Finding> {
    let plain_size = examined.look(LookKind::Plain)?.size()?;
    let busy = examined.look(LookKind::Busy)?;
    // A picture that a tool holds back on purpose says nothing about the page's contents.
    let mishaps = &busy.shot.spoiled;
    if mishaps
        .iter()
        .any(|spoiled| spoiled.code != Mishap::ImageLost)
    {
        return None;
    }
    image_faults::sizes_differ([
        ("a plain page", Some(plain_size)),
        ("a busy one", busy.size()),
    ])
}
