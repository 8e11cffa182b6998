//! Asks the model as an agent would: with a history, and with two images in one message.

use image::{Rgb, RgbImage};
use optotype_base::error::{Result, reject};
use optotype_base::geom::Size;
use optotype_image::{Encoded, Fit, ImagePath, sweep_pixels};

use super::analysis::conversation::Conversation;
use super::analysis::pending::has_every_trial;
use super::rows::conversation::{Layout, Probe, ProbeRow};
use super::rows::loading::load_calibration;
use super::rows::{Measure, Setup};
use crate::editions::Edition;
use crate::model::request::Part;
use crate::model::{CallError, Caller, Request, Turn};
use crate::store::{CONVERSATIONS, RunFolder};

/// Asks until the replies settle it, or a call that is needed gets no answer.
pub fn converse(folder: &RunFolder, caller: &Caller<'_>) -> Result<()> {
    let mut run = load_calibration(folder)?;
    let has_next = |it: Conversation<'_>| it.next.is_some();
    if !has_every_trial(&run) || !Conversation::of(&run).is_some_and(has_next) {
        return Ok(());
    }
    let journal = folder.journal(CONVERSATIONS)?;
    // Errors count only beside the answers of their own time: the server may have been down.
    for (_, row) in run.probes.extract_if(.., |_, row| row.error.is_some()) {
        journal.append(&ProbeRow::unanswered(row.probe))?;
    }
    while let Some(Conversation {
        pair: Some(pair),
        next: Some(probe),
        ..
    }) = Conversation::of(&run)
    {
        let earlier = run.probes.get(&probe.number);
        if earlier.is_some_and(|row| row.probe == probe) {
            break;
        }
        let image = |file: &Option<String>| match file {
            Some(file) => folder.image(file),
            None => stored_blank(folder, run.setup.settings[pair.setting], pair.size),
        };
        let images = probe.images.iter().map(image).collect::<Result<_>>()?;
        let request = request(&probe, images, &run.setup)?;
        let name = format!("conversation {}", probe.number);
        let mut row = ProbeRow::unanswered(probe);
        match caller.call(&name, &request) {
            Ok(reply) => row.reply = Some(reply),
            Err(CallError::Transport(error)) => row.error = Some(error),
            Err(CallError::Halted(_)) => break,
        }
        journal.append(&row)?;
        run.probes.insert(row.probe.number, row);
    }
    Ok(())
}

fn stored_blank(folder: &RunFolder, path: ImagePath, size: Size) -> Result<Encoded> {
    let mut same_size = path.without_size_limits();
    same_size.fit = Fit::default();
    let white = RgbImage::from_pixel(size.width, size.height, Rgb([u8::MAX; 3]));
    let blank = Encoded::of(&sweep_pixels(&[same_size], &white)?[0]);
    folder.store(&blank)?;
    Ok(blank)
}

fn request(probe: &Probe, images: Vec<Encoded>, setup: &Setup) -> Result<Request> {
    let mut questions = setup.questions.iter();
    let reading = questions.find(|it| it.measure == Measure::Reading);
    // A run that is held to an older baseline has its edition, and takes the first such words.
    let mut editions = [setup.edition].into_iter().chain(Edition::all());
    let words = editions.find_map(|edition| edition.questions.as_an_agent);
    let (Some(words), Some(reading)) = (words, reading) else {
        reject!(
            "this run has no reading question to ask with a history; give --out another folder"
        );
    };
    let text = |words: &str| Part::Text(words.into());
    let number = probe.number.to_string();
    let mut images = images.into_iter().map(Part::Image);
    let mut turns = Vec::new();
    let mut parts = vec![Part::Text(words.opening.fill(&[("number", &number)]))];
    if matches!(
        probe.layout,
        Layout::History | Layout::Adjacent | Layout::Spaced
    ) {
        parts.extend(images.next());
    }
    match probe.layout {
        Layout::History | Layout::LaterTurn => {
            parts.push(text(words.earlier_turn));
            turns.push(Turn::Parts(std::mem::take(&mut parts)));
            turns.push(Turn::Assistant {
                text: words.earlier_reply.into(),
                calls: Vec::new(),
                raw: None,
            });
        }
        Layout::Spaced => parts.push(text(words.between_images)),
        Layout::Alone | Layout::Adjacent => {}
    }
    parts.extend(images);
    let question = words.of_every_image.fill(&[("question", &reading.prompt)]);
    parts.push(Part::Text(question));
    turns.push(Turn::Parts(parts));
    Ok(Request {
        turns,
        max_tokens: setup.model.max_tokens(),
        ..Request::default()
    })
}
