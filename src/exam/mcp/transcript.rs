//! The part of the page that has every chart beside its reply.

use maud::{Markup, html};
use optotype_base::error::Result;

use super::receipt::{Receipt, scored};
use super::rows::{Purpose, Row};
use crate::render::table::{self, Cell};
use crate::render::words::count;
use crate::stack::scoring::Outcome;
use crate::store::RunFolder;

pub fn transcript(folder: &RunFolder, rows: &[Row], receipts: &[Receipt]) -> Result<Markup> {
    Ok(html! {
        @for (row, &receipt) in rows.iter().zip(receipts) {
            @let unscored = why_unscored(receipt);
            h3 { "Question " (row.number) ": " (aim(row.ask.purpose)) ", sent at " (row.sent) }
            @if let Some(reason) = &unscored { p.bad { "Not scored: " (reason) "." } }
            div.row {
                img.shot src=(folder.image(&row.image)?.data_url()) alt="The chart that was sent"
                    style="max-height:22em";
                @if unscored.is_none() && row.ask.purpose != Purpose::Pointing { (strings(row)) }
                div { small.quiet { "Reply" } pre { (row.reply) } }
            }
        }
    })
}

fn aim(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Arrival => "whether images arrive",
        Purpose::Pointing => "pointing",
        Purpose::Control => "the check for outside help",
        Purpose::Ladder => "the smallest text",
        Purpose::Edge => "reading at one edge",
    }
}

fn why_unscored(receipt: Receipt) -> Option<String> {
    Some(match receipt {
        Receipt::Answered => return None,
        Receipt::Late(turns) => format!("it is about the image of {} before", count(turns, "turn")),
        Receipt::NoImage => "it says that no image came".into(),
        Receipt::AsText => "it says that the image came as text".into(),
        Receipt::Unrelated => "it has none of the chart's numbers".into(),
        Receipt::Unusable => "it is no attempt at the question".into(),
    })
}

fn strings(row: &Row) -> Markup {
    let rows = scored(row, &row.reply).into_iter().map(|string| {
        let (look, was_read) = match string.outcome {
            Outcome::Correct => ("good", "yes"),
            _ => ("bad", "no"),
        };
        vec![
            Cell::text(&format!("{} pt", string.pt)),
            Cell::text(&string.truth),
            Cell::styled(was_read, html! { span.(look) { (was_read) } }),
        ]
    });
    table::html(&["Size", "Shown", "Read"], &Vec::from_iter(rows))
}
