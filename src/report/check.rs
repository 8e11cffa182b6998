//! What `check` prints.

use optotype_base::geom::Point;

use crate::analysis::check::{Check, Compared, Shot};
use crate::analysis::clicks::Click;
use crate::report::summary::Summary;
use crate::report::{Output, Status};

fn place<S>(point: Option<Point<S>>, otherwise: &str) -> String {
    point.map_or(otherwise.into(), |point| {
        format!("({:.0}, {:.0})", point.x, point.y)
    })
}

pub fn output(check: &Check) -> Output {
    let mut summary = Summary::default();
    summary.text(format!(
        "{}{}",
        check.device,
        check
            .page
            .map(|page| format!(", with a page of {page}"))
            .unwrap_or_default()
    ));
    let shot = |shot: &Shot| {
        let Some(image) = &shot.image else {
            return vec![shot.name.to_string(), "no image".into()];
        };
        vec![
            shot.name.to_string(),
            image.size.to_string(),
            image.encoding(),
            format!("{:.0}", image.bytes as f64 / 1000.0),
            format!(
                "{} / {}",
                shot.seed_shown,
                shot.seed_seen
                    .map_or("none".into(), |seed| seed.to_string())
            ),
            shot.markers.to_string(),
        ]
    };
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
        check.screenshots.iter().map(shot),
    );
    let claim = |claim: &Compared| {
        vec![
            claim.what.into(),
            claim.source.clone(),
            claim.claimed.clone(),
            claim.measured.clone().unwrap_or("not measured".into()),
        ]
    };
    summary.table(
        "",
        &["size of", "source", "claimed", "measured"],
        check.claims.iter().map(claim),
    );
    let click = |click: &Click| {
        let how = if click.converted {
            ", converted to stay on the page"
        } else {
            ""
        };
        let target = click
            .marker
            .as_ref()
            .map_or("probe".into(), |label| format!("marker {label}{how}"));
        vec![
            target,
            place(Some(click.sent), ""),
            place(click.intended, "-"),
            place(click.landed, "nowhere"),
        ]
    };
    summary.table(
        "",
        &["click", "sent", "intended, pt", "landed, pt"],
        check.clicks.iter().map(click),
    );
    summary.text(match check.round_trip {
        Some([x, y]) => {
            format!("Round trip: {x:.3} across and {y:.3} down (landed / intended, for an unconverted click).")
        }
        None if check.clicks.is_empty() && check.page.is_some() => {
            "There is no coordinate click, so only delivery was checked.".into()
        }
        None => "The round trip was not measured.".into(),
    });
    summary.findings(&check.findings);
    let status = Status::of(&check.findings);
    if status == Status::Clean {
        summary.text("No fault was found.");
    }
    Output::new(check, summary.terminal(), status)
}
