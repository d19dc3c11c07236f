//! The commands `check` and `compat`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::{Check, Compat, Format};
use super::output::Response;
use super::walk;
use crate::reflect::Interface;
use crate::{Compatibility, Compiler, Error, Fault, Outcome, Result, Source, codes};

fn shaders(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = walk::find(paths, walk::is_shader)?;
    if found.is_empty() {
        return Err(Error::new(codes::USAGE, "no shader was found")
            .help("folders are searched for names such as `a.vert`, `a.frag` and `a.glsl`"));
    }
    Ok(found)
}

pub fn check(args: &Check) -> Result<Response> {
    let (compiler, paths) = (
        args.language.apply(Compiler { lints: true, ..Compiler::new() }, Path::new(""))?,
        shaders(&args.paths)?,
    );
    let programs: Vec<&[PathBuf]> = paths.chunks(if args.link { paths.len() } else { 1 }).collect();
    let results =
        args.threads.each(programs.clone(), |paths| -> Result<Outcome<Option<Interface>>> {
            let sources = paths.iter().map(Source::read).collect::<Result<Vec<_>>>()?;
            let shader = match (args.link, args.reflect) {
                (false, false) => return Ok(compiler.check(&sources[0])?.map(|()| None)),
                (false, true) => compiler.compile(&sources[0])?,
                (true, _) => compiler.link(&sources)?,
            };
            Ok(shader.map(|shader| args.reflect.then(|| shader.interface())))
        });
    let (mut text, mut files) = (String::new(), Vec::new());
    for (paths, result) in programs.iter().zip(&results) {
        let interface = result.as_ref().ok().and_then(|outcome| outcome.value.as_ref());
        files.extend(paths.iter().map(|path| json!({"path": path.to_string_lossy(), "accepted": result.is_ok(), "interface": interface})));
        let heading =
            if programs.len() > 1 { format!("{}:\n", paths[0].display()) } else { String::new() };
        text.extend(interface.map(|interface| format!("{heading}{interface}")));
    }
    let mut response = Response::new(text, &json!({"files": files}));
    results.into_iter().for_each(|result| match result {
        Ok(outcome) => response.diagnostics.extend(outcome.diagnostics),
        Err(error) => response.fail(error),
    });
    Ok(response)
}

pub fn compat(args: &Compat, format: Format) -> Result<Response> {
    let (compiler, paths) =
        (args.language.apply(Compiler::new(), Path::new(""))?, shaders(&args.paths)?);
    args.threads.start_pool();
    let results = args.threads.each(paths, |path| compiler.compat(&Source::read(path)?));
    let reports: Vec<&Compatibility> = results.iter().flatten().collect();
    let mut response = match format {
        Format::Text => Response::text(Compatibility::table(&reports)),
        Format::Json => Response::new(String::new(), &json!({"files": reports})),
        Format::Short | Format::Sarif => {
            Response::from(reports.iter().flat_map(|report| report.reasons()).collect::<Vec<_>>())
        }
    };
    for verdict in reports
        .iter()
        .flat_map(|report| args.require.iter().filter_map(|target| report.verdict(target)))
    {
        for mut error in verdict.errors.iter().cloned() {
            error.inner.note(format!("`--require` asks for {}", verdict.target));
            response.diagnostics.push(error);
            response.blame(Fault::Shader);
        }
    }
    results.into_iter().filter_map(Result::err).for_each(|error| response.fail(error));
    Ok(response)
}
