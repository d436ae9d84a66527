//! What identifies a compiled program, and the bytes of its file.
//!
//! A file holds a checksum, then the key, the build log and the binary, each after its length.
//! The whole key is stored and compared, so a clash of file names cannot give the wrong program.

use std::ffi::OsStr;

use siphasher::sip::SipHasher13;

use crate::DeviceInfo;

const MAGIC: &[u8] = b"clinch program\n";

/// How the variables start through which drivers take compiler settings that clinch does not see.
const DRIVER_SETTINGS: [&str; 7] =
    ["POCL_", "AMD_OCL_", "GPU_ENABLE_", "RUSTICL_", "CL_CONFIG_", "IGC_", "CLVK_"];
/// The one among them that only says where files go. Batch jobs often give each run its own.
const DRIVER_FOLDER: &str = "POCL_CACHE_DIR";

/// Everything that decides what a driver compiles a text to.
#[cfg_attr(test, derive(PartialEq))]
pub(crate) struct Key(Vec<u8>);

pub(crate) struct Compiled {
    pub log: String,
    pub binary: Vec<u8>,
}

impl Key {
    /// `text` has its includes and defines embedded.
    pub fn new(info: &DeviceInfo, options: &str, text: &str) -> Self {
        let device = [
            info.platform(),
            info.name(),
            &info.chip,
            info.version(),
            info.driver_version(),
            &info.extensions().join(" "),
        ];
        Self::of_parts(&Vec::from_iter(
            [options, text].into_iter().chain(device).map(str::as_bytes),
        ))
    }

    /// These, with clinch's version and the drivers' settings.
    pub(super) fn of_parts(parts: &[&[u8]]) -> Self {
        let mut key = Vec::new();
        let own = [env!("CARGO_PKG_VERSION"), std::env::consts::ARCH].map(str::as_bytes);
        for part in own.iter().chain(parts) {
            push_field(&mut key, part);
        }
        let settings = std::env::vars_os().filter(|(name, _)| is_driver_setting(name));
        let mut settings = Vec::from_iter(settings.map(|setting| format!("{setting:?}")));
        settings.sort();
        for setting in settings {
            push_field(&mut key, setting.as_bytes());
        }
        Self(key)
    }

    pub(super) fn file_stem(&self) -> String {
        format!("{:016x}", checksum(&self.0))
    }
}

fn is_driver_setting(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| {
        DRIVER_SETTINGS.iter().any(|start| name.starts_with(start)) && name != DRIVER_FOLDER
    })
}

fn checksum(bytes: &[u8]) -> u64 {
    SipHasher13::new().hash(bytes)
}

fn push_field(bytes: &mut Vec<u8>, field: &[u8]) {
    bytes.extend_from_slice(&(field.len() as u64).to_le_bytes());
    bytes.extend_from_slice(field);
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (len, rest) = bytes.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
    *bytes = rest;
    Some(field)
}

pub(super) fn encode(key: &Key, compiled: &Compiled) -> Vec<u8> {
    let mut fields = Vec::new();
    for field in [&key.0, compiled.log.as_bytes(), &compiled.binary] {
        push_field(&mut fields, field);
    }
    [MAGIC, &checksum(&fields).to_le_bytes(), &fields].concat()
}

pub(super) fn decode(file: &[u8], key: &Key) -> Option<Compiled> {
    let (sum, mut fields) = file.strip_prefix(MAGIC)?.split_first_chunk()?;
    if u64::from_le_bytes(*sum) != checksum(fields) || take_field(&mut fields)? != key.0 {
        return None;
    }
    let log = String::from_utf8(take_field(&mut fields)?.to_vec()).ok()?;
    Some(Compiled { log, binary: take_field(&mut fields)?.to_vec() })
}
