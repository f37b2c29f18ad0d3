//! What is worked out once for a plan, however many runs of it there are.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::PLAN_VERSION;
use runnel_nodes::Registry;
use runnel_store::runs::StoredPlan;

use crate::door::Station;
use crate::{Error, lock};

/// By the plan's address, which no other can have while the weak reference lasts.
#[derive(Default)]
pub(crate) struct Plans(Mutex<HashMap<usize, Arc<Known>>>);

struct Known {
    plan: Weak<Plan>,
    stored: OnceLock<Arc<StoredPlan>>,
    stations: Mutex<Option<Stations>>,
}

struct Stations {
    /// The nodes and ports that the launch gave a value. Any other setting may have been prepared as fixed.
    supplied: Vec<(String, String)>,
    by_node: Arc<[Station]>,
}

impl Plans {
    fn known(&self, plan: &Arc<Plan>) -> Arc<Known> {
        let (mut all, address) = (lock(&self.0), Arc::as_ptr(plan).addr());
        if let Some(known) = all.get(&address) {
            return known.clone();
        }
        all.retain(|_, known| known.plan.strong_count() > 0);
        let new = Known { plan: Arc::downgrade(plan), stored: OnceLock::new(), stations: Mutex::default() };
        all.entry(address).or_insert(new.into()).clone()
    }

    pub fn stored(&self, plan: &Arc<Plan>) -> Result<Arc<StoredPlan>, Error> {
        let known = self.known(plan);
        if let Some(stored) = known.stored.get() {
            return Ok(stored.clone());
        }
        let stored = StoredPlan::new(&**plan, PLAN_VERSION)?;
        Ok(known.stored.get_or_init(|| stored.into()).clone())
    }

    pub fn stations(&self, plan: &Arc<Plan>, initial: &InitialData, registry: &Registry) -> Arc<[Station]> {
        let known = self.known(plan);
        let fits = |stations: &&Stations| {
            initial.places().eq(stations.supplied.iter().map(|(node_id, port)| (node_id.as_str(), port.as_str())))
        };
        if let Some(stations) = lock(&known.stations).as_ref().filter(fits) {
            return stations.by_node.clone();
        }
        let supplied = initial.places().map(|(node_id, port)| (node_id.to_owned(), port.to_owned())).collect();
        let by_node = Station::all_of(plan, initial, registry);
        *lock(&known.stations) = Some(Stations { supplied, by_node: by_node.clone() });
        by_node
    }
}
