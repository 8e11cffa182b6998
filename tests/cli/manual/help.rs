//! `-h` fits a screen, and `--help` hides nothing.

use crate::environment::clean_command;
use crate::support::{assert_lacks, assert_mentions};

fn help(command: &str, flag: &str) -> String {
    let mut optotype = clean_command(env!("CARGO_BIN_EXE_optotype"));
    optotype.args(command.split_whitespace()).arg(flag);
    String::from_utf8(optotype.env("COLUMNS", "80").output().unwrap().stdout).unwrap()
}

/// In the order of the help, each after `command`.
fn subcommands(command: &str) -> Vec<String> {
    let text = help(command, "-h");
    let rows = text.lines().skip_while(|line| *line != "Commands:").skip(1);
    let rows = rows.take_while(|line| !line.is_empty());
    let names = rows.filter_map(|row| row[2..].split(' ').next());
    let names = names.filter(|name| !["", "help"].contains(name));
    names
        .map(|name| format!("{command} {name}").trim().into())
        .collect()
}

#[test]
fn every_short_help_fits_forty_lines_of_eighty_columns() {
    let commands = [
        vec![String::new()],
        subcommands(""),
        subcommands("experiment"),
    ]
    .concat();
    assert_eq!(
        commands[1..5],
        ["calibrate", "check", "listen", "experiment"]
    );
    for command in commands {
        let text = help(&command, "-h");
        let rows: usize = text
            .lines()
            .map(|line| line.len().div_ceil(80).max(1))
            .sum();
        assert!(rows <= 40, "{command} takes {rows} rows:\n{text}");
    }
}

#[test]
fn a_rare_flag_is_only_in_the_long_help() {
    for command in ["calibrate", "agent", "experiment run"] {
        let short = help(command, "-h");
        assert_mentions(&short, "--model <MODEL>");
        assert_mentions(&short, &format!("Examples:\n  optotype {command}"));
        assert_lacks(&short, "--temperature");
        assert_mentions(help(command, "--help"), "--temperature");
    }
}
