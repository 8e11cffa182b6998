//! What we print for the user to run works in the shells that Windows has.

use crate::environment::clean_command;
use crate::support::{Scratch, assert_mentions, list, string};

#[derive(Clone, Copy)]
enum Shell {
    Cmd,
    Power,
}

impl Shell {
    /// What the line printed.
    #[track_caller]
    fn run(self, scratch: &Scratch, line: &str) -> String {
        scratch.write("next.cmd", format!("@{line}"));
        scratch.write("next.ps1", format!("{line}\nexit $LASTEXITCODE"));
        let (program, arguments) = match self {
            Self::Cmd => ("cmd", ["/d", "/c", "next.cmd"]),
            Self::Power => ("pwsh", ["-NoProfile", "-File", "next.ps1"]),
        };
        let output = clean_command(program)
            .args(arguments)
            .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
            .env("POWERSHELL_UPDATECHECK", "Off")
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

fn assert_init_leads_to_a_commit(shell: Shell, plan: &str) {
    let scratch = Scratch::new();
    let git = |arguments: &str| Shell::Cmd.run(&scratch, &format!("git {arguments}"));
    git("init");
    git("config user.name A");
    git("config user.email a@example.com");
    let result = scratch.expect(0, &format!("experiment init \"{plan}\""));
    for line in list(&result["next"])[..4].iter().map(string) {
        // The PowerShell that comes with Windows does not know it.
        assert!(!line.contains("&&"), "{line}");
        shell.run(&scratch, line);
    }
    assert_mentions(git("log --oneline"), " Register the plan\n");
    assert_mentions(git("ls-files"), plan);
    assert_eq!(git("ls-files").lines().count(), 2);
}

/// Both shells read this spelling of the command, which has quotes within quotes.
fn assert_the_next_step_saves_a_baseline(shell: Shell) {
    let scratch = Scratch::new();
    scratch.write("My Tools/same.cmd", "@copy %1 %2\r\n");
    let through = r#""""My Tools\same.cmd"" {in} {out}""#;
    let check = format!("optotype check --screen wxga --max-edge 1280 --through {through}");
    let printed = shell.run(&scratch, &check);
    shell.run(&scratch, printed.trim().lines().last().unwrap().trim());
    assert!(scratch.path("baseline.json").exists());
}

#[test]
fn printed_commands_work_in_cmd() {
    assert_init_leads_to_a_commit(Shell::Cmd, "my plans/it's a & b.toml");
    assert_the_next_step_saves_a_baseline(Shell::Cmd);
}

#[test]
#[ignore = "needs PowerShell 7"]
fn printed_commands_work_in_powershell() {
    for plan in ["my plans/it's $(exit 1) `n.toml", "@plan"] {
        assert_init_leads_to_a_commit(Shell::Power, plan);
    }
    assert_the_next_step_saves_a_baseline(Shell::Power);
}

#[test]
fn a_gate_names_python_as_windows_has_it() {
    let scratch = Scratch::new();
    Shell::Cmd.run(&scratch, "git init");
    scratch.expect(0, "experiment init --gate");
    assert_mentions(scratch.read("plan.toml"), r#"[".venv/Scripts/python", "#);
    assert_mentions(scratch.read("plan.tasks.toml"), r#"["python", "check.py""#);
}
