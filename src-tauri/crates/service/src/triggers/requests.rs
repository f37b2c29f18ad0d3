//! The triggers that a request fires: webhooks, and the services that an automation platform invokes (OCX).

use runnel_model::value::{entries, items, text};
use runnel_store::api::invocations::{self, Cursor};
use runnel_store::runs;
use runnel_store::triggers::{self, TriggerId};
use serde_json::{Value, json};

use super::definition::{Definition, Source};
use super::state::State;
use super::{Timestamp, config_id};
use crate::api::{ApiError, Begun, Caller, Started, iso};
use crate::{Error, Result, Service, Strategy};

const POLL_PAGE: u32 = 50;

impl Service {
    /// `request` has `body`, `query` and `headers`.
    pub fn receive_webhook(
        &self,
        caller: &Caller,
        (workflow_id, node_id): (&str, &str),
        request: Value,
        key: Option<&str>,
    ) -> Result<Started> {
        let id = TriggerId { workflow_id: workflow_id.to_owned(), node_id: node_id.to_owned() };
        let Some(trigger @ Definition { source: Source::Webhook { waits }, .. }) = self.saved_trigger(&id)? else {
            return Err(Error::NotFound("such webhook".to_owned()));
        };
        if !self.store.read(|db| triggers::find(db, &id))?.0 {
            return Err(ApiError::TriggerOff.into());
        }
        let mut event = json!({"event_type": "webhook", "timestamp": Timestamp::now().as_second()});
        entries(&request).iter().for_each(|(key, part)| event[key] = part.clone());
        self.started(self.fire_on_request(caller, id, &trigger, event, key)?, waits)
    }

    /// OCX-6.
    pub fn invocable_services(&self) -> Result<Vec<Value>> {
        let describe = |(id, trigger): (TriggerId, Definition)| {
            let (custom, saved) = (&trigger.record["conditions"]["custom"], self.saved_workflow(&id.workflow_id)?);
            let required = [&custom["required_fields"], &custom["payload_schema"]["required"]].map(items).concat();
            let field = |(key, schema): (&String, &Value)| {
                json!({
                    "key": key,
                    "label": schema["title"].as_str().unwrap_or(key),
                    "description": text(&schema["description"]),
                    "type": schema["type"].as_str().unwrap_or("string"),
                    "required": required.iter().any(|name| name == key),
                })
            };
            let (name, description) =
                saved.as_ref().map(|saved| (saved.name(), saved.description())).unwrap_or_default();
            Ok(json!({
                "id": config_id(&id.workflow_id, &id.node_id),
                "label": trigger.record["label"].as_str().unwrap_or(name),
                "description": trigger.record["description"].as_str().unwrap_or(description),
                "fields": entries(&custom["payload_schema"]["properties"]).iter().map(field).collect::<Value>(),
            }))
        };
        self.invocable(None)?.into_iter().map(describe).collect()
    }

    /// The payload reaches the run unchecked (OCX-6), and the answer is that of OCX-7.
    pub fn invoke(&self, caller: &Caller, service_id: &str, payload: Value, key: Option<&str>) -> Result<Value> {
        let (id, trigger) =
            self.invocable(Some(service_id))?.pop().ok_or_else(|| Error::NotFound("such service".to_owned()))?;
        let begun = self.fire_on_request(caller, id, &trigger, json!({"payload": payload}), key)?;
        let run_id = begun.run_id.clone();
        let is_queued = self.store.read(|db| runs::settings(db, &run_id))?["strategy"] == Strategy::Asynchronous.id();
        let run = self.started(begun, !is_queued)?;
        Ok(match (run.result, run.interrupt_id) {
            (Some(result), _) => {
                json!({"status": "completed", "execution_id": run_id, "run_status": run.status, "output_data": result["outputs"], "error": result["error"]})
            }
            (None, Some(id)) => json!({"status": "interrupted", "execution_id": run_id, "interrupt_id": id}),
            (None, None) => json!({"status": "queued", "execution_id": run_id}),
        })
    }

    /// The invoked runs that ended after the cursor, in that order (OCX-8, OCX-9).
    pub fn poll_invocations(&self, after: Cursor) -> Result<Vec<Value>> {
        let item = |ending: invocations::Ending| {
            let run = self.run_row(&ending.run_id)?;
            let result = self.result_of(&run)?;
            Ok(json!({
                "pipeline_id": run.id,
                "workflow_id": run.library_id,
                "status": run.summary.status,
                "completed": iso(ending.at),
                "sequence": ending.sequence,
                "output_data": result["outputs"],
                "error": result["error"],
            }))
        };
        self.store.read(|db| invocations::endings(db, after, POLL_PAGE))?.into_iter().map(item).collect()
    }

    /// Switching a folder's trigger on would grant that folder, which no request may do.
    pub fn switch_trigger_by_request(&self, workflow_id: &str, node_id: &str, on: bool) -> Result<()> {
        let id = TriggerId { workflow_id: workflow_id.to_owned(), node_id: node_id.to_owned() };
        match self.saved_trigger(&id)?.ok_or_else(|| Error::NotFound("such trigger".to_owned()))?.source {
            Source::Folder(_) if on => Err(ApiError::NeedsUser.into()),
            _ => self.switch_trigger(workflow_id, node_id, on, Timestamp::now()),
        }
    }

    /// Those that are on, by id.
    fn invocable(&self, wanted: Option<&str>) -> Result<Vec<(TriggerId, Definition)>> {
        let mut ids: Vec<_> = self.store.read(triggers::switched_on)?.into_iter().map(|(id, _)| id).collect();
        ids.retain(|id| wanted.is_none_or(|wanted| wanted == config_id(&id.workflow_id, &id.node_id)));
        ids.sort_by_key(|id| config_id(&id.workflow_id, &id.node_id));
        let mut found = Vec::new();
        for id in ids {
            let trigger = self.saved_trigger(&id)?.filter(|trigger| matches!(trigger.source, Source::Invocation));
            found.extend(trigger.map(|trigger| (id, trigger)));
        }
        Ok(found)
    }

    fn fire_on_request(
        &self,
        caller: &Caller,
        id: TriggerId,
        trigger: &Definition,
        event: Value,
        key: Option<&str>,
    ) -> Result<Begun> {
        let launch = self.trigger_launch(&id, trigger, event)?;
        let begun = self.start_once(caller, &config_id(&id.workflow_id, &id.node_id), key, launch)?;
        if begun.live.is_some() {
            let fired = begun.run_id.clone();
            self.store.write(move |tx| {
                let mut state = State::read(&triggers::find(tx, &id)?.1);
                state.record_run(runnel_runtime::now(), fired, "A request came.".to_owned());
                triggers::set_state(tx, &id, &json!(state).to_string())
            })?;
        }
        Ok(begun)
    }
}
