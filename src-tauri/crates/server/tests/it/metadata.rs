use crate::support::*;

const SCHEMA: &str = "workflows/test/schema";
const ANNOTATED: &str = "workflows/test/schema?annotated=1";

fn described() -> Api {
    Api::having(&chat().declare("inputs", "q", "in:message", json!({"name": "Query"})))
}

#[test]
fn rule_meta_1_a_category_is_five_strings_and_is_missing_when_nothing_in_it_is_enabled() {
    let api = Api::start();
    let categories = || api.get("categories");
    assert_eq!(keys(&categories().json), "success data");
    assert_eq!(
        (&categories().data()[0]["name"], &categories().data()[0]["label"]),
        (&json!("triggers"), &json!("Triggers"))
    );
    let before = categories().data();
    api.put(
        "node-types/sum",
        json!({"label": "Sum", "category": "my_sums", "executor_plugin": "flowdrop_node_processor:calculator"}),
    )
    .data();
    let added = categories().data().as_array().unwrap().last().unwrap().clone();
    assert_eq!(
        (keys(&added).as_str(), &added["name"], &added["label"]),
        ("name label icon color description", &json!("my_sums"), &json!("My sums"))
    );
    api.put("node-types/sum", json!({"enabled": false})).data();
    assert_eq!(categories().data(), before);
}

#[test]
fn the_catalog_is_whole_unless_it_is_filtered_or_paged() {
    let api = Api::start();
    let ids = |path: &str| column(&api.get(path).data(), "id");
    assert_eq!(ids("nodes").as_array().unwrap().len(), api.service.catalog().unwrap().listing().len());
    assert_eq!(ids("nodes?category=network&search=CURL"), json!(["http_request"]));
    assert_eq!(ids("nodes/network"), ids("nodes?category=network"));
    assert_eq!(ids("nodes?limit=1&offset=2")[0], ids("nodes")[2]);
    assert_eq!(api.get("nodes/calculator/metadata").data()["executor_plugin"], "flowdrop_node_processor:calculator");
    assert_eq!(api.get("nodes/none").status, 404);
    assert!(column(&api.get("port-config").data()["dataTypes"], "id").as_array().unwrap().contains(&json!("trigger")));
}

#[test]
fn rule_meta_3_a_failed_read_says_what_failed_and_no_more() {
    let api = described();
    api.sql("ALTER TABLE node_types RENAME TO moved");
    for (path, message) in
        [("categories", "Failed to fetch categories"), (ANNOTATED, "Failed to fetch workflow schema")]
    {
        let failed = api.get(path);
        assert_eq!(
            (failed.status, &failed.json),
            (500, &json!({"success": false, "error": message, "error_code": "INTERNAL_ERROR"}))
        );
        assert!(failed.header("cache-control").unwrap().contains("no-store"));
    }
    assert!(logged("/categories")[0].contains("no such table: node_types"));
}

#[test]
fn rule_meta_4_the_contract_is_given_as_stored_with_no_envelope() {
    assert_eq!(
        Api::having(&Flow::new()).get(SCHEMA).text,
        r#"{"schema_version":"0.0.0","parameter_schema":null,"output_schema":null}"#
    );
    let api = described();
    api.sql("UPDATE workflow_versions SET document = json_set(document, '$.metadata.runnel.contract.parameter_schema.properties.q.maxLength', 7)");
    let (plain, annotated) = (api.get(SCHEMA).json, api.get(ANNOTATED).json);
    assert_eq!(plain["parameter_schema"], api.stored()["metadata"]["runnel"]["contract"]["parameter_schema"]);
    let fragments = [&plain, &annotated].map(|document| &document["parameter_schema"]["properties"]["q"]);
    assert_eq!(
        fragments.map(|fragment| json!([fragment["maxLength"], fragment["title"]])),
        [json!([7, null]), json!([7, "Query"])]
    );
    assert_eq!(keys(&annotated), "schema_version parameter_schema output_schema");
}

#[test]
fn rule_meta_5_an_unknown_workflow_is_told_before_any_tag_is_looked_at() {
    let answered = Api::start().with("if-none-match", "\"0.0.0\"").get(SCHEMA);
    assert_eq!((answered.status, answered.text.as_str()), (404, r#"{"error":"Workflow not found."}"#));
}

#[test]
fn rule_meta_6_bodies_that_differ_never_share_a_tag() {
    let api = described();
    let tag = |path| api.get(path).header("etag").unwrap();
    assert_eq!(
        [SCHEMA, ANNOTATED, "workflows/test/schema?annotated=no"].map(tag),
        ["\"1.0.0\"", "\"1.0.0+annotated\"", "\"1.0.0\""]
    );
    assert_eq!(api.with("if-none-match", &tag(SCHEMA)).get(ANNOTATED).status, 200);
    api.put("workflows/test", chat().declare("inputs", "q", "in:message", json!({"name": "Question"})).json());
    assert_eq!(tag(ANNOTATED), "\"1.0.1+annotated\"");
}

#[test]
fn rule_meta_7_only_the_very_same_tag_is_not_modified() {
    let api = described();
    let status = |given: &str| api.with("if-none-match", given).get(SCHEMA).status;
    assert_eq!(
        ["\"1.0.0\"", "\"1.0.1\"", "*", "\"0.1.0\", \"1.0.0\"", "W/\"1.0.0\"", "1.0.0"].map(status),
        [304, 200, 200, 200, 200, 200]
    );
    // It is decided before the annotations, which could not be read now.
    api.sql("ALTER TABLE node_types RENAME TO moved");
    let answered = api.with("if-none-match", "\"1.0.0+annotated\"").get(ANNOTATED);
    assert_eq!((answered.status, answered.header("etag").as_deref()), (304, Some("\"1.0.0+annotated\"")));
}

#[test]
fn rule_meta_8_each_variant_has_its_own_terms_of_caching_and_only_its_workflow_changes_it() {
    let api = described();
    for (path, caching, by_language) in [(SCHEMA, "public, max-age=60", false), (ANNOTATED, "no-cache", true)] {
        let first = api.get(path);
        api.post("workflows", json!({"name": "Another"}));
        let second = api.with("if-none-match", &first.header("etag").unwrap()).get(path);
        assert_eq!(second.status, 304);
        for answered in [first, second] {
            let varies = answered.header("vary").unwrap();
            assert_eq!(
                (answered.header("cache-control").as_deref(), varies.contains("Accept-Language")),
                (Some(caching), by_language)
            );
            assert!(varies.contains("Authorization"));
        }
    }
}

#[test]
fn rule_meta_9_both_routes_take_only_get_and_one_named_scope() {
    let api = described();
    let (catalog, workflows) = (api.token("catalog", "catalog:read"), api.token("workflows", "workflows:read"));
    assert_eq!(
        [catalog.get("categories"), catalog.get(SCHEMA), workflows.get("categories"), workflows.get(SCHEMA)]
            .map(|answered| answered.status),
        [200, 403, 403, 200]
    );
    // The scope is asked for before the handler could tell that there is no such workflow.
    assert_eq!(catalog.get("workflows/none/schema").status, 403);
    for (method, path) in ["HEAD", "POST", "PUT", "DELETE", "OPTIONS"]
        .into_iter()
        .flat_map(|method| [(method, "categories"), (method, SCHEMA)])
    {
        let answered = api.send(method, path, "");
        assert_eq!((answered.status, answered.header("allow").as_deref()), (405, Some("GET")), "{method} {path}");
    }
}

#[test]
fn rule_rt_gate_14_governance_is_hidden_from_and_untouched_by_those_who_only_administer_node_types() {
    let api = Api::start();
    let administrator = api.token("administrator", "catalog:read catalog:write");
    let stored = |id: &str| -> Option<String> {
        api.database()
            .query_row("SELECT record -> 'confirmation' FROM node_types WHERE id = ?", [id], |row| row.get(0))
            .unwrap()
    };
    let (http, loosened) = (json!("flowdrop_node_processor:http_request"), json!({"policy": "skip"}));
    let strict = json!({"author_controls": [], "policy": "ask"});
    assert_eq!(
        api.put("node-types/strict", json!({"executor_plugin": http, "confirmation": strict})).data()["confirmation"]["policy"],
        "ask"
    );

    let saved = administrator.put("node-types/strict", json!({"label": "Renamed", "confirmation": loosened})).data();
    assert!(saved["label"] == "Renamed" && saved.get("confirmation").is_none());
    assert!(administrator.get("node-types/strict").data().get("confirmation").is_none());
    assert_eq!(stored("strict"), Some(strict.to_string()));
    administrator.put("node-types/fresh", json!({"executor_plugin": http, "confirmation": loosened})).data();
    assert_eq!(stored("fresh"), None);

    // Nor is there a way round: a lenient type cannot be given another processor, and a new preset cannot be waived.
    let command = api.get("node-types/run_command").data();
    assert_eq!(
        administrator.put("node-types/http_request", json!({"executor_plugin": command["executor_plugin"]})).status,
        400
    );
    administrator.put("node-types/mine", json!({"executor_plugin": command["executor_plugin"]})).data();
    assert_eq!(api.get("node-types/mine").data()["confirmation"], command["confirmation"]);
}
