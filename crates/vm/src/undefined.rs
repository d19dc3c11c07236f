//! Collects the reports of one batch.

use std::collections::BTreeMap;

use glslrun_ir::Site;

use crate::mask::Mask;
use crate::races::Rival;
use crate::registers::{Register, Registers};

/// The first time that one lane made one use of an undefined value from one place, or raced there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub lane: usize,
    /// The flag that the value came from, or the access that raced.
    pub origin: Site,
    /// That flag's operands, the last time it was raised in this lane.
    pub operands: [u64; 3],
    /// The use, or the other access of a race.
    pub used_at: Site,
    /// For a race, the other lane within the unit of work, or [`OTHER_UNIT`].
    pub detail: u32,
}

pub const OTHER_UNIT: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Findings {
    pub list: Vec<Finding>,
    /// For each flag and lane, the operands when the lane last raised it.
    operands: BTreeMap<Site, Vec<Option<[u64; 3]>>>,
    reported: BTreeMap<[Site; 2], Mask>,
}

/// The origin that names `site`. Zero stands for none.
pub(crate) fn origin(site: Site) -> u32 {
    site.0 + 1
}

impl Findings {
    pub fn reset(&mut self) {
        self.list.clear();
        self.reported.clear();
        self.operands.values_mut().for_each(Vec::clear);
    }

    pub fn raise(
        &mut self,
        site: Site,
        operands: &[Register],
        lanes: &Mask,
        registers: &Registers,
    ) {
        if operands.is_empty() {
            return;
        }
        let remembered = self.operands.entry(site).or_default();
        for lane in lanes.iter() {
            remembered.resize(remembered.len().max(lane + 1), None);
            for (slot, &operand) in remembered[lane].insert([0; 3]).iter_mut().zip(operands) {
                *slot = registers.bits(operand, lane);
            }
        }
    }

    pub fn race(&mut self, places: &[Site], lane: usize, site: Site, rival: Rival) {
        self.report(places, lane, origin(site), rival.site, rival.lane.unwrap_or(OTHER_UNIT));
    }

    pub fn report(
        &mut self,
        places: &[Site],
        lane: usize,
        origin: u32,
        used_at: Site,
        detail: u32,
    ) {
        let origin = Site(origin - 1);
        let reported =
            self.reported.entry([origin, used_at].map(|site| places[site.index()])).or_default();
        if !reported.contains(lane) {
            reported.insert(lane);
            // A value can come from another lane, through shared memory or a derivative.
            let raised = self.operands.get(&origin).map_or(&[][..], Vec::as_slice);
            let own = raised.get(lane).copied().flatten();
            let operands = own.or_else(|| raised.iter().find_map(|&any| any)).unwrap_or_default();
            self.list.push(Finding { lane, origin, operands, used_at, detail });
        }
    }
}
