//! Findings about a user's own pages and labelled screenshots.

use optotype_base::finding::{Finding, Severity, finding};

use super::coordinates::UnitsChange;
use super::pixel_cap::large_images_shrunk;
use crate::calibrate::analysis::hits::scored_items;
use crate::calibrate::analysis::pending::is_complete;
use crate::calibrate::analysis::pixel_cap::{LEAD, PixelCap};
use crate::calibrate::analysis::setting::Setting;
use crate::calibrate::rows::item::{PointForm, Truth};
use crate::calibrate::rows::{Measure, Run};
use crate::stack::pointing::{Convention, Order};
use crate::stack::pointing_fit::{FEWEST_POINTS, explains_misses};

/// A model that hits fewer than this at every setting is not pointing.
const LEAST_SHARE: f64 = 0.1;
/// Another convention must bring twice the hits, and this many more.
const LEAST_MORE_HITS: usize = 4;

finding! {
    /// One of the `--pages` was left out, for the reason given. Check that it loads and shows text.
    /// For a page whose content comes late, give `--wait-for`.
    PageSkipped<'a>(page: &'a str, reason: &'a str) = "page_skipped", Note at Capture;
    message("{page} was left out: {reason}.");
    fix("Check that it loads and shows text. If its content comes late, give --wait-for.");

    /// The pages have nothing of the kinds that `--measure` names. Add `reading`, or give pages with
    /// named links, buttons and switches.
    NothingToAsk = "nothing_to_ask", Inconclusive at Analysis;
    message("The pages have nothing of the kinds that --measure names, so nothing was asked.");
    fix("Add reading to --measure, or give pages with named links, buttons and switches.");

    /// Clicks on your pages or screenshots are in other units, or another order, than was asked.
    /// Read that way, at least twice as many hit. Run again with that `--convention` and `--order`.
    pub OtherConvention(asked: PointForm, hits: usize, best: PointForm, most: usize, clicks: usize)
        = "other_convention", Fault at Model;
    let PointForm { convention, order } = best;
    message("The model does not answer in {} {}: {hits} of {clicks} clicks hit, and {most} would \
             if they were read as {convention} {order}.", asked.convention, asked.order);
    fix("Run again with --convention {convention} --order {order}.");

    HardlyHits(hits: usize, clicks: usize) = "cannot_point", Fault | Note at Model;
    message("The model hit {hits} of {clicks} targets, and under a tenth at every setting.");
    fix("Read its replies in the report. `calibrate` on charts shows whether it can point at \
         all, and in what units. For labels, check --bbox.");
}

pub fn of_pages(run: &Run, settings: &[Setting]) -> Vec<Finding> {
    let (Some(census), Some(pages)) = (&run.census, &run.setup.pages) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for skipped in &census.skipped {
        findings.push(PageSkipped(&skipped.page, &skipped.reason).raise());
    }
    for page in &census.measured {
        findings.extend(page.troubles.iter().map(|it| it.finding(&page.page)));
    }
    let was_answered = settings.iter().any(|setting| setting.calls.answered > 0);
    if !pages.measures.is_empty() && !was_answered && is_complete(run) {
        findings.push(NothingToAsk.raise());
    }
    findings
}

/// Whether each click hit, of those at a setting whose target is there.
fn hits_read_as(run: &Run, setting: &Setting, form: PointForm) -> Vec<bool> {
    let mut scored = scored_items(run, setting.index, Measure::Pointing, form);
    scored.retain(|it| it.item.truth != Truth::Absent);
    scored.iter().map(|it| it.is_hit()).collect()
}

fn count_hits(clicks: &[bool]) -> usize {
    clicks.iter().filter(|&&is_hit| is_hit).count()
}

/// Clicks that say nothing of the settings, since they are in other units, are on a shrunken
/// image, or hit next to nothing.
pub fn misplaced_clicks(run: &Run, settings: &[Setting]) -> Option<Finding> {
    let asked = run.setup.point_form()?;
    let by_setting = |form| Vec::from_iter(settings.iter().map(|it| hits_read_as(run, it, form)));
    let as_asked = by_setting(asked);
    let all_as_asked = as_asked.concat();
    let (clicks, hits) = (all_as_asked.len(), count_hits(&all_as_asked));

    let forms = Convention::UNITS
        .map(|convention| [Order::Xy, Order::Yx].map(|order| PointForm { convention, order }));
    // Of equals the last is taken, and that should be the most usual.
    let forms = forms.into_iter().flatten().rev();
    let readings = Vec::from_iter(forms.map(|form| (by_setting(form).concat(), form)));
    let counted = readings
        .iter()
        .map(|(read, form)| (count_hits(read), *form));
    let (most, best) = counted.max_by_key(|&(hits, _)| hits)?;
    let is_other_convention = most >= (2 * hits).max(hits + LEAST_MORE_HITS) && 4 * most >= clicks;
    let (usual, _) = readings
        .iter()
        .rfind(|(read, _)| count_hits(read) == most)?;
    let put_right = |read: &[bool]| {
        read.iter()
            .zip(usual)
            .filter(|&(&now, &was)| now && !was)
            .count()
    };
    let counted = readings.iter().map(|(read, form)| (put_right(read), *form));
    let (others, other) = counted.max_by_key(|&(put_right, _)| put_right)?;
    // On a square image, thousandths look like a cap, and they are the likelier.
    let put_right_by_units = others.max(most - hits);
    if let Some(cap) = PixelCap::of(run)
        && cap.put_right as f64 >= LEAD * put_right_by_units as f64
    {
        return Some(large_images_shrunk(&cap, run, settings));
    }
    if explains_misses(others, clicks - most) {
        let evidence = format!(
            "of {clicks} clicks, {most} hit as {} {}, and {others} more only as {} {}",
            best.convention, best.order, other.convention, other.order
        );
        return Some(UnitsChange(evidence).raise());
    }
    if is_other_convention {
        return Some(OtherConvention(asked, hits, best, most, clicks).raise());
    }

    let is_hopeless = |clicks: &Vec<bool>| {
        let hits = count_hits(clicks);
        hits == 0 || (hits as f64) < LEAST_SHARE * clicks.len() as f64
    };
    if clicks == 0 || !as_asked.iter().all(is_hopeless) {
        return None;
    }
    if clicks < FEWEST_POINTS {
        return Some(HardlyHits(hits, clicks).raise_as(Severity::Note));
    }
    Some(HardlyHits(hits, clicks).raise())
}
