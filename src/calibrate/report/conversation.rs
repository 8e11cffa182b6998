//! What came of asking the model as an agent would.

use maud::{Markup, html};

use crate::calibrate::analysis::conversation::{Conversation, Pair, Verdict, Verdicts};
use crate::calibrate::rows::Run;
use crate::calibrate::rows::conversation::{Layout, ProbeRow};
use crate::render::page;
use crate::render::summary::Summary;
use crate::render::words::count;

const CHART_NAMES: [&str; 2] = ["A", "B"];
const HEADER: [&str; 6] = [
    "call",
    "asked",
    "images",
    "strings of A",
    "strings of B",
    "input tokens",
];

pub fn sentence(verdicts: &Verdicts) -> String {
    let [history, adjacent] = [&verdicts.history, &verdicts.adjacent].map(outcome);
    let calls = match verdicts.calls {
        0 => String::new(),
        calls => format!(" That took {}.", count(calls, "more call")),
    };
    if history == adjacent {
        return format!("With a history, and with adjacent images: {history}.{calls}");
    }
    format!("With a history: {history}. With adjacent images: {adjacent}.{calls}")
}

fn outcome(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Seen => "every image is read".into(),
        Verdict::Fails { .. } => "the server fails".into(),
        Verdict::Unseen(_) | Verdict::Fused(_) => "the server loses an image".into(),
        Verdict::Ambiguous(_) => "ambiguous".into(),
        Verdict::NotMeasured(reason) => format!("not measured, since {reason}"),
    }
}

/// Every call and its reply. `None` if there was none.
pub fn section(run: &Run) -> Option<Markup> {
    let Conversation { pair, rows, .. } = Conversation::of(run)?;
    let pair = pair.filter(|_| !rows.is_empty())?;
    let title = format!(
        "Two charts that were read alone, at {} ({})",
        run.setup.settings[pair.setting], pair.size
    );
    let mut table = Summary::default();
    table.table(title, &HEADER, rows.iter().map(|row| cells(row, &pair)));
    let replies = html! {
        (table.html())
        @for row in &rows {
            details {
                summary { "Raw reply " (row.probe.number) }
                @if let Some(reply) = &row.reply { pre { (reply.text) } }
                @if let Some(error) = &row.error { pre.bad { (error) } }
            }
        }
    };
    Some(page::folded("Asked as an agent would ask", replies))
}

fn cells(row: &ProbeRow, pair: &Pair<'_>) -> Vec<String> {
    let name = |file: &Option<String>| {
        let mut charts = pair.charts.iter();
        let place = charts.position(|chart| file.as_deref() == Some(chart.file));
        place.map_or("blank", |place| CHART_NAMES[place])
    };
    let asked = match row.probe.layout {
        Layout::Alone => "in one turn",
        Layout::LaterTurn => "after a turn of text",
        Layout::History => "in two turns",
        Layout::Adjacent => "side by side",
        Layout::Spaced => "with text between",
    };
    let mut cells = vec![
        row.probe.number.to_string(),
        asked.to_owned(),
        Vec::from_iter(row.probe.images.iter().map(name)).join(", "),
    ];
    cells.extend(pair.charts.iter().map(|chart| match &row.reply {
        Some(reply) => chart.strings_in(&reply.text).to_string(),
        None => "error".into(),
    }));
    let tokens = row.reply.as_ref().and_then(|it| it.usage.input_tokens);
    cells.push(tokens.map_or("-".into(), |tokens| tokens.to_string()));
    cells
}
