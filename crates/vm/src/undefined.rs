//! Collects the reports of one batch.

use std::collections::BTreeMap;

use glslrun_ir::Site;

use crate::mask::Mask;
use crate::registers::{Register, Registers};

/// The first time that one lane used an undefined value from one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub lane: usize,
    /// The flag that the value came from.
    pub origin: Site,
    /// That flag's operands, the last time it was raised in this lane.
    pub operands: [u64; 3],
    pub used_at: Site,
    pub detail: u32,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub list: Vec<Finding>,
    operands: BTreeMap<Site, Vec<[u64; 3]>>,
    reported: BTreeMap<Site, Mask>,
}

/// The origin that names `site`. Zero stands for none.
pub(crate) fn origin(site: Site) -> u32 {
    site.0 + 1
}

impl Findings {
    pub fn reset(&mut self) {
        self.list.clear();
        self.reported.clear();
    }

    pub fn raise(
        &mut self,
        site: Site,
        operands: &[Register],
        lanes: &Mask,
        registers: &Registers,
    ) {
        let remembered = self.operands.entry(site).or_default();
        for lane in lanes.iter() {
            remembered.resize(remembered.len().max(lane + 1), [0; 3]);
            for (slot, &operand) in remembered[lane].iter_mut().zip(operands) {
                *slot = registers.bits(operand, lane);
            }
        }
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
        let reported = self.reported.entry(places[origin.index()]).or_default();
        if !reported.contains(lane) {
            reported.insert(lane);
            let operands = self.operands[&origin][lane];
            self.list.push(Finding { lane, origin, operands, used_at, detail });
        }
    }
}
