//! The formats and the bytes that a server takes.

use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};

use super::files::{as_base64, weight};
use crate::model::provider::Server;

/// The fix for a history prunes it to no more than this, which is too few to be named again.
const MOST_KEPT: usize = 10;
const KEPT_AFTER_PRUNING: usize = 3;
/// A screenshot is heavy if a request has no room for a history of this many.
const USUAL_HISTORY: usize = 20;

finding! {
    /// The image is in a format that [the model's server](providers.md#servers) does not list. It is a
    /// note where the server is only guessed, from the model's name or the route. Some servers
    /// refuse such an image, and some drop it and answer all the same.
    pub FormatRefused<'a>(format: &'a str, server: &'a Server) = "format_refused", Fault | Note at Encode;
    let doubt = if server.guessed { ", which may be what serves this model" } else { "" };
    let choices = Vec::from_iter(["PNG", "JPEG"].into_iter().filter(|it| server.takes(it)));
    message(
        "The image is {format}, which is not taken by {}{doubt}. There the request is refused, \
         or the model sees no image.",
        server.name
    );
    fix(
        "Send {}.",
        if choices.is_empty() { server.formats.join(" or ") } else { choices.join(" or ") }
    );

    /// A request has more bytes than [the model's server](providers.md#servers) takes, though each of its
    /// images may be within every limit. The stand-in answers it with HTTP 413, unless only our own
    /// busy charts take it over the limit, which is a note. In `check` it is a
    /// note, that a request has no room for twenty such screenshots.
    pub RequestTooLarge<'a>(load: Load, server: &'a Server, most: usize) = "request_too_large", Fault | Note at Request;
    let room = load.room_in(most);
    message(
        "The request has {}, and {} takes {}. Its {} images are {} of that.",
        weight(load.bytes),
        server.name,
        weight(most),
        load.images,
        weight(load.in_images)
    );
    fix("{}", pruning_advice(Some(room)));

    HeavyScreenshot<'a>(base64: usize, server: &'a Server, most: usize) = "request_too_large", Note at Request;
    message(
        "The screenshot is {} as base64, so a request to {} passes its limit of {} once it holds {}.",
        weight(base64),
        server.name,
        weight(most),
        most / base64 + 1
    );
    fix("Send JPEG or a smaller size, to stay under {} a file.", weight(most / USUAL_HISTORY / 4 * 3));
}

/// What a request weighs. Images are counted as base64.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub bytes: usize,
    pub images: usize,
    pub in_images: usize,
    pub heaviest: usize,
}

impl Load {
    /// How many images like its heaviest would fit beside its text.
    pub fn room_in(self, most_bytes: usize) -> usize {
        let text = self.bytes.saturating_sub(self.in_images);
        most_bytes.saturating_sub(text) / self.heaviest.max(1)
    }
}

fn severity_at(server: &Server) -> Severity {
    match server.guessed {
        true => Severity::Note,
        false => Severity::Fault,
    }
}

pub fn format_refused(format: &str, server: &Server) -> Option<Finding> {
    (!server.takes(format)).then(|| FormatRefused(format, server).raise_as(severity_at(server)))
}

pub fn too_large(load: Load, server: &Server) -> Option<Finding> {
    let most = server.max_request_bytes.filter(|&most| load.bytes > most)?;
    Some(RequestTooLarge(load, server, most).raise_as(severity_at(server)))
}

/// For a screenshot that is in no request yet.
pub fn too_heavy(file_bytes: usize, server: &Server) -> Option<Finding> {
    let (base64, most) = (as_base64(file_bytes), server.max_request_bytes?);
    (base64 * USUAL_HISTORY > most).then(|| HeavyScreenshot(base64, server, most).raise())
}

/// `room` is how many screenshots a request may hold, if that is known.
pub fn pruning_advice(room: Option<usize>) -> String {
    // One is left out, since the text grows too.
    match room.map_or(MOST_KEPT, |room| room.saturating_sub(1).min(MOST_KEPT)) {
        0 => "Send less text, and one screenshot, as JPEG or at a smaller size.".into(),
        most => format!(
            "Prune in batches, which spares a prompt cache: when the history has more than {most} \
             screenshots, drop all but the last {}.",
            (most / 3).clamp(1, KEPT_AFTER_PRUNING)
        ),
    }
}
