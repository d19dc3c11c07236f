//! `test --watch`: waits for a change in any file that a test could depend on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{discover, roots, snapshot};
use crate::cli::{args, walk};
use crate::{Compiler, Source};

const INTERVAL: Duration = Duration::from_millis(250);

pub struct Watcher<'a> {
    args: &'a args::Test,
    /// What the tests include, which may lie outside their folders.
    included: Vec<PathBuf>,
    stamps: BTreeMap<PathBuf, Option<SystemTime>>,
}

impl<'a> Watcher<'a> {
    /// Notes how the files are now.
    pub fn new(args: &'a args::Test, compiler: &Compiler) -> Watcher<'a> {
        let shaders = walk::find(&roots(args), walk::is_shader).unwrap_or_default();
        let sources = shaders.iter().filter_map(|path| Source::read(path).ok());
        let names = |source: Source| -> Vec<PathBuf> {
            let front = discover::check(&source, compiler);
            front.sources.files().map(|file| PathBuf::from(&*file.name)).collect()
        };
        let libraries = compiler.libraries.iter().map(|library| PathBuf::from(&library.name));
        let including = sources.filter(|source| source.text.contains("include"));
        let included = including.flat_map(names).chain(libraries).collect();
        let watcher = Watcher { args, included, stamps: BTreeMap::new() };
        Watcher { stamps: watcher.stamps(), ..watcher }
    }

    /// When each file last changed. Those that runs write are left out.
    fn stamps(&self) -> BTreeMap<PathBuf, Option<SystemTime>> {
        let report = self.args.junit.as_ref().and_then(|report| report.file_name());
        let is_input = |path: &Path| !snapshot::is_leftover(path) && path.file_name() != report;
        let near = roots(self.args).into_iter().map(|root| match root.parent() {
            Some(folder) if !root.is_dir() => folder.join("."),
            _ => root,
        });
        let files = walk::find(&near.collect::<Vec<_>>(), is_input).unwrap_or_default();
        let stamped = |path: PathBuf| {
            let stamp = path.metadata().and_then(|data| data.modified()).ok();
            (path, stamp)
        };
        files.into_iter().chain(self.included.iter().cloned()).map(stamped).collect()
    }

    pub fn wait(self) {
        while self.stamps() == self.stamps {
            std::thread::sleep(INTERVAL);
        }
    }
}
