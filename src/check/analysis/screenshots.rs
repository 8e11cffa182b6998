//! What is wrong with the screenshots that `check` took.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_chart::observer::Inspection;
use optotype_chart::observer::findings::{Bars, BlankFrame, NoChart, Sheared};
use optotype_chart::screen::Screen;
use optotype_image::Transparent;

use super::examination::{Examination, Expectations, Look, LookKind};
use crate::device::spoiled::{Mishap, Spoiled};
use crate::device::{Abilities, Screenshot};
use crate::stack::actions::findings::NeverResized;
use crate::stack::payload::{files, limits, stray};
use crate::stack::{frames, image_faults};

finding! {
    /// The page had another size or scale than `--screen` gave. A server that starts its own
    /// browser takes those from its own flags. All else is measured against the page as it was.
    ScreenNotApplied(asked: Screen, page: Screen) = "screen_not_applied", Note at Capture;
    message(
        "The page was {page}, not the {asked} that --screen gave. \
         All else is measured against the page."
    );
    fix("Set the viewport and scale in the server's own flags.");

    StaleAfterAction(when: LookKind, expected: u64, seen: u64) = "stale_frame", Fault at Capture;
    message("The frame is fresh after a load, and stale {when}: expected chart {expected}, got {seen}.");
    fix("Capture a new frame after each action, once the page has had time to be drawn.");
}

/// Of the pages that do not change.
pub fn findings(examined: &Examination, expected: &Expectations) -> Vec<Finding> {
    let mut findings = Vec::new();
    for look in &examined.looks {
        findings.extend(of_look(look, examined, expected));
        let chart = look.seen.as_ref().and_then(|seen| seen.chart.as_ref());
        if !examined.abilities.whole_screen
            && let Some((asked, chart)) = expected.screen.zip(chart)
        {
            findings.extend(other_screen(asked, chart.screen));
        }
    }
    findings.extend(size_depends_on_content(examined));
    findings
}

pub fn of_look(look: &Look, examined: &Examination, expected: &Expectations) -> Vec<Finding> {
    let mut findings = Vec::new();
    for spoiled in &look.shot.spoiled {
        findings.extend(mishap(spoiled, look));
    }
    if let Some(seen) = &look.seen {
        if !look.is_accounted_for {
            findings.extend(framing(seen, &examined.abilities));
            findings.extend(stale(look));
        }
        if let Some(declared) = &look.shot.declared_type {
            findings.extend(image_faults::wrong_media_type(declared, &seen.image));
        }
        findings.extend(look.against_page.iter().cloned());
        findings.extend(wrong_size(seen, expected));
        findings.extend(of_payload(&look.shot, expected));
    }
    findings
}

fn of_payload(shot: &Screenshot, expected: &Expectations) -> Vec<Finding> {
    let mut findings = shot.copies.clone();
    findings.extend(stray::after_image(&shot.file));
    if let Some(server) = &expected.server {
        let format = files::format_of(&shot.file);
        findings.extend(format.and_then(|format| limits::format_refused(format, server)));
        findings.extend(limits::too_heavy(shot.file.len(), server));
    }
    findings
}

/// Drops what another finding explains.
pub fn keep_causes(findings: &mut Vec<Finding>) {
    let has = |codes: &[&str]| findings.iter().any(|finding| codes.contains(&finding.code));
    let hides_chart = has(&[BlankFrame::CODE, Sheared::CODE]);
    let resize_failed = has(&[NeverResized::CODE]);
    findings.retain(|finding| match finding.code {
        NoChart::CODE => !hides_chart,
        ScreenNotApplied::CODE => !resize_failed,
        _ => true,
    });
    frames::keep_causes(findings);
}

fn mishap(spoiled: &Spoiled, look: &Look) -> Option<Finding> {
    let mut finding = spoiled.finding();
    let is_in_words = look.shot.file.is_empty() && !look.shot.said.trim().is_empty();
    match (spoiled.code, look.kind) {
        // Saying that the screen has not changed saves an image.
        (Mishap::ImageLost, LookKind::Again) if is_in_words => return None,
        // It matters only across trials, and no setting of the tool changes it.
        (Mishap::PicturedOnce, LookKind::Again) => finding.severity = Severity::Note,
        // The second look at one screen was ours.
        (Mishap::PicturedOnce, LookKind::AfterScroll | LookKind::AfterResize) => return None,
        _ => {}
    }
    Some(finding)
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

fn stale(look: &Look) -> Option<Finding> {
    let seen = look.seed_seen().filter(|&seed| seed != look.seed)?;
    Some(match look.kind {
        LookKind::AfterClick | LookKind::AfterScroll | LookKind::AfterResize => {
            StaleAfterAction(look.kind, look.seed, seen).raise()
        }
        _ => Spoiled::stale(look.seed, seen).finding(),
    })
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
