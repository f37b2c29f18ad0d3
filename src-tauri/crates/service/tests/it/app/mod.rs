//! What the desktop app asks of the service, on a real store and real files.

mod bench;
mod drafts;
mod drawing;
mod files;
mod grants;
mod lanes;
mod node_types;
mod running;
mod saving;
mod triggers;
