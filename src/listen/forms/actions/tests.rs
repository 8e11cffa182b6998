use serde_json::Value;

use super::*;
use crate::api::request::Request;

fn forms(request: &Request) -> Forms<'_> {
    Forms {
        request,
        template: None,
        is_grounders: false,
        may_quote_answers: false,
    }
}

fn declaring(tools: Value) -> Request {
    Request {
        tools: tools.as_array().unwrap().clone(),
        ..Request::default()
    }
}

fn tool(name: &str, about: &str, properties: Value) -> Value {
    let schema = json!({"type": "object", "properties": properties});
    json!({"name": name, "description": about, "input_schema": schema})
}

fn prompting(prompt: &str) -> Request {
    Request {
        instructions: prompt.into(),
        ..Request::default()
    }
}

/// Every answer of the action, or nothing.
fn said(request: &Request, action: Action) -> String {
    let Some(said) = forms(request).act(&action, &in_pixels) else {
        return String::new();
    };
    let then = said.then.map(|goal| forms(request).say(&goal).unwrap().0);
    let answers = [said.answer].into_iter().chain(then);
    Vec::from_iter(answers.map(|it| it.to_string().replace('"', ""))).join("; ")
}

fn at() -> Point<Delivered> {
    Point::new(30.0, 40.0)
}

fn drag() -> Action {
    let (from, to) = (at(), Point::new(70.0, 80.0));
    Action::Drag { from, to }
}

fn scroll(way: Way) -> Action {
    Action::Scroll {
        at: at(),
        way,
        pixels: 200.0,
        notches: 3,
    }
}

fn zoom() -> Action {
    Action::Zoom(Rect::new(30.0, 40.0, 70.0, 90.0))
}

#[test]
fn claudes_first_tool_drags_from_the_pointer_and_has_no_scroll() {
    let first = declaring(json!([{"type": "computer_20241022", "name": "computer"}]));
    assert_eq!(
        said(&first, drag()),
        "computer {action:mouse_move,coordinate:[30,40]}; \
         computer {action:left_click_drag,coordinate:[70,80]}"
    );
    assert!(forms(&first).offer(true).scroll.is_none());
}

#[test]
fn zoom_is_offered_only_where_it_is_enabled() {
    let offers_zoom = |tool: Value| forms(&declaring(json!([tool]))).offer(true).zoom;
    let mut tool = json!({"type": "computer_20251124", "name": "computer"});
    assert!(!offers_zoom(tool.clone()));
    tool["enable_zoom"] = true.into();
    assert!(offers_zoom(tool));
    let mut toolset = json!({"type": "computer_toolset_20260801"});
    assert!(offers_zoom(toolset.clone()));
    toolset["configs"] = json!({"zoom": {"enabled": false}});
    assert!(!offers_zoom(toolset));
}

#[test]
fn geminis_tool_for_phones_only_drags() {
    let mut request = declaring(json!([{"type": "computer_use", "environment": "mobile"}]));
    request.model = Some("gemini-3.5-flash".into());
    let offer = forms(&request).offer(false);
    assert!(offer.drag && !offer.moves && !offer.double_click && offer.scroll.is_none());
}

#[test]
fn the_ends_of_a_drag_are_found_under_any_usual_names() {
    let (number, list) = (json!({"type": "number"}), json!({"type": "array"}));
    let point = json!({"properties": {"x": number, "y": number}});
    for (fields, expected) in [
        (
            json!({"endX": number, "endY": number, "startX": number, "startY": number}),
            "drag {startX:30,startY:40,endX:70,endY:80}",
        ),
        (
            json!({"coordinate": list, "coordinate2": list}),
            "drag {coordinate:[30,40],coordinate2:[70,80]}",
        ),
        (
            json!({"from": point, "to": point}),
            "drag {from:{x:30,y:40},to:{x:70,y:80}}",
        ),
        (
            json!({"path": {"type": "array", "items": point}}),
            "drag {path:[{x:30,y:40},{x:70,y:80}]}",
        ),
        // This point may be either end.
        (json!({"x": number, "y": number, "dx": number}), ""),
    ] {
        let request = declaring(json!([tool("drag", "", fields)]));
        assert_eq!(said(&request, drag()), expected);
    }
}

#[test]
fn a_scroll_is_written_only_if_its_direction_is_sure() {
    let number = json!({"type": "number"});
    let deltas = json!({"dx": number, "dy": number});
    let way = json!({"direction": {"enum": ["UP", "DOWN"]}});
    let upwards = "Positive values scroll up, negative values scroll down.";
    for (about, fields, expected) in [
        (
            "",
            json!({"deltaX": number, "deltaY": number}),
            "{deltaY:200,deltaX:0}",
        ),
        (upwards, json!({"deltaY": number}), "{deltaY:-200}"),
        ("", deltas.clone(), ""),
        ("Down (positive) or up (negative).", deltas, "{dy:200,dx:0}"),
        ("", json!({"amount": number}), ""),
        (upwards, json!({"amount": number}), "{amount:-3}"),
        (
            "",
            json!({"down": {"type": "boolean"}, "pages": number}),
            "{down:true,pages:0.4}",
        ),
        ("", way.clone(), "{direction:DOWN}"),
        ("Scrolls by moving a finger that way.", way, ""),
    ] {
        let request = declaring(json!([tool("scroll", about, fields)]));
        let answer = said(&request, scroll(Way::Down));
        assert_eq!(answer.trim_start_matches("scroll "), expected, "{about}");
    }
    let named = declaring(json!([
        tool("scroll_up", "", json!({})),
        tool("scroll_down", "", json!({}))
    ]));
    assert_eq!(said(&named, scroll(Way::Down)), "scroll_down {}");
    assert_eq!(said(&named, scroll(Way::Left)), "");
}

#[test]
fn a_distance_is_judged_only_where_it_is_said_to_be_in_pixels() {
    let is_in_pixels = |about: &str| {
        let fields = json!({"deltaY": {"type": "number", "description": about}});
        let request = declaring(json!([tool("scroll", "", fields)]));
        matches!(
            forms(&request).offer(true).scroll.unwrap().unit,
            ScrollUnit::Pixels
        )
    };
    assert!(is_in_pixels("Pixels to scroll"));
    assert!(!is_in_pixels("How far"));
    assert!(!is_in_pixels("Notches, of about 100 pixels each"));
}

#[test]
fn a_region_is_written_only_if_its_numbers_are_explained() {
    let number = json!({"type": "number"});
    let zoomed = |fields| said(&declaring(json!([tool("zoom", "", fields)])), zoom());
    let region = |about: &str| json!({"region": {"type": "array", "description": about}});
    assert_eq!(
        zoomed(region("(x0, y0, x1, y1)")),
        "zoom {region:[30,40,70,90]}"
    );
    assert_eq!(zoomed(region("The area")), "");
    assert_eq!(
        zoomed(json!({"x": number, "y": number, "level": number})),
        ""
    );
    assert_eq!(
        zoomed(json!({"x": number, "y": number, "width": number, "height": number})),
        "zoom {x:30,y:40,width:40,height:50}"
    );
}

#[test]
fn tools_that_move_or_resize_something_else_are_left_alone() {
    let number = json!({"type": "number"});
    let fields = json!({"x": number, "y": number, "width": number, "height": number});
    let offer = |names: &[&str]| {
        let tools = names.iter().map(|name| tool(name, "", fields.clone()));
        let offer = forms(&declaring(Value::from_iter(tools))).offer(true);
        (offer.moves, offer.resize)
    };
    let others = [
        "move_window",
        "mouse_move_relative",
        "resize_image",
        "resize_window",
    ];
    assert_eq!(offer(&others), (false, false));
    assert_eq!(offer(&["hover", "browser_resize"]), (true, true));
}

#[test]
fn a_click_that_takes_a_count_is_a_double_click() {
    let number = json!({"type": "integer"});
    let click = tool(
        "click",
        "",
        json!({"x": number, "y": number, "clickCount": number}),
    );
    assert_eq!(
        said(&declaring(json!([click])), Action::DoubleClick(at())),
        "click {x:30,y:40,clickCount:2}"
    );
    let code = prompting("def click(x, y, button='left', clicks=1)");
    assert_eq!(
        said(&code, Action::DoubleClick(at())),
        "click(30, 40, clicks=2)"
    );
}

#[test]
fn functions_in_a_prompt_are_called_as_it_shows_them() {
    let boxes = prompting(
        "click(start_box='(x1,y1)') drag(start_box='(x1,y1)', end_box='(x3,y3)') \
         scroll(start_box='(x1,y1)', direction='down or up or right or left')",
    );
    assert_eq!(
        said(&boxes, drag()),
        "drag(start_box='(30,40)', end_box='(70,80)')"
    );
    assert_eq!(
        said(&boxes, scroll(Way::Left)),
        "scroll(start_box='(30,40)', direction='left')"
    );
    let plain = prompting("click(x, y), scroll(x, y, amount), zoom(x1, y1, x2, y2)");
    assert_eq!(said(&plain, scroll(Way::Down)), "");
    assert_eq!(said(&plain, zoom()), "zoom(30, 40, 70, 90)");

    let library = prompting("Write pyautogui code.");
    assert_eq!(
        said(&library, scroll(Way::Down)),
        "pyautogui.scroll(-3, x=30, y=40)"
    );
    assert_eq!(
        said(&library, drag()),
        "pyautogui.moveTo(30, 40); pyautogui.dragTo(70, 80, 0.5)"
    );
}
