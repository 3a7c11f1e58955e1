/// Makes `--max-memory` hold within an event.
#[global_allocator]
static ALLOCATOR: dejavu_driver::Allocator = dejavu_driver::Allocator;

fn main() -> std::process::ExitCode {
    dejavu::run(std::env::args_os()).into()
}
