//! The `ingot` command: arguments and wiring.

mod opt;

fn main() {
    if let Err(error) = opt::run(std::env::args_os().skip(1)) {
        eprint!("{error}");
        std::process::exit(1);
    }
}
