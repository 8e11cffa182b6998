//! The points in a model's answers.

use optotype_chart::screen::Screen;
use optotype_stats::Tally;

use crate::calibrate::rows::Answer;
use crate::model::reply::Reply;
use crate::stack::pointing_fit::{Pointing, PointsGiven};

pub fn points_in<'a>(answers: impl Iterator<Item = Answer<'a>>) -> PointsGiven {
    let mut given = PointsGiven::default();
    for answer in answers {
        let reply = text_and_arguments(answer.reply);
        let asked = &answer.question.labels;
        given.add(answer.image.chart, &answer.image.markers, asked, &reply);
    }
    given
}

/// The targets that these answers, about one setting, would hit.
///
/// A plain gain or offset is corrected first. It is a finding with a fix of its own, and says
/// nothing of whether the image is large enough.
pub fn hits_in(answers: &[Answer<'_>], screen: Screen) -> Tally {
    const PLAIN: f64 = 0.001;
    let image = answers[0].image;
    let given = points_in(answers.iter().copied());
    let fit = Pointing::of(&given, image.info.size, image.mapping_to(screen), PLAIN);
    let hits = fit.map_or(0, |fit| fit.once_put_right().hit_rate.k) as u32;
    let asked: usize = given.asked_by_chart.values().sum();
    Tally {
        read: hits,
        missed: (asked as u32).saturating_sub(hits),
    }
}

/// A model may point in words or by calling a tool.
pub fn text_and_arguments(reply: &Reply) -> String {
    let mut text = reply.text.clone();
    for call in &reply.calls {
        text += &format!("\n{}", call.arguments);
    }
    text
}
