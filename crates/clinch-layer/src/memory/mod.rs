//! The program's buffers and images.

mod filled;
mod image;
pub(crate) mod shared;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use clinch_check::GivenImage;
use clinch_syntax::checked::Checks;
use filled::Filled;
use opencl_sys::*;

use crate::driver::{Handle, Owned, Status};
use crate::registry::Registry;
use crate::{lock, report};

/// How many released objects are remembered, to tell them from values that never were one.
const REMEMBERED: usize = 1024;
/// How far into a buffer's data handles are looked for.
const SEARCHED_BYTES: usize = 4096;

static LIVE: Registry<Memory> = Registry::new();
static RELEASED: Mutex<VecDeque<Arc<Memory>>> = Mutex::new(VecDeque::new());

/// Whether the program has asked for an extension that makes objects behind the layer's back.
pub(crate) static MAY_BE_UNSEEN: AtomicBool = AtomicBool::new(false);

pub(crate) struct Memory {
    pub handle: Handle,
    pub context: Handle,
    pub flags: u64,
    /// Its bytes within the buffer that it is part of, or within itself.
    pub range: Range<usize>,
    pub image: Option<GivenImage>,
    parent: Option<Arc<Memory>>,
    is_released: AtomicBool,
    /// That of the parent serves its sub-buffers too.
    contents: Mutex<Contents>,
}

/// What the host has done with the bytes.
#[derive(Default)]
struct Contents {
    /// The host's pointer and the bytes of each mapping.
    mapped: Vec<(usize, Range<usize>)>,
    /// Where the host has stored a `cl_mem`.
    handle_at: Option<usize>,
    /// `None` if all bytes count as written.
    filled: Option<Filled>,
}

impl Memory {
    fn describe(handle: Handle) -> Option<Self> {
        // PoCL answers for an object of any kind.
        handle
            .info(CL_MEM_TYPE)
            .filter(|kind| (CL_MEM_OBJECT_BUFFER..=CL_MEM_OBJECT_PIPE).contains(kind))?;
        let parent = handle.info(CL_MEM_ASSOCIATED_MEMOBJECT).and_then(Handle::non_null);
        let start = handle.info(CL_MEM_OFFSET).unwrap_or(0);
        Some(Self {
            handle,
            context: handle.info(CL_MEM_CONTEXT)?,
            flags: handle.info(CL_MEM_FLAGS)?,
            range: start..start + handle.info::<usize>(CL_MEM_SIZE)?,
            image: image::describe(handle),
            parent: parent.and_then(|parent| Self::at(parent.address())),
            is_released: AtomicBool::new(false),
            contents: Mutex::default(),
        })
    }

    pub fn created(handle: Handle) -> Option<Arc<Self>> {
        let memory = Self::describe(handle.non_null()?)?;
        // Writes through an image of a buffer are not followed.
        if memory.image.is_some() {
            memory.fill_all();
        }
        Some(LIVE.insert(handle, memory))
    }

    /// A query can hand the program an object that it had released, such as a sub-buffer's parent.
    pub fn retained(handle: Handle) {
        // One that an extension made has references that were not seen, so its count is unknown.
        if !LIVE.retain(handle) && !MAY_BE_UNSEEN.load(Ordering::Relaxed) {
            Self::created(handle);
        }
    }

    pub fn released(handle: Handle) {
        let Some(memory) = LIVE.release(handle) else { return };
        memory.is_released.store(true, Ordering::Release);
        lock(&memory.contents).filled = None;
        let mut released = lock(&RELEASED);
        released.truncate(REMEMBERED);
        released.push_front(memory);
    }

    /// The object that the program means by this address, which may have been released.
    pub fn at(address: usize) -> Option<Arc<Self>> {
        LIVE.at(address).or_else(|| {
            let old = lock(&RELEASED).iter().find(|old| old.handle.address() == address).cloned();
            if old.is_some() && !MAY_BE_UNSEEN.load(Ordering::Relaxed) {
                return old;
            }
            Handle::at(address).and_then(Self::describe).map(Arc::new).or(old)
        })
    }

    pub fn live(address: usize) -> Option<Arc<Self>> {
        LIVE.at(address)
    }

    /// The offset of the first live object's handle in `bytes`, among the offsets that `counts` takes.
    pub fn find_handle(bytes: &[u8], counts: impl Fn(usize) -> bool) -> Option<usize> {
        let words = bytes.as_chunks().0.iter().zip((0..).step_by(size_of::<usize>()));
        let words =
            words.map(|(word, at)| if counts(at) { usize::from_ne_bytes(*word) } else { 0 });
        LIVE.position(words).map(|word| word * size_of::<usize>())
    }

    /// A command may still keep it alive, but no driver says in time when that ends.
    pub fn is_released(&self) -> bool {
        self.is_released.load(Ordering::Acquire)
    }

    pub fn root(&self) -> &Self {
        self.parent.as_deref().map_or(self, Self::root)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        std::ptr::eq(self.root(), other.root()) && intersect(&self.range, &other.range)
    }

    /// `bytes` is `None` for a part of an image.
    pub fn mapped(handle: Handle, pointer: usize, flags: u64, bytes: Option<Range<usize>>) {
        let Some(memory) = LIVE.get(handle) else { return };
        let (bytes, start) = (bytes.unwrap_or(0..memory.range.len()), memory.range.start);
        if flags != CL_MAP_READ {
            memory.fill(bytes.start, bytes.len());
        }
        lock(&memory.root().contents)
            .mapped
            .push((pointer, start + bytes.start..start + bytes.end));
    }

    pub fn unmapped(handle: Handle, pointer: usize) {
        let Some(memory) = LIVE.get(handle) else { return };
        let mapped = &mut lock(&memory.root().contents).mapped;
        if let Some(index) = mapped.iter().position(|(each, _)| *each == pointer) {
            mapped.swap_remove(index);
        }
    }

    pub fn is_mapped(&self) -> bool {
        lock(&self.root().contents).mapped.iter().any(|(_, bytes)| intersect(bytes, &self.range))
    }

    /// The host gives the buffer these bytes, from `offset` on.
    pub fn written(&self, offset: usize, data: &[u8]) {
        self.fill(offset, data.len());
        let start = self.range.start + offset;
        let found = Self::find_handle(&data[..data.len().min(SEARCHED_BYTES)], |_| true);
        let handle_at = &mut lock(&self.root().contents).handle_at;
        let kept = handle_at.filter(|at| !(start..start + data.len()).contains(at));
        *handle_at = found.map(|at| start + at).or(kept);
    }

    /// It is a buffer that was made with no data.
    pub fn starts_blank(&self) {
        if report::checks().contains(Checks::UNINITIALIZED) {
            lock(&self.contents).filled = Some(Filled::nothing(self.range.len()));
        }
    }

    /// Something other than a checked kernel writes these bytes.
    pub fn fill(&self, offset: usize, size: usize) {
        let start = self.range.start.saturating_add(offset);
        let bytes = start..start.saturating_add(size).min(self.range.end);
        let filled = &mut lock(&self.root().contents).filled;
        filled.take_if(|filled| !bytes.is_empty() && filled.add(bytes));
    }

    /// Something writes it, and the layer cannot tell where.
    pub fn fill_all(&self) {
        self.fill(0, usize::MAX);
    }

    /// The buffer for [`Hidden::Filled`](clinch_syntax::checked::Hidden::Filled).
    pub fn filled_map(&self, device: Handle) -> Result<Option<Arc<Owned>>, Status> {
        let filled = &mut lock(&self.root().contents).filled;
        filled.as_mut().map(|filled| filled.map(self.context, device)).transpose()
    }

    /// The byte at which the host has stored a `cl_mem` in it.
    pub fn stored_handle(&self) -> Option<usize> {
        let at = lock(&self.root().contents).handle_at?;
        self.range.contains(&at).then(|| at - self.range.start)
    }
}

fn intersect(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
