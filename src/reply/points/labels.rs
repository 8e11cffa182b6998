//! Decides which marker each pair in a reply is for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use optotype_base::pattern;
use optotype_chart::target::layout::LABELS;

use super::pairs::Found;

type PairsByLabel = BTreeMap<String, [f64; 2]>;

pub fn assign(text: &str, points: &[Found], asked: &[String]) -> PairsByLabel {
    let reply = Layout {
        text,
        points,
        mentions: mentions(text),
    };
    let mut best = reply.labelled_by(|index| reply.label_in_record(index));
    // Records are believed if they label most points. Failing that, whichever way labels most wins.
    if 2 * best.len() <= points.len() {
        for guess in [
            reply.labelled_by(|index| reply.label_before(index)),
            reply.labelled_by(|index| reply.label_after(index)),
            reply.labelled_in_order(asked),
        ] {
            if guess.len() > best.len() {
                best = guess;
            }
        }
    }
    best.retain(|label, _| asked.contains(label));
    best
}

struct Mention {
    at: usize,
    label: String,
}

/// Every label that stands alone as a capital, or in quotes. Markers that were not asked for count,
/// since they still own their points.
fn mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for word in pattern!(r#""[a-z]"|[\p{L}\p{N}]+"#).find_iter(text) {
        let is_quoted = word.as_str().starts_with('"');
        if !is_quoted && !word.as_str().chars().all(char::is_uppercase) {
            continue;
        }
        let label = word.as_str().trim_matches('"').to_uppercase();
        if label.len() == 1 && LABELS.contains(&label) {
            let at = word.start();
            mentions.push(Mention { at, label });
        }
    }
    mentions
}

/// Where a reply's points and labels are.
struct Layout<'a> {
    text: &'a str,
    points: &'a [Found],
    mentions: Vec<Mention>,
}

impl Layout<'_> {
    /// `label_of` is given each point's index. Of two points with one label, the later counts.
    fn labelled_by<'l>(&self, label_of: impl Fn(usize) -> Option<&'l str>) -> PairsByLabel {
        let mut pairs = PairsByLabel::new();
        for (index, point) in self.points.iter().enumerate() {
            if let Some(label) = label_of(index) {
                pairs.insert(label.to_owned(), point.pair);
            }
        }
        pairs
    }

    /// Labels in a list of their own, or none at all, pair off only if the counts agree.
    fn labelled_in_order(&self, asked: &[String]) -> PairsByLabel {
        let mut listed: Vec<&String> = Vec::new();
        for Mention { label, .. } in &self.mentions {
            if !listed.contains(&label) {
                listed.push(label);
            }
        }
        if listed.is_empty() {
            listed.extend(asked);
        }
        if listed.len() != self.points.len() {
            return PairsByLabel::new();
        }
        self.labelled_by(|index| Some(listed[index]))
    }

    /// The label of the first record that holds only this point and only one label.
    fn label_in_record(&self, index: usize) -> Option<&str> {
        for record in records(self.text, &self.points[index].span) {
            let starts = self.points.iter().map(|point| point.span.start);
            let points_inside = starts.filter(|start| record.contains(start)).count();
            let labels: BTreeSet<&str> = self.labels_within(record).collect();
            if points_inside == 1 && labels.len() == 1 {
                return labels.first().copied();
            }
        }
        None
    }

    fn label_before(&self, index: usize) -> Option<&str> {
        let previous = self.points[..index].last();
        let start = previous.map_or(0, |point| point.span.end);
        self.labels_within(start..self.points[index].span.start)
            .next_back()
    }

    fn label_after(&self, index: usize) -> Option<&str> {
        let following = self.points.get(index + 1);
        let end = following.map_or(self.text.len(), |point| point.span.start);
        self.labels_within(self.points[index].span.end..end).next()
    }

    fn labels_within(&self, span: Range<usize>) -> impl DoubleEndedIterator<Item = &str> {
        self.mentions
            .iter()
            .filter(move |mention| span.contains(&mention.at))
            .map(|mention| mention.label.as_str())
    }
}

/// The stretches around a point that may hold its label: its braces, the braces around those, its
/// tag, and its line.
fn records(text: &str, point: &Range<usize>) -> Vec<Range<usize>> {
    let mut records = Vec::new();
    if let Some(braces) = enclosing(text, point, "{", "}") {
        records.push(braces.clone());
        records.extend(enclosing(text, &braces, "{", "}"));
    }
    records.extend(enclosing(text, point, "<point", "</point"));
    records.push(line_around(text, point));
    records
}

fn enclosing(text: &str, inner: &Range<usize>, open: &str, close: &str) -> Option<Range<usize>> {
    let start = text[..inner.start].rfind(open)?;
    let end = inner.end + text[inner.end..].find(close)?;
    Some(start..end + 1)
}

fn line_around(text: &str, inner: &Range<usize>) -> Range<usize> {
    let start = text[..inner.start].rfind('\n').unwrap_or(0);
    let to_end = text[inner.end..].find('\n');
    start..to_end.map_or(text.len(), |length| inner.end + length)
}
