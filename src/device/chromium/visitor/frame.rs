//! Reads the documents of a live page, each from a world of our own: it shares the document's
//! nodes, and none of its globals.

use optotype_base::error::{Error, Result};
use optotype_base::json::items;
use optotype_chart::screen::Screen;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::layout::Layout;
use crate::device::chromium::page::Page;

const SURVEY: &str = concat!(
    "globalThis[Symbol.for('optotype')] ??= (() => {",
    include_str!("survey/boxes.js"),
    include_str!("survey/tree.js"),
    include_str!("survey/seeing.js"),
    include_str!("survey/text.js"),
    include_str!("survey/nodeless.js"),
    include_str!("survey/pictures.js"),
    include_str!("survey/targets.js"),
    include_str!("survey/panes.js"),
    include_str!("survey/calls.js"),
    "return true })()"
);
/// Of frames within frames, and of closed shadow roots within others.
const DEEPEST: usize = 8;

/// A document as it was last read.
pub struct Frame {
    world: Value,
    /// Each with its place among the frames that the survey found.
    children: Vec<(usize, Frame)>,
}

#[derive(Deserialize)]
pub struct Scrolled {
    pub has_moved: bool,
    /// It has more to show before what holds it scrolls on.
    is_busy: bool,
}

impl Frame {
    pub fn read_page(page: &mut Page, screen: Screen) -> Result<(Self, Layout)> {
        let id = page.connection.tab.frame.clone();
        Self::read(page, &id, &json!({"density": screen.scale()}), 0)
    }

    fn read(page: &mut Page, id: &str, placement: &Value, depth: usize) -> Result<(Self, Layout)> {
        let world = json!({"frameId": id, "worldName": "optotype-survey"});
        let mut frame = Self {
            world: page.call("Page.createIsolatedWorld", world)?["executionContextId"].take(),
            children: Vec::new(),
        };
        frame.run::<Value>(page, SURVEY)?;
        frame.begin(page, placement)?;
        let quads = frame.quads_of_generated_text(page)?;
        let mut layout: Layout = frame.run(page, &format!("survey.look({quads})"))?;
        layout.belongs_to(id);

        let elements = frame.nodes(page, "survey.frames()")?;
        for (place, (inner, element)) in layout.take_frames().zip(elements).enumerate() {
            let read = match describe(page, &element)?["frameId"].as_str() {
                Some(id) if depth < DEEPEST => {
                    Self::read(page, id, &inner.placement, depth + 1).ok()
                }
                _ => None,
            };
            // One that is in another process, or is on its way elsewhere, still has its pixels.
            let Some((child, mut contents)) = read else {
                layout.pictures.push(inner.picture);
                continue;
            };
            let boxes = json!(contents.boxes());
            contents.keep(frame.run(page, &format!("survey.uncovered({place}, {boxes})"))?);
            layout.add(contents);
            frame.children.push((place, child));
        }
        Ok((frame, layout))
    }

    /// One step on, in this document and in its frames.
    pub fn scroll(&self, page: &mut Page) -> Result<Scrolled> {
        let mut has_moved = false;
        let mut busy: Vec<usize> = Vec::new();
        for (place, child) in &self.children {
            // It may have gone since.
            if let Ok(scrolled) = child.scroll(page) {
                has_moved |= scrolled.has_moved;
                busy.extend(scrolled.is_busy.then_some(place));
            }
        }
        let mut scrolled: Scrolled = self.run(page, &format!("survey.scroll({busy:?})"))?;
        scrolled.has_moved |= has_moved;
        Ok(scrolled)
    }

    /// No script can find a closed shadow root, so each is handed to the survey, which begins again.
    fn begin(&self, page: &mut Page, placement: &Value) -> Result<()> {
        for _ in 0..DEEPEST {
            let hosts = self.nodes(page, &format!("survey.begin({placement})"))?;
            let roots = hosts.iter().map(|host| &host["shadowRoot"]["value"]);
            let closed = Vec::from_iter(roots.filter(|root| root["mode"] == "closed"));
            if closed.is_empty() {
                break;
            }
            for root in closed {
                let mut node = reference_to(root);
                node["executionContextId"] = self.world.clone();
                let reveal = json!({
                    "objectId": ask(page, "DOM.resolveNode", node)?["object"]["objectId"],
                    "functionDeclaration": "function () { survey.reveal(this) }",
                });
                ask(page, "Runtime.callFunctionOn", reveal)?;
            }
        }
        Ok(())
    }

    /// No script can measure a pseudo-element either.
    fn quads_of_generated_text(&self, page: &mut Page) -> Result<Value> {
        let mut all = Vec::new();
        for element in self.nodes(page, "survey.generating()")? {
            let mut quads = Map::from_iter([("own".into(), quads_of(page, &element)?)]);
            for pseudo in items(&describe(page, &element)?["pseudoElements"]) {
                if let Some(kind @ ("before" | "after" | "marker")) = pseudo["pseudoType"].as_str()
                {
                    quads.insert(kind.into(), quads_of(page, pseudo)?);
                }
            }
            all.push(quads);
        }
        Ok(json!(all))
    }

    /// What the browser says of each node in the list that `script` returns.
    fn nodes(&self, page: &mut Page, script: &str) -> Result<Vec<Value>> {
        let with_roots = json!({"maxNodeDepth": 0, "includeShadowTree": "all"});
        let evaluation = json!({
            "expression": script,
            "contextId": self.world,
            "serializationOptions": {"serialization": "deep", "additionalParameters": with_roots},
        });
        let outcome = page.call("Runtime.evaluate", evaluation)?;
        if let Some(thrown) = outcome["exceptionDetails"]["exception"]["description"].as_str() {
            return Err(unmeasured(thrown));
        }
        let nodes = items(&outcome["result"]["deepSerializedValue"]["value"]);
        Ok(nodes.iter().map(|node| node["value"].clone()).collect())
    }

    fn run<T: DeserializeOwned>(&self, page: &mut Page, script: &str) -> Result<T> {
        let value = page.evaluate_in(Some(&self.world), script)?;
        let value = value.map_err(|thrown| unmeasured(&thrown))?;
        serde_json::from_value(value).map_err(|cause| unmeasured(&cause.to_string()))
    }
}

fn unmeasured(cause: &str) -> Error {
    Error::Unavailable(format!("it could not be measured ({cause:.200})"))
}

/// Null if the browser refuses, as it does once a node has gone.
fn ask(page: &mut Page, method: &str, params: Value) -> Result<Value> {
    Ok(page
        .connection
        .try_call(method, params)?
        .unwrap_or_default())
}

fn reference_to(node: &Value) -> Value {
    json!({"backendNodeId": node["backendNodeId"]})
}

fn describe(page: &mut Page, node: &Value) -> Result<Value> {
    Ok(ask(page, "DOM.describeNode", reference_to(node))?["node"].take())
}

fn quads_of(page: &mut Page, node: &Value) -> Result<Value> {
    Ok(ask(page, "DOM.getContentQuads", reference_to(node))?["quads"].take())
}
