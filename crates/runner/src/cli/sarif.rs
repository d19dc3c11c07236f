//! Diagnostics as SARIF 2.1.0, which code-scanning services show beside the source.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Diagnostic;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn result(diagnostic: &Diagnostic) -> Value {
    let location = diagnostic.span().map(|span| {
        let file = diagnostic.sources.file_of(span);
        let (start, end) = (file.position(span), file.position(span.after()));
        let uri = utf8_percent_encode(&file.name.replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED).to_string();
        let region = json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column});
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
    });
    let text = [vec![diagnostic.message().to_owned()], diagnostic.notes()].concat().join("\n");
    json!({"ruleId": diagnostic.code(), "level": diagnostic.severity(), "message": {"text": text}, "locations": location.as_slice()})
}

pub fn log(diagnostics: &[Diagnostic]) -> Value {
    let codes: BTreeMap<_, _> = diagnostics
        .iter()
        .map(|diagnostic| (diagnostic.code(), diagnostic.inner.code.explanation))
        .collect();
    let rules: Vec<_> = codes
        .into_iter()
        .map(|(id, text)| json!({"id": id, "fullDescription": {"text": text}}))
        .collect();
    let run = json!({
        "tool": {"driver": {"name": "glslrun", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": diagnostics.iter().map(result).collect::<Vec<_>>(),
    });
    json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
}
