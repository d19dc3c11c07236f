//! What Shadertoy and glslViewer give a shader without being asked.

use crate::Source;

/// What a shader with `mainImage` is tried as, in this order, if nothing gives its version.
pub const GUESSES: [&str; 3] = ["300es", "460", "100"];
pub const COMMON_FILES: [&str; 2] = ["common.glsl", "Common.glsl"];
pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// What an input holds unless the caller sets it.
#[derive(Clone, Copy)]
pub enum Filling {
    Resolution,
    Time,
    FrameTime,
    Frame,
    FrameRate,
    /// Midnight on 1 January 2000, and the time from then on, so that runs repeat.
    Date,
    Number(f64),
    ChannelResolutions,
}

/// Shadertoy declares those that start with `i`. A glslViewer shader declares its own.
pub const INPUTS: [(&str, &str, Filling); 17] = [
    ("iResolution", "vec3", Filling::Resolution),
    ("iTime", "float", Filling::Time),
    ("iGlobalTime", "float", Filling::Time),
    ("iTimeDelta", "float", Filling::FrameTime),
    ("iFrame", "int", Filling::Frame),
    ("iFrameRate", "float", Filling::FrameRate),
    ("iMouse", "vec4", Filling::Number(0.0)),
    ("iDate", "vec4", Filling::Date),
    ("iSampleRate", "float", Filling::Number(44_100.0)),
    ("iChannelTime", "float[4]", Filling::Time),
    ("iChannelResolution", "vec3[4]", Filling::ChannelResolutions),
    ("u_resolution", "vec2", Filling::Resolution),
    ("u_time", "float", Filling::Time),
    ("u_delta", "float", Filling::FrameTime),
    ("u_frame", "int", Filling::Frame),
    ("u_mouse", "vec2", Filling::Number(0.0)),
    ("u_date", "vec4", Filling::Date),
];

const PRELUDE: &str = "\
#define HW_PERFORMANCE 1
#ifdef GL_ES
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
#endif
";

/// Shadertoy shows the colour whatever its alpha.
const MAIN: &str = "\
#if __VERSION__ >= 130
out vec4 shadertoy_color;
#else
#define shadertoy_color gl_FragColor
#endif
void main() { vec4 shadertoy_result; mainImage(shadertoy_result, gl_FragCoord.xy); shadertoy_color = vec4(shadertoy_result.rgb, 1.0); }
";

pub fn is_shadertoy(source: &Source) -> bool {
    let words = if source.text.contains("mainImage") {
        glslrun_parser::words(&source.text)
    } else {
        Vec::new()
    };
    let defines = |name| words.windows(2).any(|pair| pair == ["void", name]);
    words.contains(&"mainImage") && !defines("main")
}

/// The inputs that `words` do not declare themselves, and the `main` that calls `mainImage`.
/// `cubes` says which channels are cube maps.
pub fn surroundings(words: &[&str], cubes: [bool; 4]) -> [Source; 2] {
    let channels = CHANNELS
        .into_iter()
        .zip(cubes)
        .map(|(name, is_cube)| (name, if is_cube { "samplerCube" } else { "sampler2D" }));
    let inputs = INPUTS
        .iter()
        .map(|row| (row.0, row.1))
        .filter(|(name, _)| name.starts_with('i'))
        .chain(channels);
    let is_declared = |name: &str| {
        let declares = |before: &[&str]| {
            before[2] == "define"
                || before[1] == "uniform"
                || before[0] == "uniform" && before[1].ends_with('p')
        };
        [&["", ""], words].concat().windows(4).any(|four| four[3] == name && declares(&four[..3]))
    };
    let declarations = inputs.filter(|(name, _)| !is_declared(name)).map(|(name, ty)| {
        let (element, size) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
        format!("uniform {element} {name}{size};\n")
    });
    let prelude = PRELUDE.to_owned() + &declarations.collect::<String>();
    [Source::new("<shadertoy inputs>", prelude), Source::new("<shadertoy main>", MAIN)]
}
