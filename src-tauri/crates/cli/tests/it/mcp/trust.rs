//! A client is not the user.

use super::*;

#[test]
fn an_approval_is_the_users_and_the_result_is_looked_up_afterwards() {
    let command = Flow::new()
        .node("say", "run_command", json!({"program": "node", "arguments": ["-p", "6*7"]}))
        .output("said", "say:stdout");
    let machine = offering(&command);
    let client = Client::of(&machine, &["flows"]);
    let paused = client.call("test", json!({}));
    assert_eq!(json!([paused["status"], paused["waiting"][0]["type"]]), json!(["paused", "approval"]), "{paused}");
    assert!(paused["message"].as_str().unwrap().contains(&format!("runnel resume {}", id(&paused))));
    assert_eq!(client.look_up(&paused), paused);
    client.refused("test", json!({"requiresConfirmation": "waive"}), "has no input");

    assert_eq!(machine.resume(id(&paused), json!([true])).exit, 0);
    assert_eq!(client.look_up(&paused)["outputs"]["said"].as_str().unwrap().trim(), "42");
}

#[test]
fn a_question_outlives_the_server_and_can_be_stopped() {
    let machine = offering(&Flow::new().node("ask", "confirmation", json!({"message": "Ship it?"})));
    let [first, second] = [(); 2].map(|()| Client::of(&machine, &["flows"]).call("test", json!({})));
    assert_eq!(first["waiting"], json!([{"type": "confirmation", "node_id": "ask", "message": "Ship it?"}]));
    assert_eq!(machine.resume(id(&first), json!([true])).exit, 0);

    let client = Client::of(&machine, &[]);
    assert_eq!(client.look_up(&first)["status"], "completed");
    assert_eq!(client.call("runnel_stop_run", json!({"run_id": id(&second)}))["status"], "cancelled");
}

#[test]
fn naming_a_file_does_not_grant_it() {
    let machine = offering(
        &Flow::new().node("read", "read_file", json!({})).input("path", "read:path").output("text", "read:content"),
    );
    machine.write("private/note.txt", "marker");
    let arguments = json!({"path": machine.path("private/note.txt")});
    let (refused, is_error) = Client::of(&machine, &["flows"]).attempt("test", arguments.clone());
    assert!(is_error && refused["error"]["grant"].is_string() && !refused.to_string().contains("marker"), "{refused}");

    let allowed = Client::of(&machine, &["flows", "--allow", "read:private"]).call("test", arguments);
    assert_eq!(allowed["outputs"]["text"], "marker");
}

#[test]
fn a_saved_workflow_has_its_own_grants_and_only_those() {
    let (server, machine) = (mirror(), offering(&echo()));
    save(&machine, &fetch(&server.origin(), json!({})).set("id", json!("saved")));
    let client = Client::of(&machine, &["flows", "--allow", &grant(&server)]);
    assert!(client.attempt("saved", json!({})).1 && server.requests().is_empty());

    assert_eq!(machine.runnel(&["grants", "add", "saved", &grant(&server)]).exit, 0);
    assert_eq!(client.call("saved", json!({}))["status"], "completed");
    // A file with its id is not the workflow that the user trusted.
    machine.write(
        "flows/saved.flow.json",
        fetch(&server.origin(), json!({})).set("id", json!("saved")).json().to_string(),
    );
    assert!(Client::of(&machine, &["flows"]).attempt("saved", json!({})).1 && server.requests().len() == 1);
}
