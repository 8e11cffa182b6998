//! What is wrong with the screenshots that `check` took.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_chart::observer::Inspection;
use optotype_chart::observer::findings::{Bars, BlankFrame, NoChart, Sheared};
use optotype_chart::screen::Screen;
use optotype_image::Transparent;

use super::examination::{Examination, Expectations, Look, LookKind};
use crate::device::Abilities;
use crate::device::spoiled::{Mishap, Spoiled};
use crate::stack::image_faults;

finding! {
    /// The page had another size or scale than `--screen` gave. A server that starts its own
    /// browser takes those from its own flags. All else is measured against the page as it was.
    ScreenNotApplied(asked: Screen, page: Screen) = "screen_not_applied", Note at Capture;
    message(
        "The page was {page}, not the {asked} that --screen gave. \
         All else is measured against the page."
    );
    fix("Set the viewport and scale in the server's own flags.");
}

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
    let hides_chart = |finding: &Finding| matches!(finding.code, BlankFrame::CODE | Sheared::CODE);
    if findings.iter().any(hides_chart) {
        findings.retain(|finding| finding.code != NoChart::CODE);
    }
    findings
}

fn mishap(spoiled: &Spoiled, kind: LookKind) -> Finding {
    let mut finding = spoiled.finding();
    if spoiled.code == Mishap::PicturedOnce && kind == LookKind::Again {
        // It matters only across trials, and no setting of the tool changes it.
        finding.severity = Severity::Note;
    }
    finding
}

fn framing(seen: &Inspection, device: &Abilities) -> Vec<Finding> {
    let mut findings = seen.findings.clone();
    // A few clear pixels, as at a window's corners, hide nothing.
    findings
        .retain(|finding| finding.code != Transparent::CODE || finding.severity != Severity::Note);
    // A whole screen holds more than the page, and only a click can show whether that matters.
    if device.is_desktop {
        for finding in &mut findings {
            if finding.code == Bars::CODE {
                finding.severity = Severity::Note;
                finding.fix = "That is usual for a window. Clicks must allow for it.".into();
            }
        }
    } else if device.whole_screen {
        findings.retain(|finding| finding.code != Bars::CODE);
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
    (size_differs || asked.scale() != page.scale()).then(|| ScreenNotApplied(asked, page).raise())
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
