pub mod date_time;
pub mod idea;
pub mod note;
pub mod stand_in;
