//! Handles to and from other OpenCL code. A second clinch context stands in for the other code.

use clinch::{Buffer, DeviceOptions, Memory, raw};

use crate::support::{assert_refused, device};

#[test]
fn an_adopted_device_shares_buffers_with_the_owner_of_the_context() {
    for owner in crate::both_paths() {
        let mut memory = Memory::<u32>::zeroed(&owner, 4).unwrap();
        memory.host_mut().unwrap().copy_from_slice(&[1, 2, 3, 4]);
        let queue = owner.queue();
        raw::with(&queue, |handles| {
            let lent = handles.write(&mut memory)?;
            queue.finish()?;
            // SAFETY: the queue and the buffer are live, and idle until the guest has finished.
            let (guest, mut buffer) = unsafe {
                let guest = raw::adopt_device(handles.queue())?;
                assert_refused(
                    raw::adopt_buffer::<[u8; 3]>(&guest, lent.mem),
                    &["not a whole number"],
                );
                assert_refused(
                    raw::adopt_buffer::<u32>(
                        &device().with_options(&DeviceOptions::new()),
                        lent.mem,
                    ),
                    &["another context"],
                );
                let buffer = raw::adopt_buffer::<u32>(&guest, lent.mem)?;
                (guest, buffer)
            };
            assert_eq!(
                (raw::context(&guest)?, raw::device_id(&guest)?),
                (raw::context(&owner)?, raw::device_id(&owner)?)
            );
            crate::load(&guest).mix_in(4, &Buffer::filled(&guest, 4, 10)?, &mut buffer, 0)?;
            guest.finish()
        })
        .unwrap();
        assert_eq!(memory.host().unwrap(), [13, 16, 19, 22]);
        drop(memory);
        assert_eq!(owner.memory_usage().pooled, 0, "a lent buffer is never recycled");
    }
}
