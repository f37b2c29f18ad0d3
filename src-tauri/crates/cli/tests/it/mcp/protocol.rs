use rmcp::model::{CallToolRequest, ProtocolVersion, SubscriptionFilter};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, PeerRequestOptions};

use super::*;

#[test]
fn a_long_run_is_answered_as_running_and_a_later_server_takes_it_up() {
    let machine = offering(&delayed(2));
    let running = Client::of(&machine, &["flows", "--wait", "0"]).call("test", json!({"text": "late"}));
    assert!(running["status"] == "running" && running["message"].to_string().contains("runnel_get_run"), "{running}");
    let ended = Client::of(&machine, &[]).look_up(&running);
    assert_eq!(json!([ended["status"], ended["outputs"]["said"]]), json!(["completed", "late"]));
}

#[test]
fn a_call_that_is_taken_back_stops_its_run_and_holds_up_no_other() {
    let machine = offering(&delayed(3600));
    let client = Client::of(&machine, &["flows"]);
    let call = CallToolRequest::new(request("test", &json!({"text": "a"})));
    let sent = client.session().send_cancellable_request(call.into(), PeerRequestOptions::no_options());
    let sent = client.tokio.block_on(sent).unwrap();
    eventually(|| machine.runs().len() == 1);
    assert_eq!(
        client.call("runnel_get_run", json!({"run_id": id(&machine.runs()[0]), "wait_seconds": 0}))["status"],
        "running"
    );
    client.tokio.block_on(sent.cancel(None)).unwrap();
    eventually(|| machine.runs()[0]["status"] == "cancelled");
}

#[test]
fn a_client_that_goes_away_in_mid_call_leaves_the_run_resumable() {
    let machine = offering(&delayed(3600));
    let client = Client::of(&machine, &["flows"]);
    let call = CallToolRequest::new(request("test", &json!({"text": "a"})));
    let sent = client.session().send_cancellable_request(call.into(), PeerRequestOptions::no_options());
    let _sent = client.tokio.block_on(sent).unwrap();
    eventually(|| machine.runs().first().is_some_and(|run| run["status"] == "paused"));
    drop(client);
    assert_eq!(machine.runs()[0]["status"], "paused");
}

#[test]
fn the_client_is_told_when_a_workflow_is_saved_or_a_file_appears() {
    let machine = offering(&echo());
    let client = Client::of(&machine, &["flows"]);
    let told = || client.session().service().0.load(Ordering::Relaxed);
    save(&machine, &echo().set("id", json!("saved")));
    eventually(|| told() == 1);
    machine.write("flows/new.flow.json", echo().set("id", json!("new")).json().to_string());
    eventually(|| told() == 2);
    assert_eq!(client.names()[..3], ["new", "test", "saved"]);
}

#[test]
fn a_client_of_the_protocol_without_a_handshake_calls_and_listens() {
    let machine = offering(&echo());
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let lifecycle = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        let session = ().serve_with_lifecycle(server(&machine, &["flows"]), lifecycle).await.unwrap();
        let result = session.call_tool(request("test", &json!({"text": "a"}))).await.unwrap();
        assert_eq!(result.structured_content.unwrap()["outputs"]["said"], "a");

        let mut news = session.listen(SubscriptionFilter::builder().tools_list_changed().build()).await.unwrap();
        std::fs::remove_file(machine.path("flows/test.flow.json")).unwrap();
        let heard = tokio::time::timeout(std::time::Duration::from_secs(60), news.next()).await.unwrap().unwrap();
        assert_eq!(json!(heard)["method"], "notifications/tools/list_changed");
        drop(news);
        session.cancel().await.unwrap();
    });
}

#[test]
fn it_ends_quietly_with_its_input() {
    let ran = Machine::new().runnel(&["mcp"]);
    assert_eq!((ran.exit, &*ran.out, &*ran.err), (0, "", ""));
}
