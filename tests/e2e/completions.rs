//! The scripts of `reflexion completions`.

use crate::support::{Project, Running};

/// Calls the function that the script has registered, as bash does at a Tab.
const PRESS_TAB: &str = r#"
source completions.bash
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
registered=$(complete -p reflexion)
registered=${registered#*-F }
"${registered%% *}" reflexion "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
echo "${COMPREPLY[*]}"
"#;

#[test]
fn bash_completes_commands_flags_and_values() {
    let project = Project::empty();
    project.write("completions.bash", &project.run(&["completions", "bash"]).exits(0).stdout);
    for (typed, offered) in [
        ("aud", "audit"),
        ("dem", "demo"),
        ("ledger ver", "verify"),
        ("audit --allow-", "--allow-writes --allow-host"),
        ("doctor --sto", "--store"),
        ("audit --format j", "json junit"),
        ("audit --only acc", "accessibility"),
        ("demo --fail-on h", "high"),
    ] {
        let mut bash = project.command("bash", &["-c", PRESS_TAB, "bash", "reflexion"]);
        bash.args(typed.split(' '));
        assert_eq!(Running::start(bash).finish().exits(0).stdout.trim(), offered, "after `{typed}`");
    }
}

#[test]
fn each_shell_gets_its_own_script_and_another_gets_their_names() {
    let project = Project::empty();
    for (shell, registers) in [
        ("zsh", "#compdef reflexion"),
        ("fish", "complete -c reflexion"),
        ("powershell", "Register-ArgumentCompleter"),
        ("elvish", "arg-completer[reflexion]"),
    ] {
        project.run(&["completions", shell]).exits(0).says(registers).says("allow-writes");
    }
    project.run(&["completions", "csh"]).exits(2).says("zsh");
}
