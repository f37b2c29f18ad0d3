use crate::support::*;

const INVOKE: &str = "orchestration/services/test__start_1/execute";

fn triggered(record: Value) -> Flow {
    let mut record = json!([record]);
    record[0]["node_id"] = json!("start.1");
    Flow::new()
        .node("start.1", "orchestration_trigger", json!({}))
        .output("data", "start.1:data")
        .set("metadata", json!({"runnel": {"triggers": record}}))
}

fn waiting() -> Flow {
    triggered(json!({"orchestrator_settings": {"type": "synchronous_pipeline"}}))
}

/// Asks when the payload has `ask`, and fails when it has `fail`.
fn by_payload(flow: Flow) -> Flow {
    flow.node("do", "data_extractor", json!({"path": "$.payload.do"}))
        .node("if", "if_else", json!({"operator": "equals", "matchText": "ask"}))
        .node("ask", "confirmation", json!({"message": "Go on?"}))
        .node("parse", "javascript", json!({"code": "return JSON.parse(input)"}))
        .wire("start.1:data", "do:data")
        .wire("do:data", "if:data")
        .wire("do:data", "parse:input")
        .wire("if:True", "ask:trigger")
        .wire("if:False", "parse:trigger")
}

fn serving(flow: &Flow) -> Api {
    let api = Api::having(flow);
    api.switch_on("start.1");
    api
}

fn polled(api: &Api, query: &str) -> Value {
    api.get(&format!("orchestration/poll{query}")).data()
}

#[test]
fn rule_ocx_1_the_trigger_gives_one_flat_object_that_no_mapping_can_forge() {
    let mapping = json!({"title": "payload.title", "trigger_node_id": "'forged'", "source": "'forged'"});
    let api = serving(&triggered(
        json!({"initial_data_mapping": mapping, "orchestrator_settings": {"type": "synchronous_pipeline"}}),
    ));
    let expected = json!({
        "source": "orchestration", "payload": {"title": "Hello"}, "title": "Hello", "trigger_config_id": "test__start_1", "trigger_node_id": "start.1",
    });
    assert_eq!(api.post(INVOKE, json!({"title": "Hello"})).data()["output_data"]["data"], expected);
    let declared = api.get("workflows/test/schema").json["output_schema"]["properties"]["data"]["properties"].take();
    assert_eq!(keys(&declared), "source payload trigger_config_id trigger_node_id");
}

#[test]
fn rule_ocx_2_the_one_pass_strategy_is_reported_and_replaced_and_the_result_is_polled() {
    let server = MockServer::start(|_| Reply::new(200, ""));
    let api = serving(&triggered(json!({"orchestrator_settings": {"type": "synchronous"}})));
    api.grant(&server);
    let run = text(&api.post(INVOKE, json!({"callback_url": server.url("/")})).data()["execution_id"]);
    let data = api.full(&run)["execution_data"].take();
    assert_eq!(data["context"]["strategy"], "synchronous_pipeline");
    assert!(text(&data["warnings"][0]).starts_with("The trigger start.1 is set to synchronous,"));
    assert_eq!((column(&polled(&api, ""), "pipeline_id"), server.requests().len()), (json!([run]), 0));
}

#[test]
fn rule_ocx_3_a_poll_has_marked_runs_alone() {
    let mut flow = waiting().node("hook", "on_webhook", json!({"waits": true})).output("hooked", "hook:data").json();
    let forging = json!({"node_id": "hook", "initial_data_mapping": {"source": "'orchestration'"}});
    flow["metadata"]["runnel"]["triggers"].as_array_mut().unwrap().push(forging);
    let api = Api::start();
    api.post("workflows", flow).data();
    ["start.1", "hook"].into_iter().for_each(|node| api.switch_on(node));
    let marked = api.post(INVOKE, json!({})).data();
    let hooked = api.post("webhooks/test/hook", json!({})).data()["outputs"]["hooked"].take();
    assert!(hooked["trigger_config_id"] == "test__hook" && hooked.get("source").is_none());
    api.run(json!({}));
    for form in ["", "?since="] {
        assert_eq!(column(&polled(&api, form), "pipeline_id"), json!([marked["execution_id"]]));
    }
}

#[test]
fn rule_ocx_4_the_pipelines_id_and_mode_are_the_triggers_own() {
    for (mode, shares, carries) in [("new", false, false), ("singleton", true, false), ("reuse", true, true)] {
        let settings =
            json!({"type": "flowdrop_stategraph:stategraph", "pipeline_mode": mode, "pipeline_id": "nightly"});
        let flow = by_payload(triggered(json!({"orchestrator_settings": settings})))
            .node("get", "state_storage", json!({"operation": "get", "key": "seen"}))
            .node("set", "state_storage", json!({"operation": "set", "key": "seen"}))
            .wire("get:trigger", "set:trigger")
            .wire("do:data", "set:value");
        let api = serving(&flow.output("before", "get:value"));
        let invoke = |what| api.post(INVOKE, json!({"do": what}));
        assert_eq!(
            ["[1]", "[2]"].map(|what| invoke(what).data()["output_data"]["before"] == "[1]"),
            [false, carries],
            "{mode}"
        );
        invoke("ask").data();
        assert_eq!(invoke("[3]").refusal(), if shares { (409, "SESSION_BUSY") } else { (200, "") }, "{mode}");
        assert_eq!(
            column(&api.get("workflows/test/playground/sessions").data(), "name"),
            if shares { json!(["nightly"]) } else { json!([]) }
        );
    }
}

#[test]
fn rule_ocx_5_what_is_not_a_declared_condition_belongs_in_custom() {
    let api = Api::start();
    for key in ["payload_schema", "required_fields"] {
        let refused = api.post("workflows", triggered(json!({"conditions": {key: []}})).json());
        assert_eq!(
            (refused.status, column(&refused.json["details"], "code")),
            (422, json!(["TRIGGER_CONDITIONS_INVALID"]))
        );
    }
    api.save(&triggered(json!({"conditions": {"bundles": [], "custom": {"anything": {"at": "all"}}}})));
    // One that came in a file cannot be switched on.
    api.sql("UPDATE workflow_versions SET document = replace(document, 'custom', 'stray')");
    api.sql("UPDATE workflows SET draft = replace(draft, 'custom', 'stray')");
    assert_eq!(api.put("workflows/test/triggers/start.1", json!({"on": true})).refusal(), (422, "TRIGGER_UNSUPPORTED"));
}

#[test]
fn rule_ocx_6_the_payloads_schema_is_published_and_never_enforced() {
    let nested = json!({"type": "object", "properties": {"inner": {"type": "string"}}});
    let schema = json!({"properties": {"title": {"type": "string", "title": "Title", "default": "x"}, "count": {"type": "integer"}, "more": nested}});
    let conditions = json!({"custom": {"payload_schema": schema, "required_fields": ["title"]}});
    let api = Api::having(&triggered(
        json!({"conditions": conditions, "orchestrator_settings": {"type": "synchronous_pipeline"}}),
    ));
    assert_eq!((api.get("orchestration/services").data(), api.post(INVOKE, json!({})).status), (json!([]), 404));
    api.switch_on("start.1");
    let service = api.get("orchestration/services").data()[0].take();
    let fields = ["key", "label", "type", "required"].map(|key| column(&service["fields"], key));
    assert_eq!(
        json!([service["id"], fields]),
        json!([
            "test__start_1",
            [
                ["title", "count", "more"],
                ["Title", "count", "more"],
                ["string", "integer", "object"],
                [true, false, false]
            ]
        ])
    );
    let payload = json!({"count": "7", "stray": null});
    assert_eq!(api.post(INVOKE, payload.clone()).data()["output_data"]["data"]["payload"], payload);
}

#[test]
fn a_node_with_no_record_beside_it_is_set_up_by_its_own_settings() {
    let config = json!({"payload_schema": {"properties": {"title": {}}, "required": ["title"]}, "strategy": "synchronous_pipeline"});
    let api = serving(&Flow::new().node("start.1", "orchestration_trigger", config));
    assert_eq!(api.get("orchestration/services").data()[0]["fields"][0]["required"], true);
    assert_eq!(api.post(INVOKE, json!({})).data()["status"], "completed");
}

#[test]
fn rule_ocx_7_an_invocation_is_completed_interrupted_or_queued_under_the_stored_runs_id() {
    let api = serving(&by_payload(waiting()));
    let [done, failed, asked] = ["[]", "{", "ask"].map(|what| api.post(INVOKE, json!({"do": what})).data());
    assert_eq!([&done, &failed, &asked].map(|answer| &answer["status"]), ["completed", "completed", "interrupted"]);
    assert_eq!(
        json!([done["run_status"], failed["run_status"], failed["error"]["node_id"]]),
        json!(["completed", "failed", "parse"])
    );
    assert_eq!(asked["interrupt_id"], api.asked(&text(&asked["execution_id"])));

    let api = serving(&triggered(json!({})));
    let queued = api.post(INVOKE, json!({})).data();
    assert_eq!(keys(&queued), "status execution_id");
    eventually(|| column(&polled(&api, ""), "pipeline_id") == json!([queued["execution_id"]]));
}

#[test]
fn rule_ocx_8_every_ending_is_reported_even_that_of_an_older_run_which_ends_last() {
    let api = serving(&by_payload(waiting()));
    let [cancelled, resumed, ..] = ["ask", "ask", "[]", "{"].map(|what| api.post(INVOKE, json!({"do": what})).data());
    let first = polled(&api, "");
    assert_eq!(column(&first, "status"), json!(["completed", "failed"]));
    api.post(&format!("pipeline/{}/cancel", text(&cancelled["execution_id"])), json!({})).data();
    api.reaches(&text(&cancelled["execution_id"]), "cancelled");
    api.post(&format!("interrupts/{}", text(&resumed["interrupt_id"])), json!({"value": true})).data();
    api.reaches(&text(&resumed["execution_id"]), "completed");
    for cursor in [format!("?after={}", first[1]["sequence"]), format!("?since={}", text(&first[1]["completed"]))] {
        let rest = polled(&api, &cursor);
        assert_eq!(column(&rest, "pipeline_id"), json!([cancelled["execution_id"], resumed["execution_id"]]));
        assert_eq!(column(&rest, "status"), json!(["cancelled", "completed"]));
    }
}

#[test]
fn rule_ocx_9_a_page_is_bounded_but_splits_no_instant_and_is_never_empty_too_soon() {
    let api = serving(&waiting());
    (0..51).for_each(|_| _ = api.run(json!({})));
    (0..60).for_each(|_| _ = api.post(INVOKE, json!({})));
    let length = |query: &str| polled(&api, query).as_array().unwrap().len();
    assert_eq!(
        ["", "?after=soon", "?since=", "?since=soon", "?since=NaN", "?after=50"].map(length),
        [50, 50, 50, 50, 50, 10]
    );
    assert_eq!(length(&format!("?since={}", text(&polled(&api, "")[49]["completed"]))), 10);
    api.sql("UPDATE invocation_endings SET at = iif(sequence <= 55, 1500, 2000)");
    assert_eq!(["?since=0", "?since=1.5", "?since=2"].map(length), [55, 5, 0]);
}
