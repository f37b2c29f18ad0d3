//! SQLite: the library, drafts, runs and their journals.
