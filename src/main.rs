//! The `ingot` command.

#[cfg(feature = "mimalloc")]
mod allocator;

fn main() -> std::process::ExitCode {
    #[cfg(feature = "mimalloc")]
    ingot_driver::set_heap_trimmer(allocator::trim);
    ingot_linker::report_panics();
    ingot_linker::run(std::env::args_os())
}
