//! The editor's side of running: the Run button runs the draft, with the workflow's grants.

use runnel_store::library;

use super::views::{Canvas, RunForm};
use super::{canvas, problems};
use crate::{Error, Launch, RunProgress, RunStatus, Service, TypedInput};

impl Service {
    pub fn run_form(&self, id: &str) -> Result<RunForm, Error> {
        let document = self.draft_document(id)?;
        let errors = problems::errors(&document, &runnel_compiler::errors(&document, &self.catalog_of(id, &document)?));
        Ok(if errors.is_empty() {
            RunForm::Ready { fields: self.input_fields(&document)? }
        } else {
            RunForm::Invalid { errors }
        })
    }

    /// Gives the run's id. A run that `continues` another takes over its inputs and its finished steps.
    pub fn run_draft(&self, id: &str, typed: Vec<TypedInput>, continues: Option<String>) -> Result<String, Error> {
        let launch = Launch {
            library_id: Some(id.to_owned()),
            path: self.store.read(|db| library::linked_path(db, id))?.map(Into::into),
            grants: self.workflow_grants(id)?,
            typed,
            continues,
            ..Launch::new(self.draft_document(id)?)
        };
        Ok(self.start_run(launch)?.run_id())
    }

    /// Reports each change for as long as this process is running the run, then gives where it stands.
    /// One that is paused or driven elsewhere may stay so for days, and is for the caller to ask about again.
    pub async fn follow_run(&self, run_id: &str, mut report: impl FnMut(RunProgress)) -> Result<RunProgress, Error> {
        if let Some(mut live) = self.live_run(run_id) {
            let mut progress = live.progress();
            while progress.run.status == RunStatus::Running {
                report(progress);
                if !live.changed().await {
                    break;
                }
                progress = live.progress();
            }
        }
        self.run_progress(run_id)
    }

    /// The graph as it was for that run. `id` is the library's workflow that it was opened from.
    pub fn run_canvas(&self, id: &str, run_id: &str) -> Result<Canvas, Error> {
        let document = self.run_document(run_id)?;
        Ok(canvas::draw(&document, &self.catalog_of(id, &document)?))
    }
}
