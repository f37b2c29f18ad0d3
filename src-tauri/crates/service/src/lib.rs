//! Every operation a user can ask for.
