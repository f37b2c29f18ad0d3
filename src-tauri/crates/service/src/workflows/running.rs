//! The editor's side of running: the Run button runs the draft, with the workflow's grants.

use super::views::{Canvas, RunForm};
use super::{canvas, problems};
use crate::{Error, Launch, RunProgress, Service, TypedInput};

impl Service {
    pub fn run_form(&self, id: &str) -> Result<RunForm, Error> {
        let document = self.draft_document(id)?;
        let errors = problems::errors(&document, &runnel_compiler::errors(&document, &self.catalog_for(&document)?));
        Ok(if errors.is_empty() {
            RunForm::Ready { fields: self.input_fields(&document)? }
        } else {
            RunForm::Invalid { errors }
        })
    }

    /// Gives the run's id.
    pub fn run_draft(&self, id: &str, typed: Vec<TypedInput>) -> Result<String, Error> {
        let launch = Launch {
            library_id: Some(id.to_owned()),
            typed,
            grants: self.workflow_grants(id)?,
            ..Launch::new(self.draft_document(id)?)
        };
        Ok(self.start_run(launch)?.run_id())
    }

    /// Reports where a run stands, and each change until it ends. A run that is not live here is reported once.
    pub async fn follow_run(&self, run_id: &str, mut report: impl FnMut(RunProgress)) -> Result<(), Error> {
        if let Some(mut live) = self.live_run(run_id) {
            report(live.progress());
            while live.changed().await {
                report(live.progress());
            }
        }
        report(self.run_progress(run_id)?);
        Ok(())
    }

    /// The graph as it was for that run.
    pub fn run_canvas(&self, run_id: &str) -> Result<Canvas, Error> {
        let document = self.run_document(run_id)?;
        Ok(canvas::draw(&document, &self.catalog_for(&document)?))
    }
}
