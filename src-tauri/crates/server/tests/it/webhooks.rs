use crate::support::*;

const HOOK: &str = "webhooks/test/hook";

fn hooked(config: Value) -> Api {
    Api::having(
        &Flow::new().node("hook", "on_webhook", config).output("event", "hook:data").output("body", "hook:body"),
    )
}

#[test]
fn a_webhook_fires_only_while_it_is_on_and_each_firing_is_in_its_history() {
    let api = hooked(json!({}));
    assert_eq!(
        [api.post(HOOK, json!({})).refusal(), api.post("webhooks/test/none", json!({})).refusal()],
        [(409, "TRIGGER_OFF"), (404, "NOT_FOUND")]
    );
    api.switch_on("hook");
    let [first, second] = [(); 2].map(|()| api.with("idempotency-key", "delivery-1").post(HOOK, json!({"a": 1})));
    assert_eq!((first.status, &first.data()["pipelineId"]), (202, &second.data()["pipelineId"]));
    let report = api.get("workflows/test/triggers").data()[0].take();
    assert_eq!(column(&report["history"], "run_id"), json!([first.data()["pipelineId"]]));
    assert_eq!(report["description"], format!("On a POST to http://{}/api/flowdrop/{HOOK}", api.address));
}

#[test]
fn the_body_is_read_by_its_type_and_the_senders_token_is_kept_out_of_the_run() {
    let api = hooked(json!({"waits": true}));
    api.switch_on("hook");
    let sent = [
        (
            "application/vnd.api+json; charset=utf-8",
            r#"{"id": 7615917337495251231}"#,
            json!({"id": 7615917337495251231_u64}),
        ),
        ("application/x-www-form-urlencoded", "name=A+B&city=K%C3%B6ln", json!({"name": "A B", "city": "Köln"})),
        ("text/plain", "{not json", json!("{not json")),
        ("", "", json!({})),
    ];
    for (content_type, body, expected) in sent {
        assert_eq!(api.with("content-type", content_type).send("POST", HOOK, body).data()["outputs"]["body"], expected);
    }
    let new = runnel_service::api::NewToken {
        name: "sender".to_owned(),
        scopes: vec!["triggers:fire".to_owned()],
        acts_apart: true,
    };
    let token = api.service.add_token(new).unwrap();
    let in_address = api
        .with("authorization", "")
        .with("x-event", "push")
        .post(&format!("{HOOK}?access_token={token}&ref=main"), json!({}));
    let event = &in_address.data()["outputs"]["event"];
    assert_eq!((&event["query"], &event["headers"]["x-event"]), (&json!({"ref": "main"}), &json!("push")));
    api.with_token(&token).post(HOOK, json!({})).data();
    assert!(!api.stores_anywhere(&token));
}

#[test]
fn a_broken_schedule_is_reported_with_its_code_and_is_no_refusal() {
    let api = Api::having(&Flow::new().node("daily", "on_schedule", json!({"schedule": "0 8 * * *"})));
    let report = || api.get("workflows/test/triggers/daily").data();
    assert!(report()["next_run"].is_string() && report()["problem"].is_null());
    api.sql("UPDATE workflow_versions SET document = replace(document, '0 8 * * *', '0 8 31 2 *')");
    assert_eq!(json!([report()["next_run"], report()["problem"]["code"]]), json!([null, "invalid_expression"]));
}
