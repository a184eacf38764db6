//! The `ingot` command.

fn main() -> std::process::ExitCode {
    ingot_linker::report_panics();
    ingot_linker::run(std::env::args_os())
}
