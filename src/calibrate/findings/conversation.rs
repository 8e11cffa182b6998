//! A server that answers one image in one turn, and mishandles a request like an agent's.

use optotype_base::finding::{Finding, finding};

use crate::calibrate::analysis::conversation::{Place, Tokens, Unread, Verdict, Verdicts};
use crate::calibrate::rows::conversation::Layout;

const KEEP_ONE: &str = "send only the newest screenshot, and pass --keep-images 1";
const LEAVE_OUT_THE_HISTORY: &str = "Update the server, or change its chat template. Until then, \
     have your agent start a new conversation at each step, and --allow this code.";

finding! {
    /// The server answers one image in one turn, and gives an error each time that there is a second
    /// turn or a second image. Raise its limit on images or its context size, or send one screenshot
    /// a request and pass `--keep-images 1`.
    SecondImageFails<'a>(place: &'a str, error: &'a str) = "conversation_fails", Fault at Provider;
    message("The server fails on a second image {place}, 3 times of 3, and answered one image in \
             between: {error}");
    fix("Raise its limit on images (vLLM's --limit-mm-per-prompt) or its context size, or \
         {KEEP_ONE}.");

    SecondTurnFails<'a>(error: &'a str) = "conversation_fails", Fault at Provider;
    message("The server fails on a second turn, even with one image, 3 times of 3, and answered a \
             first turn in between: {error}");
    fix("{LEAVE_OUT_THE_HISTORY}");

    /// The server keeps one of a request's images from the model, with no error. A chart that the
    /// model reads alone was never read there, even as the only image with anything on it. Update the
    /// server, or send one screenshot a request and pass `--keep-images 1`.
    ImageUnseen(unread: Unread) = "image_unseen", Fault at Provider;
    let Unread { tries, tokens, .. } = unread;
    let remedy = match (unread.layout, unread.place) {
        (Layout::LaterTurn, _) => LEAVE_OUT_THE_HISTORY.to_owned(),
        (_, Place::First) => format!(
            "Raise the server's context size, and look for a limit on images in it or in a \
             gateway. Or {KEEP_ONE}."
        ),
        (_, Place::Second) => format!("Update the server or its chat template, or {KEEP_ONE}."),
    };
    let evidence = match tokens {
        Tokens::Unknown => " With no count of tokens, a model that ignores it would look the same.".into(),
        _ => counted(tokens, unread.layout),
    };
    message("The server does not show the model {}: a chart that it reads alone was read there 0 \
             times of {tries}.{evidence}", image_named(unread));
    fix("{remedy}");

    /// Two images of one size with no text between them reach the model as one, as when a server
    /// takes them for frames of a video. Update the server, or put a line of text between images.
    ImagesFused(tokens: Tokens) = "adjacent_images_fused", Fault at Provider;
    message("Of two adjacent images of one size, the server shows the model only one. With text \
             between them, both arrive.{}", counted(tokens, Layout::Adjacent));
    fix("Update the server. Or have your agent put a line of text between its images, and --allow \
         this code.");

    /// The model did not read one of a request's images, and nothing shows that the server is the
    /// cause: it counted that image's tokens, or gives no count. Do not rely on that image, or try
    /// another model.
    ImageUnread(unread: Unread) = "image_unread", Note at Model;
    let Unread { tries, tokens, layout, .. } = unread;
    let cause = match tokens {
        Tokens::HoldIt(_) => format!("{} So it seems to arrive.", counted(tokens, layout)),
        _ => " No count of tokens shows whether it arrives, so the cause is ambiguous.".into(),
    };
    let remedy = match layout {
        Layout::LaterTurn => "start a new conversation at each step",
        _ => KEEP_ONE,
    };
    message("The model read {} 0 times of {tries}.{cause}", image_named(unread));
    fix("Try another model, or {remedy}.");
}

/// A fault if there is one, and else the first doubt.
pub fn of_conversation(verdicts: &Verdicts) -> Option<Finding> {
    let both = [&verdicts.history, &verdicts.adjacent];
    let doubt = |verdict: &Verdict| match verdict {
        Verdict::Ambiguous(unread) => Some(ImageUnread(*unread).raise()),
        _ => None,
    };
    let fault = both.into_iter().find_map(fault);
    fault.or_else(|| both.into_iter().find_map(doubt))
}

fn fault(verdict: &Verdict) -> Option<Finding> {
    Some(match verdict {
        Verdict::Fails { layout, error } => match layout {
            Layout::LaterTurn => SecondTurnFails(error).raise(),
            Layout::History => SecondImageFails("in a conversation", error).raise(),
            _ => SecondImageFails("in one message", error).raise(),
        },
        Verdict::Unseen(unread) => ImageUnseen(*unread).raise(),
        Verdict::Fused(tokens) => ImagesFused(*tokens).raise(),
        Verdict::Seen | Verdict::Ambiguous(_) | Verdict::NotMeasured(_) => return None,
    })
}

fn image_named(unread: Unread) -> &'static str {
    match (unread.layout, unread.place) {
        (Layout::LaterTurn, _) => "an image in a later turn",
        (Layout::History, Place::First) => "an earlier turn's image",
        (Layout::History, Place::Second) => "the newest image of a conversation that has two",
        (_, Place::First) => "the first of two images in a message",
        (_, Place::Second) => "the second of two images in a message",
    }
}

/// A sentence with a space before it, or nothing.
fn counted(tokens: Tokens, layout: Layout) -> String {
    let (Tokens::HoldIt([with, without]) | Tokens::LackIt([with, without])) = tokens else {
        return String::new();
    };
    let things = match layout {
        Layout::LaterTurn => "turns",
        _ => "images",
    };
    format!(" The server counted {with} input tokens for two {things}, and {without} for one.")
}
