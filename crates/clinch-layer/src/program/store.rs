//! What the layer keeps between runs, in clinch's cache of compiled programs.

use std::sync::LazyLock;

use clinch::__private::Store;

use crate::report;

/// With no cache, the processes of one run still need each other's recipes.
static STORE: LazyLock<Option<Store>> =
    LazyLock::new(|| Some(Store::open(report::session()?.folder().join("cache"))));

/// `key` starts with the kind of thing that is kept.
pub(super) fn load(key: &[&[u8]]) -> Option<Vec<u8>> {
    STORE.as_ref()?.load(key)
}

pub(super) fn save(key: &[&[u8]], bytes: Vec<u8>) {
    if let Some(store) = &*STORE {
        store.save(key, bytes);
    }
}
