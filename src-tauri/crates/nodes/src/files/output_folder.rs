use runnel_connectors::files::Use;
use runnel_model::Policy;

use super::Place;
use crate::support::blocking::unblock;
use crate::support::prelude::*;

pub struct OutputFolder;

impl Processor for OutputFolder {
    fn spec(&self) -> ProcessorSpec {
        let parameters =
            json!({"path": super::path_property("Folder", "It is made if it is not there.", "folder", &[Use::Write])});
        super::spec("output_folder", parameters, json!({"folder": schema::text("Folder", "Its full path.")}))
    }

    fn node_type(&self) -> NodeType {
        let description =
            "Makes a folder ready for several nodes to write in, so that a run learns early if it cannot.";
        NodeType::seed("output_folder", "Output Folder", &self.spec())
            .listed("files", "mdi:folder-plus-outline", description)
            .tagged(&["directory", "mkdir", "create"])
            .connectable(&["path"])
            .configurable(&["path"])
            .required(&["path"])
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::Async(Box::new(|params, host| {
            let place = Place::of(params, &["path"], host).as_folder();
            Box::pin(unblock(move || {
                let folder = place.check(Use::Write)?;
                std::fs::create_dir_all(&folder).map_err(|error| super::io_failure(&folder, "made", &error))?;
                Ok(Outputs::new().with("folder", super::shown(&folder)))
            }))
        }))
    }

    fn is_repeatable(&self, _: &Params) -> bool {
        true
    }
}
