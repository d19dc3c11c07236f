//! Encodes instructions, and the few fixed sequences around them.

use iced_x86::Code::{self, *};
use iced_x86::{Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::callout::{argument, enter};
use super::lir::{
    Address, Base, FRAME, GAVE_UP, GIVE_UP, HOST, INPUTS, Label, OUTPUTS, PRIVATE, STEPS_LEFT,
};
use super::{VECTOR_BYTES, VECTOR_LANES, VECTORS};

/// Each register that the code keeps for itself, with the one in which its value arrives.
const ARGUMENTS: [(Register, Register); 6] = [
    (HOST, Register::RDI),
    (FRAME, Register::RSI),
    (INPUTS, Register::RDX),
    (OUTPUTS, Register::RCX),
    (STEPS_LEFT, Register::R8),
    (PRIVATE, Register::R9),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Register(usize),
    Memory(Address),
}

#[derive(Clone, Copy)]
pub enum Condition {
    Always,
    Zero,
    NotZero,
    Borrow,
}

pub struct Assembler {
    encoder: Encoder,
    length: usize,
    labels: Vec<usize>,
    /// The end of each branch, and its target.
    branches: Vec<(usize, Label)>,
    /// Each rare callout, with the labels of its own code and of the way back.
    rare: Vec<(u32, [Label; 2])>,
    saved_registers: Address,
}

fn ymm(number: usize) -> Register {
    Register::YMM0 + number as u32
}

fn memory(Address(base, offset): Address) -> MemoryOperand {
    MemoryOperand::with_base_displ(base, offset as i64)
}

fn private(index: Register) -> MemoryOperand {
    MemoryOperand::with_base_index_scale(PRIVATE, index, 4)
}

impl Assembler {
    pub fn new(labels: usize, saved_registers: Address) -> Assembler {
        let (branches, rare) = Default::default();
        let mut out = Assembler {
            encoder: Encoder::new(64),
            length: 0,
            labels: vec![0; labels],
            branches,
            rare,
            saved_registers,
        };
        for (kept, given) in ARGUMENTS {
            out.put(Instruction::with1(Push_r64, kept));
            out.put(Instruction::with2(Mov_r64_rm64, kept, given));
        }
        // Calls need the stack at a multiple of 16.
        out.put(Instruction::with1(Push_r64, Register::RAX));
        out
    }

    fn put(&mut self, instruction: Result<Instruction, IcedError>) {
        let encoded = instruction
            .and_then(|instruction| self.encoder.encode(&instruction, self.length as u64));
        self.length += encoded.expect("the operands fit the instruction");
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = self.length;
    }

    pub fn jump(&mut self, condition: Condition, target: Label) {
        let code = [Jmp_rel32_64, Je_rel32_64, Jne_rel32_64, Jb_rel32_64][condition as usize];
        self.put(Instruction::with_branch(code, 0));
        self.branches.push((self.length, target));
    }

    pub fn copy(&mut self, to: usize, from: Place) {
        if from != Place::Register(to) {
            self.compute(VEX_Vmovups_ymm_ymmm256, to, &[from], None);
        }
    }

    pub fn store(&mut self, to: Address, from: usize) {
        self.put(Instruction::with2(VEX_Vmovups_ymmm256_ymm, memory(to), ymm(from)));
    }

    pub fn compute(&mut self, code: Code, out: usize, sources: &[Place], immediate: Option<u8>) {
        use Place::{Memory as M, Register as R};
        let out = ymm(out);
        self.put(match (sources, immediate.map(u32::from)) {
            (&[R(a)], None) => Instruction::with2(code, out, ymm(a)),
            (&[M(a)], None) => Instruction::with2(code, out, memory(a)),
            (&[R(a)], Some(n)) => Instruction::with3(code, out, ymm(a), n),
            (&[R(a), R(b)], None) => Instruction::with3(code, out, ymm(a), ymm(b)),
            (&[R(a), M(b)], None) => Instruction::with3(code, out, ymm(a), memory(b)),
            (&[R(a), R(b)], Some(n)) => Instruction::with4(code, out, ymm(a), ymm(b), n),
            (&[R(a), M(b)], Some(n)) => Instruction::with4(code, out, ymm(a), memory(b), n),
            (&[R(a), R(b), R(c)], None) => Instruction::with4(code, out, ymm(a), ymm(b), ymm(c)),
            (&[R(a), M(b), R(c)], None) => Instruction::with4(code, out, ymm(a), memory(b), ymm(c)),
            _ => unreachable!("the allocator puts other sources in registers"),
        });
    }

    pub fn test(&mut self, register: usize) {
        self.put(Instruction::with2(VEX_Vptest_ymm_ymmm256, ymm(register), ymm(register)));
    }

    pub fn gather(&mut self, base: Base, [out, index, mask]: [usize; 3]) {
        let mut words = private(ymm(index));
        if let Base::At(pointer) = base {
            self.put(Instruction::with2(Mov_r64_rm64, Register::RAX, memory(pointer)));
            words.base = Register::RAX;
        }
        self.put(Instruction::with3(VEX_Vpgatherdd_ymm_vm32y_ymm, ymm(out), words, ymm(mask)));
    }

    fn row(&mut self, index: usize) -> MemoryOperand {
        self.put(Instruction::with2(
            VEX_Vmovd_rm32_xmm,
            Register::EAX,
            Register::XMM0 + index as u32,
        ));
        private(Register::RAX)
    }

    pub fn load_row(&mut self, out: usize, index: usize) {
        let row = self.row(index);
        self.put(Instruction::with2(VEX_Vmovups_ymm_ymmm256, ymm(out), row));
    }

    pub fn store_row(&mut self, [index, source]: [usize; 2]) {
        let row = self.row(index);
        self.put(Instruction::with2(VEX_Vmovups_ymmm256_ymm, row, ymm(source)));
    }

    pub fn scatter(&mut self) {
        for lane in 0..VECTOR_LANES {
            for (register, Address(base, row)) in
                [(Register::EAX, argument(0)), (Register::ECX, argument(1))]
            {
                self.put(Instruction::with2(
                    Mov_r32_rm32,
                    register,
                    memory(Address(base, row + 4 * lane)),
                ));
            }
            self.put(Instruction::with2(Mov_rm32_r32, private(Register::RAX), Register::ECX));
        }
    }

    pub fn spend(&mut self, steps: u32) {
        self.put(Instruction::with2(Sub_rm64_imm32, STEPS_LEFT, steps as i32));
        self.jump(Condition::Borrow, GIVE_UP);
    }

    pub fn callout(&mut self, index: u32) {
        self.put(Ok(Instruction::with(VEX_Vzeroupper)));
        self.put(Instruction::with2(Mov_r64_rm64, Register::RDI, HOST));
        self.put(Instruction::with2(Mov_r32_imm32, Register::ESI, index));
        self.put(Instruction::with2(Mov_r64_imm64, Register::RAX, enter as *const () as u64));
        self.put(Instruction::with1(Call_rm64, Register::RAX));
        self.put(Instruction::with2(Test_rm8_r8, Register::AL, Register::AL));
        self.jump(Condition::NotZero, GIVE_UP);
    }

    pub fn rare_callout(&mut self, index: u32, register: usize) {
        let labels = [self.new_label(), self.new_label()];
        self.test(register);
        self.jump(Condition::NotZero, labels[0]);
        self.bind(labels[1]);
        self.rare.push((index, labels));
    }

    /// Returns a bit for each lane of these masks.
    pub fn leave(&mut self, masks: &[usize]) {
        self.put(Instruction::with2(Xor_r32_rm32, Register::EAX, Register::EAX));
        for &mask in masks.iter().rev() {
            self.put(Instruction::with2(Shl_rm32_imm8, Register::EAX, VECTOR_LANES as u32));
            self.put(Instruction::with2(VEX_Vmovmskps_r32_ymm, Register::ECX, ymm(mask)));
            self.put(Instruction::with2(Or_r32_rm32, Register::EAX, Register::ECX));
        }
        self.epilogue();
    }

    fn epilogue(&mut self) {
        self.put(Instruction::with1(Pop_r64, Register::RCX));
        ARGUMENTS
            .into_iter()
            .rev()
            .for_each(|(kept, _)| self.put(Instruction::with1(Pop_r64, kept)));
        self.put(Ok(Instruction::with(VEX_Vzeroupper)));
        self.put(Ok(Instruction::with(Retnq)));
    }

    pub fn finish(mut self) -> Vec<u8> {
        let nth = |Address(base, offset): Address, index: usize| {
            Address(base, offset + index * VECTOR_BYTES)
        };
        for (index, [start, back]) in std::mem::take(&mut self.rare) {
            self.bind(start);
            (0..16).for_each(|register| self.store(nth(self.saved_registers, register), register));
            // The operand waits in the second argument, since the first holds the usual result.
            for vector in 0..VECTORS {
                self.copy(0, Place::Memory(nth(argument(1), vector)));
                self.store(nth(argument(0), vector), 0);
            }
            self.callout(index);
            (0..16).for_each(|register| {
                self.copy(register, Place::Memory(nth(self.saved_registers, register)))
            });
            self.jump(Condition::Always, back);
        }
        self.bind(GIVE_UP);
        self.put(Instruction::with2(Mov_r64_imm64, Register::RAX, GAVE_UP));
        self.epilogue();
        let mut code = self.encoder.take_buffer();
        for (end, target) in self.branches {
            code[end - 4..end]
                .copy_from_slice(&(self.labels[target.0] as i32 - end as i32).to_le_bytes());
        }
        code
    }
}
