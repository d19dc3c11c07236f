//! What a command has to say, and how it reaches the terminal.

use std::io::{self, Write};
use std::process::ExitCode;

use annotate_snippets::Renderer;

use super::args::Format;
use crate::{Diagnostic, Error, Fault};

#[derive(Default)]
pub struct Response {
    pub text: String,
    /// The members of the JSON document other than `diagnostics`, without the braces.
    json: String,
    pub diagnostics: Vec<Diagnostic>,
    fault: Option<Fault>,
}

impl From<Error> for Response {
    fn from(error: Error) -> Response {
        let mut response = Response::default();
        response.fail(error);
        response
    }
}

impl From<Vec<Diagnostic>> for Response {
    fn from(diagnostics: Vec<Diagnostic>) -> Response {
        Response { diagnostics, ..Response::default() }
    }
}

/// Prints diagnostics to standard error, in colour if that is a terminal.
pub fn show(diagnostics: &[Diagnostic], format: Format) {
    let mut stderr = anstream::stderr().lock();
    // There is nowhere left to report a failure to write to standard error.
    _ = diagnostics.iter().try_for_each(|diagnostic| {
        let text = match format {
            _ if diagnostic.is_line() => diagnostic.to_string() + "\n",
            Format::Short => diagnostic.one_line() + "\n",
            _ => diagnostic.render(&Renderer::styled()) + "\n\n",
        };
        stderr.write_all(text.as_bytes())
    });
}

impl Response {
    /// `json` serializes as a map.
    pub fn new(text: String, json: &impl serde::Serialize) -> Response {
        let mut json = serde_json::to_string(json).expect("results serialize");
        json.pop();
        json.remove(0);
        Response { text, json, ..Response::default() }
    }

    pub fn text(text: String) -> Response {
        Response { text, ..Response::default() }
    }

    /// Of several failures, a wrong call counts most, and one that glslrun could not decide least.
    pub fn blame(&mut self, fault: Fault) {
        let rank = |fault: &Fault| {
            [Fault::Undecided, Fault::Shader, Fault::Caller].iter().position(|other| other == fault)
        };
        self.fault = self.fault.into_iter().chain([fault]).max_by_key(rank);
    }

    pub fn fail(&mut self, error: Error) {
        self.blame(error.fault);
        self.diagnostics.extend(error.diagnostics);
    }

    pub fn emit(mut self, format: Format) -> ExitCode {
        let text = match format {
            Format::Sarif => super::sarif::log(&self.diagnostics).to_string() + "\n",
            Format::Text | Format::Short => {
                show(&self.diagnostics, format);
                std::mem::take(&mut self.text)
            }
            Format::Json => {
                let diagnostics =
                    serde_json::to_string(&self.diagnostics).expect("diagnostics serialize");
                format!(
                    "{{{}{}\"diagnostics\":{diagnostics}}}\n",
                    self.json,
                    if self.json.is_empty() { "" } else { "," }
                )
            }
        };
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                show(
                    &Error::file("write to", "standard output".as_ref(), error).diagnostics,
                    format,
                );
                self.blame(Fault::Caller);
            }
            _ => {}
        }
        ExitCode::from(self.fault.map_or(0, |fault| match fault {
            Fault::Shader => 1,
            Fault::Caller => 2,
            Fault::Undecided => 3,
        }))
    }
}
