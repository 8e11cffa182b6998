//! Finds labelled points in a reply. Their scale and axis order are left to the fit, since syntax reveals neither.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use optotype_base::pattern;

use crate::reply::without_thinking;

const NUMBER: &str = r"-?(?:[0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)";
const MOST_POINTS: usize = 200;

struct Found {
    span: Range<usize>,
    /// In the order written, unless the axes were named; a box gives its centre.
    pair: [f64; 2],
}

/// The pair given for each of the `asked` labels that got one.
pub fn labelled(reply: &str, asked: &[String]) -> BTreeMap<String, [f64; 2]> {
    let reply = without_thinking(reply);
    let without_thoughts = pattern!(r"(?s)Thought:.*?Action:")
        .replace_all(reply, "")
        .into_owned();
    let fenced = pattern!(r"(?s)```[a-zA-Z]*(.*?)(?:```|$)")
        .captures_iter(&without_thoughts)
        .map(|block| block[1].to_owned())
        .collect::<Vec<_>>();
    // Working in the prose may use other numbers than the answer does.
    let attempts = [fenced.join("\n"), without_thoughts];
    attempts
        .iter()
        .map(|text| label(text, &pairs(text), asked))
        .find(|points| !points.is_empty())
        .unwrap_or_default()
}

fn numbers(text: &str) -> Vec<f64> {
    pattern!(NUMBER)
        .find_iter(text)
        .filter_map(|number| number.as_str().parse().ok())
        .collect()
}

fn centre(span: Range<usize>, numbers: &[f64]) -> Option<Found> {
    match *numbers {
        [a, b] => Some(Found { span, pair: [a, b] }),
        [a, b, c, d] => Some(Found {
            span,
            pair: [a.midpoint(c), b.midpoint(d)],
        }),
        _ => None,
    }
}

fn pairs(text: &str) -> Vec<Found> {
    let listed = |list: &regex::Regex| {
        list.find_iter(text)
            .filter_map(|found| centre(found.range(), &numbers(found.as_str())))
            .collect()
    };
    let shapes: [Vec<Found>; 5] = [
        indexed(text),
        named(text),
        listed(pattern!(format!(
            r"(?:<\|box_start\|>|<box>)(?:\s*\(\s*{NUMBER}\s*,\s*{NUMBER}\s*\),?){{2}}"
        ))),
        listed(pattern!(format!(
            r#"(?:[\[(]|<point>|<bbox>)\s*"?{NUMBER}(?:(?:px)?"?[,\s]\s*"?{NUMBER})+(?:px)?"?\s*(?:[\])]|</)"#
        ))),
        listed(pattern!(format!(
            r"{NUMBER}(?:[ \t]*[,|\t][ \t]*{NUMBER}| {NUMBER})+"
        ))),
    ];
    // The most specific shape is the answer's, unless it is a stray among many points of a plainer shape.
    let most = shapes.iter().map(Vec::len).max().unwrap_or(0);
    let mut best = shapes
        .into_iter()
        .find(|found| !found.is_empty() && 4 * found.len() >= most)
        .unwrap_or_default();
    best.truncate(MOST_POINTS);
    best
}

/// Molmo2: an image index, then an id, x and y for each point.
fn indexed(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for list in pattern!(r#"coords="([^"]*)""#)
        .captures_iter(text)
        .filter_map(|tag| tag.get(1))
    {
        let numbers = numbers(list.as_str());
        let triples = numbers.get(1..).unwrap_or_default().chunks_exact(3);
        found.extend(triples.map(|triple| Found {
            span: list.range(),
            pair: [triple[1], triple[2]],
        }));
    }
    found
}

/// `x=412, y=96`, `"y": 96, "x": 412`, `x1="28.3"` and boxes with named corners.
fn named(text: &str) -> Vec<Found> {
    let field = pattern!(format!(
        r#"(?i)(?:\b|_)([xy])(_?(?:[0-9]+|min|max))?\\?["']?\s*[:=]\s*\\?["']?({NUMBER})"#
    ));
    let fields: Vec<_> = field.captures_iter(text).collect();
    let mut found: Vec<Found> = Vec::new();
    let mut rest = &fields[..];
    while let [first, second, after @ ..] = rest {
        if first[1].eq_ignore_ascii_case(&second[1]) {
            rest = &rest[1..];
            continue;
        }
        rest = after;
        let [x, y] = if first[1].eq_ignore_ascii_case("x") {
            [first, second]
        } else {
            [second, first]
        }
        .map(|field| field[3].parse().unwrap_or(0.0));
        let span = first.get_match().start()..second.get_match().end();
        // In a `<points>` tag x2 starts another point; anywhere else it is a box's far corner.
        let in_list = text[..span.start]
            .rsplit('>')
            .next()
            .is_some_and(|tag| tag.contains("<points"));
        let far_corner = !in_list
            && first.get(2).is_some_and(|suffix| {
                matches!(suffix.as_str().trim_start_matches('_'), "2" | "max")
            });
        match found.last_mut().filter(|_| far_corner) {
            Some(near) => {
                *near = Found {
                    span: near.span.start..span.end,
                    pair: [near.pair[0].midpoint(x), near.pair[1].midpoint(y)],
                }
            }
            None => found.push(Found { span, pair: [x, y] }),
        }
    }
    found
}

fn label(text: &str, points: &[Found], asked: &[String]) -> BTreeMap<String, [f64; 2]> {
    let mentions: Vec<(usize, String)> = (pattern!(r#""[a-z]"|[\p{L}\p{N}]+"#).find_iter(text))
        .filter(|word| {
            word.as_str().starts_with('"') || word.as_str().chars().all(char::is_uppercase)
        })
        .map(|word| (word.start(), word.as_str().trim_matches('"').to_uppercase()))
        // Markers that were not asked for still own their points.
        .filter(|(_, word)| {
            word.len() == 1 && optotype_chart::target::layout::LABELS.contains(word.as_str())
        })
        .collect();
    let within = |span: Range<usize>| {
        mentions
            .iter()
            .filter(move |(at, _)| span.contains(at))
            .map(|(_, label)| label)
    };
    let in_record = |point: &Found| {
        records(text, &point.span).into_iter().find_map(|record| {
            let alone = points
                .iter()
                .filter(|other| record.contains(&other.span.start))
                .count()
                == 1;
            let labels: BTreeSet<&String> = within(record).collect();
            labels
                .first()
                .copied()
                .filter(|_| alone && labels.len() == 1)
        })
    };
    let gap = |index: usize| {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| points[before].span.end);
        start
            ..points
                .get(index)
                .map_or(text.len(), |point| point.span.start)
    };
    let assign = |label_of: &dyn Fn(usize) -> Option<String>| -> BTreeMap<String, [f64; 2]> {
        (0..points.len())
            .filter_map(|index| Some((label_of(index)?, points[index].pair)))
            .collect()
    };
    let mut distinct: Vec<&String> = Vec::new();
    mentions
        .iter()
        .for_each(|(_, label)| distinct.extend((!distinct.contains(&label)).then_some(label)));
    // Labels in a list of their own, or none at all, pair off only if the counts agree.
    let listed: Vec<&String> = if distinct.is_empty() {
        asked.iter().collect()
    } else {
        distinct
    };
    let by_record = assign(&|index| in_record(&points[index]).cloned());
    let guesses = [
        assign(&|index| within(gap(index)).next_back().cloned()),
        assign(&|index| within(gap(index + 1)).next().cloned()),
        assign(&|index| (listed.len() == points.len()).then(|| listed[index].clone())),
    ];
    let mut best = if 2 * by_record.len() > points.len() {
        by_record
    } else {
        [by_record]
            .into_iter()
            .chain(guesses)
            .rev()
            .max_by_key(BTreeMap::len)
            .unwrap_or_default()
    };
    best.retain(|label, _| asked.contains(label));
    best
}

/// The stretches around a point that may hold its label: its braces, the braces around those, its tag, its line.
fn records(text: &str, point: &Range<usize>) -> Vec<Range<usize>> {
    let around = |inner: &Range<usize>, open: &str, close: &str| {
        Some(text[..inner.start].rfind(open)?..inner.end + text[inner.end..].find(close)? + 1)
    };
    let braces = around(point, "{", "}");
    let outer = braces.as_ref().and_then(|braces| around(braces, "{", "}"));
    let line = text[..point.start].rfind('\n').unwrap_or(0)
        ..text[point.end..]
            .find('\n')
            .map_or(text.len(), |end| point.end + end);
    [
        braces,
        outer,
        around(point, "<point", "</point"),
        Some(line),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `#` is the label; `$a $b` the point; `$l $t $r $u` a box around it.
    const SHAPES: [&str; 27] = [
        "[$a, $b]",
        "[$l, $t, $r, $u]",
        "#: ($a, $b)",
        "- **Marker #**: $a, $b",
        "| # | $a | $b |",
        r##"{"type":"tool_use","id":"t1","name":"left_click","toolset_name":"computer","input":{"coordinate":[$a,$b]}}"##,
        r##"{"name":"computer","input":{"action":"left_click","coordinate":[$a,$b]}}"##,
        r##"{"type":"computer_call","call_id":"c1","actions":[{"type":"click","button":"left","x":$a,"y":$b}]}"##,
        r##"[{"point":[$a,$b],"label":"#"}]"##,
        r##"{"label":"#","point":{"y":$b,"x":$a}}"##,
        r##"[{"box_2d":[$l,$t,$r,$u],"label":"#"}]"##,
        r##"{"label":"#","x1":$l,"y1":$t,"x2":$r,"y2":$u}"##,
        r##"{"functionCall":{"name":"click","args":{"x":$a,"y":$b}}}"##,
        r##"<points x1="$a" y1="$b" alt="#">#</points>"##,
        "$l,$t,$r,$u #",
        "{\n \"point_2d\": [\n  $a,\n  $b\n ],\n \"label\": \"#\"\n},",
        r##"<tool_call>{"name":"mobile_use","arguments":{"action":"click","coordinate":[$a,$b]}}</tool_call>"##,
        "Action: click(start_box='<|box_start|>($a,$b)<|box_end|>')",
        "Thought: disc # is near (1, 2).\nAction: click(start_box='($a,$b)')",
        "click(point='<point>$a $b</point>')",
        r##"<point x="$a" y="$b" alt="#">#</point>"##,
        r##"<points coords="1 1 0$a 0$b">#</points>"##,
        "pyautogui.click(x=$a, y=$b)",
        "<|begin_of_box|>[[$l,$t,$r,$u]]<|end_of_box|>",
        "<|object_ref_start|>#<|object_ref_end|><|box_start|>($l,$t),($r,$u)<|box_end|>",
        "left_click(start_box='[$a,$b]', element_info='#')",
        r##"do(action="Tap", element=[$a,$b])"##,
    ];

    fn labels(letters: &str) -> Vec<String> {
        letters.chars().map(String::from).collect()
    }

    fn write(shape: &str, label: &str, [a, b]: [f64; 2]) -> String {
        let values = [
            ("$a", a),
            ("$b", b),
            ("$l", a - 4.0),
            ("$t", b - 4.0),
            ("$r", a + 4.0),
            ("$u", b + 4.0),
        ];
        values
            .iter()
            .fold(shape.replace('#', label), |text, (name, value)| {
                text.replace(name, &value.to_string())
            })
    }

    proptest! {
        #[test]
        fn every_shape_parses_with_or_without_prose_and_fences(quarters in prop::collection::vec([16..8000u32, 16..8000], 1..5), wrapping in 0..4usize) {
            let asked = labels(&"BCDE"[..quarters.len()]);
            let points = quarters.iter().map(|pair| pair.map(|quarter| f64::from(quarter) / 4.0));
            let expected: BTreeMap<String, [f64; 2]> = asked.iter().cloned().zip(points).collect();
            for shape in SHAPES {
                let body = expected.iter().map(|(label, pair)| write(shape, label, *pair)).collect::<Vec<_>>().join("\n");
                let reply = [
                    body.clone(),
                    format!("Here are the {} discs I found in the 1920x1080 image:\n{body}\nA close estimate.", asked.len()),
                    format!("The image is (1920, 1080) and has B, C and D.\n```json\n{body}\n```"),
                    format!("<think>B is at (3, 4)</think>{body}"),
                ];
                prop_assert_eq!(&labelled(&reply[wrapping], &asked), &expected, "{}", reply[wrapping]);
            }
        }

        #[test]
        fn any_text_gives_only_finite_points_for_asked_labels(reply in r#"([xyBé\[\]{}(),:=" \n.-]|[0-9]{1,12}|<point|</point>|coords=")*"#) {
            prop_assert!(labelled(&reply, &labels("BC")).iter().all(|(label, pair)| "BC".contains(label) && pair[0].is_finite()));
        }
    }

    #[test]
    fn labels_keep_their_points_in_one_line_and_out_of_order() {
        let expected = BTreeMap::from([("B".to_owned(), [1.0, 2.0]), ("D".to_owned(), [0.3, 0.4])]);
        for reply in [
            r#"{"D": [0.3, 0.4], "B": [1, 2], "C": null}"#,
            r#"Of B, C and D: [{"point":[0.3,0.4],"label":"d"},{"point":[1,2],"label":"B"},{"point":[9,9],"label":"W"}]"#,
            "D is at (.3, .4), C is hidden, and B is at (1, 2).",
            r#"<points x1="1" y1="2" x2="0.3" y2="0.4" alt="B, D">B, D</points>"#,
        ] {
            assert_eq!(labelled(reply, &labels("BCD")), expected, "{reply}");
        }
        assert!(labelled("[1, 2] [3, 4]", &labels("BCD")).is_empty());
    }
}
