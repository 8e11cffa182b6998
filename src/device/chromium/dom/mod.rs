//! Reads a document from a world of our own: it shares the document's nodes, and none of its
//! globals.

use optotype_base::error::Result;
use optotype_base::json::items;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::page::Page;

/// What the scripts that measure a document have in common.
const PRELUDE: &str = concat!(include_str!("boxes.js"), include_str!("hosts.js"));

/// The inner error is a script's exception, or that the document has gone.
pub type Read<T> = Result<Result<T, String>>;

/// One of the same name, in the same document, keeps its globals.
pub struct World {
    pub id: Value,
}

impl World {
    pub fn enter(page: &mut Page, frame: &str, name: &str) -> Read<Self> {
        let world = json!({"frameId": frame, "worldName": name});
        let created = page
            .connection
            .try_call("Page.createIsolatedWorld", world)?;
        Ok(created.map(|mut created| Self {
            id: created["executionContextId"].take(),
        }))
    }

    pub fn run<T: DeserializeOwned>(&self, page: &mut Page, script: &str) -> Read<T> {
        let value = page.evaluate_in(Some(&self.id), script)?;
        Ok(
            value
                .and_then(|value| serde_json::from_value(value).map_err(|cause| cause.to_string())),
        )
    }

    /// What the browser says of each node in the list that `script` returns.
    pub fn nodes(&self, page: &mut Page, script: &str) -> Read<Vec<Value>> {
        let with_roots = json!({"maxNodeDepth": 0, "includeShadowTree": "all"});
        let evaluation = json!({
            "expression": script,
            "contextId": self.id,
            "serializationOptions": {"serialization": "deep", "additionalParameters": with_roots},
        });
        let outcome = page.connection.try_call("Runtime.evaluate", evaluation)?;
        Ok(outcome.and_then(|outcome| {
            if let Some(thrown) = outcome["exceptionDetails"]["exception"]["description"].as_str() {
                return Err(thrown.to_owned());
            }
            let nodes = items(&outcome["result"]["deepSerializedValue"]["value"]);
            Ok(nodes.iter().map(|node| node["value"].clone()).collect())
        }))
    }
}

/// A script that runs the prelude and `library`, unless its world has already done so.
pub fn once(library: &str) -> String {
    format!("globalThis[Symbol.for('optotype')] ??= (() => {{ {PRELUDE}{library} return true }})()")
}

/// Of a host that [`World::nodes`] described. The browser's own roots count as closed too.
pub fn closed_root(host: &Value) -> Option<&Value> {
    Some(&host["shadowRoot"]["value"]).filter(|root| root["mode"] == "closed")
}

/// How a call names a node that the browser described.
pub fn reference_to(node: &Value) -> Value {
    json!({"backendNodeId": node["backendNodeId"]})
}
