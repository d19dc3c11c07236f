fn main() -> std::process::ExitCode {
    glslrun::command_line()
}
