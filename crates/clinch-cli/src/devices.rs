//! `clinch devices`.

use bytesize::ByteSize;
use clinch::{Device, DeviceInfo, DeviceKind};
use serde_json::{Value, json};

use crate::failure::Result;
use crate::output::{self, STRONG};

pub fn devices(as_json: bool) -> Result {
    let all = Device::all()?;
    // The list is most wanted when `CLINCH_DEVICE` matches nothing in it.
    let best = Device::best().inspect_err(|error| output::warn(error)).ok();
    let is_best = |device: &Device| Some(device) == best.as_ref();
    if as_json {
        let list: Value = all.iter().map(|device| describe(device, is_best(device))).collect();
        return Ok(output::print(format_args!("{list:#}\n"))?);
    }
    let mut rows =
        vec![["#", "Device", "Platform", "Kind", "TFLOPS", "Memory", "Features"].map(String::from)];
    rows.extend(all.iter().map(|device| row(device, is_best(device))));
    let lines = output::table(&rows, &[0, 4, 5]);
    let mut text = format!("{STRONG}{}{STRONG:#}\n{}\n\n", lines[0], lines[1..].join("\n"));
    if best.is_some() {
        text += "* is the one that `Device::best()` and `clinch run` take; CLINCH_DEVICE chooses another.\n";
    }
    text += "TFLOPS is an estimate of the peak for `float`.\n";
    Ok(output::print(text)?)
}

fn kind(info: &DeviceInfo) -> &'static str {
    match info.kind() {
        DeviceKind::Cpu => "cpu",
        DeviceKind::Gpu => "gpu",
        _ => "accelerator",
    }
}

fn row(device: &Device, is_best: bool) -> [String; 7] {
    let info = device.info();
    let version: Vec<&str> = info.version().split_whitespace().take(2).collect();
    let version = version.join(" ");
    let features = [
        (version.as_str(), true),
        ("fp64", info.has_fp64()),
        ("fp16", info.has_fp16()),
        ("images", info.has_images()),
        ("unified memory", info.has_unified_memory()),
    ];
    let features: Vec<&str> =
        features.iter().filter_map(|&(name, has)| has.then_some(name)).collect();
    [
        format!("{}{}", if is_best { "* " } else { "" }, device.index()),
        info.name().to_owned(),
        info.platform().to_owned(),
        kind(info).to_owned(),
        format!("{:.3}", info.estimated_flops() / 1e12),
        ByteSize(info.global_memory()).to_string(),
        features.join(", "),
    ]
}

/// These fields are permanent.
fn describe(device: &Device, is_best: bool) -> Value {
    let info = device.info();
    json!({
        "index": device.index(),
        "best": is_best,
        "name": info.name(),
        "platform": info.platform(),
        "vendor": info.vendor(),
        "kind": kind(info),
        "version": info.version(),
        "driver_version": info.driver_version(),
        "tflops": info.estimated_flops() / 1e12,
        "compute_units": info.compute_units(),
        "global_memory": info.global_memory(),
        "local_memory": info.local_memory(),
        "max_group_size": info.max_group_size(),
        "fp64": info.has_fp64(),
        "fp16": info.has_fp16(),
        "images": info.has_images(),
        "unified_memory": info.has_unified_memory(),
    })
}
