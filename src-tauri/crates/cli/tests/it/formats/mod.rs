//! Running WorkRail, FlowSpec, AIOS and IXO files.

mod aios;
mod files;
mod flowspec;
mod ixo;
mod workrail;

use runnel_testkit::{ModelServer, repository};
use serde_json::Value;

use crate::support::{Machine, id};

fn holding(file: &Value) -> Machine {
    let machine = Machine::new();
    machine.write("w.json", file.to_string());
    machine
}

fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples").join(name)).unwrap()
}

/// A run, and the first line of each question that it has asked.
struct Told {
    run: Value,
    asked: Vec<String>,
}

impl Machine {
    /// Answers until the run ends, or `answer` has nothing to say.
    fn converse(&self, args: &[&str], mut answer: impl FnMut(&Value) -> Option<Value>) -> Told {
        let (mut run, mut asked) = (self.runnel(&[args, &["--json"]].concat()).json(), Vec::new());
        while let Some(question) = run["waiting"].get(0).cloned() {
            asked.push(question["message"].as_str().unwrap().lines().next().unwrap().to_owned());
            let Some(given) = answer(&question) else { break };
            let ran = self.resume(id(&run), [given].into());
            run = ran.json();
            assert_ne!(run["waiting"][0]["id"], question["id"], "{ran:?}");
        }
        Told { run, asked }
    }

    /// Runs `w.json`.
    fn answering(&self, options: &[&str], answers: Value) -> Told {
        let mut answers = answers.as_array().unwrap().iter().cloned();
        self.converse(&[&["run", "w.json"], options].concat(), |_| answers.next())
    }

    fn with_model(&self, model: &ModelServer) -> &Self {
        assert_eq!(self.runnel(&["models", "add", "local", &model.origin(), "m"]).exit, 0);
        self
    }
}

impl Told {
    #[track_caller]
    fn outputs(&self) -> &Value {
        assert_eq!(self.run["status"], "completed", "{} after {:?}", self.run, self.asked);
        &self.run["outputs"]
    }

    #[track_caller]
    fn failure(&self) -> &str {
        self.run["error"]["message"].as_str().unwrap_or_else(|| panic!("{}", self.run))
    }
}
