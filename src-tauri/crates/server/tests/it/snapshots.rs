use crate::support::*;

const SAVE: &str = "/api/flowdrop-runtime/snapshot";
const LIST: &str = "/api/flowdrop-runtime/snapshots";

#[test]
fn rule_snap_1_the_envelope_is_snake_case_and_the_document_camel_case_however_it_was_sent() {
    let api = Api::start();
    let states = json!({"a_node": {"status": "completed", "execution_order": 0, "output": {"a_port": 1}}, "b": {}});
    let sent = json!({"execution_id": "e1", "workflow_id": "lost", "workflowId": "w", "node_states": states, "thread_id": "t", "iteration_count": 3, "node_count": 9});
    let saved = api.post(SAVE, sent).data();
    assert_eq!(saved.to_string(), r#"{"entity_id":1,"execution_id":"e1"}"#);

    let read = api.get(&format!("{SAVE}/e1")).data();
    let document = &read["snapshot"];
    assert!(
        keys(document)
            .starts_with("workflowId executionId nodeStates initialInput iterationCount threadId createdAt updatedAt")
    );
    assert_eq!(
        json!([read["execution_id"], document["executionId"], document["workflowId"], document["iterationCount"]]),
        json!(["e1", "e1", "w", 3])
    );
    let state = &document["nodeStates"]["a_node"];
    assert_eq!(json!([state["executionOrder"], state["output"]]), json!([0, {"a_port": 1}]));

    assert_eq!(api.post(SAVE, document.clone()).data(), saved);
    let rows = api.get(LIST).data();
    assert_eq!(keys(&rows[0]), "entity_id execution_id workflow_id status thread_id created changed node_count");
    assert_eq!((column(&rows, "node_count"), &rows[0]["thread_id"]), (json!([2]), &json!("t")));
    assert_eq!(
        api.delete(&format!("{SAVE}/e1")).text,
        r#"{"success":true,"data":{"message":"Snapshot deleted","execution_id":"e1"}}"#
    );
    assert_eq!(
        [api.post(SAVE, json!({})).status, api.post(SAVE, json!({"executionId": "e", "workflowId": 1})).status],
        [400, 400]
    );
    assert_eq!(api.count("snapshots"), 0);
}

#[test]
fn rule_snap_2_absence_is_told_first_then_denial_and_a_list_has_only_ones_own() {
    let api = Api::having(&asking());
    let (run, other) = (api.run(json!({})), api.token("other", ""));
    let (taken, path) = (api.get(&format!("pipeline/{run}/snapshot")).data(), format!("{SAVE}/{run}"));
    assert_eq!(
        [other.get(&path).status, other.delete(&path).status, other.post(SAVE, taken.clone()).status],
        [404, 404, 403]
    );
    api.post(SAVE, taken).data();
    other.post(SAVE, json!({"executionId": "theirs"})).data();
    assert_eq!([other.get(&path).status, other.delete(&path).status, api.get(&path).status], [403, 403, 200]);
    let listed = other.get(LIST);
    assert_eq!(
        (column(&listed.data(), "execution_id"), &listed.json["pagination"]["total"]),
        (json!(["theirs"]), &json!(1))
    );

    api.sql("UPDATE snapshots SET document = substr(document, 1, 40), owner = NULL");
    assert_eq!([other.get(&path).status, api.get(&path).status], [403, 404]);
    assert_eq!((other.get(LIST).data(), column(&api.get(LIST).data(), "node_count")), (json!([]), json!([0, 0])));
    assert_eq!(api.delete(&path).status, 200);
}
