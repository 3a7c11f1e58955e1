fn main() -> std::process::ExitCode {
    dejavu::run(std::env::args_os()).into()
}
