//! The columns that a table node will give, as far as its settings tell, so that a form can offer them before any run.

use runnel_model::Params;
use runnel_model::names::free_name;
use runnel_model::value::text;

use super::{group_rows, rows};

/// `arriving` gives the columns at one of the node's inputs.
pub fn columns_after(
    processor: &str,
    settings: &Params,
    port: &str,
    arriving: &dyn Fn(&str) -> Vec<String>,
) -> Vec<String> {
    let listed = |key| settings.list(key).iter().map(|name| text(name).to_owned());
    let with = |mut columns: Vec<String>, added: Vec<String>| {
        added.iter().for_each(|name| columns.push(free_name(name, |name| columns.iter().any(|own| own == name))));
        columns
    };
    match (processor.trim_start_matches("runnel:"), port) {
        ("check_rows", "rejects") | ("remove_duplicates", "duplicates") => {
            with(arriving("rows"), vec!["reason".to_owned()])
        }
        ("check_rows" | "remove_duplicates" | "filter_rows" | "sort_rows", _) | ("join_rows", "unmatched") => {
            arriving("rows")
        }
        ("stack_rows", _) => {
            settings.list("dynamicInputs").iter().flat_map(|input| arriving(text(&input["name"]))).collect()
        }
        ("group_rows", _) => listed("by").chain(settings.list("totals").iter().map(group_rows::name_of)).collect(),
        ("join_rows", _) => {
            let is_key =
                |name: &String| settings.list("on").iter().any(|pair| super::join_rows::other_column(pair) == name);
            with(arriving("rows"), arriving("other").into_iter().filter(|name| !is_key(name)).collect())
        }
        ("map_rows", _) => {
            let fields = settings.list("fields");
            let is_kept = |name: &String| {
                settings.get("keep_others") != false
                    && listed("drop").all(|dropped| dropped != *name)
                    && fields.iter().all(|field| field["column"] != *name)
            };
            let made =
                fields.iter().map(|field| text(&field[if rows::is_blank(&field["name"]) { "column" } else { "name" }]));
            arriving("rows").into_iter().filter(is_kept).chain(made.map(str::to_owned)).collect()
        }
        ("list_files", _) => ["path", "name", "extension", "size", "modified"].map(str::to_owned).into(),
        _ => Vec::new(),
    }
}
