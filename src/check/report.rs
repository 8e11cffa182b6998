//! What `check` prints.

use optotype_base::geom::{Point, Transform};

use super::CheckOptions;
use super::analysis::{Check, Compared, Shot};
use crate::render::subject::Subject;
use crate::render::summary::Summary;
use crate::render::words::{NOT_MEASURED, kilobytes};
use crate::stack::actions::Done;
use crate::stack::clicks::Click;
use crate::stack::report::{Landing, Stack, is_on_target};

pub fn stack(check: &Check, options: &CheckOptions) -> Stack {
    let delivered = check
        .delivered
        .map_or("nothing".into(), |size| size.to_string());
    let clicks = match check.round_trip {
        Some(gains) if is_on_target(gains) => ", and clicks land on their targets",
        Some(_) => ", and clicks were measured",
        None => "; clicks were not measured",
    };
    Stack {
        subject: subject(check, options),
        if_sound: format!("Screenshots arrive as {delivered}{clicks}."),
        figures: figures(check),
        has_image: check.delivered.is_some(),
        has_clicks: check.round_trip.is_some(),
        backdrop: check.backdrop.clone(),
        landings: check
            .clicks
            .iter()
            .filter_map(|click| landing(click, check))
            .collect(),
    }
}

fn subject(check: &Check, options: &CheckOptions) -> Subject {
    let device = &options.device;
    let commands = [
        ("Server", &device.server),
        ("Screenshot", &device.screenshot),
        ("Click", &device.click),
        ("Through", &options.through),
    ];
    let given = commands.map(|(name, command)| Some((name, command.as_ref()?.to_string())));
    Subject {
        command: "check",
        given: given.into_iter().flatten().collect(),
        on: device_and_page(check),
        model: match &options.model {
            Some(name) => format!("none was called; what {name} would see is only predicted"),
            None => "none was called".into(),
        },
    }
}

fn device_and_page(check: &Check) -> String {
    match check.page {
        Some(page) => format!("{}, with a page of {page}", check.device),
        None => check.device.clone(),
    }
}

/// For a click that was converted, where it would have landed if it had not been.
fn landing(click: &Click, check: &Check) -> Option<Landing> {
    let intended = click.intended?;
    let unconverted = check
        .round_trip
        .zip(check.offset_pt)
        .filter(|_| click.converted);
    let predicted =
        unconverted.map(|(gain, offset)| Transform::per_axis(gain, offset).apply(intended));
    Some(Landing {
        intended,
        landed: predicted.or(click.landed)?,
        is_predicted: predicted.is_some(),
        own_chart: None,
    })
}

fn figures(check: &Check) -> Summary {
    let mut summary = Summary::default();
    summary.text(device_and_page(check));
    let screenshots = check.screenshots.iter().chain(&check.later_screenshots);
    summary.table(
        "",
        &[
            "screenshot",
            "delivered",
            "as",
            "kB",
            "chart shown / seen",
            "markers",
        ],
        screenshots.map(screenshot_row),
    );
    summary.table(
        "",
        &["size of", "source", "claimed", "measured"],
        check.claims.iter().map(claim_row),
    );
    summary.table(
        "",
        &["click", "sent", "intended, pt", "landed, pt"],
        check.clicks.iter().map(click_row),
    );
    summary.text(round_trip(check));
    summary.table(
        "",
        &["action", "asked, pt", "happened, pt"],
        check.actions.iter().map(action_row),
    );
    if check.boxes_checked > 0 {
        let count = check.boxes_checked;
        summary.text(format!(
            "The listed boxes of {count} elements were compared with the page's."
        ));
    }
    let acts = check.clicks_checked || !check.actions.is_empty() || !check.not_tried.is_empty();
    for line in left_out(check).filter(|_| acts) {
        summary.text(line);
    }
    summary
}

fn screenshot_row(shot: &Shot) -> Vec<String> {
    let Some(image) = &shot.image else {
        return vec![shot.name.to_string(), "no image".into()];
    };
    let seed_seen = shot
        .seed_seen
        .map_or("none".into(), |seed| seed.to_string());
    vec![
        shot.name.to_string(),
        image.size.to_string(),
        image.encoding(),
        kilobytes(image.bytes as f64),
        format!("{} / {seed_seen}", shot.seed_shown),
        shot.markers.to_string(),
    ]
}

fn claim_row(claim: &Compared) -> Vec<String> {
    vec![
        claim.what.to_string(),
        claim.source.clone(),
        claim.claimed.clone(),
        claim.measured.clone().unwrap_or(NOT_MEASURED.into()),
    ]
}

fn click_row(click: &Click) -> Vec<String> {
    let target = match &click.marker {
        Some(label) if click.converted => format!("marker {label}, converted to stay on the page"),
        Some(label) => format!("marker {label}"),
        None => "probe".into(),
    };
    vec![
        target,
        place(click.sent),
        click.intended.map_or("-".into(), place),
        click.landed.map_or("nowhere".into(), place),
    ]
}

fn action_row(done: &Done) -> Vec<String> {
    vec![
        done.action.into(),
        done.asked.clone(),
        done.happened.clone(),
    ]
}

fn left_out(check: &Check) -> impl Iterator<Item = String> {
    let lists = [
        ("Not offered by the tool", &check.not_offered),
        (
            "Not tried, since it was not known to land on the page",
            &check.not_tried,
        ),
    ];
    let lists = lists.into_iter().filter(|(_, kinds)| !kinds.is_empty());
    lists.map(|(why, kinds)| format!("{why}: {}.", kinds.join(", ")))
}

fn place<S>(point: Point<S>) -> String {
    format!("({:.0}, {:.0})", point.x, point.y)
}

fn round_trip(check: &Check) -> String {
    match check.round_trip {
        Some([x, y]) => format!(
            "Round trip: {x:.3} across and {y:.3} down \
             (landed / intended, for an unconverted click)."
        ),
        None if check.clicks.is_empty() && check.page.is_some() => {
            "There is no coordinate click, so only delivery was checked: the image, and no click."
                .into()
        }
        None => "The round trip was not measured.".into(),
    }
}
