//! Any text through the preprocessor.
#![no_main]

use glslrun_parser::{Diagnostics, Macros, NoIncludes, Preprocessor, Settings, SourceMap, Stage};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut sources, mut macros) = (SourceMap::default(), Macros::default());
    let (file, mut diagnostics) = (sources.add("fuzz.frag", text, None), Diagnostics::default());
    let preprocessor = Preprocessor {
        sources: &mut sources,
        includes: &NoIncludes,
        macros: &mut macros,
        diagnostics: &mut diagnostics,
        memo: None,
    };
    let tokens = preprocessor.run(file, Settings::new(Stage::Fragment, "460".parse().unwrap()));
    assert!(tokens.is_some() || diagnostics.has_errors());
});
