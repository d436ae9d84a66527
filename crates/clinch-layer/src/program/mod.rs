//! The program's `cl_program`s: what each was built from, and what the layer builds beside it.

pub(crate) mod binaries;
mod model;
mod options;
mod reading;
mod recipe;
mod sandbox;
mod store;
mod target;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Once};

use clinch_syntax::{Diagnostic, Unit};
pub(crate) use model::{Model, NoTwin, Twin};
use opencl_sys::{CL_DEVICE_PARENT_DEVICE, CL_PROGRAM_CONTEXT};
use reading::Reading;
pub(crate) use recipe::{Part, Recipe};
use target::Target;

use crate::driver::Handle;
use crate::registry::Registry;
use crate::{lock, report};

/// Why a kernel runs as written.
pub(crate) type Reason = Arc<str>;

pub(crate) static PROGRAMS: Registry<Program> = Registry::new();

pub(crate) struct Program {
    /// `None` if it was linked, or made from binaries.
    pub source: Option<Arc<str>>,
    context: Handle,
    /// By device.
    builds: Mutex<BTreeMap<Handle, Build>>,
}

/// A program on one device. It is read when a kernel of it is first used.
struct Build {
    recipe: Result<Recipe, Reason>,
    reading: Option<Result<Arc<Reading>, Reason>>,
    /// By the kernel's name.
    models: BTreeMap<String, Result<Arc<Model>, Reason>>,
}

impl Program {
    pub fn created(handle: Handle, source: Option<Arc<str>>) -> Option<Arc<Self>> {
        let context = handle.non_null()?.info(CL_PROGRAM_CONTEXT)?;
        Some(PROGRAMS.insert(handle, Self { source, context, builds: Mutex::default() }))
    }

    pub fn set_recipe(&self, device: Handle, recipe: Result<Recipe, Reason>) {
        lock(&self.builds).insert(device, Build { recipe, reading: None, models: BTreeMap::new() });
    }

    pub fn recipe(&self, device: Handle) -> Result<Recipe, Reason> {
        lock(&self.builds).get(&device).ok_or(NOT_BUILT)?.recipe.clone()
    }

    /// The model of a kernel on a device or its parent, or with `None` on the first that it was built for.
    pub fn model(&self, device: Option<Handle>, kernel: &str) -> Result<Arc<Model>, Reason> {
        if !report::is_wanted(kernel) {
            return Err("`--kernels` leaves it out".into());
        }
        let mut builds = lock(&self.builds);
        let parent =
            |device: &Handle| device.info(CL_DEVICE_PARENT_DEVICE).and_then(Handle::non_null);
        let device = std::iter::successors(device.or(builds.keys().next().copied()), parent)
            .find(|device| builds.contains_key(device))
            .ok_or(NOT_BUILT)?;
        let Build { recipe, reading, models } = builds.get_mut(&device).ok_or(NOT_BUILT)?;
        let (recipe, target) =
            (recipe.as_ref().map_err(Reason::clone)?, Target { context: self.context, device });
        let reading =
            reading.get_or_insert_with(|| Reading::new(recipe, target).map(Arc::new)).clone()?;
        let model = || Model::new(reading, kernel, target).map(Arc::new);
        models.entry(kernel.to_owned()).or_insert_with(model).clone()
    }

    /// Has the source read again, after [`NoTwin::Misread`].
    pub fn forget_readings(&self) {
        for build in lock(&self.builds).values_mut() {
            (build.reading, build.models) = (None, BTreeMap::new());
        }
    }
}

const NOT_BUILT: &str = "its program was not seen being built for this device";

/// Runs a stage of the front end on a thread of its own: the program's may have a small stack, and
/// must outlive a bug in clinch.
fn front_end<T: Send>(stage: impl FnOnce() -> Result<T, Reason> + Send) -> Result<T, Reason> {
    static SILENCED: Once = Once::new();
    SILENCED.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    if binaries::is_the_copy() {
        return stage();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, stage);
        let thread =
            thread.map_err(|error| format!("no thread could be started to read it: {error}"))?;
        thread.join().unwrap_or_else(|panic| {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Err(format!("clinch failed on it, which is a bug: {}", text.unwrap_or_default()).into())
        })
    })
}

/// A diagnostic on one line.
fn located(unit: &Unit, diagnostic: &Diagnostic) -> String {
    let place = diagnostic.location.map(|location| format!(" ({})", unit.describe(location)));
    diagnostic.message.clone() + &place.unwrap_or_default()
}
