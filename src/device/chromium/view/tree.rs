//! A part of the accessibility tree: some nodes, and all their ancestors.

use std::collections::{BTreeMap, HashMap};

use optotype_base::error::Result;
use optotype_base::json::items;
use serde_json::{Value, json};

use super::node::Node;
use crate::device::chromium::page::Page;

const ONE_NODE: &str = "Accessibility.getPartialAXTree";
/// The id of the stand-in for a node of the DOM that the tree does not have.
const ABSENT: &str = "0";

#[derive(Default)]
pub struct Tree {
    /// By their ids in the tree.
    nodes: HashMap<String, Value>,
}

impl Tree {
    pub fn holding(page: &mut Page, dom_ids: impl Iterator<Item = u64>) -> Result<Self> {
        // Chromium keeps its tree up to date from now on, which is wasted on a page still loading.
        page.ask("Accessibility.enable", json!({}))?;
        let mut tree = Self::default();
        let mut newest = tree.add(page.ask_each(ONE_NODE, dom_ids.map(alone))?);
        while !newest.is_empty() {
            newest = tree.add_parents(page, &newest)?;
        }
        Ok(tree)
    }

    pub fn root(&self) -> Option<&Value> {
        let mut nodes = self.nodes.values();
        nodes.find(|node| node["parentId"].is_null() && node["role"]["value"] == "RootWebArea")
    }

    /// Those that were fetched, in order, each with the ids of all the siblings before it.
    pub fn children<'a>(&'a self, node: &'a Value) -> Vec<(&'a Value, &'a [Value])> {
        let ids = items(&node["childIds"]);
        let fetched = |(place, id)| Some((self.nodes.get(text(id))?, &ids[..place]));
        ids.iter().enumerate().filter_map(fetched).collect()
    }

    /// The last character of the text in a node, whether it is on the screen or not.
    pub fn last_character(
        &self,
        page: &mut Page,
        id: &Value,
        parent_id: &Value,
    ) -> Result<Option<char>> {
        let mut pending = vec![(id.clone(), parent_id.clone())];
        while let Some((id, parent_id)) = pending.pop() {
            let node = match self.nodes.get(text(&id)) {
                Some(known) => known,
                None => &fetch_child(page, text(&id), &parent_id)?,
            };
            if let Some(last) = Node::new(node, false).written().chars().next_back() {
                return Ok(Some(last));
            }
            let children = items(&node["childIds"]).iter();
            pending.extend(children.map(|child| (child.clone(), id.clone())));
        }
        Ok(None)
    }

    /// Returns the ids of the nodes that are new.
    fn add(&mut self, replies: Vec<Value>) -> Vec<String> {
        let mut added = Vec::new();
        for node in replies.into_iter().flat_map(nodes_in) {
            let id = text(&node["nodeId"]).to_owned();
            if id != ABSENT && !self.nodes.contains_key(&id) {
                added.push(id.clone());
                self.nodes.insert(id, node);
            }
        }
        added
    }

    fn add_parents(&mut self, page: &mut Page, children: &[String]) -> Result<Vec<String>> {
        let mut missing = BTreeMap::new();
        for child in children.iter().map(|id| &self.nodes[id]) {
            if let Some(parent) = child["parentId"].as_str()
                && !self.nodes.contains_key(parent)
            {
                missing.insert(parent.to_owned(), child["backendDOMNodeId"].clone());
            }
        }
        let dom_ids = missing.keys().filter_map(|id| likely_dom_id(id));
        let mut added = self.add(page.ask_each(ONE_NODE, dom_ids.map(alone))?);
        for (parent, child) in missing {
            // This always works, but repeats the ids of every ancestor's children.
            if !self.nodes.contains_key(&parent) {
                let child = json!({"backendNodeId": child});
                let line = page.ask("Accessibility.getAXNodeAndAncestors", child)?;
                added.extend(self.add(vec![line]));
            }
        }
        Ok(added)
    }
}

/// Null if it has gone.
fn fetch_child(page: &mut Page, id: &str, parent_id: &Value) -> Result<Value> {
    let pick = |reply| nodes_in(reply).into_iter().find(|it| it["nodeId"] == id);
    if let Some(dom_id) = likely_dom_id(id)
        && let Some(node) = pick(page.ask(ONE_NODE, alone(dom_id))?)
    {
        return Ok(node);
    }
    let siblings = page.ask("Accessibility.getChildAXNodes", json!({"id": parent_id}))?;
    Ok(pick(siblings).unwrap_or_default())
}

/// Chromium gives a node the same id in both trees, though its protocol does not promise to.
fn likely_dom_id(id: &str) -> Option<u64> {
    id.parse().ok()
}

fn alone(dom_id: u64) -> Value {
    json!({"backendNodeId": dom_id, "fetchRelatives": false})
}

fn nodes_in(mut reply: Value) -> Vec<Value> {
    match reply["nodes"].take() {
        Value::Array(nodes) => nodes,
        _ => Vec::new(),
    }
}

fn text(id: &Value) -> &str {
    id.as_str().unwrap_or_default()
}
