//! A user's MCP server, unmodified, as a device.

mod client;
mod table;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};
use optotype_base::geom::{OnScreen, Point, Size};
use optotype_base::pattern;
use optotype_chart::screen::Screen;
use regex::Captures;
use serde_json::{Map, Value, json};

use crate::device::mcp::client::{Client, Reply};
use crate::device::remote::Driver;
use crate::device::{Abilities, Attempted, Claim, Element, Screenshot, View};
use crate::schema::command::CommandLine;
use crate::schema::mapping::{Call, Mapping, Pattern, placeholders};
use crate::schema::secrets::without_secrets;
use crate::schema::spoiled::{Mishap, Spoiled};

pub struct Mcp {
    client: Client,
    mapping: Mapping,
    variables: BTreeMap<String, Value>,
    screen: Option<Screen>,
    edge: Option<u32>,
    click_size: Option<Size>,
    /// The last reply that showed the screen, and whether it has yet to be taken as a screenshot.
    latest: (Reply, bool),
    resets: usize,
}

fn size_in(text: &str, pattern: Option<&Pattern>) -> Option<Size> {
    let found = pattern?.0.captures(text)?;
    Some(Size::new(
        found.get(1)?.as_str().parse().ok()?,
        found.get(2)?.as_str().parse().ok()?,
    ))
}

fn brief(reply: &Reply) -> String {
    format!(
        "{:.300}",
        without_secrets(
            &reply
                .text
                .split_whitespace()
                .take(200)
                .collect::<Vec<_>>()
                .join(" ")
        )
    )
}

/// A string that is one placeholder takes the value's own type. `None` if a value is missing.
fn filled(argument: &Value, values: &BTreeMap<String, Value>) -> Option<Value> {
    placeholders(argument)
        .iter()
        .all(|name| values.contains_key(name))
        .then_some(())?;
    Some(match argument {
        Value::String(text) => match text
            .strip_prefix('{')
            .and_then(|rest| values.get(rest.strip_suffix('}')?))
        {
            Some(value) => value.clone(),
            None => {
                let written = |found: &Captures<'_>| {
                    values[&found[1]]
                        .as_str()
                        .map_or(values[&found[1]].to_string(), str::to_owned)
                };
                pattern!(r"\{(\w+)\}").replace_all(text, written).into()
            }
        },
        Value::Array(items) => items
            .iter()
            .filter_map(|item| filled(item, values))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .filter_map(|(name, field)| Some((name, filled(field, values)?)))
            .collect(),
        other => other.clone(),
    })
}

fn naming(element: &Element) -> Value {
    let number = element
        .handle
        .as_ref()
        .and_then(|handle| handle.parse::<u64>().ok());
    json!({"handle": element.handle, "number": number})
}

impl Mcp {
    pub fn start(
        mapping: Mapping,
        server: &CommandLine,
        folder: Option<&Path>,
        screen: Option<Screen>,
        edge: Option<u32>,
        timeout: Duration,
    ) -> Result<Self> {
        let mut command = crate::device::command::command_for(server, folder);
        command.args(mapping.flags_for(edge, server)).envs(
            mapping
                .environment
                .iter()
                .filter_map(|pair| pair.split_once('=')),
        );
        let client = Client::start(command, timeout)?;
        if let Some(missing) = [&mapping.tools.open, &mapping.tools.screenshot]
            .iter()
            .find(|call| !client.tools.contains_key(&call.tool))
        {
            let offered: Vec<&str> = client.tools.keys().map(String::as_str).collect();
            reject!(
                "{} has no tool `{}`; choose another --mcp preset, or map its tools: {}",
                client.name,
                missing.tool,
                offered.join(", ")
            );
        }
        let mut mcp = Self {
            client,
            mapping,
            variables: BTreeMap::new(),
            screen,
            edge,
            click_size: None,
            latest: Default::default(),
            resets: 0,
        };
        if let (Some(screen), Some(resize)) = (screen, mcp.offered(&mcp.mapping.tools.resize)) {
            let [width, height] = screen.points().map(|side| side.round() as u32);
            let scale = screen
                .scale()
                .to_string()
                .parse::<serde_json::Number>()
                .ok();
            mcp.demand(
                &resize,
                json!({"width": width, "height": height, "scale": scale}),
            )?;
        }
        if let Some(size) = mcp.offered(&mcp.mapping.tools.size) {
            mcp.click_size = size_in(
                &mcp.demand(&size, json!({}))?.text,
                mcp.mapping.text.click_size.as_ref(),
            );
        }
        Ok(mcp)
    }

    fn offered(&self, call: &Option<Call>) -> Option<Call> {
        call.clone()
            .filter(|call| self.client.tools.contains_key(&call.tool))
    }

    fn call(&mut self, call: &Call, given: Value) -> Result<Reply> {
        let schema = &self.client.tools[&call.tool];
        let is_taken = |name: &String| {
            !self.mapping.optional.contains(name) || schema["properties"].get(name).is_some()
        };
        let arguments: Map<_, _> = call
            .arguments
            .clone()
            .into_iter()
            .filter(|(name, _)| is_taken(name))
            .collect();
        for name in arguments.values().flat_map(placeholders) {
            self.look_up(&name)?;
        }
        let mut values = self.variables.clone();
        values.extend(
            given
                .as_object()
                .cloned()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null()),
        );
        let arguments = arguments
            .iter()
            .filter_map(|(name, argument)| Some((name, filled(argument, &values)?)));
        let mut reply = self.client.call(&call.tool, arguments.collect())?;
        reply.failed |= self
            .mapping
            .text
            .refusal
            .as_ref()
            .is_some_and(|refusal| refusal.0.is_match(&reply.text));
        Ok(reply)
    }

    fn look_up(&mut self, name: &str) -> Result<()> {
        if let Some(variable) = self
            .mapping
            .variables
            .get(name)
            .filter(|_| !self.variables.contains_key(name))
        {
            let reply = self.client.call(&variable.tool, json!({}))?;
            let text = variable.pattern.first_group(&reply.text).ok_or_else(|| {
                Error::Unavailable(format!(
                    "the MCP server's `{}` names no {name}: {}",
                    variable.tool,
                    brief(&reply)
                ))
            })?;
            let number = text.parse::<u64>().ok().filter(|_| variable.number);
            self.variables
                .insert(name.into(), number.map_or(text.into(), Value::from));
        }
        Ok(())
    }

    fn demand(&mut self, call: &Call, given: Value) -> Result<Reply> {
        match self.call(call, given)? {
            reply if reply.failed => Err(Error::Unavailable(format!(
                "the MCP server's `{}` failed: {}",
                call.tool,
                brief(&reply)
            ))),
            reply => Ok(reply),
        }
    }

    fn act(&mut self, call: Option<Call>, given: Value) -> Attempted {
        let Some(call) = self.offered(&call) else {
            return Ok(Err("this server has no tool for that".into()));
        };
        let reply = self.call(&call, given)?;
        if reply.failed {
            return Ok(Err(format!("`{}` said: {}", call.tool, brief(&reply))));
        }
        let shows_screen = reply.image.is_some()
            || !self.elements_in(&reply).is_empty()
            || !self.spoilers_in(&reply).is_empty();
        if self.mapping.actions_return_screen && shows_screen {
            self.latest = (reply, true);
        }
        Ok(Ok(()))
    }

    fn elements_in(&self, reply: &Reply) -> Vec<Element> {
        // A phone's server lists only what is on the screen, in units of its own.
        let screen = self
            .screen
            .filter(|_| !self.mapping.whole_screen)
            .map(|screen| screen.bounds());
        table::elements(&reply.text, &self.mapping.text.element, screen)
    }

    fn spoilers_in(&self, reply: &Reply) -> Vec<Spoiled> {
        let found = self
            .mapping
            .spoiler
            .iter()
            .filter(|spoiler| spoiler.pattern.0.is_match(&reply.text));
        found
            .map(|found| Spoiled {
                code: found.code,
                message: found.message.clone(),
                fix: found.fix.clone(),
            })
            .collect()
    }
}

impl Driver for Mcp {
    fn name(&self) -> String {
        self.client.name.clone()
    }

    fn abilities(&self) -> Abilities {
        Abilities {
            whole_screen: self.mapping.whole_screen,
            own_path: true,
            clicks: self.offered(&self.mapping.tools.click).is_some(),
            click_space: self.click_size.map(Size::sides),
            units_per_point: 1.0,
        }
    }

    fn screen(&self) -> Screen {
        self.screen.unwrap_or_default()
    }

    fn blank(&mut self) -> Result<()> {
        self.resets += 1;
        self.latest = Default::default();
        match self.mapping.tools.blank.clone() {
            // The page that is opened next shows whether the server works.
            Some(blank) => self.act(Some(blank), json!({})).map(drop),
            None => self.open("about:blank").map(drop),
        }
    }

    fn open(&mut self, url: &str) -> Attempted {
        self.act(Some(self.mapping.tools.open.clone()), json!({"url": url}))
    }

    fn back(&mut self) -> Attempted {
        self.act(self.mapping.tools.back.clone(), json!({}))
    }

    fn click(&mut self, at: Point<OnScreen>) -> Attempted {
        self.act(
            self.mapping.tools.click.clone(),
            json!({"x": at.x.round() as i64, "y": at.y.round() as i64}),
        )
    }

    fn tap(&mut self, element: &Element) -> Attempted {
        match self
            .mapping
            .tools
            .tap
            .clone()
            .filter(|_| element.handle.is_some())
        {
            None if element.bounds.width() > 0.0 => self.click(element.bounds.centre()),
            call => self.act(call, naming(element)),
        }
    }

    fn replace_text(&mut self, field: &Element, text: &str) -> Attempted {
        let mut given = naming(field);
        given["text"] = text.into();
        self.act(self.mapping.tools.type_text.clone(), given)
    }

    fn press_enter(&mut self) -> Attempted {
        self.act(self.mapping.tools.enter.clone(), json!({}))
    }

    fn scroll(&mut self, [dx, dy]: [f64; 2]) -> Attempted {
        let (direction, finger, key) = match () {
            () if dy > 0.0 => ("down", "up", "PageDown"),
            () if dy < 0.0 => ("up", "down", "PageUp"),
            () if dx > 0.0 => ("right", "left", "ArrowRight"),
            () => ("left", "right", "ArrowLeft"),
        };
        let given = json!({"direction": direction, "finger": finger, "key": key, "dx": dx as i64, "dy": dy as i64});
        self.act(self.mapping.tools.swipe.clone(), given)
    }

    fn screenshot(&mut self) -> Result<Screenshot> {
        let (started, call) = (Instant::now(), self.mapping.tools.screenshot.clone());
        if !std::mem::take(&mut self.latest.1) {
            self.latest.0 = self.demand(&call, json!({"edge": self.edge}))?;
        }
        let (reply, text) = (&self.latest.0, &self.mapping.text);
        let (declared_type, file) = reply.image.clone().unzip();
        let mut spoiled = self.spoilers_in(reply);
        if file.is_none()
            && spoiled
                .iter()
                .all(|spoiled| spoiled.code == Mishap::AnswerLeak)
        {
            spoiled.push(Spoiled {
                code: Mishap::ImageLost,
                message: format!(
                    "`{}` returned no image and no error, so a model would see nothing. It said: {}",
                    call.tool,
                    brief(reply)
                ),
                fix: "Have the server send images inline; if it drops large ones, ask it for JPEG or a smaller size."
                    .into(),
            });
        }
        let claims = [
            size_in(&reply.text, text.screenshot_size.as_ref())
                .map(|size| Claim::of_screenshot("the server's reply", size)),
            size_in(&reply.text, text.click_size.as_ref())
                .or(self.click_size)
                .map(|size| Claim::of_clicks("the server's reply", size)),
        ];
        Ok(Screenshot {
            shown_before: self.resets <= 1
                && spoiled
                    .iter()
                    .any(|spoiled| spoiled.code == Mishap::PicturedOnce),
            claims: claims.into_iter().flatten().collect(),
            declared_type,
            spoiled,
            ..Screenshot::new(
                file.unwrap_or_default(),
                self.screen(),
                started.elapsed().as_secs_f64(),
            )
        })
    }

    fn view(&mut self) -> Result<View> {
        let reply = match self.offered(&self.mapping.tools.tree) {
            Some(tree) => self.demand(&tree, json!({}))?,
            None => Reply {
                text: self.latest.0.text.clone(),
                ..Reply::default()
            },
        };
        let url = self
            .mapping
            .text
            .url
            .as_ref()
            .and_then(|url| url.first_group(&reply.text));
        Ok(View {
            url: url.unwrap_or("not shown").into(),
            elements: self.elements_in(&reply),
        })
    }
}
