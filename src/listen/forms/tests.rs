//! Each request is in a shape that some agent sends.

use optotype_base::seeded::Draws;
use serde_json::{Value, json};

use super::*;
use crate::stack::pointing::{Convention, Order};

fn click() -> Goal {
    Goal::Click(Box::new(WrittenPoint {
        label: "K".into(),
        x: json!(30),
        y: json!(40),
        pair: json!([30, 40]),
        sides: [25, 35, 35, 45].map(Value::from),
        corners: json!([25, 35, 35, 45]),
    }))
}

fn forms(request: &Request) -> Forms<'_> {
    Forms {
        request,
        template: None,
        is_grounders: false,
    }
}

fn with_schema(schema: Value) -> Request {
    Request {
        reply_schema: Some(schema),
        ..Request::default()
    }
}

fn with_prompt(prompt: &str) -> Request {
    Request {
        instructions: prompt.into(),
        ..Request::default()
    }
}

fn said(request: &Request, goal: &Goal) -> Option<String> {
    let (answer, _) = match goal {
        Goal::Click(at) => forms(request).click(*at.clone())?,
        _ => forms(request).say(goal)?,
    };
    Some(answer.to_string())
}

#[track_caller]
fn assert_says(schema: &Value, goal: &Goal, expected: Value) {
    let text = said(&with_schema(schema.clone()), goal).expect("it has a way");
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), expected);
}

/// An object that requires all of these.
fn object(properties: Value) -> Value {
    let names = Vec::from_iter(properties.as_object().unwrap().keys());
    json!({"type": "object", "required": names, "properties": properties})
}

fn point() -> Value {
    object(json!({"x": {"type": "integer"}, "y": {"type": "integer"}}))
}

#[test]
fn an_action_is_found_by_its_key_in_a_list_of_references() {
    let maybe = |kind: &str| json!({"anyOf": [{"type": kind}, {"type": "null"}]});
    let mut schema = object(json!({
        "screenshot_notes": {"type": "string", "minLength": 7},
        "action": {"type": "array", "items": {"anyOf": [
            object(json!({"scroll": point()})),
            object(json!({"double_click": point()})),
            object(json!({"click": {"$ref": "#/$defs/Click"}})),
            object(json!({"done": object(json!({"success": {"type": "boolean"}}))})),
        ]}},
    }));
    schema["$defs"]["Click"] = object(json!({
        "index": maybe("integer"), "coordinateX": maybe("integer"), "coordinateY": maybe("integer"),
    }));
    let whole = |action: Value| json!({"screenshot_notes": "chartch", "action": [action]});
    let arguments = json!({"index": null, "coordinateX": 30, "coordinateY": 40});
    assert_says(&schema, &click(), whole(json!({"click": arguments})));
    assert_says(
        &schema,
        &Goal::Finish,
        whole(json!({"done": {"success": true}})),
    );
    assert_eq!(said(&with_schema(schema), &Goal::Look), None);
}

#[test]
fn an_action_is_found_by_its_tag_with_its_point_further_down() {
    let tagged = |tag: &str| object(json!({"type": {"const": tag}, "at": point()}));
    let schema = object(json!({
        "confidence": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        "is_done": {"type": "boolean"},
        "step": {"oneOf": [tagged("hover"), tagged("right_click"), tagged("left_click")]},
    }));
    let step = json!({"type": "left_click", "at": {"x": 30, "y": 40}});
    assert_says(
        &schema,
        &click(),
        json!({"confidence": 0.5, "is_done": false, "step": step}),
    );
    let answer = said(&with_schema(schema), &Goal::Finish).unwrap();
    assert!(answer.contains(r#""is_done":true"#), "{answer}");
}

#[test]
fn geminis_dialect_and_a_described_action_are_read() {
    let schema = json!({"type": "OBJECT", "required": ["action", "count"], "properties": {
        "action": {"type": "STRING", "description": "One of: type, tap, finish"},
        "start_coordinate": {"type": "ARRAY"},
        "coordinate": {"type": "ARRAY"},
        "count": {"type": "INTEGER", "minimum": 3, "multipleOf": 2},
    }});
    assert_says(
        &schema,
        &click(),
        json!({"action": "tap", "count": 4, "coordinate": [30, 40]}),
    );
    assert_says(
        &schema,
        &Goal::Finish,
        json!({"action": "finish", "count": 4}),
    );
}

#[test]
fn a_schema_that_only_asks_where_gets_a_point_or_a_box() {
    let side = json!({"type": "number"});
    let sides = object(json!({"x_min": side, "y_min": side, "x_max": side, "y_max": side}));
    let found = json!({"x_min": 25, "y_min": 35, "x_max": 35, "y_max": 45});
    assert_says(&sides, &click(), found);
    let boxed = object(json!({"bbox_2d": {"type": "array"}}));
    assert_says(&boxed, &click(), json!({"bbox_2d": [25, 35, 35, 45]}));
}

#[test]
fn a_click_by_element_is_never_given_another_actions_coordinates() {
    let by_index = object(json!({"index": {"type": "integer"}}));
    let actions = [json!({"click": by_index}), json!({"zoom": point()})].map(object);
    let request = with_schema(json!({"anyOf": actions}));
    assert_eq!(said(&request, &click()), None);
    assert!(forms(&request).clicks_by_element());
}

#[test]
fn a_click_is_found_under_any_nesting() {
    let mut draws = Draws::new(1, "nesting");
    for _ in 0..300 {
        let mut schema = object(json!({"click": point()}));
        let mut expected = json!({"click": {"x": 30, "y": 40}});
        for _ in 0..draws.below(9) {
            (schema, expected) = match draws.below(4) {
                0 => (object(json!({"next": schema})), json!({"next": expected})),
                1 => (json!({"type": "array", "items": schema}), json!([expected])),
                2 => (json!({"allOf": [schema]}), expected),
                _ => (
                    json!({"anyOf": [object(json!({"drag": point()})), schema]}),
                    expected,
                ),
            };
        }
        assert_says(&schema, &click(), expected);
    }
}

#[test]
fn a_schema_that_refers_to_itself_is_still_answered() {
    let itself = json!({"$ref": "#"});
    let many = json!({"type": "array", "minItems": 1e9, "items": itself});
    let branching = object(json!({"a": itself, "b": itself, "c": many}));
    for schema in [
        itself.clone(),
        json!({"anyOf": [itself, itself]}),
        branching,
    ] {
        let request = with_schema(schema);
        assert_eq!(said(&request, &click()), None);
        assert!(forms(&request).finish().is_some());
    }
}

#[test]
fn anthropics_toolsets_are_called_by_their_members() {
    for (toolset, arguments) in [
        ("computer", json!({"coordinate": [30, 40]})),
        (
            "browser",
            json!({"target": {"type": "coordinate", "x": 30, "y": 40}}),
        ),
    ] {
        let mut request = Request::default();
        request
            .tools
            .push(json!({"type": format!("{toolset}_toolset_20260801")}));
        let Some((Answer::Call(call), _)) = forms(&request).say(&click()) else {
            panic!("{toolset} has no click");
        };
        assert_eq!(
            (call.name.as_deref(), call.toolset),
            (Some("left_click"), Some(toolset))
        );
        assert_eq!(call.arguments, arguments);

        request.tools[0]["configs"] = json!({"left_click": {"enabled": false}});
        assert_eq!(said(&request, &click()), None);
    }
}

#[test]
fn a_prompts_own_example_is_followed() {
    let declared = json!({"function": {"name": "tap", "parameters": point()}});
    for (prompt, expected) in [
        (
            "Thought: ...\nAction: ...\nclick(start_box='<|box_start|>(x1,y1)<|box_end|>')",
            "Thought: This is the next step.\nAction: click(start_box='<|box_start|>(30,40)<|box_end|>')",
        ),
        (
            "Action: click(start_box='[x1, y1, x2, y2]')",
            "Action: click(start_box='[25, 35, 35, 45]')",
        ),
        (
            "click(point='<point>x1 y1</point>')",
            "click(point='<point>30 40</point>')",
        ),
        (
            r#"Answer {"bbox": [xmin, ymin, xmax, ymax]}"#,
            r#"{"bbox":[25,35,35,45]}"#,
        ),
        (
            &format!("<tools>\n{declared}\n</tools> Answer in <tool_call></tool_call>."),
            "<tool_call>\n{\"name\":\"tap\",\"arguments\":{\"x\":30,\"y\":40}}\n</tool_call>",
        ),
    ] {
        assert_eq!(said(&with_prompt(prompt), &click()).unwrap(), expected);
    }
    let tars = with_prompt("Action: click(x, y) or finished(content='xxx')");
    assert_eq!(
        said(&tars, &Goal::Finish).unwrap(),
        "Action: finished(content='Done.')"
    );
}

#[test]
fn units_are_pixels_unless_the_request_says_otherwise() {
    for (prompt, convention, order) in [
        (
            "Give the position. Rate your confidence from 0 to 1.",
            Convention::Pixels,
            Order::Xy,
        ),
        (
            "Coordinates start at (0, 0), and run from 0 to 1280.",
            Convention::Pixels,
            Order::Xy,
        ),
        (
            "[ymin, xmin, ymax, xmax], normalized to 0-1000",
            Convention::Thousand,
            Order::Yx,
        ),
        (
            "Use coordinates between 0.0 and 1.0",
            Convention::Unit,
            Order::Xy,
        ),
        (
            "The screen's resolution is 1000x1000.",
            Convention::Thousand,
            Order::Xy,
        ),
    ] {
        let asked = asked_units(&with_prompt(prompt));
        assert_eq!(
            (
                asked.0.unwrap_or(Convention::Pixels),
                asked.1.unwrap_or(Order::Xy)
            ),
            (convention, order),
            "{prompt}"
        );
    }
}
