mod authoring;
mod edits;
mod fixtures;
mod port_lists;
mod random_edits;
