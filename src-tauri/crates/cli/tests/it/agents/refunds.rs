//! The bundled example: look up orders freely, ask before any refund.

use super::*;
use crate::support::{HeldServer, bodies, mirror};

fn support_desk(shop: &MockServer, model: &ModelServer) -> Machine {
    let example =
        std::fs::read_to_string(runnel_testkit::repository().join("examples/order-support.flow.json")).unwrap();
    let machine = Machine::new().connected_to(model);
    machine.write("w.flow.json", example.replace("http://demo.runnel.test", &shop.origin()));
    machine
}

fn look_up() -> Says {
    Says::call("a", "look_up_order", json!({"values": {"order_id": "1043"}}))
}

fn refunding() -> ModelServer {
    ModelServer::saying([
        look_up(),
        Says::call("b", "refund_order", json!({"body": {"order_id": "1043", "amount": 23}})),
        Says::text("Settled"),
    ])
}

#[test]
fn a_declined_refund_is_never_sent_and_an_approved_one_once_across_a_restart() {
    for approves in [false, true] {
        let (shop, model) = (mirror(), refunding());
        let machine = support_desk(&shop, &model);
        let paused = machine.say("It never came", &["--allow", &grant(&shop)]);
        assert_eq!(paused["waiting"][0]["action"]["body"], json!({"order_id": "1043", "amount": 23}), "{paused}");
        assert_eq!(machine.resume(id(&paused), json!([approves])).json()["outputs"]["reply"], "Settled");
        let sent: Vec<_> = shop.requests().into_iter().map(|request| request.target).collect();
        assert_eq!(
            (&sent[..], model.requests().len()),
            (&["/orders/1043".to_owned(), "/refunds".to_owned()][..1 + usize::from(approves)], 3)
        );
        let look_up = &model.bodies()[0]["tools"][0]["function"]["parameters"];
        assert_eq!(
            look_up["properties"],
            json!({"values": {"type": "object", "required": ["order_id"], "properties": {"order_id": {"type": "string"}}}})
        );
    }
}

#[test]
fn a_call_that_lacks_a_required_argument_sends_nothing_and_the_model_is_told_which() {
    for arguments in [json!({"order_id": 1043}), json!({"values": null}), json!({})] {
        let model = ModelServer::saying([Says::call("z", "look_up_order", arguments), look_up(), Says::text("Lost")]);
        let shop = mirror();
        assert_eq!(
            support_desk(&shop, &model).say("It never came", &["--allow", &grant(&shop)])["status"],
            "completed"
        );
        assert_eq!(shop.requests().into_iter().map(|request| request.target).collect::<Vec<_>>(), ["/orders/1043"]);
        let told = model.bodies()[1]["messages"][3]["content"].as_str().unwrap().to_owned();
        assert!(told.starts_with("Error: The argument \"values\" is missing") && told.contains("order_id"), "{told}");
    }
}

#[test]
fn a_refund_that_a_crash_cuts_off_is_not_sent_again_unasked() {
    let (shop, model) = (HeldServer::start(), refunding());
    let machine = support_desk(&shop.server, &model);
    shop.let_go.send(()).unwrap();
    let paused = machine.say("It never came", &["--allow", &grant(&shop.server)]);
    let resuming = crate::support::Background(machine.write("yes.json", "[true]").start(&[
        "resume",
        id(&paused),
        "--answers",
        "yes.json",
    ]));
    shop.arrived.iter().take(2).for_each(drop);
    drop(resuming);
    assert_eq!(machine.resume(id(&paused), json!([])).json()["waiting"][0]["type"], "in_doubt");
    assert_eq!(machine.resume(id(&paused), json!(["skip"])).json()["outputs"]["reply"], "Settled");
    assert_eq!((bodies(&shop.server).len(), model.requests().len()), (2, 3));
}

#[test]
fn a_model_that_calls_tools_for_ever_stops_under_the_workflows_own_cap() {
    let (shop, model) = (mirror(), ModelServer::saying([look_up()]));
    let result = support_desk(&shop, &model).say("It never came", &["--allow", &grant(&shop)]);
    let spent = result["usage"]["input_tokens"].as_u64().unwrap() + result["usage"]["output_tokens"].as_u64().unwrap();
    assert!(result["status"] == "paused" && (20_000..=30_000).contains(&spent), "{result}");
    assert_eq!(shop.requests().len(), model.requests().len());
}
