//! Input past the limits of `docs/limits.md`, output that fails, and files as editors save them.

use std::fs;
use std::process::{Command, Output};

use glslrun::{Canvas, Compiler, Fault, Inputs, Source};
use tempfile::TempDir;

const MILLION: usize = 1_000_000;
const NESTS: &str = "nests more than 4096 levels";
const EXPANDS: &str = "more than 4000000 tokens";

fn shader(globals: &str, body: &str) -> String {
    format!(
        "#version 460\nuniform float u = 1.0;\nout vec4 color;\n{globals}\nvoid main() {{ {body} }}\n"
    )
}

fn showing(globals: &str, expression: &str) -> String {
    shader(globals, &format!("color = vec4({expression});"))
}

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    open.repeat(levels) + inner + &close.repeat(levels)
}

/// A folder in which the command runs, on Linux with 2 GB of address space.
struct Folder(TempDir);

impl Folder {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Folder {
        Folder(tempfile::tempdir().unwrap()).and(name, content)
    }

    fn and(self, name: &str, content: impl AsRef<[u8]>) -> Folder {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let binary = env!("CARGO_BIN_EXE_glslrun");
        let mut command = Command::new(if cfg!(target_os = "linux") { "sh" } else { binary });
        if cfg!(target_os = "linux") {
            command.args(["-c", r#"ulimit -v 2000000 && exec "$0" "$@""#, binary]);
        }
        command.args(arguments.split(' ')).current_dir(&self.0).env("NO_COLOR", "1");
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

#[derive(Debug, PartialEq)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    fn ends(&self, status: i32, words: &str) {
        assert!(self.status == Some(status) && self.stderr.contains(words), "{self:?}");
        assert!(self.stderr.len() < 4096, "the message has {} bytes", self.stderr.len());
    }
}

#[track_caller]
fn is_past_a_limit(source: String, words: &str) {
    Folder::with("a.frag", source).run("run a.frag --size 2x2").ends(3, words);
}

#[test]
fn a_million_parentheses() {
    is_past_a_limit(showing("", &nested("(", "u", ")", MILLION)), NESTS);
}

#[test]
fn a_sum_of_a_million_terms() {
    is_past_a_limit(showing("", &nested("u+", "u", "", MILLION)), NESTS);
}

#[test]
fn other_chains() {
    for link in ["{", "if (true) ", "if (true) {} else ", "color = ", "u, ", "- ", "true ? u : "] {
        is_past_a_limit(shader("", &nested(link, "u;", "", 5000)), NESTS);
    }
}

#[test]
fn forty_doubling_macros() {
    let macros: String = (0..40).map(|n| format!("#define M{n} M{0} + M{0}\n", n + 1)).collect();
    Folder::with("a.frag", showing(&macros, "M0")).run("compat a.frag").ends(3, EXPANDS);
}

#[test]
fn more_than_a_million_statements() {
    is_past_a_limit(shader("", &";".repeat(MILLION)), "more than 1000000 statements");
}

#[test]
fn a_huge_switch() {
    let cases: String = (0..5000).map(|n| format!("case {n}: break;")).collect();
    is_past_a_limit(shader("", &format!("switch (int(u)) {{ {cases} }}")), "at most 4096 cases");
}

#[test]
fn errors_end_after_two_hundred() {
    for mistake in ["#x\n", "F(1, 2)\n", "void f() { 1 = 1; }\n"] {
        let folder =
            Folder::with("a.frag", shader(&format!("#define F(x)\n{}", mistake.repeat(1000)), ""));
        let ran = folder.run("check a.frag --format short");
        assert_eq!(ran.status, Some(1));
        assert!((1..=201).contains(&ran.stderr.lines().count()), "{ran:?}");
    }
}

#[test]
fn a_file_that_includes_itself() {
    is_past_a_limit(shader("#include \"a.frag\"", ""), "includes itself");
}

#[test]
fn a_file_of_33_mib() {
    is_past_a_limit(" ".repeat(33 << 20), "larger than 32 MiB");
}

#[test]
fn huge_variables() {
    let using = |declaration| showing(declaration, "a[int(u)]");
    is_past_a_limit(using("float a[2000000000];"), "at most 268435456 components");
    is_past_a_limit(using("float a[200000000];"), "more than 512 MiB");
    is_past_a_limit(using("buffer B { float a[260000000]; };"), "more than 1024 MiB");
    let structs: String = (0..40).map(|n| format!("struct S{} {{ S{n} a, b; }};", n + 1)).collect();
    is_past_a_limit(shader(&format!("struct S0 {{ int a; }}; {structs}"), ""), "65536 fields");
}

#[test]
fn a_huge_image() {
    let folder = Folder::with("a.frag", showing("", "u"));
    folder.run("run a.frag --size 100000x100000 -o a.png").ends(3, "too large");
    assert!(!folder.0.path().join("a.png").exists());
}

#[test]
fn many_threads_fit_in_the_address_space() {
    for levels in [1, 4000] {
        let folder = Folder::with("a.frag", showing("", &nested("(", "u", ")", levels)));
        folder.run("compat a.frag --threads 16 --require 460").ends(0, "");
    }
}

#[test]
fn the_library_needs_only_a_small_stack() {
    let red = |source: String| {
        let shader = Compiler::new().compile(&Source::new("a.frag", source))?.value;
        let image = shader.render(&Canvas::new(1, 1), &Inputs::new())?.value;
        Ok(image.to_rgba8()[0])
    };
    let structs: String = (0..250).map(|n| format!("struct S{} {{ S{n} a; }};", n + 1)).collect();
    let within = [
        showing("", &nested("(", "u", ")", 4000)),
        showing("", &nested("u*", "u", "", 4000)),
        showing("", &nested("abs(", "u", ")", 4000)),
        shader("", &nested("if (u > 0.0) {", "color = vec4(u);", "}", 1000)),
        shader("", &nested("{", "color = vec4(u);", "}", 4000)),
        showing("#define F(x) x", &nested("F(", "u", ")", 250)),
        showing(&format!("#if {}\n#endif", nested("(", "1", ")", 250)), "u"),
        showing(&format!("struct S0 {{ int a; }}; {structs} uniform S250 s;"), "u"),
    ];
    let on_small_stack = |source| -> glslrun::Result<u8> {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        thread.spawn(move || red(source)).unwrap().join().unwrap()
    };
    for source in within {
        assert_eq!(on_small_stack(source).unwrap(), 255);
    }
    let past = on_small_stack(showing("", &nested("(", "u", ")", 100_000)));
    assert_eq!(past.unwrap_err().fault(), Fault::Undecided);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with("a.frag", showing("", "u"));
    for arguments in ["run a.frag --size 4x4", "compat a.frag", "doc", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(folder.command(arguments).stdout(writer).output().unwrap());
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    let folder = Folder::with("a.frag", showing("", "u"));
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    Ran::from(folder.command("eval 1").stdout(full).output().unwrap()).ends(2, "standard output");
    for name in ["a.png", "a.exr", "a.json", "a.raw"] {
        std::os::unix::fs::symlink("/dev/full", folder.0.path().join(name)).unwrap();
        folder.run(&format!("run a.frag --size 8x8 -o {name}")).ends(2, "cannot write");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_only_whole_files() {
    let folder = Folder::with("a.frag", showing("", "u"));
    let mut child = folder.command("run a.frag --frames 0-1000000 -o f.png").spawn().unwrap();
    while !folder.0.path().join("f-0001.png").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    for path in fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().path()) {
        if !path.ends_with("a.frag") {
            assert_eq!(path.extension().unwrap_or_default(), "png", "{path:?}");
            assert_eq!(glslrun::Image::read(&path).unwrap().height(), 256);
        }
    }
}

/// A text whose comments hold `@`, as various editors would save it.
fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let with = |bytes: &[u8]| text.split('@').map(str::as_bytes).collect::<Vec<_>>().join(bytes);
    let marked = format!("\u{feff}{text}");
    vec![
        ("byte-order mark", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("tabs", text.replace(' ', "\t").into()),
        ("no last newline", text.trim_end().into()),
        ("UTF-8", with("é表".as_bytes())),
        ("Latin-1", with(b"caf\xe9")),
        ("Shift JIS that ends in a backslash's byte", with(b"\x95\\")),
    ]
}

#[test]
fn saved_forms_give_the_result_of_a_clean_file() {
    let main = "// @\n#include \"b.glsl\"\n\
        void mainImage(out vec4 color, vec2 p) { /* @*/ color = vec4(TWICE(0.25)); }\n";
    let library = "// @\n#define TWICE(x) \\\n (2.0 * (x))\n";
    for ((form, main), (_, library)) in saved_forms(main).into_iter().zip(saved_forms(library)) {
        let ran = Folder::with("é.glsl", main).and("b.glsl", library).run("run é.glsl --size 1x1");
        assert_eq!(ran.stdout, "(0, 0): vec4(0.5, 0.5, 0.5, 1.0)\n", "{form}: {ran:?}");
    }
}

#[test]
fn saved_forms_have_their_errors_in_the_same_place() {
    for (form, bytes) in saved_forms("// @\n#version 330\nvoid main() { x; } // @\n") {
        let ran = Folder::with("a.frag", bytes).run("check a.frag --format short");
        let (mark, rest): (Vec<_>, Vec<_>) =
            ran.stderr.lines().partition(|line| line.contains("[byte-order-mark]"));
        assert_eq!(
            rest,
            ["a.frag:3:15: error[undeclared]: cannot find the variable `x`"],
            "{form}"
        );
        assert_eq!(mark.len(), usize::from(form.contains("mark") || form.contains("16")), "{form}");
    }
}

#[test]
fn a_photograph_is_turned_as_its_camera_says() {
    use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
    // TIFF's header, and one entry: the orientation 6, a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif.into()).unwrap();
    encoder.write_image(&[10, 20], 2, 1, ExtendedColorType::L8).unwrap();
    let image = glslrun::Image::read(Folder::with("a.png", bytes).0.path().join("a.png")).unwrap();
    assert_eq!((image.width(), image.to_rgba8()), (1, vec![20, 20, 20, 255, 10, 10, 10, 255]));
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_a_limit() {
    let buffer = "#version 460
        layout(local_size_x = 1) in;
        layout(std430) buffer Data { uint words[200000000]; };
        void main() { words[0] = 1u; }";
    let script = r#"ulimit -v 400000 && exec "$0" run large.comp -o out.raw"#;
    let (folder, mut command) = (Folder::with("large.comp", buffer), Command::new("sh"));
    command.args(["-c", script, env!("CARGO_BIN_EXE_glslrun")]).current_dir(&folder.0);
    Ran::from(command.output().unwrap()).ends(3, "more memory than the system gives");
}
