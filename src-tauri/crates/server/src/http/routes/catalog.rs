use super::prelude::*;

pub(super) fn routes() -> Vec<Route> {
    let read = |paths, summary, handler| Route::new(GET, paths, Scope::CatalogRead, summary, handler);
    vec![
        read("nodes", "List the node types: all of them, or a page if limit or offset is given", nodes)
            .query(&["category", "search", "limit", "offset"])
            .gives(200, List("NodeMetadata")),
        read(
            "nodes/{node_type_id} nodes/{node_type_id}/metadata",
            "Describe a node type, or list a category's",
            |call| Ok(Reply::data(call.service.node_entry(call.id)?)),
        )
        .gives(200, Data("NodeOrCategory")),
        read("categories", "List the categories", |call| Ok(Reply::data(call.service.categories()?)))
            .gives(200, List("Category"))
            .failing_as("Failed to fetch categories"),
        read("port-config", "Give the lanes, and which may enter which", |call| {
            Ok(Reply::data(call.service.port_config()?))
        })
        .gives(200, Data("PortConfig")),
        read("node-types/{node_type_id}", "Give a node type as it is stored", |call| {
            Ok(Reply::data(call.service.node_type_record(call.caller, call.id)?))
        })
        .gives(200, Data("NodeType")),
        Route::new(
            PUT,
            "node-types/{node_type_id}",
            Scope::CatalogWrite,
            "Make a node type, or change the keys that are sent",
            |call| Ok(Reply::data(call.service.put_node_type_record(call.caller, call.id, call.body)?)),
        )
        .takes(Takes::Required("NodeType"))
        .gives(200, Data("NodeType")),
    ]
}

fn nodes(call: &Call<'_>) -> Answer {
    let read = |window| call.service.node_entries(call.filter("category"), call.filter("search"), window);
    match call.filter("limit").or(call.filter("offset")) {
        Some(_) => call.paged(|window| read(Some(window))),
        None => Ok(Reply::data(read(None)?.rows)),
    }
}
