//! The points in a model's answers.

use crate::calibrate::rows::Answer;
use crate::model::reply::Reply;
use crate::stack::pointing_fit::PointsGiven;

pub fn points_in<'a>(answers: impl Iterator<Item = Answer<'a>>) -> PointsGiven {
    let mut given = PointsGiven::default();
    for answer in answers {
        let reply = text_and_arguments(answer.reply);
        let asked = &answer.question.labels;
        given.add(answer.image.chart, &answer.image.markers, asked, &reply);
    }
    given
}

/// A model may point in words or by calling a tool.
pub fn text_and_arguments(reply: &Reply) -> String {
    let mut text = reply.text.clone();
    for call in &reply.calls {
        text += &format!("\n{}", call.arguments);
    }
    text
}
