//! Any text as a `.shader_test` file.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = glslrun::fuzz_shader_test(text) {
        assert!(!error.to_string().is_empty());
    }
});
