fn main() -> std::process::ExitCode {
    optotype::run_command_line()
}
