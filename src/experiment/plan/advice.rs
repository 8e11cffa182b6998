//! What to write, for the slips that people make in a plan. Each example can be pasted.

use serde_json::{Value, json};

pub const HYPOTHESIS: &str = r#"hypothesis = "What you expect, in a sentence.""#;
pub const TASKS: &str = r#"tasks = ["probe-small-text"]  # built-in suites, or task files"#;
pub const INCOMPLETE_PAIRS: &str =
    r#"incomplete_pairs = "retry"  # or "exclude": for a pair with a network or device error"#;
pub const ARMS: &str = r#"[[arm]]
name = "A"
path = { max_edge = 512 }

[[arm]]
name = "B"
path = { max_edge = 1536 }"#;
/// Those of [`ARMS`].
pub const ARM_NAMES: [&str; 2] = ["A", "B"];

pub fn primary([a, b]: [&str; 2]) -> String {
    format!("[primary]\narms = [{}, {}]", json!(a), json!(b))
}

/// One for each way that a difference can fall.
pub fn decisions([a, b]: [&str; 2]) -> String {
    // A JSON string is a TOML string too.
    let decision = |better: &str, worse: &str| {
        format!(
            "[[decision]]\nname = {}\nwhen = [{{ better = {}, than = {} }}]",
            json!(format!("{better} is better")),
            json!(better),
            json!(worse)
        )
    };
    format!("{}\n\n{}", decision(b, a), decision(a, b))
}

const TOP: &str = "";
const CLAIMS: &[&str] = &["gate", "decision", "prediction"];
const TABLES: [&str; 9] = [
    TOP,
    "model",
    "loop",
    "budget",
    "arm",
    "primary",
    "gate",
    "decision",
    "prediction",
];

/// A key that people give a value of the wrong kind, or leave out.
struct Shape {
    tables: &'static [&'static str],
    key: &'static str,
    is_right: fn(&Value) -> bool,
    fix: &'static str,
}

const SHAPES: &[Shape] = &[
    Shape {
        tables: &[TOP],
        key: "tasks",
        is_right: |tasks| tasks.is_null() || is_list_of(tasks, Value::is_string),
        fix: r#"is a list of suites or files, as in tasks = ["probe-small-text", "mine.toml"]"#,
    },
    Shape {
        tables: &[TOP, "arm"],
        key: "model",
        is_right: is_table_or_absent,
        fix: r#"is a table, as in model = { name = "openai/gpt-6.1-sol" }"#,
    },
    Shape {
        tables: &[TOP],
        key: "arm",
        is_right: is_tables_or_absent,
        fix: "takes two pairs of brackets: start each arm with [[arm]]",
    },
    Shape {
        tables: &[TOP],
        key: "decision",
        is_right: is_tables_or_absent,
        fix: "takes two pairs of brackets: start each with [[decision]], then `name` and `when`",
    },
    Shape {
        tables: &[TOP],
        key: "gate",
        is_right: is_tables_or_absent,
        fix: "takes two pairs of brackets: start each with [[gate]], then `name` and `when`",
    },
    Shape {
        tables: &[TOP],
        key: "prediction",
        is_right: is_tables_or_absent,
        fix: "takes two pairs of brackets: start each with [[prediction]], then `name` and `when`",
    },
    Shape {
        tables: &["arm", "gate", "decision", "prediction"],
        key: "name",
        is_right: Value::is_string,
        fix: r#"is required, and is in quotes even if it is a number, as in name = "512""#,
    },
    Shape {
        tables: &["arm"],
        key: "path",
        is_right: |path| path.is_string() || is_table_or_absent(path),
        fix: "is a table, as in path = { max_edge = 512, quality = 70 }, or a preset's name",
    },
    Shape {
        tables: &["arm"],
        key: "policy",
        is_right: |policy| policy.is_null() || policy.is_array(),
        fix: r#"is a list, as in policy = ["notice"]"#,
    },
    Shape {
        tables: &["primary"],
        key: "arms",
        is_right: |arms| is_list_of(arms, Value::is_string) && arms.get(1).is_some(),
        fix: r#"is required, and names two arms in quotes, as in arms = ["A", "B"]"#,
    },
    Shape {
        tables: CLAIMS,
        key: "when",
        is_right: |when| is_list_of(when, Value::is_object),
        fix: r#"is required, and lists conditions, as in when = [{ better = "B", than = "A" }]"#,
    },
];

/// Keys that people put in the wrong table.
struct Home {
    keys: &'static [&'static str],
    /// Those of [`TABLES`] that take them.
    tables: &'static [&'static str],
    place: &'static str,
}

const HOMES: &[Home] = &[
    Home {
        keys: &[
            "hypothesis",
            "tasks",
            "screen",
            "repeats",
            "seed",
            "alpha",
            "incomplete_pairs",
            "max_excluded",
            "otherwise",
            "stop_early",
            "keep_screenshots",
        ],
        tables: &[TOP],
        place: "at the top of the file, above the first line in [brackets]",
    },
    Home {
        keys: &[
            "max_steps",
            "max_seconds",
            "keep_images",
            "agent_opens_page",
            "tools",
        ],
        tables: &["loop"],
        place: "under [loop]",
    },
    Home {
        keys: &["fail"],
        tables: CLAIMS,
        place: "under the [[decision]] that is to fail the build",
    },
    Home {
        keys: &["max_calls"],
        tables: &["budget"],
        place: "under [budget]",
    },
    Home {
        keys: &["max_usd"],
        tables: &["budget", "loop"],
        place: "under [budget] for the run, or under [loop] for each trial",
    },
    Home {
        keys: &[
            "command",
            "path",
            "screenshot_only",
            "boxes",
            "policy",
            "prices",
        ],
        tables: &["arm"],
        place: "under each [[arm]] that it is for",
    },
    Home {
        keys: &["max_edge", "max_width", "quality", "filter", "chroma"],
        tables: &[],
        place: "in an arm's path, as in path = { max_edge = 512, quality = 70 }",
    },
    Home {
        keys: &["better", "than", "at_least", "rate_at_least"],
        tables: &[],
        place: r#"in a condition, as in when = [{ better = "B", than = "A" }]"#,
    },
    Home {
        keys: &["base_url"],
        tables: &[],
        place: "on the command line, as --base-url",
    },
];

/// A sentence for each known slip in a plan that could not be read.
pub fn fixes(written: &Value) -> Vec<String> {
    let mut fixes = Vec::new();
    for name in TABLES {
        for table in tables_named(written, name) {
            for fix in wrong_shapes(name, table).chain(misplaced_keys(name, table)) {
                if !fixes.contains(&fix) {
                    fixes.push(fix);
                }
            }
        }
    }
    fixes
}

fn tables_named<'a>(plan: &'a Value, name: &str) -> Vec<&'a Value> {
    let found = if name == TOP { plan } else { &plan[name] };
    let mut tables = match found {
        Value::Array(tables) => tables.iter().collect(),
        table => vec![table],
    };
    tables.retain(|table| table.is_object());
    tables
}

fn wrong_shapes(name: &str, table: &Value) -> impl Iterator<Item = String> {
    let wrong = SHAPES
        .iter()
        .filter(move |shape| shape.tables.contains(&name) && !(shape.is_right)(&table[shape.key]));
    wrong.map(move |shape| match name {
        TOP => format!("`{}` {}", shape.key, shape.fix),
        _ => format!("`{}` of `{name}` {}", shape.key, shape.fix),
    })
}

fn misplaced_keys(name: &str, table: &Value) -> impl Iterator<Item = String> {
    let elsewhere = HOMES
        .iter()
        .filter(move |home| !home.tables.contains(&name));
    elsewhere.flat_map(move |home| {
        let strays = home
            .keys
            .iter()
            .filter(move |&key| table.get(key).is_some());
        strays.map(move |key| format!("`{key}` belongs {}", home.place))
    })
}

fn is_list_of(value: &Value, is_item: fn(&Value) -> bool) -> bool {
    let items = value.as_array();
    items.is_some_and(|items| items.iter().all(is_item))
}

fn is_table_or_absent(value: &Value) -> bool {
    value.is_null() || value.is_object()
}

fn is_tables_or_absent(value: &Value) -> bool {
    value.is_null() || is_list_of(value, Value::is_object)
}
