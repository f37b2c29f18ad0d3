//! Grants, and references to secrets.

use runnel_model::{Grant, secret};

use crate::*;

#[test]
fn a_grant_reads_back_as_written_and_one_with_no_subject_is_refused() {
    for text in ["read:/a", "write:/a", "net:localhost:80", "secret:KEY", "mcp:files", "internal:http.1"] {
        assert_eq!(text.parse::<Grant>().unwrap().to_string(), text);
    }
    for text in ["read:", "secret:", "net:localhost", "net:*:80", "net::80", "run:x", "read"] {
        assert!(text.parse::<Grant>().is_err(), "{text}");
    }
}

#[test]
fn secrets_are_found_in_texts_keys_and_lists() {
    let setting =
        json!({"${{ secrets.in-key }}": ["a ${{secrets.A_1}} b", "${{ secrets.not.this }}", "{{ secrets.nor }}"]});
    assert_eq!(secret::names_in(&setting), ["in-key", "A_1"]);
}
