//! A limit of the model's own, which a search found that a larger image does not lift.

use optotype_image::ImagePath;
use optotype_stats::search::{self, Skill};
use optotype_stats::{Rate, Tally};
use serde::Serialize;

use super::search::Course;
use crate::calibrate::rows::Setup;

#[derive(Serialize)]
pub struct Ceiling {
    pub measure: Skill,
    /// The strings read, or the targets hit, at the setting where it levels off.
    pub reached: Reached,
    /// The same at the larger setting that did no better. `None` if there is none.
    pub larger: Option<Reached>,
}

#[derive(Serialize)]
pub struct Reached {
    #[serde(flatten)]
    pub path: ImagePath,
    pub share: Rate,
    pub calls: usize,
    /// Those in which nothing was read or hit.
    pub failed_calls: usize,
}

impl Ceiling {
    pub fn all_of(course: &Course, setup: &Setup) -> Vec<Self> {
        let reached = |candidate: usize, answers: &[Tally]| Reached {
            path: setup.settings[course.setting_of(candidate)],
            share: Rate::clustered(
                answers
                    .iter()
                    .map(|it| (it.read as usize, it.shown() as usize)),
            ),
            calls: answers.len(),
            failed_calls: answers.iter().filter(|it| it.read == 0).count(),
        };
        let of = |ceiling: &search::Ceiling| Self {
            measure: ceiling.skill,
            reached: reached(ceiling.candidate, &ceiling.answers),
            larger: (ceiling.reference.as_ref()).map(|(it, answers)| reached(*it, answers)),
        };
        course
            .pick()
            .iter()
            .flat_map(|pick| &pick.ceilings)
            .map(of)
            .collect()
    }

    /// Over both settings.
    pub fn share(&self) -> f64 {
        let both = || self.larger.iter().chain([&self.reached]).map(|it| it.share);
        let shown: usize = both().map(|share| share.n).sum();
        both().map(|share| share.k).sum::<usize>() as f64 / shown.max(1) as f64
    }
}
