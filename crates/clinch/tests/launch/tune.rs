//! `clinch::tune`.

use std::time::Duration;

use clinch::tune::{RejectionKind, Tuner};
use clinch::{Arg, Buffer, BuildOptions, Device, ErrorKind, Launch, Result};

const SOURCE: &str = r#"
#define RIGHT 0
#define SLOW 1
#define ROUNDED 2
#define WRONG 3
#define IDLE 4
#define STRAY 5
#define BROKEN 6
kernel void halve(global float* x, global const int* places, int rounds) {
    const int i = places[get_global_id(0)] + (WAY == STRAY);
    float delay = x[i];
    for (int round = 0; round < rounds * (WAY == SLOW); round++) delay = sqrt(delay + 2);
    if (WAY != IDLE) x[i] *= WAY == ROUNDED ? 0.500001f : WAY == WRONG && i == 7 ? 0.51f : 0.5f;
    if (delay < 0) x[i] = 0;
#if WAY == BROKEN
    nonsense;
#endif
}"#;

fn tuner(device: &Device) -> Tuner {
    // SAFETY: each work-item has an element of its own.
    unsafe { Tuner::new(device, SOURCE, "halve", &BuildOptions::new()) }
}

#[test]
fn only_a_right_candidate_wins_and_the_arguments_are_kept() -> Result<()> {
    let device = Device::best()?;
    // One huge number must not excuse an error in another.
    let host = Vec::from_iter((0..16).map(|i| if i == 0 { 1e30 } else { i as f32 }));
    let mut x = Buffer::from_slice(&device, &host)?;
    let places = Buffer::from_slice(&device, &Vec::from_iter(0..16))?;
    let ways = ["STRAY", "SLOW", "ROUNDED", "WRONG", "IDLE", "BROKEN"];
    let mut tuner = tuner(&device).define("WAY", ways);
    while let Some(trial) = tuner.next_trial()? {
        trial.launch(16, (&mut x, &places, 5000))?;
    }
    assert_eq!(x.to_vec()?, host);

    let ranked = tuner.ranked();
    let outcomes = ranked.iter().map(|each| {
        (each.choice().get("WAY").unwrap(), each.rejection().map(|rejection| rejection.kind))
    });
    let wanted = [
        ("ROUNDED", None),
        ("SLOW", None),
        ("STRAY", Some(RejectionKind::Fault)),
        ("WRONG", Some(RejectionKind::Differs)),
        ("IDLE", Some(RejectionKind::Differs)),
        ("BROKEN", Some(RejectionKind::Build)),
    ];
    let mut outcomes = Vec::from_iter(outcomes);
    outcomes[..2].sort_by_key(|(way, _)| *way);
    assert_eq!(outcomes, wanted);
    assert!(ranked[0].time() <= ranked[1].time());
    assert_eq!(tuner.best().unwrap().choice(), ranked[0].choice());
    assert!(ranked[2].to_string().contains("`x[16]`"), "{}", ranked[2]);
    assert_eq!(ranked[3].to_string(), "WAY=WRONG: `x[7]` is 3.57, but 3.5 with WAY=SLOW");
    Ok(())
}

#[test]
fn a_search_with_time_to_spare_tries_each_group_once() -> Result<()> {
    let device = Device::best()?;
    let mut x = Buffer::filled(&device, 20, 3.0f32)?;
    let places = Buffer::from_slice(&device, &Vec::from_iter(0..16))?;
    let options = BuildOptions::new().define("WAY", "RIGHT");
    let mut tuner = Tuner::new_checked(&device, SOURCE, "halve", &options)
        .local([4, 8, 8, 5, 16])
        .budget(Duration::from_secs(3600));
    assert_eq!(tuner.count(), 4);
    while let Some(trial) = tuner.next_trial()? {
        if trial.choice().local() == Some(&[16]) {
            assert_eq!(trial.reject("too wide").to_string(), "local=16: too wide");
            continue;
        }
        let mut args =
            [Arg::from(x.slice_mut(4..)?), Arg::from(0).named("rounds"), (&places).into()];
        trial.launch_with(Launch::new(16).local(2), &mut args)?;
    }
    let timed = |side| {
        let ranked = tuner.ranked();
        let own =
            Vec::from_iter(ranked.iter().filter(|each| each.choice().local() == Some(&[side])));
        assert_eq!(own.len(), 1);
        own[0].time().is_some()
    };
    assert_eq!([4, 8, 5, 16].map(timed), [true, true, false, false]);
    Ok(())
}

#[test]
fn images_are_compared_and_restored() -> Result<()> {
    let device = Device::best()?;
    if test_support::skips(!device.info().has_images(), "the device has no images") {
        return Ok(());
    }
    let source = "kernel void paint(write_only image2d_t image) {
        if (PAINTS) write_imagef(image, (int2)(1, 1), (float4)(0.5f));
    }";
    let mut image = clinch::Image2d::<clinch::pixel::Rgba<f32>>::zeroed(&device, [2, 2])?;
    let mut tuner =
        Tuner::new_checked(&device, source, "paint", &BuildOptions::new()).define("PAINTS", [1, 0]);
    while let Some(trial) = tuner.next_trial()? {
        trial.launch(1, &mut image)?;
    }
    assert_eq!(tuner.ranked()[1].to_string(), "PAINTS=0: `image[3]` is 0.0, but 0.5 with PAINTS=1");
    Ok(())
}

#[test]
fn a_mistake_of_the_callers_is_an_error() -> Result<()> {
    let device = Device::best()?;
    let refusal = |mut tuner: Tuner| tuner.next_trial().unwrap_err().to_string();
    assert!(refusal(tuner(&device).define("WAY", [0; 0])).contains("`WAY` has no value to try"));
    let huge = ["A", "B", "C", "D"].iter().fold(tuner(&device), |t, name| t.define(name, 0..999));
    assert!(refusal(huge).contains("over 10⁹ candidates"));

    let mut tuner = tuner(&device).define("WAY", ["SLOW"]);
    let trial = tuner.next_trial()?.unwrap();
    assert!(trial.choice().parse::<usize>("WAY").is_err());
    assert_eq!(trial.launch(16, (1, 2, 3)).unwrap_err().kind(), ErrorKind::Argument);
    Ok(())
}
