use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(dsh_receipts::run(std::env::args_os().skip(1), None))
}
