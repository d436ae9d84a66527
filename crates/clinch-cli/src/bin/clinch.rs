//! The `clinch` command as a program of its own.

fn main() -> std::process::ExitCode {
    clinch_cli::main(std::env::args_os().collect(), Vec::new())
}
