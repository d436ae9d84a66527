//! The ways to choose a device.

use super::discover::{Adapter, adapters};
use super::{Device, DeviceKind};
use crate::error::{Result, error};

/// Where Open MPI, MPICH and Intel MPI, MVAPICH, Cray's PALS, Slurm and torchrun put a process's
/// rank among those on its machine.
const LOCAL_RANKS: [&str; 6] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
    "SLURM_LOCALID",
    "LOCAL_RANK",
];

impl Device {
    /// The device with the most estimated FLOPS, of those that can build and run kernels.
    ///
    /// If `CLINCH_DEVICE` is set, it narrows the choice as [`select`](Self::select) does. With no
    /// driver or no device, the error says what to install.
    pub fn best() -> Result<Self> {
        Self::first_by(&allowed()?, |adapter| adapter.info.estimated_flops())
    }

    /// The device with the most memory, among those that `CLINCH_DEVICE` allows.
    pub fn most_memory() -> Result<Self> {
        Self::first_by(&allowed()?, |adapter| adapter.info.global_memory() as f64)
    }

    /// Every device of every platform, in the order of their [`index`](Self::index).
    ///
    /// The list is never empty: having no device is an error. It ignores `CLINCH_DEVICE`.
    pub fn all() -> Result<Vec<Self>> {
        Ok(adapters()?.iter().map(Self::shared).collect())
    }

    /// The fastest device that matches `spec`: an index, `cpu`, `gpu`, or part of a device's or a
    /// platform's name in any case.
    pub fn select(spec: &str) -> Result<Self> {
        Self::first_by(&matching(spec)?, |adapter| adapter.info.estimated_flops())
    }

    /// One device for each process that `mpirun` or `srun` started on this machine.
    ///
    /// Local ranks take turns over the devices of the same platform and kind as
    /// [`best`](Self::best). Outside a launcher this is `best`.
    pub fn for_local_rank() -> Result<Self> {
        let best = Self::best()?;
        let Some((name, value)) =
            LOCAL_RANKS.iter().find_map(|name| Some((name, std::env::var(name).ok()?)))
        else {
            return Ok(best);
        };
        let rank: usize = value.trim().parse().map_err(|_| {
            error!(
                NoDevice,
                "{name} is `{value}`, which is not a rank; unset it, or set it to a whole number"
            )
        })?;
        let mut peers = allowed()?;
        peers.retain(|peer| {
            peer.info.is_usable()
                && peer.info.kind() == best.info().kind()
                && peer.info.platform() == best.info().platform()
        });
        Ok(rank.checked_rem(peers.len()).map_or(best, |turn| Self::shared(peers[turn])))
    }

    /// The first of the adapters with the highest score. One that cannot run kernels comes last.
    pub(crate) fn first_by(
        adapters: &[&'static Adapter],
        score: impl Fn(&Adapter) -> f64,
    ) -> Result<Self> {
        let rank = |adapter: &Adapter| if adapter.info.is_usable() { score(adapter) } else { -1.0 };
        let first = adapters.iter().min_by(|a, b| rank(b).total_cmp(&rank(a)));
        first
            .map(|adapter| Self::shared(adapter))
            .ok_or_else(|| error!(NoDevice, "no OpenCL device was found"))
    }
}

fn allowed() -> Result<Vec<&'static Adapter>> {
    let all = adapters()?;
    match std::env::var_os("CLINCH_DEVICE").filter(|spec| !spec.is_empty()) {
        Some(spec) => {
            matching(&spec.to_string_lossy()).map_err(|error| error.context("CLINCH_DEVICE"))
        }
        None => Ok(all.iter().collect()),
    }
}

fn matching(spec: &str) -> Result<Vec<&'static Adapter>> {
    let all = adapters()?;
    let wanted = spec.trim().to_lowercase();
    // One or two digits are an index; more may be a model, such as 4090.
    let index = wanted.parse::<usize>().ok().filter(|&index| index < all.len().max(100));
    let matches = |adapter: &&Adapter| match (wanted.as_str(), index) {
        (_, Some(index)) => adapter.index == index,
        ("cpu", _) => adapter.info.kind() == DeviceKind::Cpu,
        ("gpu", _) => adapter.info.kind() == DeviceKind::Gpu,
        // PoCL's own name appears only in its version.
        _ => [adapter.info.name(), adapter.info.platform(), adapter.info.version()]
            .iter()
            .any(|name| name.to_lowercase().contains(&wanted)),
    };
    let found: Vec<&Adapter> = all.iter().filter(matches).collect();
    if found.is_empty() {
        let list: String = all
            .iter()
            .map(|a| format!("\n  {}: {} ({})", a.index, a.info.name(), a.info.platform()))
            .collect();
        return Err(error!(
            NoDevice,
            "no device matches `{spec}`. Give an index, `cpu`, `gpu`, or part of one of these names:{list}"
        ));
    }
    Ok(found)
}
