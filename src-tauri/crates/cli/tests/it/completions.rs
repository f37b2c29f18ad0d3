use crate::support::Machine;

#[test]
fn each_shell_gets_a_script_that_knows_the_commands() {
    let machine = Machine::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = machine.runnel(&["completions", shell]);
        assert!(ran.exit == 0 && ran.out.contains("validate") && ran.out.contains("answers"), "{shell}: {}", ran.err);
    }
    let refused = machine.runnel(&["completions", "csh"]);
    assert!(refused.exit == 2 && refused.err.contains("bash"), "{refused:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_a_command_an_option_and_its_value() {
    let script = Machine::new().runnel(&["completions", "bash"]).out;
    for (typed, wanted) in [("val", "validate"), ("run --ans", "--answers"), ("validate --format wo", "workrail")] {
        let ask = format!(
            r#"COMP_WORDS=(runnel {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _runnel runnel "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let machine = Machine::new();
        machine.write("ask.sh", format!("{script}\n{ask}"));
        let offered = std::process::Command::new("bash").arg(machine.path("ask.sh")).output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&offered).trim(), wanted);
    }
}
