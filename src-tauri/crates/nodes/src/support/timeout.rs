use std::time::Duration;

use runnel_model::Params;

use super::schema::{self, Property};
use super::values::integer;

/// The parameter `timeout`, in seconds.
pub struct Timeout {
    pub default: i64,
    pub most: i64,
}

impl Timeout {
    pub fn property(&self, description: &str) -> Property {
        schema::integer("Timeout", description).at_least(1).at_most(self.most).default(self.default).advanced()
    }

    pub fn read(&self, params: &Params) -> Duration {
        Duration::from_secs(integer(params.get("timeout")).unwrap_or(self.default).clamp(1, self.most) as u64)
    }
}
