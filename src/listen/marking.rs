//! What is known of how an agent marks and names the page's elements, and the verdict on that.

use optotype_base::finding;
use optotype_base::finding::Finding;

use crate::stack::marks::{DrawnMarks, Naming, Pick};

finding! {
    /// The agent's numbered badges are at their elements and large enough, but nothing else in its
    /// requests says which number is whose. The stand-in reads no digits, so it clicked none.
    NumbersNotRead = "numbers_not_read", Note at Click;
    message("The badges are at their elements. No click by number was tried, since only they give the numbers.");
    fix("List each element's text beside its number, to have those clicks checked too.");
}

#[derive(Default)]
pub struct Marking {
    pub marks: Option<DrawnMarks>,
    pub looks: usize,
    /// The agent offers no click at a point, and one by a number.
    pub clicks_by_number: bool,
    pub names_elements: bool,
    pub has_asked_for_list: bool,
}

impl Marking {
    fn finding_of_marks(&self) -> Option<Finding> {
        let marks = self.marks.as_ref()?;
        if !self.clicks_by_number || self.names_elements {
            return marks.finding(Naming::NotNeeded);
        }
        let is_badged = matches!(marks, DrawnMarks::Badges { .. });
        let fault = marks.finding(Naming::BadgesAlone);
        fault.or(is_badged.then(|| NumbersNotRead.raise()))
    }

    pub fn findings(&self, picks: &[Pick]) -> Vec<Finding> {
        Vec::from_iter(
            self.finding_of_marks()
                .into_iter()
                .chain(Pick::judge(picks)),
        )
    }

    /// Whether an agent with no click at a point has been judged all the same.
    pub fn is_measured(&self, picks: &[Pick]) -> bool {
        match picks.first() {
            Some(first) => first.landed.is_some(),
            None => self.clicks_by_number && self.finding_of_marks().is_some(),
        }
    }
}
