//! Devices: finding, choosing and opening them.

mod context;
mod discover;
mod extensions;
mod info;
mod limits;
mod options;
mod select;
mod vendor;

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) use context::Context;
pub(crate) use discover::{Adapter, adapters, library};
#[cfg(test)]
pub(crate) use discover::{discover, discover_in};
pub use info::{DeviceInfo, DeviceKind};
pub use options::DeviceOptions;
pub(crate) use options::switch;

use crate::driver::{CommandQueue, RawContext};
use crate::queue::{QueueState, Taint};
use crate::sync::lock;
use crate::{Queue, Result};

/// A CPU or GPU that runs kernels, with its default queue.
///
/// A `Device` is a cheap handle. Clones, and the results of choosing the same device twice, are
/// equal and share their buffers and programs. The driver's context is made on first use.
///
/// ```
/// let device = clinch::Device::best()?;
/// println!("{device} has {} bytes", device.info().global_memory());
/// # Ok::<(), clinch::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    /// `None` inside an attachment, which would otherwise keep itself alive.
    attachments: Option<Arc<Attachments>>,
    core: Arc<Core>,
}

struct Core {
    serial: u64,
    adapter: &'static Adapter,
    options: DeviceOptions,
    opening: Mutex<()>,
    context: OnceLock<Context>,
}

type Attachments = Mutex<Vec<Arc<dyn Attachment>>>;

/// State that a higher layer keeps on a device.
pub(crate) trait Attachment: Any + Send + Sync {
    /// Drops the buffers that it keeps only to save time. False if there were none.
    fn release_memory(&self) -> bool;
}

impl Core {
    fn new(adapter: &'static Adapter, options: DeviceOptions) -> Arc<Self> {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let serial = NEXT.fetch_add(1, Ordering::Relaxed);
        Arc::new(Self {
            serial,
            adapter,
            options,
            opening: Mutex::new(()),
            context: OnceLock::new(),
        })
    }
}

impl Device {
    fn shared(adapter: &'static Adapter) -> Self {
        let mut shared = lock(&adapter.shared);
        let core = shared.0.upgrade().unwrap_or_else(|| Core::new(adapter, DeviceOptions::new()));
        let attachments = shared.1.upgrade().unwrap_or_default();
        *shared = (Arc::downgrade(&core), Arc::downgrade(&attachments));
        Self { attachments: Some(attachments), core }
    }

    /// The same hardware with a context of its own, and these settings.
    ///
    /// It counts as another device: buffers and programs of one cannot be used with the other.
    #[must_use]
    pub fn with_options(&self, options: &DeviceOptions) -> Self {
        Self {
            attachments: Some(Arc::default()),
            core: Core::new(self.core.adapter, options.clone()),
        }
    }

    /// A device that works in a context that another library made, and on its queue if one is given.
    pub(crate) fn in_context(
        adapter: &'static Adapter,
        raw: RawContext,
        queue: Option<CommandQueue>,
    ) -> Result<Self> {
        let core = Core::new(adapter, DeviceOptions::new());
        let mut context = Context::open(adapter, raw, &core.options)?;
        if let Some(queue) = queue {
            context.default_state = QueueState::of(queue, 0, false);
        }
        core.context.get_or_init(|| context);
        Ok(Self { attachments: Some(Arc::default()), core })
    }

    /// Its name, memory, limits and features.
    pub fn info(&self) -> &DeviceInfo {
        &self.core.adapter.info
    }

    /// Its place in [`all`](Self::all).
    pub fn index(&self) -> usize {
        self.core.adapter.index
    }

    /// The queue that is used where no other is named.
    pub fn queue(&self) -> Queue {
        Queue::default_of(self)
    }

    /// Waits until the work on all its queues has run.
    ///
    /// It fails if a checked kernel that this thread launched has had a fault.
    pub fn finish(&self) -> Result<()> {
        let Some(context) = self.open_context() else { return Ok(()) };
        context.finish_all()?;
        context.report_faults(Taint::default())
    }

    /// Its context, if it has been used.
    pub(crate) fn open_context(&self) -> Option<&Context> {
        self.core.context.get()
    }

    #[inline]
    pub(crate) fn context(&self) -> Result<&Context> {
        match self.core.context.get() {
            Some(context) => Ok(context),
            None => self.open(),
        }
    }

    #[cold]
    fn open(&self) -> Result<&Context> {
        let core = &*self.core;
        let _opening = lock(&core.opening);
        if let Some(context) = core.context.get() {
            return Ok(context);
        }
        let context = RawContext::new(core.adapter.id)
            .map_err(Into::into)
            .and_then(|raw| Context::open(core.adapter, raw, &core.options))
            .map_err(|error| error.context(format_args!("cannot open {self}")))?;
        Ok(core.context.get_or_init(|| context))
    }

    /// State that lives as long as the user's handles to this device.
    ///
    /// What the state keeps must be made on the handle that `init` is given.
    pub(crate) fn attachment<S: Attachment>(&self, init: impl FnOnce(Device) -> S) -> Arc<S> {
        let make = || Arc::new(init(Self { attachments: None, core: Arc::clone(&self.core) }));
        let Some(attachments) = &self.attachments else {
            return make();
        };
        let mut attachments = lock(attachments);
        let found = attachments
            .iter()
            .find_map(|state| (Arc::clone(state) as Arc<dyn Any + Send + Sync>).downcast().ok());
        found.unwrap_or_else(|| {
            let state = make();
            attachments.push(state.clone());
            state
        })
    }

    /// Has every attachment [release its memory](Attachment::release_memory). False if none had any.
    pub(crate) fn release_attached_memory(&self) -> bool {
        let attachments = self.attachments.as_deref().map(|all| lock(all).clone());
        attachments.iter().flatten().filter(|state| state.release_memory()).count() > 0
    }

    /// A number that equal devices share, and no other has. It is never zero.
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.core.serial
    }

    /// Words for a device that was given where `self` was needed.
    pub(crate) fn contrast(&self, other: &Self) -> String {
        if self.index() == other.index() {
            format!("another context on {other}")
        } else {
            other.to_string()
        }
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.core, &other.core)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.core).hash(state);
    }
}

/// The device's name, then its platform's in brackets.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.info().name(), self.info().platform())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("index", &self.index())
            .field("name", &self.info().name())
            .finish()
    }
}
