pub mod note;
pub mod stand_in;
