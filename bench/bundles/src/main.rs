//! What a bundle costs beside the same 18 parameters written by hand: to launch, and to run.

use std::array;
use std::cell::RefCell;

use clinch::{Buffer, Device, DeviceKind, Launch};
use harness::{Race, Result, Table, Target, check, seconds, time};

clinch::kernels!(mod nine = "kernels/nine.cl");

const GROUP: usize = 256;
const ROUNDS: usize = 60;

#[derive(Clone, Copy)]
enum Form {
    Separate,
    Value,
    Pointer,
    Unrolled,
    Indexed,
}

const FORMS: [(Form, &str); 5] = [
    (Form::Separate, "18 parameters by hand"),
    (Form::Value, "a bundle by value"),
    (Form::Pointer, "a bundle by pointer"),
    (Form::Unrolled, "a bundle of arrays, in an unrolled loop"),
    (Form::Indexed, "a bundle of arrays, indexed at run time"),
];

struct Job<'a> {
    device: &'a Device,
    kernels: &'a nine::Kernels,
    inputs: Vec<Buffer<u32>>,
    out: RefCell<Buffer<u32>>,
    expected: Vec<u32>,
}

impl<'a> Job<'a> {
    fn new(device: &'a Device, kernels: &'a nine::Kernels, items: usize) -> Result<Self> {
        let mut inputs = Vec::new();
        let mut expected = vec![0_u32; items];
        for index in 0..8 {
            let mut input = vec![0_u32; items - index];
            fastrand::fill(clinch::bytemuck::cast_slice_mut(&mut input));
            let groups = expected.chunks_mut(GROUP).zip(input.chunks(GROUP));
            for (sums, values) in groups.step_by(if index == 0 { 1 } else { 64 }) {
                for (sum, &value) in sums.iter_mut().zip(values) {
                    *sum = sum.wrapping_add(value);
                }
            }
            inputs.push(Buffer::from_slice(device, &input)?);
        }
        let out = RefCell::new(Buffer::zeroed(device, items)?);
        Ok(Self { device, kernels, inputs, out, expected })
    }

    /// The seconds that each of `batch` launches takes, counting one wait after them.
    fn run(&self, form: Form, batch: usize) -> Result<f64> {
        let (kernels, out) = (self.kernels, &mut *self.out.borrow_mut());
        let shape = Launch::new(out.len()).local(GROUP);
        let inputs = array::from_fn(|index| self.inputs[index].view());
        let sizes = array::from_fn(|index| self.inputs.get(index).unwrap_or(out).len() as u32);
        let [a, b, c, d, e, f, g, h] = inputs;
        let [na, nb, nc, nd, ne, nf, ng, nh, nout] = sizes;
        let out = out.view_mut();
        let mut all =
            nine::Fields { a, b, c, d, e, f, g, h, out, na, nb, nc, nd, ne, nf, ng, nh, nout };
        match form {
            Form::Separate => self.time(batch, || {
                let out = &mut all.out;
                kernels.by_hand(
                    shape, &a, &b, &c, &d, &e, &f, &g, &h, out, na, nb, nc, nd, ne, nf, ng, nh,
                    nout,
                )
            }),
            Form::Value => self.time(batch, || kernels.by_value(shape, &mut all)),
            Form::Pointer => self.time(batch, || kernels.by_pointer(shape, &mut all)),
            Form::Unrolled | Form::Indexed => {
                let mut all = nine::Arrays { inputs, out: all.out, sizes };
                self.time(batch, || match form {
                    Form::Unrolled => kernels.by_arrays(shape, &mut all),
                    _ => kernels.by_index(shape, &mut all, 8),
                })
            }
        }
    }

    fn time(&self, batch: usize, mut launch: impl FnMut() -> clinch::Result<()>) -> Result<f64> {
        let all = time(|| {
            (0..batch).try_for_each(|_| launch())?;
            Ok(self.device.finish()?)
        })?;
        Ok(all / batch as f64)
    }

    fn report(&self, title: &str, batch: usize, target: Target) -> Result {
        let mut race = Race::new(ROUNDS);
        for (form, name) in FORMS {
            self.out.borrow_mut().fill(0)?;
            self.run(form, 1)?;
            check(name, &self.out.borrow().to_vec()?, &self.expected)?;
            race = race.self_timed(move || self.run(form, batch));
        }
        let medians = race.run()?;
        let mut table = Table::new(title, self.device);
        table.figure(FORMS[0].1, seconds(medians[0]));
        for (&(form, name), &median) in FORMS.iter().zip(&medians).skip(1) {
            // Separate parameters cannot be indexed, so that form has no equal to keep up with.
            let target = if matches!(form, Form::Indexed) { Target::None } else { target };
            table.ratio(name, seconds(median), median / medians[0], target);
        }
        table.print();
        Ok(())
    }
}

fn main() -> Result {
    let device = Device::best()?;
    // SAFETY: each kernel compares its index with the size of the array, which is given beside it.
    let kernels = unsafe { nine::load(&device) }?;
    let (items, target) = match device.info().kind() {
        DeviceKind::Gpu => (1 << 26, Target::AtMost(1.05)),
        _ => (1 << 21, Target::None),
    };
    Job::new(&device, &kernels, GROUP)?.report("Bundles: one launch", 400, target)?;
    let title = format!("Bundles: the kernel over {items} items");
    Job::new(&device, &kernels, items)?.report(&title, 10, target)
}
