//! What `listen` prints for each request and click.

use crate::listen::Event;
use crate::report::summary::Summary;
use crate::report::words::count;

pub fn text(event: &Event) -> String {
    let mut summary = Summary::default();
    match event {
        Event::Request { number, api, model, images, answer, .. } => {
            let title = format!(
                "Request {number} ({api}, {}): {}",
                model.as_deref().unwrap_or("no model"),
                count(images.len(), "image")
            );
            let rows = images.iter().map(|image| match &image.image {
                Some(info) => vec![
                    info.size.to_string(),
                    info.encoding(),
                    format!("{:.0}", info.bytes as f64 / 1000.0),
                    image
                        .chart
                        .as_ref()
                        .map_or("none".into(), |chart| format!("{}, drawn at {}", chart.seed, chart.size)),
                ],
                None => vec!["not read".into()],
            });
            if images.is_empty() {
                summary.text(title);
            } else {
                summary.table(title, &["size", "as", "kB", "chart"], rows);
            }
            summary.text(format!("Answered: {answer:.200}"));
        }
        Event::Click { marker, intended, landed, miss_pt, .. } => summary.text(format!(
            "Click on marker {marker}: intended ({:.0}, {:.0}), landed ({:.0}, {:.0}), {miss_pt:.1} pt away",
            intended.x, intended.y, landed.x, landed.y
        )),
    }
    summary.findings(event.findings());
    summary.terminal().replace("\n\n", "\n") + "\n"
}
