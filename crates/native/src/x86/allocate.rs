//! Gives vectors the CPU's registers in one pass, evicting the one that is needed last.
//!
//! The first edge to reach a label decides what the registers hold there, and later edges move
//! values to match. A vector is live from its first step to its last, or to the end of a loop that
//! uses it but does not make it.

use iced_x86::Code;

use super::assemble::{Assembler, Condition, Place};
use super::lir::{Address, FRAME, GIVE_UP, Label, Lir, Sources, Step, Virtual};
use super::operations::{BLEND, BLEND_BY_SIGN, COMMUTATIVE};

const MOST_REGISTERS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
struct Held {
    vector: Virtual,
    /// Whether its home has the same value.
    is_saved: bool,
}

type State = [Option<Held>; MOST_REGISTERS];

#[derive(Clone, Default)]
struct Life {
    /// The steps that read or write it, and the ends of the loops that it has to outlast.
    times: Vec<usize>,
    /// Those of them at which it matters to have it in a register.
    hot_reads: Vec<usize>,
    last_write: usize,
}

struct Allocator<'l> {
    out: Assembler,
    lives: Vec<Life>,
    homes: Vec<Option<Address>>,
    lir: &'l Lir,
    free_slots: Vec<Address>,
    frame_bytes: usize,
    /// `None` in code that nothing reaches.
    state: Option<State>,
    at_labels: Vec<Option<State>>,
    /// For each label, its step, and that of the loop's end if it starts one.
    label_times: Vec<[usize; 2]>,
    now: usize,
}

fn label_times(lir: &Lir) -> Vec<[usize; 2]> {
    let mut times = vec![[0; 2]; lir.labels + 1];
    for (time, step) in lir.steps.iter().enumerate() {
        match *step {
            Step::Label(label) | Step::Loop(label) => times[label.0] = [time; 2],
            Step::Repeat(label) => times[label.0][1] = time,
            _ => {}
        }
    }
    times
}

fn lives(lir: &Lir, label_times: &[[usize; 2]]) -> Vec<Life> {
    let (mut lives, mut loops, mut is_cold) =
        (vec![Life::default(); lir.homes.len()], Vec::<[usize; 2]>::new(), false);
    for (time, step) in lir.steps.iter().enumerate() {
        loops.pop_if(|[_, end]| *end < time);
        match *step {
            Step::Loop(label) => loops.push(label_times[label.0]),
            Step::Cold(starts) => is_cold = starts,
            _ => {}
        }
        step.reads()
            .iter()
            .filter(|_| !is_cold)
            .for_each(|vector| lives[vector.index()].hot_reads.push(time));
        step.writes().into_iter().for_each(|vector| lives[vector.index()].last_write = time);
        for vector in step.reads().into_iter().chain(step.writes()) {
            let times = &mut lives[vector.index()].times;
            let birth = if lir.homes[vector.index()].is_some() {
                0
            } else {
                times.first().map_or(time, |&first| first)
            };
            times.push(time);
            times.extend(loops.iter().find(|[start, _]| *start > birth).map(|[_, end]| end + 1));
        }
    }
    lives.iter_mut().for_each(|life| life.times.sort_unstable());
    lives
}

/// The machine code, and the size of the frame that it needs.
pub fn generate(lir: &Lir) -> (Vec<u8>, usize) {
    let label_times = label_times(lir);
    let lives = lives(lir, &label_times);
    let mut deaths = vec![Vec::new(); lir.steps.len() + 1];
    for (vector, life) in lives.iter().enumerate() {
        life.times.last().into_iter().for_each(|&end| deaths[end].push(Virtual(vector as u32)));
    }
    let saved_registers = Address(FRAME, lir.fixed.len() * lir.isa.vector_bytes());
    let mut allocator = Allocator {
        out: Assembler::new(lir.isa, lir.labels + 1, saved_registers),
        lives,
        homes: lir.homes.clone(),
        lir,
        free_slots: Vec::new(),
        frame_bytes: saved_registers.1 + lir.isa.registers() * lir.isa.vector_bytes(),
        state: Some([None; _]),
        at_labels: vec![None; lir.labels + 1],
        label_times,
        now: 0,
    };
    for (step, deaths) in lir.steps.iter().zip(deaths) {
        step.writes().into_iter().for_each(|vector| allocator.give_home(vector));
        allocator.step(step);
        deaths.into_iter().for_each(|vector| allocator.bury(vector));
        allocator.now += 1;
    }
    (allocator.out.finish(), allocator.frame_bytes)
}

fn find(state: &State, vector: Virtual) -> Option<usize> {
    state.iter().position(|held| held.is_some_and(|held| held.vector == vector))
}

impl Allocator<'_> {
    fn give_home(&mut self, vector: Virtual) {
        if self.homes[vector.index()].is_none() {
            self.homes[vector.index()] = self.free_slots.pop().or_else(|| {
                let slot = Address(FRAME, self.frame_bytes);
                self.frame_bytes += self.lir.isa.vector_bytes();
                Some(slot)
            });
        }
    }

    fn bury(&mut self, vector: Virtual) {
        self.forget(vector);
        self.free_slots.extend(
            self.homes[vector.index()].filter(|_| self.lir.homes[vector.index()].is_none()),
        );
    }

    fn home(&self, vector: Virtual) -> Address {
        self.homes[vector.index()].expect("a vector is written before it is read")
    }

    fn registers(&mut self) -> &mut State {
        self.state.as_mut().expect("the code is reachable")
    }

    fn forget(&mut self, vector: Virtual) {
        let held = self.state.iter_mut().flatten();
        held.for_each(|held| _ = held.take_if(|held| held.vector == vector));
    }

    fn is_live_at(&self, vector: Virtual, time: usize) -> bool {
        self.lives[vector.index()].times.last().is_some_and(|&end| end >= time)
    }

    fn dies(&self, vector: Virtual) -> bool {
        !self.is_live_at(vector, self.now + 1)
    }

    fn next_use(&self, vector: Virtual) -> usize {
        let times = &self.lives[vector.index()].times;
        times.get(times.partition_point(|&time| time < self.now)).map_or(usize::MAX, |&time| time)
    }

    fn save(&mut self, register: usize) {
        if let Some(Held { vector, is_saved: false }) = self.registers()[register] {
            self.out.store(self.home(vector), register);
            self.registers()[register] = Some(Held { vector, is_saved: true });
        }
    }

    fn evict(&mut self, register: usize) {
        self.save(register);
        self.registers()[register] = None;
    }

    /// Empties a register that holds none of `kept`.
    fn vacancy(&mut self, kept: &[Virtual]) -> usize {
        let count = self.lir.isa.registers();
        if let Some(free) = self.registers()[..count].iter().position(Option::is_none) {
            return free;
        }
        let state = *self.registers();
        let distance = |&register: &usize| match state[register] {
            None => usize::MAX,
            Some(held) if kept.contains(&held.vector) => 0,
            // What is saved already costs nothing to drop, and can often be read from memory.
            Some(held) => {
                1 + (self.next_use(held.vector) - self.now)
                    .saturating_mul(if held.is_saved { 4 } else { 1 })
                    .min(usize::MAX - 2)
            }
        };
        let register =
            (0..self.lir.isa.registers()).rev().max_by_key(distance).expect("there are registers");
        self.evict(register);
        register
    }

    fn place(&mut self, vector: Virtual) -> Place {
        find(self.registers(), vector).map_or(Place::Memory(self.home(vector)), Place::Register)
    }

    fn in_register(&mut self, vector: Virtual, kept: &[Virtual]) -> usize {
        find(self.registers(), vector).unwrap_or_else(|| {
            let register = self.vacancy(kept);
            self.out.copy(register, Place::Memory(self.home(vector)));
            self.registers()[register] = Some(Held { vector, is_saved: true });
            register
        })
    }

    fn define(&mut self, vector: Virtual, register: usize) -> usize {
        self.forget(vector);
        self.registers()[register] = Some(Held { vector, is_saved: false });
        register
    }

    /// The register for a result, after its sources have been placed.
    fn result(&mut self, vector: Virtual, sources: &[Virtual]) -> usize {
        let state = *self.registers();
        let freed = sources
            .iter()
            .filter(|&&source| self.dies(source))
            .find_map(|&source| find(&state, source));
        let register = freed.unwrap_or_else(|| self.vacancy(&[]));
        self.define(vector, register)
    }

    fn compute(&mut self, code: Code, out: Virtual, mut sources: Sources, immediate: Option<u8>) {
        if COMMUTATIVE.contains(&code) && find(self.registers(), sources[0]).is_none() {
            sources.swap(0, 1);
        }
        let has_memory_form = sources.len() > 1 || immediate.is_none();
        let flexible = has_memory_form
            .then(|| if [BLEND, BLEND_BY_SIGN].contains(&code) { 1 } else { sources.len() - 1 });
        for (_, &source) in sources.iter().enumerate().filter(|&(index, _)| Some(index) != flexible)
        {
            self.in_register(source, &sources);
        }
        let places: smallvec::SmallVec<[Place; 3]> =
            sources.iter().map(|&source| self.place(source)).collect();
        let register = self.result(out, &sources);
        self.out.compute(code, register, &places, immediate);
    }

    /// The instruction overwrites one source, so that is one which dies, or else a copy.
    fn multiply_add(&mut self, out: Virtual, sources: [Virtual; 3]) {
        let state = *self.registers();
        let spent = (0..3)
            .find(|&index| self.dies(sources[index]) && find(&state, sources[index]).is_some());
        let first = spent
            .or_else(|| (0..3).rfind(|&index| find(&state, sources[index]).is_none()))
            .unwrap_or(2);
        let [mut second, mut third] = [[1, 2], [0, 2], [0, 1]][first];
        if find(&state, sources[second]).is_none() {
            (second, third) = (third, second);
        }
        let (middle, last) = (self.in_register(sources[second], &sources), sources[third]);
        let register = match spent {
            Some(_) => self.in_register(sources[first], &sources),
            None => {
                let (register, from) = (self.vacancy(&sources), self.place(sources[first]));
                self.out.copy(register, from);
                register
            }
        };
        let code = [
            Code::VEX_Vfmadd231ps_ymm_ymm_ymmm256,
            Code::VEX_Vfmadd132ps_ymm_ymm_ymmm256,
            Code::VEX_Vfmadd213ps_ymm_ymm_ymmm256,
        ][[first, second, third]
            .iter()
            .position(|&index| index == 2)
            .expect("one source is the addend")];
        let places = [Place::Register(middle), self.place(last)];
        self.out.compute(code, register, &places, None);
        self.define(out, register);
    }

    /// Moves values so that the registers are as `wanted`, and all else that lives at `time` is saved.
    fn conform(&mut self, wanted: &State, time: usize) {
        for register in 0..self.lir.isa.registers() {
            let Some(Held { vector, .. }) = self.registers()[register] else { continue };
            let stays_unsaved = wanted.contains(&Some(Held { vector, is_saved: false }));
            if !stays_unsaved && self.is_live_at(vector, time) {
                self.save(register);
            }
            if find(wanted, vector).is_none() {
                self.registers()[register] = None;
            }
        }
        loop {
            let state = *self.registers();
            let vector_in =
                |state: &State, register: usize| state[register].map(|held| held.vector);
            let wrong = || {
                (0..self.lir.isa.registers()).filter(|&n| {
                    wanted[n].is_some() && vector_in(wanted, n) != vector_in(&state, n)
                })
            };
            let Some(register) = wrong().min_by_key(|&register| state[register].is_some()) else {
                break;
            };
            self.evict(register);
            let held = wanted[register].expect("it is wanted");
            let from = self.place(held.vector);
            self.out.copy(register, from);
            self.forget(held.vector);
            self.registers()[register] = Some(held);
        }
    }

    /// Prepares an edge to `target`.
    fn edge(&mut self, target: Label) {
        let time = self.label_times[target.0][0];
        let wanted = self.at_labels[target.0].unwrap_or_else(|| {
            let state = *self.registers();
            state.map(|held| held.filter(|held| self.is_live_at(held.vector, time)))
        });
        self.at_labels[target.0] = Some(wanted);
        // On a back edge, what the loop made has had its last use.
        self.conform(&wanted, time.max(self.now));
    }

    /// Keeps in registers only what the loop reads, with a saved copy of what it never writes.
    fn enter_loop(&mut self, label: Label) {
        let [start, end] = self.label_times[label.0];
        for register in 0..self.lir.isa.registers() {
            let Some(Held { vector, .. }) = self.registers()[register] else { continue };
            let Life { hot_reads, last_write, .. } = &self.lives[vector.index()];
            let is_read = hot_reads
                .get(hot_reads.partition_point(|&time| time < start))
                .is_some_and(|&time| time < end);
            match (is_read, *last_write > start) {
                (false, _) => self.evict(register),
                (true, false) => self.save(register),
                (true, true) => _ = self.define(vector, register),
            }
        }
        self.at_labels[label.0] = self.state;
        self.out.bind(label);
    }

    fn branch(&mut self, vector: Virtual, if_any: bool, target: Label) {
        let register = self.in_register(vector, &[]);
        self.out.test(register);
        let [taken, skipped] = if if_any {
            [Condition::NotZero, Condition::Zero]
        } else {
            [Condition::Zero, Condition::NotZero]
        };
        if target == GIVE_UP {
            return self.out.jump(taken, target);
        }
        let (before, onward) = (self.state, self.out.new_label());
        if self.at_labels[target.0].is_none() {
            self.edge(target);
            self.out.jump(taken, target);
        } else {
            self.out.jump(skipped, onward);
            self.edge(target);
            self.out.jump(Condition::Always, target);
        }
        self.out.bind(onward);
        self.state = before;
    }

    fn step(&mut self, step: &Step) {
        if let Step::Label(label) = *step {
            if self.state.is_some() {
                self.edge(label);
            }
            self.state = self.at_labels[label.0];
            return self.out.bind(label);
        }
        if self.state.is_none() {
            return;
        }
        let reads = step.reads();
        match *step {
            Step::Compute { code, out, immediate, .. } => self.compute(code, out, reads, immediate),
            Step::MultiplyAdd { out, sources } => self.multiply_add(out, sources),
            Step::Move { out, source } => {
                let from = self.place(source);
                self.forget(out);
                let register = self.result(out, &reads);
                self.out.copy(register, from);
            }
            Step::Load { out, from } => {
                let register = self.result(out, &[]);
                self.out.copy(register, Place::Memory(from));
            }
            Step::Store { to, source } => {
                let register = self.in_register(source, &[]);
                self.out.store(to, register);
            }
            Step::Gather { out, base, index } => {
                let (index, result) = (self.in_register(index, &[]), self.result(out, &reads));
                let scratch = self.vacancy(&[out, reads[0]]);
                self.out.gather(base, [result, index, scratch]);
            }
            Step::LoadRow { out, index } => {
                let registers = (self.in_register(index, &[]), self.result(out, &reads));
                self.out.load_row(registers.1, registers.0);
            }
            Step::StoreRow { index, source } => {
                let registers = [index, source].map(|vector| self.in_register(vector, &reads));
                self.out.store_row(registers);
            }
            Step::Scatter { index, source } => {
                let registers = [index, source].map(|vector| self.in_register(vector, &reads));
                self.out.scatter(registers);
            }
            Step::Loop(label) => self.enter_loop(label),
            // The label that comes next takes care of an edge to itself.
            Step::Goto(target) if self.label_times[target.0][0] == self.now + 1 => {}
            Step::Goto(target) | Step::Repeat(target) => {
                self.edge(target);
                self.out.jump(Condition::Always, target);
                self.state = None;
            }
            Step::Branch { vector, if_any, target } => self.branch(vector, if_any, target),
            Step::Spend(steps) => self.out.spend(steps),
            Step::Callout(index) => {
                (0..self.lir.isa.registers()).for_each(|register| self.evict(register));
                self.out.callout(index);
            }
            Step::RareCallout(index, vector) => {
                let register = self.in_register(vector, &[]);
                self.out.rare_callout(index, register);
            }
            Step::Return(_) => {
                let registers: Vec<_> =
                    reads.iter().map(|&vector| self.in_register(vector, &reads)).collect();
                self.out.leave(&registers);
                self.state = None;
            }
            Step::Declare(_) | Step::Cold(_) | Step::Label(_) => {}
        }
    }
}
