//! The scalar definitions, the batch engine with and without AVX2, and the native engine give the
//! same bits.

use glslrun_ir::{
    Builder, Inst, Kind, Label, Memory, MemoryId, Name, Op, Program, Value, Var, Width, passes,
};
use glslrun_native::{Routine, Runner, Widest};
use glslrun_vm::{Batch, Executable, Machine, Mask, Ports, Simd};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

const LANES: usize = 77;

const AWKWARD: [u32; 24] = [
    0,
    1,
    2,
    3,
    7,
    31,
    32,
    33,
    0x8000_0000,
    0x7fff_ffff,
    u32::MAX,
    0x7f80_0000,
    0xff80_0000,
    0x7fc0_0000,
    0xffa0_0001,
    0x007f_ffff,
    0x3f80_0000,
    0xbf00_0000,
    0x4f00_0000,
    0xcf00_0000,
    0x4f80_0000,
    0x4020_0000,
    0x4800_0001,
    0x00ff_ffff,
];

struct Dice(TestRng);

impl Dice {
    fn new(seed: u8) -> Dice {
        Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn word(&mut self) -> u32 {
        match self.below(4) {
            0 => self.0.next_u32(),
            1 => ((self.below(4001) as f32 - 2000.0) / 64.0).to_bits(),
            2 => self.below(12) as u32,
            _ => self.pick(&AWKWARD),
        }
    }
}

/// Runs one lane by the scalar definitions. `None` if it is discarded.
fn interpret(program: &Program, inputs: &[u32]) -> Option<Vec<u32>> {
    let entry = program.entry();
    let mut bits: Vec<_> = (0..program.value_count() as u32)
        .map(|value| program.bits(Value(value)).unwrap_or(0))
        .collect();
    entry.params.iter().zip(inputs).for_each(|(param, &word)| bits[param.index()] = word.into());
    let contents = |memory: &Memory| match memory {
        Memory::Table(words) => words.to_vec(),
        &Memory::Private { words } => vec![0; words as usize],
        _ => unreachable!(),
    };
    let mut memories: Vec<_> = program.memories.iter().map(contents).collect();
    let (mut partner, mut open) = (vec![0; entry.body.len()], Vec::new());
    for (at, inst) in entry.body.iter().enumerate() {
        if inst.opens_region() {
            open.push(at);
        } else if let Inst::End = inst {
            partner[at] = open.pop().unwrap();
            let start = partner[at];
            partner[start] = at;
        }
    }
    let mut at = 0;
    while let Some(inst) = entry.body.get(at) {
        let mut values: Vec<_> = inst.operands().iter().map(|value| bits[value.index()]).collect();
        let mut receivers = inst.results();
        match *inst {
            Inst::Op { op, .. } => values = vec![op.eval(&values)],
            Inst::Load { memory, offset, .. } => {
                values = vec![
                    memories[memory.index()]
                        .get(values[0] as usize + offset as usize)
                        .map_or(0, |&word| word.into()),
                ];
            }
            Inst::Store { memory, offset, .. } => {
                memories[memory.index()]
                    .get_mut(values[0] as usize + offset as usize)
                    .into_iter()
                    .for_each(|word| *word = values[1] as u32);
            }
            Inst::Fill { memory, .. } => memories[memory.index()].fill(values[0] as u32),
            Inst::If { .. } if values[0] == 0 => at = partner[at],
            Inst::Jump { label: target, .. } => {
                let start = entry
                    .body
                    .iter()
                    .position(|inst| matches!(inst, Inst::Block { label, .. } if *label == target))
                    .unwrap();
                (at, receivers) = (partner[start], entry.body[start].results());
            }
            Inst::Repeat { .. } => {
                at = partner[at + 1];
                receivers = entry.body[at].results();
            }
            Inst::Discard => return None,
            _ => {}
        }
        receivers.iter().zip(values).for_each(|(value, new)| bits[value.index()] = new);
        at += 1;
    }
    Some(entry.results.iter().map(|value| bits[value.index()] as u32).collect())
}

/// Holds every engine against the unoptimised program, and says whether the native one took part.
fn assert_agreement(plain: Program, dice: &mut Dice, rounds: usize, what: &str) -> bool {
    let mut program = passes::optimise(plain.clone());
    // These programs use `FirstNonZero` on ordinary values.
    program.compares_origins = true;
    let executable = Executable::new(&program, LANES, 1);
    let routines = [Widest::Avx2, Widest::Avx512]
        .map(|widest| (widest, Routine::compile(&program, LANES, widest)));
    for _ in 0..rounds {
        let mut ports = Ports::new(program.entry(), LANES);
        ports.inputs.fill_with(|| dice.word());
        let lanes: Mask = (0..LANES).filter(|&lane| lane == 0 || dice.below(8) != 0).collect();
        let column = |rows: &[u32], lane: usize| {
            rows.iter().copied().skip(lane).step_by(Ports::row_length(LANES)).collect::<Vec<_>>()
        };
        let check = |ports: &Ports, engine: &str| {
            for lane in lanes.iter() {
                let (inputs, found) = (
                    column(&ports.inputs, lane),
                    ports.finished.contains(lane).then(|| column(&ports.outputs, lane)),
                );
                assert_eq!(
                    found,
                    interpret(&plain, &inputs),
                    "{what} on {engine}, for {inputs:x?}"
                );
            }
        };
        for (simd, engine) in
            [(Simd::BASELINE, "the portable engine"), (Simd::detect(), "the batch engine")]
        {
            let (mut ports, batch) = (
                ports.clone(),
                Batch {
                    lanes: &lanes,
                    buffers: &[],
                    first_unit: 0,
                    budget: u32::MAX,
                    loggers: &lanes,
                },
            );
            Machine::new(&executable, simd).run(&batch, &mut ports).unwrap();
            check(&ports, engine);
        }
        for (widest, routine) in &routines {
            if let Some(routine) = routine {
                let mut ports = ports.clone();
                Runner::new(routine, &[]).run(&lanes, u32::MAX, &mut ports).unwrap();
                check(&ports, &format!("the native engine with {widest:?}"));
            }
        }
    }
    routines[0].1.is_some()
}

/// Applies an operation to words, making other operands from them and a word from its result.
fn apply(builder: &mut Builder, op: Op, words: &[Value]) -> Value {
    let (signature, zero) = (op.signature(), builder.constant(Width::Word, 0));
    let operand = |(index, kind): (usize, &Kind)| match kind.width() {
        Width::Word => words[index],
        Width::Bool => builder.op(Op::new(Name::Less, Kind::I32), &[words[index], zero]),
        Width::Wide => {
            builder.op(Op::new(Name::Join, Kind::U32), &[words[(index + 1) % 3], words[index]])
        }
    };
    let args: Vec<_> = signature.operands().iter().enumerate().map(operand).collect();
    let result = builder.op(op, &args);
    match signature.result.width() {
        Width::Word => result,
        Width::Bool => builder.op(Op::new(Name::Select, Kind::U32), &[result, words[0], zero]),
        Width::Wide => {
            let halves = [Name::ToU32, Name::HighWord]
                .map(|half| builder.op(Op::new(half, Kind::U64), &[result]));
            builder.op(Op::new(Name::Xor, Kind::U32), &halves)
        }
    }
}

fn is_narrow(op: &Op) -> bool {
    !op.kind.is_wide() && !op.signature().result.is_wide()
}

#[test]
fn every_operation_agrees() {
    let mut dice = Dice::new(0);
    for op in Op::all() {
        let mut builder = Builder::default();
        let (entry, params) =
            (builder.declare_function(), [0; 3].map(|_| builder.param(Width::Word)));
        let mut results = vec![apply(&mut builder, op, &params)];
        for constant in AWKWARD.into_iter().chain([5, 10, 255, 641, 1_000_000_007]) {
            let mut words = params;
            words[(op.signature().operands().len() - 1).max(1)] =
                builder.constant(Width::Word, constant.into());
            results.push(apply(&mut builder, op, &words));
        }
        builder.finish_function(entry, results);
        let is_native = assert_agreement(builder.finish(), &mut dice, 12, &format!("{op:?}"));
        assert_eq!(is_native, is_narrow(&op) && Simd::detect().is_avx2(), "{op:?}");
    }
}

struct Author {
    builder: Builder,
    dice: Dice,
    operations: Vec<Op>,
    vars: Vec<Var>,
    labels: Vec<Label>,
    private: MemoryId,
    table: MemoryId,
}

impl Author {
    fn value(&mut self) -> Value {
        match self.dice.below(6) {
            0 => self.builder.constant(Width::Word, self.dice.word().into()),
            _ => self.builder.get(self.dice.pick(&self.vars)),
        }
    }

    fn with(&mut self, name: Name, value: Value, constant: u64) -> Value {
        let constant = self.builder.constant(Width::Word, constant);
        self.builder.op(Op::new(name, Kind::U32), &[value, constant])
    }

    fn condition(&mut self) -> Value {
        let sides = [self.value(), self.value()];
        self.builder
            .op(Op::new(Name::Less, self.dice.pick(&[Kind::I32, Kind::U32, Kind::F32])), &sides)
    }

    fn statements(&mut self, depth: usize) {
        (0..1 + self.dice.below(if depth == 0 { 24 } else { 6 }))
            .for_each(|_| self.statement(depth));
    }

    fn block(&mut self, contents: impl FnOnce(&mut Self, Label)) {
        let end = self.builder.begin_block();
        self.labels.push(end);
        contents(self, end);
        self.labels.pop();
        self.builder.end();
    }

    fn statement(&mut self, depth: usize) {
        let (target, value, offset) =
            (self.dice.pick(&self.vars), self.value(), self.dice.below(3) as u32);
        let address =
            if self.dice.below(4) == 0 { self.value() } else { self.with(Name::And, value, 7) };
        match self.dice.below(if depth < 4 { 16 } else { 12 }) {
            0 => {
                let memory = self.dice.pick(&[self.private, self.table]);
                let loaded = self.builder.define(Width::Word, |result| Inst::Load {
                    result,
                    memory,
                    address,
                    offset,
                });
                self.builder.set(target, loaded);
            }
            1 => self.builder.effect(Inst::Store { memory: self.private, address, offset, value }),
            2 if !self.labels.is_empty() => {
                let condition = self.condition();
                self.builder.begin_if(condition);
                if self.dice.below(12) == 0 {
                    self.builder.discard()
                } else {
                    self.builder.jump(self.dice.pick(&self.labels))
                }
                self.builder.end();
            }
            3 => self.builder.set(target, value),
            12 | 13 => self.block(|this, end| {
                let condition = this.condition();
                this.builder.begin_if(condition);
                this.statements(depth + 1);
                this.builder.jump(end);
                this.builder.end();
                this.statements(depth + 1);
            }),
            14 | 15 => self.block(|this, end| {
                let (limit, zero) =
                    (this.with(Name::And, value, 3), this.builder.constant(Width::Word, 0));
                let counter = this.builder.var(zero);
                this.builder.begin_loop([&this.vars[..], &[counter]].concat());
                let count = this.builder.get(counter);
                let is_done = this.builder.op(Op::new(Name::Less, Kind::U32), &[limit, count]);
                this.builder.jump_if(is_done, end);
                this.builder.set(target, count);
                this.block(|this, _| this.statements(depth + 1));
                let next = this.with(Name::Add, count, 1);
                this.builder.set(counter, next);
                this.builder.end();
            }),
            _ => {
                let (op, words) =
                    (self.dice.pick(&self.operations), [value, self.value(), self.value()]);
                let result = apply(&mut self.builder, op, &words);
                self.builder.set(target, result);
            }
        }
    }
}

#[test]
fn random_programs_agree() {
    let mut native_runs = 0;
    for seed in 0..=255 {
        let (mut builder, mut dice) = (Builder::default(), Dice::new(seed));
        let entry = builder.declare_function();
        let (private, table) = (
            builder.memory(Memory::Private { words: 8 }),
            builder.memory(Memory::Table(AWKWARD[8..14].into())),
        );
        let initial = |_| {
            if dice.below(4) == 0 {
                builder.constant(Width::Word, 2)
            } else {
                builder.param(Width::Word)
            }
        };
        let values: Vec<_> = (0..3 + seed % 13).map(initial).collect();
        builder.effect(Inst::Fill { memory: private, value: values[0] });
        let vars = values.into_iter().map(|value| builder.var(value)).collect();
        let is_plain = |op: &Op| {
            is_narrow(op)
                && matches!(
                    op.name,
                    Name::Add | Name::Sub | Name::Mul | Name::Xor | Name::Fma | Name::Sin
                )
        };
        let operations = Op::all()
            .filter(|op| [true, is_narrow(op), is_plain(op), is_plain(op)][usize::from(seed % 4)])
            .collect();
        let mut author =
            Author { builder, dice, operations, vars, labels: Vec::new(), private, table };
        author.block(|author, _| author.statements(0));
        let Author { mut builder, mut dice, vars, .. } = author;
        builder.finish_function(entry, vars.iter().map(|&var| builder.get(var)).collect());
        native_runs += usize::from(assert_agreement(
            builder.finish(),
            &mut dice,
            2,
            &format!("program {seed}"),
        ));
    }
    assert!(native_runs >= 192 || !Simd::detect().is_avx2());
}
