//! Reads the documents of a live page, frames included.

use optotype_base::error::{Error, Result};
use optotype_base::json::items;
use optotype_chart::screen::Screen;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::layout::Layout;
use crate::device::chromium::dom::{World, closed_root, once, reference_to};
use crate::device::chromium::page::Page;

const SURVEY: &str = concat!(
    include_str!("survey/tree.js"),
    include_str!("survey/seeing.js"),
    include_str!("survey/text.js"),
    include_str!("survey/nodeless.js"),
    include_str!("survey/pictures.js"),
    include_str!("survey/targets.js"),
    include_str!("survey/panes.js"),
    include_str!("survey/calls.js"),
);
/// Of frames within frames, and of closed shadow roots within others.
const DEEPEST: usize = 8;

/// A document as it was last read.
pub struct Frame {
    world: World,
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
        let world = World::enter(page, id, "optotype-survey")?;
        let mut frame = Self {
            world: world.map_err(unmeasured)?,
            children: Vec::new(),
        };
        frame.run::<Value>(page, &once(SURVEY))?;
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
            let closed = Vec::from_iter(hosts.iter().filter_map(closed_root));
            if closed.is_empty() {
                break;
            }
            for root in closed {
                let mut node = reference_to(root);
                node["executionContextId"] = self.world.id.clone();
                let reveal = json!({
                    "objectId": page.ask("DOM.resolveNode", node)?["object"]["objectId"],
                    "functionDeclaration": "function () { survey.reveal(this) }",
                });
                page.ask("Runtime.callFunctionOn", reveal)?;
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

    fn nodes(&self, page: &mut Page, script: &str) -> Result<Vec<Value>> {
        self.world.nodes(page, script)?.map_err(unmeasured)
    }

    fn run<T: DeserializeOwned>(&self, page: &mut Page, script: &str) -> Result<T> {
        self.world.run(page, script)?.map_err(unmeasured)
    }
}

fn unmeasured(cause: String) -> Error {
    Error::Unavailable(format!("it could not be measured ({cause:.200})"))
}

fn describe(page: &mut Page, node: &Value) -> Result<Value> {
    Ok(page.ask("DOM.describeNode", reference_to(node))?["node"].take())
}

fn quads_of(page: &mut Page, node: &Value) -> Result<Value> {
    Ok(page.ask("DOM.getContentQuads", reference_to(node))?["quads"].take())
}
