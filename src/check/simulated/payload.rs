//! Stacks whose screenshots are whole, and badly packed.

use optotype_base::finding::Finding;

use super::stack::{Draw, Quirk, Stack};
use crate::check::analysis::Check;
use crate::device::Screenshot;
use crate::stack::payload::files::from_base64;
use crate::stack::payload::made_up::Packing;

pub const FAULTS: &[Draw] = &[|stack, draws| stack.add(Packing::faulty(draws))];
pub const TWINS: &[Draw] = &[|stack, draws| stack.add(Packing::sound(draws))];

impl Quirk for Packing {
    fn code(&self) -> Option<&'static str> {
        let is_sound = matches!(self, Self::Plain | Self::InLines | Self::WithNewLine);
        (!is_sound).then_some("stray_bytes")
    }

    fn is_told_by(&self, finding: &Finding, _: &Check, _: &Stack) -> bool {
        self.is_told_by(&finding.message)
    }

    fn spoil_shot(&self, shot: &mut Screenshot, _: bool) {
        let file = from_base64(&self.field(&shot.file));
        let received = Screenshot::new(file, Default::default(), 0.0);
        shot.file = received.file;
        shot.spoiled.extend(received.spoiled);
    }
}
