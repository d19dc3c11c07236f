//! Diagnostics as SARIF 2.1.0, which code-scanning services show beside the source.

use std::collections::BTreeMap;
use std::path::Path;

use glslrun_parser::Fault;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Diagnostic;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn uri(name: &str) -> String {
    let path = name.replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = utf8_percent_encode(&path, ESCAPED).to_string();
    match Path::new(name).is_absolute() {
        true => format!("file:///{}", escaped.trim_start_matches('/')),
        false => escaped,
    }
}

fn message(diagnostic: &Diagnostic) -> Value {
    json!({"text": ([vec![diagnostic.message().to_owned()], diagnostic.notes()].concat().join("\n"))})
}

fn result(diagnostic: &Diagnostic) -> Value {
    let location = diagnostic.span().map(|span| {
        let file = diagnostic.sources.file_of(span);
        let (start, end) = (file.position(span), file.position(span.after()));
        let region = json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column});
        json!({"physicalLocation": {"artifactLocation": {"uri": uri(&file.name)}, "region": region}})
    });
    json!({"ruleId": diagnostic.code(), "level": diagnostic.severity(), "message": message(diagnostic), "locations": location.as_slice()})
}

pub fn log(diagnostics: &[Diagnostic]) -> Value {
    // Services need a place for each result, so what has none and rejects no shader is about the run.
    let rejects = |own: &Diagnostic| own.is_error() && own.inner.code.fault == Fault::Shader;
    let (results, others): (Vec<_>, Vec<_>) =
        diagnostics.iter().partition(|own| own.span().is_some() || rejects(own));
    let notifications: Vec<_> = others
        .iter()
        .map(|own| json!({"descriptor": {"id": own.code()}, "level": own.severity(), "message": message(own)}))
        .collect();
    let is_complete = diagnostics.iter().all(|own| !own.is_error() || rejects(own));
    let codes: BTreeMap<_, _> = results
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
        "invocations": [{"executionSuccessful": is_complete, "toolExecutionNotifications": notifications}],
        "results": results.into_iter().map(result).collect::<Vec<_>>(),
    });
    json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
}
