//! Getting fault records back from the device.
//!
//! Each launch has a record of its own, so a fault is known with the call that made it. The records
//! of many launches are read together, just ahead of a wait that the program makes anyway.

mod block;
mod watcher;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::sync::{Arc, Mutex};

use block::{Block, RECORDS};
use clinch_check::{Fault, FaultKind};
use opencl_sys::*;
pub(crate) use watcher::while_resting;

use crate::call_site::CallSite;
use crate::driver::{Handle, Owned, Status, check};
use crate::lock;
use crate::program::Twin;
use crate::registry::Registry;
use crate::report::{self, Problem};

pub(crate) static QUEUES: Registry<Queue> = Registry::new();

/// The user events that the program has yet to set. While there is one, any command may be waiting
/// for it, so the layer waits for nothing.
pub(crate) static OPEN_USER_EVENTS: AtomicIsize = AtomicIsize::new(0);

/// One of the program's queues.
pub(crate) struct Queue {
    handle: Handle,
    context: Handle,
    pub device: Handle,
    is_thread_safe: bool,
    is_in_order: bool,
    state: Mutex<State>,
    /// The last launch's shadow and its size. Only a launch that holds `state` uses it.
    shadow: Mutex<Option<(Arc<Owned>, usize)>>,
}

#[derive(Default)]
struct State {
    /// The launches whose records nothing reads yet. They are the last ones taken from `current`.
    unread: Vec<Launch>,
    reads: VecDeque<Read>,
    /// A block, and how many of its records have been taken.
    current: Option<(Arc<Block>, usize)>,
    blocks: Vec<Arc<Block>>,
    /// Records may be read after the program has released the queue.
    retained: Option<Arc<Owned>>,
}

pub(crate) struct Launch {
    pub twin: Arc<Twin>,
    pub site: CallSite,
    /// What its checks had no room for.
    pub left_out: Option<String>,
    /// The twin counts these pointers' elements from so many before where the program does.
    pub offsets: Vec<(String, u64)>,
}

struct Read {
    event: Arc<Owned>,
    block: Arc<Block>,
    first: usize,
    launches: Vec<Launch>,
}

/// A read that has been enqueued.
pub(crate) struct Pending(Arc<Queue>, Arc<Owned>);

impl Queue {
    pub fn created(handle: Handle) -> Option<Arc<Self>> {
        let properties = handle.non_null()?.info::<u64>(CL_QUEUE_PROPERTIES)?;
        let queue = Self {
            handle,
            context: handle.info(CL_QUEUE_CONTEXT)?,
            device: handle.info(CL_QUEUE_DEVICE)?,
            is_thread_safe: handle.driver()?.is_thread_safe,
            is_in_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
            state: Mutex::default(),
            shadow: Mutex::default(),
        };
        Some(QUEUES.insert(handle, queue))
    }

    /// One that an extension made is met at its first launch.
    pub fn of(handle: Handle) -> Option<Arc<Self>> {
        QUEUES.get(handle).or_else(|| Self::created(handle))
    }

    pub fn released(handle: Handle) {
        if let Some(queue) = QUEUES.release(handle) {
            // A callback may release a queue, and must not wait. The watcher collects, where it may.
            let pending = queue.start_reading().filter(|_| !queue.is_thread_safe);
            pending.inspect(|pending| pending.finish());
            watcher::forget_idle(queue);
        }
    }

    /// Calls `enqueue` with a buffer and the index of a clean record in it.
    pub fn launch(
        self: &Arc<Self>,
        launch: Launch,
        enqueue: impl FnOnce(Handle, u32) -> Result<(), Status>,
    ) -> Result<(), Status> {
        let mut state = lock(&self.state);
        let is_first = state.retained.is_none();
        let enqueued =
            self.next_record(&mut state).and_then(|(buffer, index)| enqueue(buffer, index as u32));
        if let (Ok(()), Some((_, taken))) = (enqueued, &mut state.current) {
            *taken += 1;
            state.unread.push(launch);
            // Before the lock is free, or the launch could be counted as checked first.
            report::launched();
        }
        drop(state);
        if is_first {
            watcher::watch(self.clone());
        }
        enqueued
    }

    /// A buffer that is all zeros when the launch that is being enqueued starts.
    pub fn shadow(&self, bytes: usize) -> Result<Arc<Owned>, Status> {
        if !self.is_in_order {
            let buffer = Owned::blank_buffer(self.context, bytes)?;
            buffer.fill_now(self.context, self.device, [(0, 0..bytes)].into_iter())?;
            return Ok(Arc::new(buffer));
        }
        let mut last = lock(&self.shadow);
        let large_enough = last.take().filter(|(_, size)| *size >= bytes);
        let (buffer, _) = last.insert(match large_enough {
            Some(kept) => kept,
            None => (Arc::new(Owned::blank_buffer(self.context, bytes)?), bytes),
        });
        buffer.fill(self.handle, 0, 0..bytes).map(|()| buffer.clone())
    }

    fn next_record(&self, state: &mut State) -> Result<(Handle, usize), Status> {
        match &state.current {
            Some((block, taken)) if *taken < RECORDS => return Ok((*block.buffer, *taken)),
            _ => self.enqueue_read(state),
        }
        state.current = None;
        state.collect();
        let is_free = |block: &Arc<Block>| Arc::strong_count(block) == 1;
        state.blocks.retain(|block| !is_free(block) || !block.is_spoiled.load(Ordering::Relaxed));
        let block = match state.blocks.iter().find(|block| is_free(block)) {
            Some(block) => block.clone(),
            None => {
                let queue = match &state.retained {
                    Some(queue) => queue,
                    None => state.retained.insert(Arc::new(Owned::retained_queue(self.handle)?)),
                };
                let block = Arc::new(Block::new(self.context, queue.clone())?);
                state.blocks.push(block.clone());
                block
            }
        };
        // Kernels need the first to stay zero.
        Ok((*state.current.insert((block, 1)).0.buffer, 1))
    }

    fn enqueue_read(&self, state: &mut State) {
        let Some((block, taken)) = state.current.as_ref().filter(|_| !state.unread.is_empty())
        else {
            return;
        };
        let (first, launches) = (taken - state.unread.len(), std::mem::take(&mut state.unread));
        match block.enqueue_read(first..*taken, self.is_in_order) {
            Ok(event) => state.reads.push_back(Read {
                event: Arc::new(event),
                block: block.clone(),
                first,
                launches,
            }),
            Err(status) => lose(block, &launches, status),
        }
    }

    /// Enqueues a read of every record that none covers yet. `None` if all have come back.
    pub fn start_reading(self: &Arc<Self>) -> Option<Pending> {
        let mut state = lock(&self.state);
        self.enqueue_read(&mut state);
        Some(Pending(self.clone(), state.reads.back()?.event.clone()))
    }

    /// Reports the records that have come back. Whether that is all of them.
    pub fn collect(&self) -> bool {
        let mut state = lock(&self.state);
        state.collect();
        state.reads.is_empty() && state.unread.is_empty()
    }

    fn flush(&self) {
        // SAFETY: the layer holds a reference.
        unsafe { self.handle.api().clFlush(self.handle) };
    }
}

impl Pending {
    /// Waits for the read, unless that might be for ever, and reports what has come back.
    pub fn finish(&self) {
        let Self(queue, event) = self;
        if !queue.collect() && OPEN_USER_EVENTS.load(Ordering::Acquire) <= 0 {
            // SAFETY: the list has one event.
            unsafe { event.api().clWaitForEvents(1, &***event) };
            queue.collect();
        }
    }
}

impl State {
    fn collect(&mut self) {
        while let Some(read) = self.reads.front() {
            match read.event.info(CL_EVENT_COMMAND_EXECUTION_STATUS).unwrap_or(CL_INVALID_EVENT) {
                status if status > CL_COMPLETE => return,
                status => match check(status) {
                    Ok(()) => read.report(),
                    Err(status) => lose(&read.block, &read.launches, status),
                },
            }
            self.reads.pop_front();
        }
    }
}

impl Read {
    /// It must have completed.
    fn report(&self) {
        for (index, Launch { twin, site, left_out, offsets }) in (self.first..).zip(&self.launches)
        {
            // SAFETY: the block is not used again while a `Read` holds it.
            let record = unsafe { self.block.record(index) };
            let (kernel, mut left_out) = (&twin.legend.kernel, left_out.clone());
            if let Some(mut fault) = Fault::read(&twin.legend, &record) {
                offsets.iter().for_each(|(pointer, first)| fault.count_from(pointer, *first));
                self.block.is_spoiled.store(true, Ordering::Relaxed);
                match fault.kind {
                    FaultKind::NoRoom => {
                        left_out = Some(
                            "it has more work-items and barriers than `races` can count".into(),
                        )
                    }
                    // Bounds are always checked, and a record holds one fault.
                    _ if !report::checks().contains(fault.check()) => {
                        left_out = Some(format!("a fault for `{}` hid any other", fault.check()))
                    }
                    _ => Problem::from(fault).report(&twin.reading.unit, kernel, Some(site)),
                }
            }
            left_out.map_or_else(report::checked, |part| {
                report::skipped(kernel, &format!("it was checked in part: {part}"))
            });
        }
    }
}

fn lose(block: &Block, launches: &[Launch], status: Status) {
    block.is_spoiled.store(true, Ordering::Relaxed);
    for launch in launches {
        report::skipped(
            &launch.twin.legend.kernel,
            &format!("its outcome could not be read: error {status}"),
        );
    }
}
