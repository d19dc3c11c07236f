mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Exiting = allocator::Exiting;

fn main() -> std::process::ExitCode {
    glslrun::command_line()
}
