//! Documents as written, processor descriptions, the catalog, lanes, port derivation and diagnostics.
