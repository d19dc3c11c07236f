//! Silences diagnostics, by flag or by comment.
//!
//! `// glslrun-allow: CODE, CODE` covers its own line and, if it stands alone, the next.
//! `// glslrun-allow-file: CODE` covers its whole file.

use glslrun_eval::rules::Allowance;
use glslrun_parser::{SourceFile, SourceMap};

use crate::Diagnostic;

const MARKER: &str = "glslrun-allow";

#[derive(Clone, Debug, Default)]
pub struct Allowances(pub Vec<Allowance>);

fn in_comments(file: &SourceFile) -> impl Iterator<Item = Allowance> {
    let comments = file.text.match_indices(MARKER).filter_map(|(at, _)| {
        let number = file.line(file.start + at as u32);
        let line = file.line_range(number);
        let (scope, list) = file.text[at + MARKER.len()..line.end].split_once(':')?;
        let is_alone =
            file.text[line.clone()].trim_start().starts_with('/') && line.end < file.text.len();
        let covered = match scope {
            "-file" => 0..file.text.len(),
            "" => line.start..file.line_range(number + usize::from(is_alone)).end,
            _ => return None,
        };
        Some((list, file.start + covered.start as u32..file.start + covered.end as u32 + 1))
    });
    comments.flat_map(|(list, places)| {
        let codes = list.split([',', ' ', '\t', '*']).filter(|code| !code.is_empty());
        codes.map(move |code| Allowance { code: code.into(), places: places.clone() })
    })
}

impl Allowances {
    pub fn new(everywhere: &[String], sources: &SourceMap) -> Allowances {
        let by_flag =
            everywhere.iter().map(|code| Allowance { code: code.clone(), places: 0..u32::MAX });
        Allowances(by_flag.chain(sources.files().flat_map(in_comments)).collect())
    }

    pub fn silence(&self, diagnostic: &Diagnostic) -> bool {
        self.0.iter().any(|allowance| {
            allowance.covers(diagnostic.inner.code, diagnostic.span().unwrap_or_default())
        })
    }
}
