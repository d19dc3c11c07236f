//! Runs a linked program: the part that a GPU and its driver would play.

mod assembly;
pub mod compute;
pub mod draw;
mod feeds;
mod fragments;
pub mod invoke;
pub mod kernel;
mod observations;
mod raster;
mod reports;
pub mod state;
pub mod texture;
mod tile;
pub mod topology;
pub mod vertices;
mod workers;

use std::sync::{Arc, Mutex};

use glslrun_eval::Module;
use glslrun_eval::resources::Resources;
use glslrun_parser::{SourceMap, Stage};

use crate::allow::Allowances;
use crate::{Compiler, Diagnostic, Engine, Error, Result, codes, limits};

/// A linked program, with the kernels that have been made from it.
pub struct Program {
    pub modules: Vec<Module>,
    pub resources: Resources,
    pub sources: Arc<SourceMap>,
    pub compiler: Compiler,
    pub allowances: Allowances,
    kernels: Mutex<Vec<Arc<kernel::Kernel>>>,
}

/// How a run uses the machine.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// `None` stands for all cores.
    pub threads: Option<usize>,
    pub steps: u32,
    pub engine: Engine,
    /// The only invocation that prints.
    pub focus: Option<[u32; 3]>,
    pub shows_progress: bool,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            threads: None,
            steps: limits::DEFAULT_STEPS,
            engine: Engine::Auto,
            focus: None,
            shows_progress: false,
        }
    }
}

impl Program {
    pub fn new(modules: Vec<Module>, sources: Arc<SourceMap>, compiler: &Compiler) -> Program {
        let compiler = Compiler { libraries: Vec::new(), ..compiler.clone() };
        Program {
            allowances: Allowances::new(&compiler.allowed, &sources),
            resources: Resources::new(&modules),
            modules,
            sources,
            compiler,
            kernels: Mutex::default(),
        }
    }

    pub fn stage(&self, stage: Stage) -> Option<&Module> {
        self.modules.iter().find(|module| module.stage == stage)
    }

    pub fn is_vulkan(&self) -> bool {
        self.modules.iter().any(Module::is_vulkan)
    }

    /// The module of a stage that is about to run from its `main`.
    pub fn runnable(&self, stage: Stage) -> Result<&Module> {
        if let Some(other) = self
            .modules
            .iter()
            .find(|m| !matches!(m.stage, Stage::Vertex | Stage::Fragment | Stage::Compute))
        {
            return Err(Error::new(
                codes::UNSUPPORTED,
                format!("glslrun checks {} shaders, but cannot run them", other.stage),
            ));
        }
        let module = self.stage(stage).filter(|module| module.main().is_some());
        module.ok_or_else(|| {
            Error::new(codes::USAGE, format!("there is no {stage} shader with a `main` to run"))
        })
    }

    pub fn locate(&self, diagnostic: glslrun_parser::Diagnostic) -> Diagnostic {
        Diagnostic::new(diagnostic, &self.sources)
    }

    pub fn fail(&self, diagnostic: glslrun_parser::Diagnostic) -> Error {
        Error::from_all(vec![self.locate(diagnostic)])
    }
}
