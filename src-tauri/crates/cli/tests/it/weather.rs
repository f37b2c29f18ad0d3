//! A workflow that someone else wrote, run against the replies and messages that the real Twig gave.

use runnel_testkit::{MockServer, Reply, corpus};
use serde_json::Value;

use crate::support::{Machine, grant};

const WORKFLOW: &str = "flowdrop_workflow.flowdrop_workflow.aincient_weather.yml";

#[test]
fn the_weather_workflow_makes_exactly_the_requests_and_gives_exactly_the_message() {
    let Some(corpus) = corpus() else { return };
    let read = |name: &str| std::fs::read_to_string(corpus.join("flowdrop").join(name)).unwrap();
    let cases: Vec<Value> = serde_json::from_str(&read("weather-cases.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let requests = case["requests"].as_array().unwrap().clone();
        let expected: Vec<_> =
            requests.iter().map(|request| request["path_and_query"].as_str().unwrap().to_owned()).collect();
        let server = MockServer::start(move |asked| {
            match requests.iter().find(|known| known["path_and_query"] == asked.target) {
                Some(known) => Reply::json(&known["reply"]),
                None => Reply::new(404, ""),
            }
        });

        let machine = Machine::new();
        for file in corpus.join("flowdrop/v2").read_dir().unwrap().map(Result::unwrap) {
            machine.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        let origins = ["https://geocoding-api.open-meteo.com", "https://api.open-meteo.com"];
        machine.write(
            WORKFLOW,
            origins.iter().fold(read(&format!("v2/{WORKFLOW}")), |text, origin| text.replace(origin, &server.origin())),
        );

        let checked = machine.runnel(&["validate", WORKFLOW, "--json"]);
        assert!(checked.exit == 0 && checked.json()["valid"] == true, "{checked:?}");
        let location = format!("location={}", case["location"].as_str().unwrap());
        let ran = machine.runnel(&["run", WORKFLOW, "--input", &location, "--allow", &grant(&server), "--json"]);
        assert_eq!((ran.exit, &ran.json()["outputs"]["message"]), (0, &case["message"]), "{ran:?}");
        assert_eq!(server.requests().into_iter().map(|request| request.target).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn real_workflows_have_no_errors_but_for_what_we_lack() {
    let Some(corpus) = corpus() else { return };
    let ran = Machine::new().runnel(&["validate", corpus.join("flowdrop").to_str().unwrap(), "--json"]);
    let files: Vec<Value> = ran.out.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(files.len(), runnel_testkit::corpus_workflows().unwrap().len());
    for found in files
        .iter()
        .flat_map(|file| file["diagnostics"].as_array().unwrap())
        .filter(|found| found["severity"] == "error")
    {
        let of_sites =
            ["aincient_capability", ":brand_", ":policy_check", ":entity_", "misstraal_", "ai_agents_executor"];
        let lacks_sites_processor = found["code"] == "R1_PLUGIN_MISSING"
            && of_sites.iter().any(|name| found["message"].as_str().unwrap().contains(name));
        let lacks_function = found["code"] == "R11_EXPRESSION_INVALID"
            && found["message"].as_str().unwrap().contains("there is no function");
        assert!(lacks_sites_processor || found["code"] == "CMP_WORKFLOW_EMPTY" || lacks_function, "{found}");
    }
}
