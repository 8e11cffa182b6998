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
        may_quote_answers: false,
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
            r#"{"x": "across, such as 0.25"}"#,
            Convention::Unit,
            Order::Xy,
        ),
        (r#"{"x": 100, "sure": 0.9}"#, Convention::Pixels, Order::Xy),
        (
            "x is a percentage of the screen's width",
            Convention::Hundred,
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

#[track_caller]
fn assert_prompt_gets(prompt: &str, goal: &Goal, expected: &str) {
    let answer = said(&with_prompt(prompt), goal);
    assert_eq!(answer.as_deref(), Some(expected), "{prompt}");
}

#[test]
fn a_shape_in_prose_is_filled_like_a_schema() {
    for (prompt, clicks, finishes) in [
        (
            "Use this schema:\n{\n  // Think first, {briefly}\n  why: string,\n  steps: [\n    \
             { kind: \"mouse:drag\", from: { x: int, y: int, }, } or {\n      // Press it\n      \
             kind: \"mouse:click\",\n x: int, // across, from the left\n y: int,\n } \
             or { kind: \"task:done\", proof: string or null }\n  ],\n}",
            r#"{"why":"chart","steps":[{"kind":"mouse:click","x":30,"y":40}]}"#,
            r#"{"why":"chart","steps":[{"kind":"task:done","proof":null}]}"#,
        ),
        (
            "interface Tap { op: 'tap'; point: [number, number]; hold?: boolean }\n\
             interface End { op: 'finish' }\ntype Step = Tap | End;\n\
             interface Reply { todo: Step[] }",
            r#"{"todo":[{"op":"tap","point":[30,40]}]}"#,
            r#"{"todo":[{"op":"finish"}]}"#,
        ),
        (
            r#"Either [{"do": "click", "x": "how far across", "y": "how far down"}] or, at the end, [{"do": "done"}]."#,
            r#"[{"do":"click","x":30,"y":40}]"#,
            r#"[{"do":"done"}]"#,
        ),
        (
            "Moves: {\"type\": \"click\", \"x\": <int>, \"y\": <int>}, and {\"type\": \"done\"}.\n\
             Reply so:\n```json\n{\"sure\": 0.9, \"action\": {...}}\n```",
            "```json\n{\"sure\":0.9,\"action\":{\"type\":\"click\",\"x\":30,\"y\":40}}\n```",
            "```json\n{\"sure\":0.9,\"action\":{\"type\":\"done\"}}\n```",
        ),
        (
            r#"Fit {"properties": {"action": {"enum": ["tap", "stop"]}, "x": {}, "y": {}}}"#,
            r#"{"action":"tap","x":30,"y":40}"#,
            r#"{"action":"stop"}"#,
        ),
    ] {
        assert_prompt_gets(prompt, &click(), clicks);
        assert_prompt_gets(prompt, &Goal::Finish, finishes);
    }
}

#[test]
fn brackets_that_never_close_are_no_shape() {
    for piece in [
        "{",
        "[{",
        "{a: [",
        "{a: (1, ",
        "click(",
        "{é: \"",
        "type A = ",
    ] {
        assert_eq!(said(&with_prompt(&piece.repeat(300)), &click()), None);
    }
}

#[test]
fn a_function_is_called_as_the_prompt_shows_it() {
    for (prompt, expected) in [
        ("Call tap(x=120, y=80) or stop().", "tap(x=30, y=40)"),
        (
            "double_click(1, 2), ui.click(5, 6, 'left')",
            "ui.click(30, 40, 'left')",
        ),
        (
            "def click(\n  x: int,\n  y: int,\n  times: int = 1,\n)",
            "click(30, 40)",
        ),
        (
            r#"do(action="Tap", element=[x,y])"#,
            r#"do(action="Tap", element=[30,40])"#,
        ),
        (
            "As in\n```js\nawait page.mouse.click(x, y)\n```",
            "```js\nawait page.mouse.click(30, 40)\n```",
        ),
        (
            "Write pyautogui in <code></code>.",
            "<code>pyautogui.click(30, 40)</code>",
        ),
    ] {
        assert_prompt_gets(prompt, &click(), expected);
    }
    assert_eq!(
        said(&with_prompt("Call click(12) or click(index)."), &click()),
        None
    );
}

#[test]
fn a_command_is_written_as_the_prompt_shows_it() {
    let plain = "Say CLICK <x> <y>, or STOP when it is over.";
    assert_prompt_gets(plain, &click(), "CLICK 30 40");
    assert_prompt_gets(plain, &Goal::Finish, "STOP");
    let tagged = "TAP <point>[[x-axis, y-axis]]</point>";
    assert_prompt_gets(tagged, &click(), "TAP <point>[[30, 40]]</point>");
    let mixed = "Use pyautogui, and at the end say ```DONE```.";
    assert_prompt_gets(mixed, &Goal::Finish, "```DONE```");
}

#[test]
fn a_general_function_is_told_its_action_in_the_fence_of_its_example() {
    let prompt = "Never call screenshot() in\n```python\nfiles\n```\n```txt\ngui(action)\n```\nbut write\n\
                  ```repl\ngui(\"screenshot\")\n```\nor gui(\"left_click\", at=(7, 8)).";
    let clicks = "```repl\ngui(\"left_click\", at=(30, 40))\n```";
    assert_prompt_gets(prompt, &click(), clicks);
    let rarely =
        "Files:\n```py\nscreenshot()\n```\nScreen: gui('screenshot') or gui('tap', at=(7, 8)).";
    assert!(
        said(&with_prompt(rarely), &Goal::Look)
            .unwrap()
            .contains("gui(")
    );
    assert_prompt_gets(prompt, &Goal::Look, "```repl\ngui(\"screenshot\")\n```");
}

#[test]
fn a_tap_of_a_key_is_not_a_press_of_the_mouse() {
    let times = json!({"properties": {"number_of_clicks": {"type": "integer"}}});
    let request = Request {
        tools: vec![
            json!({"name": "keyboard_tap", "parameters": object(json!({"key": {}}))}),
            json!({"name": "mouse_click", "parameters": times}),
        ],
        ..Request::default()
    };
    assert_eq!(said(&request, &Goal::Press).unwrap(), "mouse_click {}");
}

#[test]
fn the_end_key_is_not_a_finish() {
    let keys = with_schema(object(json!({"key": {"enum": ["home", "end"]}})));
    assert_eq!(said(&keys, &Goal::Finish), None);
}

#[test]
fn code_goes_in_the_tool_that_runs_it() {
    let tool = json!({
        "name": "run",
        "description": "Runs Python. It has grab_screenshot() and click_at(x, y).",
        "input_schema": object(json!({"code": {"type": "string"}})),
    });
    let request = Request {
        tools: vec![tool],
        ..Request::default()
    };
    let says = |goal| said(&request, &goal).unwrap();
    assert_eq!(says(click()), r#"run {"code":"click_at(30, 40)"}"#);
    assert_eq!(says(Goal::Look), r#"run {"code":"grab_screenshot()"}"#);
}

#[test]
fn a_planner_describes_and_its_grounder_points() {
    let planner = "def click(self, description: str, times: int = 1):\n\
                   def wait(self, seconds: float):\ndef done(self):\n\
                   For example:\n```python\nui.click(\"The red button\", 1)\n```";
    let fenced = |call: &str| format!("```python\n{call}\n```");
    let describes = fenced(&format!("ui.click(\"{DESCRIPTION}\", 1)"));
    assert_prompt_gets(planner, &click(), &describes);
    assert_prompt_gets(planner, &Goal::Wait, &fenced("ui.wait(1)"));
    assert_prompt_gets(planner, &Goal::Finish, &fenced("ui.done()"));

    for (grounder, expected) in [
        ("Give the coordinates of one point.", "(30, 40)"),
        ("Return its coordinates as <at>x y</at>.", "<at>30 40</at>"),
        (
            r#"Return the coordinates: {"x": int, "y": int}"#,
            r#"{"x":30,"y":40}"#,
        ),
    ] {
        assert_prompt_gets(grounder, &click(), expected);
    }
}

#[test]
fn each_version_of_a_vendors_tool_gets_its_own_click() {
    let claudes = |kind: &str| json!({"type": kind, "name": "computer"});
    let geminis = json!({"computerUse": {"environment": "ENVIRONMENT_BROWSER"}});
    let moves = r#"computer {"action":"mouse_move","coordinate":[30,40]}"#;
    let clicks = r#"computer {"action":"left_click","coordinate":[30,40]}"#;
    for (tool, model, expected) in [
        (claudes("computer_20241022"), "m", moves),
        (claudes("computer_20250124"), "m", clicks),
        (claudes("computer_20251124"), "m", clicks),
        (
            geminis.clone(),
            "gemini-2.5-computer-use-preview",
            "click_at {",
        ),
        (geminis.clone(), "gemini-3.1-pro-preview", "click_at {"),
        (geminis, "gemini-3.5-flash", "click {"),
        (
            json!({"type": "computer_use_preview"}),
            "m",
            r#"computer {"type":"click""#,
        ),
        (
            json!({"type": "computer"}),
            "m",
            r#"computer {"type":"click""#,
        ),
    ] {
        let request = Request {
            model: Some(model.into()),
            tools: vec![tool],
            ..Request::default()
        };
        let answer = said(&request, &click()).unwrap();
        assert!(answer.starts_with(expected), "{model}: {answer}");
    }
}

#[test]
fn a_hover_and_a_click_by_element_are_not_halves_of_one_click() {
    let tools = |press: Value| Request {
        tools: vec![
            json!({"name": "move_mouse", "parameters": point()}),
            json!({"name": "click", "parameters": object(press)}),
        ],
        ..Request::default()
    };
    let form = |press| forms(&tools(press)).of_click();
    assert_eq!(form(json!({})), Some(Form::MoveThenPress));
    assert_eq!(form(json!({"ref": {"type": "string"}})), None);
}
