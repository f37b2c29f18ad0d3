//! The stored, versioned JSON Schemas of a workflow's inputs and outputs (MAN-1 to MAN-9, MAN-18, MAN-21).

use runnel_model::value::{entries, items};
use runnel_model::{Catalog, Direction, Document, InterfaceEntry, NodeType, lanes};
use serde_json::{Map, Value, json};

/// Finds a workflow that another one calls, by its id.
pub type Workflows<'a> = &'a dyn Fn(&str) -> Option<Document>;

pub fn no_workflows(_id: &str) -> Option<Document> {
    None
}

/// The id of the workflow that a node type runs as a node, if it is one of those.
pub fn called_workflow(node_type: &NodeType) -> Option<&str> {
    node_type.executor_plugin.strip_prefix(runnel_model::calls::PROCESSOR_PREFIX)
}

const LANE: &str = "x-data-type";
const ANNOTATIONS: [&str; 3] = ["title", "description", "examples"];
/// MAN-5.
const STRUCTURE: [&str; 12] = [
    "type",
    "enum",
    "format",
    "default",
    "required",
    "properties",
    "items",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "pattern",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Contract {
    /// Null for a side with no entries.
    pub parameter_schema: Value,
    pub output_schema: Value,
    pub version: [u64; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bump {
    None,
    Patch,
    Minor,
    Major,
}

/// One declared input or output, as it is published (MAN-21).
#[derive(Debug, Clone, PartialEq)]
pub struct Described {
    pub name: String,
    pub lane: String,
    pub required: bool,
    /// Structure alone.
    pub schema: Value,
    /// `title`, `description` and `examples`: the author's, else the port's (MAN-6).
    pub annotations: Map<String, Value>,
}

impl Contract {
    /// What the document holds. One that never had a contract is at version 0.0.0 (STORE-8).
    pub fn stored(document: &Document) -> Self {
        let stored = document.extension(Document::CONTRACT);
        let parts = stored["schema_version"].as_str().unwrap_or_default().split('.').map(|part| part.parse().ok());
        let version = parts.collect::<Option<Vec<u64>>>().and_then(|parts| parts.try_into().ok()).unwrap_or_default();
        Self {
            parameter_schema: stored["parameter_schema"].clone(),
            output_schema: stored["output_schema"].clone(),
            version,
        }
    }

    /// The stored contract, or for a workflow that has none, the one that saving would store.
    pub fn effective(document: &Document, catalog: &Catalog) -> Self {
        let stored = Self::stored(document);
        if stored.was_built() { stored } else { Self::build(document, catalog, &no_workflows) }
    }

    fn was_built(&self) -> bool {
        Direction::BOTH.iter().any(|side| !entries(&self.schema(*side)["properties"]).is_empty())
    }

    /// From the manifest and the live ports, at version 0.0.0.
    pub fn build(document: &Document, catalog: &Catalog, workflows: Workflows<'_>) -> Self {
        let side = |side| {
            let mut builder = Builder { catalog, workflows, side, ancestors: Vec::new() };
            let (mut properties, mut required) = (Map::new(), Vec::new());
            for entry in document.manifest(side) {
                let Some(fragment) = builder.fragment(document, entry) else {
                    tracing::warn!(name = entry.name(), "leaving an entry with no port out of the contract");
                    continue;
                };
                properties.insert(entry.name().to_owned(), fragment);
                required.extend(entry.is_required().then(|| entry.name()));
            }
            match (properties.is_empty(), required.is_empty()) {
                (true, _) => Value::Null,
                (false, true) => json!({"type": "object", "properties": properties}),
                (false, false) => json!({"type": "object", "properties": properties, "required": required}),
            }
        };
        Self { parameter_schema: side(Direction::Input), output_schema: side(Direction::Output), version: [0; 3] }
    }

    /// Rebuilds the document's contract if its manifest differs from that of `saved`, it has none yet, or `force` is
    /// set. A port whose schema changed is no reason by itself (MAN-18).
    pub fn refresh(
        document: &mut Document,
        saved: Option<&Document>,
        catalog: &Catalog,
        workflows: Workflows<'_>,
        force: bool,
    ) {
        let manifest = |document: &Document| -> Vec<Value> {
            let entries = Direction::BOTH.into_iter().flat_map(|side| document.manifest(side));
            entries
                .map(|entry| {
                    json!([
                        entry.side,
                        entry.name(),
                        entry.node_id(),
                        entry.port(),
                        entry.is_required(),
                        annotations(entry)
                    ])
                })
                .collect()
        };
        let before = Self::stored(saved.unwrap_or(document));
        let changed = saved.is_some_and(|saved| manifest(saved) != manifest(document));
        let never_built = !before.was_built() && !manifest(document).is_empty();
        let after = if changed || never_built || force {
            let built = Self::build(document, catalog, workflows);
            let bump = before.bump_to(&built).max(if changed { Bump::Patch } else { Bump::None });
            Self { version: bumped(before.version, bump), ..built }
        } else {
            before
        };
        if after != Self::stored(document) {
            let schema_version = after.version_text();
            let Self { parameter_schema, output_schema, .. } = after;
            let stored = json!({"parameter_schema": parameter_schema, "output_schema": output_schema, "schema_version": schema_version});
            document.set_extension(Document::CONTRACT, stored);
        }
    }

    pub fn version_text(&self) -> String {
        self.version.map(|part| part.to_string()).join(".")
    }

    pub fn schema(&self, side: Direction) -> &Value {
        match side {
            Direction::Input => &self.parameter_schema,
            Direction::Output => &self.output_schema,
        }
    }

    /// Null if there is none.
    pub fn fragment(&self, side: Direction, name: &str) -> &Value {
        &self.schema(side)["properties"][name]
    }

    fn requires(&self, name: &str) -> bool {
        items(&self.parameter_schema["required"]).iter().any(|required| required == name)
    }

    /// Either source is enough, so their being out of step never loosens the check (MAN-15).
    pub fn is_required(&self, entry: InterfaceEntry<'_>) -> bool {
        entry.is_required() || entry.side == Direction::Input && self.requires(entry.name())
    }

    /// Major for what breaks a caller, minor for what one could newly use, patch for any other difference.
    pub fn bump_to(&self, next: &Self) -> Bump {
        let mut bump = Bump::None;
        for side in Direction::BOTH {
            let (before, after) =
                (entries(&self.schema(side)["properties"]), entries(&next.schema(side)["properties"]));
            let newly_required =
                |name: &String| side == Direction::Input && next.requires(name) && !self.requires(name);
            let retyped = |(name, old): (&String, &Value)| after.get(name).is_none_or(|new| new["type"] != old["type"]);
            bump = bump.max(if before.iter().any(retyped) || after.keys().any(newly_required) {
                Bump::Major
            } else if after.len() > before.len() {
                Bump::Minor
            } else if self.schema(side) != next.schema(side) {
                Bump::Patch
            } else {
                Bump::None
            });
        }
        bump
    }

    /// Reads one side for publishing. The contract itself is left as it is.
    pub fn describe(&self, document: &Document, catalog: &Catalog, side: Direction) -> Vec<Described> {
        let catalog = catalog.for_document(document);
        let describe = |entry: InterfaceEntry<'_>| {
            let fragment = self.fragment(side, entry.name());
            let port = port_schema(document, &catalog, entry).unwrap_or(&Value::Null);
            // Older contracts hold their own annotations, which are nearer the author's meaning than the port's.
            let inherited =
                |keyword: &&str| Some((keyword.to_string(), fragment.get(keyword).or(port.get(keyword))?.clone()));
            let mut described: Map<_, _> = ANNOTATIONS.iter().filter_map(inherited).collect();
            described.extend(annotations(entry));
            let mut schema = entries(fragment).clone();
            schema.retain(|key, value| {
                key != LANE && !ANNOTATIONS.contains(&key.as_str()) && !(key == "required" && value.is_boolean())
            });
            Described {
                name: entry.name().to_owned(),
                lane: fragment[LANE].as_str().unwrap_or(lanes::lane_of_type(fragment)).to_owned(),
                required: self.is_required(entry),
                schema: schema.into(),
                annotations: described,
            }
        };
        document.manifest(side).filter(|entry| entry.is_complete()).map(describe).collect()
    }
}

fn annotations(entry: InterfaceEntry<'_>) -> Map<String, Value> {
    entry.annotations().map(|(keyword, value)| (keyword.to_owned(), value.clone())).collect()
}

fn bumped(version: [u64; 3], bump: Bump) -> [u64; 3] {
    let [major, minor, patch] = version;
    match bump {
        Bump::None => version,
        _ if version == [0; 3] => [1, 0, 0],
        Bump::Major => [major.saturating_add(1), 0, 0],
        Bump::Minor => [major, minor.saturating_add(1), 0],
        Bump::Patch => [major, minor, patch.saturating_add(1)],
    }
}

/// Exposure plays no part (MAN-1).
fn port_schema<'a>(document: &'a Document, catalog: &'a Catalog, entry: InterfaceEntry<'_>) -> Option<&'a Value> {
    catalog.instance(document.node(entry.node_id())?)?.definition.port_schema(entry.side, entry.port())
}

struct Builder<'a> {
    catalog: &'a Catalog,
    workflows: Workflows<'a>,
    side: Direction,
    /// The workflows on the way down to this one, not all that were visited (MAN-9).
    ancestors: Vec<String>,
}

impl Builder<'_> {
    /// `None` for an entry that is incomplete or bound to nothing (MAN-8).
    fn fragment(&mut self, document: &Document, entry: InterfaceEntry<'_>) -> Option<Value> {
        let catalog = self.catalog.for_document(document);
        let node = document.node(entry.node_id()).filter(|_| entry.is_complete())?;
        if let Some(called) = called_workflow(catalog.node_type(node.node_type_id()?)?) {
            self.ancestors.push(document.id().to_owned());
            let fragment = self.descend(called, entry.port());
            self.ancestors.pop();
            return fragment;
        }
        let schema = port_schema(document, &catalog, entry)?;
        let mut fragment = structure(schema);
        fragment.retain(|key, value| !(key == "required" && value.is_boolean()));
        fragment.insert(LANE.to_owned(), catalog.lanes().lane_of(schema).into());
        Some(fragment.into())
    }

    fn descend(&mut self, called: &str, port: &str) -> Option<Value> {
        if self.ancestors.iter().any(|ancestor| ancestor == called) {
            tracing::warn!(called, "a workflow's contract depends on itself");
            return Some(json!({"type": "object", "properties": {}}));
        }
        let inner = (self.workflows)(called).filter(|inner| inner.id() == called)?;
        self.fragment(&inner, inner.manifest(self.side).find(|entry| entry.name() == port)?)
    }
}

/// The allow-listed keywords, at every depth. Names under `properties` are data, and values are not filtered.
fn structure(schema: &Value) -> Map<String, Value> {
    let keep = |(keyword, value): (&String, &Value)| {
        let value = match keyword.as_str() {
            "properties" => {
                entries(value).iter().map(|(name, inner)| (name.clone(), Value::from(structure(inner)))).collect()
            }
            "items" if value.is_array() => items(value).iter().map(structure).collect(),
            "items" if value.is_object() => structure(value).into(),
            // A default is published only if it holds nothing but scalars (MAN-7).
            "default" if runnel_model::value::is_deeper_than(value, 1) => {
                tracing::info!("leaving a nested default out of the contract");
                return None;
            }
            _ => value.clone(),
        };
        Some((keyword.clone(), value))
    };
    entries(schema).iter().filter(|(keyword, _)| STRUCTURE.contains(&keyword.as_str())).filter_map(keep).collect()
}
