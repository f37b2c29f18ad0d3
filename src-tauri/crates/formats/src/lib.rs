//! Detecting, reading and writing workflow files.
