use proptest::prelude::*;

use super::*;

/// `#` is the label; `$a $b` the point; `$l $t $r $u` a box around it.
const SHAPES: [&str; 27] = [
    "[$a, $b]",
    "[$l, $t, $r, $u]",
    "#: ($a, $b)",
    "- **Marker #**: $a, $b",
    "| # | $a | $b |",
    concat!(
        r##"{"type":"tool_use","id":"t1","name":"left_click","##,
        r##""toolset_name":"computer","input":{"coordinate":[$a,$b]}}"##
    ),
    r##"{"name":"computer","input":{"action":"left_click","coordinate":[$a,$b]}}"##,
    concat!(
        r##"{"type":"computer_call","call_id":"c1","##,
        r##""actions":[{"type":"click","button":"left","x":$a,"y":$b}]}"##
    ),
    r##"[{"point":[$a,$b],"label":"#"}]"##,
    r##"{"label":"#","point":{"y":$b,"x":$a}}"##,
    r##"[{"box_2d":[$l,$t,$r,$u],"label":"#"}]"##,
    r##"{"label":"#","x1":$l,"y1":$t,"x2":$r,"y2":$u}"##,
    r##"{"functionCall":{"name":"click","args":{"x":$a,"y":$b}}}"##,
    r##"<points x1="$a" y1="$b" alt="#">#</points>"##,
    "$l,$t,$r,$u #",
    "{\n \"point_2d\": [\n  $a,\n  $b\n ],\n \"label\": \"#\"\n},",
    concat!(
        r##"<tool_call>{"name":"mobile_use","##,
        r##""arguments":{"action":"click","coordinate":[$a,$b]}}</tool_call>"##
    ),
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
    let mut text = shape.replace('#', label);
    for (name, value) in values {
        text = text.replace(name, &value.to_string());
    }
    text
}

/// The answer as it is, in prose, in a fence, and after reasoning.
fn wrappings(answer: &str, discs: usize) -> [String; 4] {
    let opening = format!("Here are the {discs} discs I found in the 1920x1080 image:");
    [
        answer.to_owned(),
        format!("{opening}\n{answer}\nA close estimate."),
        format!("The image is (1920, 1080) and has B, C and D.\n```json\n{answer}\n```"),
        format!("<think>B is at (3, 4)</think>{answer}"),
    ]
}

proptest! {
    #[test]
    fn every_shape_parses_with_or_without_prose_and_fences(
        quarters in prop::collection::vec([16..8000u32, 16..8000], 1..5),
        wrapping in 0..4usize,
    ) {
        let asked = labels(&"BCDE"[..quarters.len()]);
        let points = quarters.iter().map(|pair| pair.map(|quarter| f64::from(quarter) / 4.0));
        let expected: BTreeMap<String, [f64; 2]> = asked.iter().cloned().zip(points).collect();
        for shape in SHAPES {
            let lines = expected.iter().map(|(label, pair)| write(shape, label, *pair));
            let answer = lines.collect::<Vec<_>>().join("\n");
            let reply = &wrappings(&answer, asked.len())[wrapping];
            prop_assert_eq!(&labelled(reply, &asked), &expected, "{}", reply);
        }
    }

    #[test]
    fn any_text_gives_only_finite_points_for_asked_labels(
        reply in r#"([xyBé\[\]{}(),:=" \n.-]|[0-9]{1,12}|<point|</point>|coords=")*"#,
    ) {
        for (label, [first, second]) in labelled(&reply, &labels("BC")) {
            prop_assert!("BC".contains(&label));
            prop_assert!(first.is_finite());
            prop_assert!(second.is_finite());
        }
    }
}

#[test]
fn labels_keep_their_points_in_one_line_and_out_of_order() {
    let expected = BTreeMap::from([("B".to_owned(), [1.0, 2.0]), ("D".to_owned(), [0.3, 0.4])]);
    for reply in [
        r#"{"D": [0.3, 0.4], "B": [1, 2], "C": null}"#,
        concat!(
            r#"Of B, C and D: [{"point":[0.3,0.4],"label":"d"},"#,
            r#"{"point":[1,2],"label":"B"},{"point":[9,9],"label":"W"}]"#
        ),
        "D is at (.3, .4), C is hidden, and B is at (1, 2).",
        r#"<points x1="1" y1="2" x2="0.3" y2="0.4" alt="B, D">B, D</points>"#,
    ] {
        assert_eq!(labelled(reply, &labels("BCD")), expected, "{reply}");
    }
    assert!(labelled("[1, 2] [3, 4]", &labels("BCD")).is_empty());
}
