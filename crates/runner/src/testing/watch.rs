//! `test --watch`: waits for a change in any file that a test could depend on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{directive, discover, roots, snapshot};
use crate::cli::{args, walk};
use crate::{Compiler, Source};

const INTERVAL: Duration = Duration::from_millis(250);

pub struct Watcher<'a> {
    args: &'a args::Test,
    /// What the tests have included or named, which may lie outside their folders. A file that goes
    /// missing stays here, so that its return is seen.
    used: BTreeSet<PathBuf>,
    stamps: BTreeMap<PathBuf, Option<SystemTime>>,
}

impl<'a> Watcher<'a> {
    pub fn new(args: &'a args::Test) -> Watcher<'a> {
        let used = args.language.files().map(PathBuf::from).collect();
        Watcher { args, used, stamps: BTreeMap::new() }
    }

    /// Notes how the files are now.
    pub fn look(&mut self, compiler: &Compiler) {
        for path in walk::find(&roots(self.args), walk::is_shader).unwrap_or_default() {
            let Ok(source) = Source::read(&path) else { continue };
            let directives = directive::find(&path, &source).into_iter().flat_map(|found| found.1);
            self.used.extend(directives.flat_map(|directive| directive.files()));
            if source.text.contains("include") {
                let front = discover::check(&source, compiler);
                self.used.extend(front.sources.files().map(|file| PathBuf::from(&*file.name)));
            }
        }
        self.stamps = self.stamps();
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
        files.into_iter().chain(self.used.iter().cloned()).map(stamped).collect()
    }

    pub fn wait(&self) {
        while self.stamps() == self.stamps {
            std::thread::sleep(INTERVAL);
        }
    }
}
