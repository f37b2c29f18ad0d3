use super::*;

fn step(id: &str) -> Value {
    json!({"id": id, "title": id, "prompt": format!("Do {id}.")})
}

fn step_with(id: &str, key: &str, value: Value) -> Value {
    let mut step = step(id);
    step[key] = value;
    step
}

fn looping(mut settings: Value, body: Value) -> Value {
    settings.as_object_mut().unwrap().entry("maxIterations").or_insert(json!(10));
    json!({"id": "loop", "type": "loop", "title": "Loop", "loop": settings, "body": body})
}

fn workflow(steps: Value) -> Value {
    json!({"id": "demo", "name": "Demo", "description": "A demo.", "version": "1.0.0", "metaGuidance": ["Be brief."], "steps": steps})
}

fn serving(steps: Value) -> (Client, Machine) {
    let machine = Machine::new();
    machine.write("rail/demo.json", workflow(steps).to_string());
    (Client::of(&machine, &["rail"]), machine)
}

/// Follows a workflow as an agent does. `work` does a step, and may change the context. Gives each answer.
fn follow(client: &Client, id: &str, mut context: Value, mut work: impl FnMut(&str, &mut Value)) -> Vec<Value> {
    let (mut completed, mut answers) = (Vec::new(), Vec::new());
    loop {
        let answer =
            client.call("workflow_next", json!({"workflowId": id, "completedSteps": completed, "context": context}));
        context = answer["context"].clone();
        answers.push(answer.clone());
        let Some(step) = answer["step"]["id"].as_str() else { return answers };
        work(step, &mut context);
        completed.extend((!completed.contains(&step.to_owned())).then(|| step.to_owned()));
        assert!(answers.len() < 2000, "{id} does not end");
    }
}

fn order(answers: &[Value]) -> String {
    answers.iter().filter_map(|answer| answer["step"]["id"].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_six_tools_have_workrails_names_and_shapes() {
    let mut first = step_with("first", "guidance", json!(["Look.", "Think."]));
    first["agentRole"] = json!("You are a careful reviewer.");
    let (client, _machine) = serving(json!([step_with("maybe", "runCondition", json!({"var": "deep"})), first]));
    let six = "workflow_list workflow_get workflow_next workflow_validate workflow_validate_json workflow_get_schema";
    assert!(client.names().join(" ").ends_with(six));

    let entry =
        json!({"id": "demo", "name": "Demo", "description": "A demo.", "category": "default", "version": "1.0.0"});
    assert_eq!(client.call("workflow_list", json!({})), json!({"workflows": [entry]}));
    let mut about = workflow(Value::Null);
    about.as_object_mut().unwrap().remove("steps");
    about["totalSteps"] = json!(2);
    assert_eq!(client.call("workflow_get", json!({"id": "demo", "mode": "metadata"})), about);
    about["firstStep"] = first.clone();
    assert_eq!(client.call("workflow_get", json!({"id": "demo"})), about);

    let prompt =
        "## Agent Role Instructions\nYou are a careful reviewer.\n\n## Step Guidance\n- Look.\n- Think.\n\nDo first.";
    let next = json!({"step": first, "guidance": {"prompt": prompt}, "isComplete": false, "context": {}});
    assert_eq!(client.call("workflow_next", json!({"workflowId": "demo"})), next);
    let end = json!({"step": null, "guidance": {"prompt": "Workflow complete."}, "isComplete": true, "context": {}});
    assert_eq!(client.call("workflow_next", json!({"workflowId": "demo", "completedSteps": ["first"]})), end);

    let schema = client.call("workflow_get_schema", json!({}));
    assert!(
        jsonschema::is_valid(&schema["schema"], &workflow(json!([first])))
            && !jsonschema::is_valid(&schema["schema"], &about)
    );
    assert!(schema["metadata"].is_object() && schema["commonPatterns"].is_object());
}

#[test]
fn a_step_that_was_passed_over_comes_once_it_is_due() {
    let (client, _machine) =
        serving(json!([step_with("early", "runCondition", json!({"var": "n", "gt": 1})), step("set"), step("last")]));
    assert_eq!(order(&follow(&client, "demo", json!({}), |_, context| context["n"] = json!(2))), "set early last");
}

#[test]
fn a_body_of_one_step_goes_through_the_list_as_it_was() {
    let each = looping(json!({"type": "forEach", "items": "files", "itemVar": "file"}), json!("one"));
    let (client, _machine) = serving(json!([step("one"), each, step("last")]));
    let answers = follow(&client, "demo", json!({"files": ["a", "b", "c"]}), |_, context| context["files"] = json!([]));
    assert_eq!(order(&answers), "one one one last");
    let context = &answers[1]["context"];
    assert_eq!(json!([context["file"], context["currentIndex"], context["currentIteration"]]), json!(["b", 1, 2]));
    assert_eq!(
        answers[1]["guidance"]["prompt"],
        "Do one.\n\n## Loop Context\n- Iteration: 2\n- Total Items: 3\n- Current Index: 1"
    );
    // A step that is not reported as done is handed out again.
    assert_eq!(client.call("workflow_next", json!({"workflowId": "demo", "context": context})), answers[1]);

    let empty = follow(&client, "demo", json!({}), |_, _| {});
    assert!(
        order(&empty) == "last" && empty[0]["context"]["_warnings"].to_string().contains("needs a list"),
        "{empty:?}"
    );
}

#[test]
fn a_loop_ends_in_mid_round_or_after_its_most_rounds() {
    let body = json!([
        step("try"),
        step_with("again", "runCondition", json!({"var": "currentIteration", "gt": 1})),
        step("wait")
    ]);
    let until = looping(json!({"type": "until", "condition": {"var": "ok"}, "maxIterations": 2}), body);
    let (client, _machine) = serving(json!([until, step("last")]));
    assert_eq!(order(&follow(&client, "demo", json!({}), |_, _| {})), "try wait try again wait last");
    assert_eq!(
        order(&follow(&client, "demo", json!({}), |step, context| context["ok"] = json!(step == "again"))),
        "try wait try again last"
    );
}

#[test]
fn a_count_can_be_a_variable_and_a_later_loop_goes_by_a_decision() {
    let (client, machine) = serving(json!([looping(json!({"type": "for", "count": "n"}), json!([step("one")]))]));
    assert_eq!(order(&follow(&client, "demo", json!({"n": 3}), |_, _| {})), "one one one");

    let decide = step_with("decide", "outputContract", json!({"contractRef": "wr.contracts.loop_control"}));
    let source = json!({"kind": "artifact_contract", "contractRef": "wr.contracts.loop_control", "loopId": "loop"});
    let head = looping(json!({"type": "while", "conditionSource": source}), json!([decide, step("tidy")]));
    machine.write("rail/demo.json", workflow(json!([head])).to_string());
    let stop_in_round_2 = |_: &str, context: &mut Value| {
        context["loopDecision"] = json!(if context["currentIteration"] == 2 { "stop" } else { "continue" });
    };
    assert_eq!(order(&follow(&client, "demo", json!({}), stop_in_round_2)), "decide tidy decide tidy");
}

#[test]
fn outputs_and_workflows_are_checked() {
    let rules = json!([{"type": "regex", "pattern": "(?i)risk", "message": "Name a risk."}, {"type": "length", "min": 5, "message": "Say more."}]);
    let (client, _machine) = serving(json!([looping(
        json!({"type": "for", "count": 1}),
        json!([step_with("inner", "validationCriteria", rules)])
    )]));
    let judge =
        |output| client.call("workflow_validate", json!({"workflowId": "demo", "stepId": "inner", "output": output}));
    assert_eq!(judge("No RISK"), json!({"valid": true, "issues": [], "suggestions": []}));
    assert_eq!(json!([judge("no")["valid"], judge("no")["issues"]]), json!([false, ["Name a risk.", "Say more."]]));

    let check = |text: String| client.call("workflow_validate_json", json!({"workflowJson": text}));
    assert_eq!(
        check(workflow(json!([step("one")])).to_string()),
        json!({"valid": true, "issues": [], "suggestions": []})
    );
    for (text, cause) in [
        (workflow(json!([step("one"), step("one")])).to_string(), "earlier step"),
        ("{id: 1}".to_owned(), "not JSON"),
        ("[]".to_owned(), ""),
    ] {
        let verdict = check(text);
        assert!(verdict["valid"] == false && verdict["issues"][0].as_str().unwrap().contains(cause), "{verdict}");
    }
}

#[test]
fn what_cannot_be_answered_is_an_error_with_its_cause() {
    let (client, machine) = serving(json!([looping(json!({"type": "for", "count": 2}), json!([step("one")]))]));
    let next = |context: Value| json!({"workflowId": "demo", "context": context});
    client.refused("workflow_get", json!({"id": "dema"}), "but there is");
    client.refused("workflow_get", json!({"id": "../demo"}), "does not match");
    client.refused(
        "workflow_validate",
        json!({"workflowId": "demo", "stepId": "two", "output": "a"}),
        "There is no step",
    );
    client.refused("workflow_validate", json!({"workflowId": "demo", "stepId": "one", "output": ""}), "output");
    client.refused("workflow_next", next(json!({"notes": "a".repeat(300_000)})), "may have 256");
    for state in [json!(7), json!({"loop": 7}), json!({"loop": {"iteration": -1}})] {
        client.refused("workflow_next", next(json!({"_loopState": state})), "_loopState");
    }
    machine.write("rail/demo.json", workflow(json!([step("one"), step("one")])).to_string());
    assert_eq!(client.call("workflow_list", json!({})), json!({"workflows": []}));
    client.refused("workflow_next", next(json!({})), "earlier step");
}

#[test]
fn every_real_workflow_can_be_followed_to_its_end() {
    let Some(corpus) = runnel_testkit::corpus() else { return };
    let (machine, mut followed) = (Machine::new(), 0);
    let files = runnel_service::files::workflows_at(&corpus.join("workrail/v0.1.1/workflows")).unwrap();
    machine.write("rail/one.json", "");
    let client = Client::of(&machine, &["rail"]);
    for file in files {
        let workflow: Value = std::fs::read_to_string(file).unwrap().parse().unwrap();
        machine.write("rail/one.json", workflow.to_string());
        let steps = workflow["steps"].as_array().unwrap();
        let is_certain = |step: &&Value| {
            step["runCondition"].is_null()
                && step["body"].is_null()
                && steps.iter().all(|other| other["body"] != step["id"])
        };
        let certain: Vec<_> = steps.iter().filter(is_certain).collect();
        for entry in client.call("workflow_list", json!({}))["workflows"].as_array().unwrap() {
            let answers = follow(&client, entry["id"].as_str().unwrap(), json!({"items": [1, 2]}), |_, _| {});
            let handed: Vec<_> =
                answers.iter().map(|answer| &answer["step"]).filter(|step| certain.contains(step)).collect();
            assert!(handed == certain && answers.last().unwrap()["isComplete"] == true, "{entry}");
            followed += 1;
        }
    }
    assert!(followed >= 9, "{followed}");
}
