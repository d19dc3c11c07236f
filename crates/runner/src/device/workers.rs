//! Shares tasks among threads, so that the outcome is that of doing them in order.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use glslrun_ir::Site;
use glslrun_vm::{Batch, Buffer, Machine, Mask, Simd, Stop};

use super::Budget;
use super::kernel::{Kernel, Order};
use super::reports::{Invocation, Observations};
use crate::limits;

/// Why a run did not finish.
#[derive(Debug)]
pub enum Halt {
    OutOfSteps(Site, Option<Invocation>),
    /// Units of work met in a buffer, so their order matters.
    Conflict,
}

pub struct Worker<'k> {
    pub machine: Machine<'k>,
    buffers: &'k [Buffer],
    kernel: &'k Kernel,
    steps: u32,
    seen: Observations,
}

impl Worker<'_> {
    /// Runs a batch whose inputs are set. `who` names each lane, except helper invocations.
    pub fn run(
        &mut self,
        lanes: &Mask,
        first_unit: u32,
        who: impl Fn(usize) -> Option<Invocation>,
    ) -> Result<(), Halt> {
        match self.machine.run(&Batch {
            lanes,
            buffers: self.buffers,
            first_unit,
            budget: self.steps,
        }) {
            Ok(()) => self.seen.observe(self.kernel, &self.machine, who),
            Err(Stop::OutOfSteps { lane, site }) => return Err(Halt::OutOfSteps(site, who(lane))),
            Err(Stop::Conflict) => return Err(Halt::Conflict),
        }
        Ok(())
    }
}

/// Calls `work` for each task. After a halt, the earliest task's is the result.
pub fn share<T: Send>(
    kernel: &Kernel,
    buffers: &[Buffer],
    budget: Budget,
    tasks: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(&mut Worker, T) -> Result<(), Halt> + Sync,
) -> Result<Observations, Halt> {
    let is_serial = tasks.len() < 2 || kernel.writes() && kernel.shape.order == Order::Kept;
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let affordable = (limits::MACHINE_BYTES / kernel.executable.machine_bytes().max(1)) as usize;
    let threads = if is_serial {
        1
    } else {
        budget.threads.unwrap_or_else(cores).min(tasks.len()).min(limits::THREADS).min(affordable)
    };
    let (tasks, has_halted) = (Mutex::new(tasks.enumerate()), AtomicBool::new(false));
    let labour = || {
        let machine = Machine::new(&kernel.executable, Simd::detect());
        let mut worker =
            Worker { machine, buffers, kernel, steps: budget.steps, seen: Observations::default() };
        let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
        while let Some((index, task)) = (!has_halted.load(Relaxed)).then(next).flatten() {
            work(&mut worker, task)
                .inspect_err(|_| has_halted.store(true, Relaxed))
                .map_err(|halt| (index, halt))?;
        }
        Ok(worker.seen)
    };
    let results: Vec<Result<Observations, (usize, Halt)>> = std::thread::scope(|scope| {
        // A thread that cannot be started just leaves more for the others.
        let others: Vec<_> = (1..threads)
            .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, labour).ok())
            .collect();
        let own = labour();
        others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain([own])
            .collect()
    });
    let (mut all, mut halts) = (Observations::default(), Vec::new());
    results
        .into_iter()
        .for_each(|result| result.map_or_else(|halt| halts.push(halt), |seen| all.merge(seen)));
    halts
        .into_iter()
        .min_by_key(|(index, halt)| (!matches!(halt, Halt::Conflict), *index))
        .map_or(Ok(all), |(_, halt)| Err(halt))
}
