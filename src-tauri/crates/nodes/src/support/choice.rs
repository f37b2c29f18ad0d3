use runnel_model::value::excerpt;
use runnel_model::{NodeError, Params};
use serde_json::Value;

use super::schema::{self, Property};

/// A parameter that names one of a fixed set, of which the first is the default. One table gives both the schema's
/// `enum` and what each name means, so the two cannot drift apart.
pub struct Choice<T: 'static> {
    pub key: &'static str,
    pub options: &'static [(&'static str, T)],
}

impl<T: Copy> Choice<T> {
    pub fn property(&self, title: &str, description: &str) -> Property {
        schema::one_of(title, description, &self.names())
    }

    /// The schema is checked before a node runs; this refuses an unknown name that comes by any other way.
    pub fn read(&self, params: &Params) -> Result<T, NodeError> {
        self.meaning(params.get(self.key))
    }

    /// For a field of an object in a list, which no schema check reaches.
    pub fn read_in(&self, object: &Value) -> Result<T, NodeError> {
        self.meaning(&object[self.key])
    }

    fn meaning(&self, given: &Value) -> Result<T, NodeError> {
        let found = match given {
            Value::Null => self.options.first(),
            given => self.options.iter().find(|(name, _)| given == name),
        };
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let given = excerpt(&given.to_string());
            NodeError::new(format!("\"{}\" must be one of {}, but is {given}.", self.key, self.names().join(", ")))
        })
    }

    fn names(&self) -> Vec<&'static str> {
        self.options.iter().map(|(name, _)| *name).collect()
    }
}
