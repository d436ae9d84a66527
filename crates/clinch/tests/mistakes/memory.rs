//! Mistakes with views, devices and access.

use clinch::{Buffer, BufferOptions, DeviceOptions, Queue};

use crate::support::{assert_refused, buffer, device, kernel, message};

const COPY: &str = "kernel void k(global const int* from, global int* to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }";

#[test]
fn a_view_may_start_anywhere_unless_the_kernel_casts_it_wider() {
    let (from, mut to) = (buffer(&[0, 1, 2, 3, 4, 5, 6, 7]), buffer(&[0; 8]));
    kernel(COPY).launch(3, (&from.slice(1..).unwrap(), &mut to.slice_mut(3..).unwrap())).unwrap();
    assert_eq!(to.to_vec().unwrap(), [0, 0, 0, 2, 3, 4, 0, 0]);

    let wide =
        kernel("kernel void k(global int* data) {\n    ((global int4*)data)[0] = (int4)9;\n}");
    let refusal = message(wide.launch(1, to.slice_mut(1..).unwrap()));
    assert_eq!(
        refusal.lines().next().unwrap(),
        "cannot launch `k`: the kernel casts `data` to `int4`, which must start at a multiple of 16 bytes, but the view starts at byte 4; start it at a multiple of 4 elements, or use `vload` and `vstore` in the kernel"
    );
    assert!(refusal.contains("<source>:2"), "{refusal}");
    wide.launch(1, to.slice_mut(4..).unwrap()).unwrap();
    assert_eq!(to.to_vec().unwrap(), [0, 0, 0, 2, 9, 9, 9, 9]);
}

#[test]
fn an_offset_in_bytes() {
    let data = buffer(&[10, 11, 12, 13]);
    assert_eq!(
        message(data.slice(8..)),
        "the range 8.. is out of bounds for a slice of 4 elements; ranges count elements, not bytes"
    );
    assert_eq!(
        message(data.slice(2..16)),
        "the range 2..16 is out of bounds for a slice of 4 elements; ranges count elements, not bytes"
    );
    assert_eq!(data.slice(2..).unwrap().to_vec().unwrap(), [12, 13]);
}

#[test]
fn host_memory_cannot_be_freed_during_a_write() {
    let (queue, mut data) = (Queue::new(&device()).unwrap(), buffer(&[0u32; 1 << 16]));
    drop(queue.write(&mut data, vec![7; 1 << 16]).unwrap());
    let in_its_place = vec![1u32; 1 << 16];
    assert_eq!(data.to_vec().unwrap(), vec![7; in_its_place.len()]);
}

#[test]
fn a_buffer_or_a_queue_of_another_device() {
    let (device, k) = (device(), kernel(COPY));
    let other = device.with_options(&DeviceOptions::new());
    let (foreign, mut own, mut to) =
        (Buffer::from_slice(&other, &[4]).unwrap(), buffer(&[0]), buffer(&[0]));
    assert_eq!(
        message(k.launch(1, (&foreign, &mut to))),
        format!(
            "cannot launch `k`: `from` is on another context on {device}, but the kernel was built for {device}; make it there, or bring the data over with `copy_from`"
        )
    );
    assert_refused(
        k.on(&other.queue()).launch(1, (&own, &mut to)),
        &["the queue belongs to another context"],
    );
    assert_refused(other.queue().fill(&mut to, 1), &["use a queue of the memory's device"]);
    own.copy_from(&foreign).unwrap();
    k.launch(1, (&own, &mut to)).unwrap();
    assert_eq!(to.to_vec().unwrap(), [5]);
}

#[test]
fn a_read_only_buffer_written_or_a_write_only_one_read() {
    let (device, k) = (device(), kernel(COPY));
    let mut read_only =
        Buffer::from_slice_with(&device, &[1], &BufferOptions::new().read_only()).unwrap();
    let mut write_only =
        Buffer::<i32>::zeroed_with(&device, 1, &BufferOptions::new().write_only()).unwrap();
    assert_eq!(
        message(k.launch(1, (&buffer(&[0]), &mut read_only))),
        "cannot launch `k`: `to` is `global int*`, which the kernel may write, but the buffer was created read-only; create it without `read_only`, or declare the parameter `const`"
    );
    assert_eq!(
        message(k.launch(1, (&write_only, &mut buffer(&[0])))),
        "cannot launch `k`: `from` is `global const int*`, which the kernel reads, but the buffer was created write-only; create it without `write_only`"
    );
    k.launch(1, (&read_only, &mut write_only)).unwrap();
    assert_eq!(write_only.to_vec().unwrap(), [2]);
}

#[test]
fn one_buffer_for_two_restrict_parameters() {
    let restricted = kernel(&COPY.replace("int* ", "int* restrict "));
    let mut data = buffer(&[1, 2, 3, 4]);
    let (from, mut to) = data.aliased();
    assert_eq!(
        message(restricted.launch(4, (&from, &mut to))),
        "cannot launch `k`: `from` is `restrict`, but overlaps `to`; give each its own memory, or remove `restrict` from the kernel"
    );
    restricted.launch(2, (&from.slice(..2).unwrap(), &mut to.slice_mut(2..).unwrap())).unwrap();
    kernel(COPY).launch(4, (&from, &mut to)).unwrap();
    assert_eq!(data.to_vec().unwrap(), [2, 3, 3, 4]);
}

#[test]
fn empty_buffers_and_launches_are_no_mistake() {
    let (from, mut to) = (buffer::<i32>(&[]), Buffer::<i32>::zeroed(&device(), 0).unwrap());
    kernel(COPY).launch(0, (&from, &mut to)).unwrap();
    kernel(COPY).launch([4, 0], (&from, &mut to)).unwrap();
    to.fill(1).unwrap();
    to.copy_from(&from).unwrap();
    assert_eq!(to.to_vec().unwrap(), []);

    let mut total = buffer(&[5]);
    let sum = kernel(
        "kernel void k(global const int* x, int n, global int* total) { while (n--) total[0] += x[n]; }",
    );
    sum.launch(1, (&from, 0, &mut total)).unwrap();
    assert_eq!(total.to_vec().unwrap(), [5]);
}

#[test]
fn a_fresh_buffer_is_zero_even_where_it_is_recycled() {
    let device = device().with_options(&DeviceOptions::new());
    drop(Buffer::filled(&device, 1000, 7u32).unwrap());
    assert_eq!(device.memory_usage().pooled, 4000);
    let fresh = Buffer::<u32>::zeroed(&device, 1000).unwrap();
    assert_eq!((device.memory_usage().pooled, fresh.to_vec().unwrap()), (0, vec![0; 1000]));
}
