//! The least that a small sum can cost in OpenCL: the C API, and a kernel written for that one size.

use std::path::Path;

use clinch::Device;
use harness::{Result, time};
use runtime::peers::{CApi, Call, Peer};

use crate::job::{Contestant, Job};

pub const FLOOR: &str = "the C API with a kernel for this size";

const SIZE: u32 = 12;
const SOURCE: &str = "
    kernel void sum(global uint* total, global const uint* words) {
        local uint of_group;
        uint id = get_local_id(0), own = 0;
        if (id == 0) of_group = 0;
        for (int j = 0; j < 16; j++) own += words[id + 256 * j];
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&of_group, own);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 0) *total = of_group;
    }";
const CALL: Call =
    Call { kernel: "sum", buffers: &[0, 1], scalars: &[], global: &[256], local: Some(&[256]) };

pub struct Floor(CApi);

impl Floor {
    pub fn new(device: &Device) -> Result<Self> {
        CApi::new(device, SOURCE, &[&[0], &[0; 1 << SIZE]]).map(Self)
    }
}

impl Contestant for Floor {
    fn name(&self) -> &str {
        FLOOR
    }

    fn load(&mut self, words: &[u32], _: &Path) -> Result {
        self.0.write(1, &words[..words.len().min(1 << SIZE)])
    }

    fn divide(&mut self, _: &[u32], _: &Path) -> Result {
        Ok(())
    }

    fn does(&self, job: Job, size: u32) -> bool {
        job == Job::SumInto && size == SIZE
    }

    fn time(&mut self, _: Job) -> Result<f64> {
        let launch = self.0.launcher(CALL)?;
        let sum = || launch().and_then(|()| self.0.finish());
        // The first launch of a kernel object costs more.
        sum()?;
        time(sum)
    }

    fn result(&mut self, _: Job) -> Result<u64> {
        Ok(self.0.to_vec(0, 1)?[0].into())
    }
}
