//! Loads and stores. Every address is bounded before it is used.

use glslrun_ir::{Memory, MemoryId};

use super::LANES;
use super::callout::{Callout, argument};
use super::lir::{Base, Fixed, Step, Wide};
use super::operations::{ADD, BLEND, GREATER, MIN_UNSIGNED, SHIFT_LEFT, SIGN, XOR};
use super::select::Selector;

/// A private memory is followed by a row that stays zero, and by one that takes stray stores.
pub const SPARE_ROWS: usize = 2;

impl Selector<'_> {
    /// The word of private memory for each lane's access. `spare` is the row for those out of range.
    fn private_index(&mut self, memory: MemoryId, address: Wide, offset: u32, spare: u32) -> Wide {
        let (rows, lir) = (self.private_rows[memory.index()].clone(), &mut self.lir);
        let room = (rows.len() as u32).saturating_sub(offset);
        let mut row = lir.with(MIN_UNSIGNED, address, room);
        if spare != 0 {
            let (beyond, limit) = (lir.word(room + spare), lir.word(room));
            let is_inside = lir.op(GREATER, &[limit, row]);
            row = lir.op(BLEND, &[beyond, row, is_inside]);
        }
        let first_word = lir.op_with(SHIFT_LEFT, &[row], LANES.ilog2() as u8);
        let start = (rows.end as u32 - room) * LANES as u32;
        let lanes = lir.by_lane(|lane| start + lane as u32);
        lir.op(ADD, &[first_word, lanes])
    }

    fn gather(&mut self, base: Base, index: Wide, mask: Wide) -> Wide {
        let zero = self.lir.word(0);
        let (out, mask) = (self.lir.copy(zero, index.varies), self.lir.copy(mask, index.varies));
        self.lir.steps.extend(out.parts().map(|(n, out)| Step::Gather {
            out,
            base,
            index: index.part(n),
            mask: mask.part(n),
        }));
        out
    }

    pub(super) fn load(&mut self, memory: MemoryId, address: Wide, offset: u32) -> Wide {
        if let Memory::Private { .. } = self.program.memories[memory.index()] {
            let (index, all) = (self.private_index(memory, address, offset, 0), self.lir.word(!0));
            return match address.varies {
                true => self.gather(Base::Private, index, all),
                false => {
                    self.lir.each(&[index], |out, index| Step::LoadRow { out, index: index[0] })
                }
            };
        }
        let [pointer, room] =
            [Fixed::Pointer, Fixed::Room].map(|content| self.lir.fixed(content(memory, offset)));
        let flipped = self.lir.with(XOR, address, SIGN);
        let is_inside = self.lir.op(GREATER, &[room, flipped]);
        self.gather(
            Base::At(self.lir.homes[pointer.part(0).0].expect("it is in the frame")),
            address,
            is_inside,
        )
    }

    pub(super) fn store(&mut self, memory: MemoryId, address: Wide, offset: u32, value: Wide) {
        if let Memory::Buffer { slot } = self.program.memories[memory.index()] {
            return self.call(
                Callout::Store { slot: slot as usize, offset },
                &[address, value, self.active],
            );
        }
        if address.varies {
            let nowhere = self.lir.word(!0);
            let address = self.lir.op(BLEND, &[nowhere, address, self.active]);
            let index = self.private_index(memory, address, offset, 1);
            for (n, _) in index.parts() {
                let stores = [index, value].into_iter().enumerate();
                self.lir.steps.extend(
                    stores.map(|(at, row)| Step::Store { to: argument(at), source: row.part(n) }),
                );
                self.lir.steps.push(Step::Scatter);
            }
        } else {
            let index = self.private_index(memory, address, offset, 1);
            let old = self.lir.each(&[index], |out, index| Step::LoadRow { out, index: index[0] });
            let new = self.lir.op(BLEND, &[old, value, self.active]);
            self.lir.steps.extend(
                index.parts().map(|(n, index)| Step::StoreRow { index, source: new.part(n) }),
            );
        }
    }
}
