//! Everything that a program was built from.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use clinch_syntax::{DiskFiles, Files};
use serde::{Deserialize, Serialize};

use super::options::BuildOptions;
use super::{Reason, front_end};
use crate::report::MAIN_FILE;

/// One part for a program that was built at once; several for one that was linked.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub parts: Vec<Part>,
    pub link_options: String,
}

/// One text that was compiled.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Part {
    source: Arc<str>,
    pub options: String,
    /// What it includes, by path, as that was at the build.
    headers: BTreeMap<String, Arc<str>>,
}

impl Part {
    /// `embedded` are the headers that were given to `clCompileProgram`.
    pub fn new(
        source: Arc<str>,
        options: String,
        embedded: Vec<(String, Arc<str>)>,
    ) -> Result<Self, Reason> {
        let headers =
            embedded.into_iter().map(|(name, text)| (tidy(name.as_ref()), text)).collect();
        let mut part = Self { source, options, headers };
        // The files may be gone, or the working folder another, by the first launch.
        if part.source.contains("include") {
            let read = front_end(|| {
                let files = Recorder(&part, RefCell::default());
                clinch_syntax::parse(
                    MAIN_FILE.as_ref(),
                    &BuildOptions::parse(&part.options).front_end,
                    &files,
                );
                Ok(files.1.into_inner())
            })?;
            part.headers.extend(read);
        }
        Ok(part)
    }
}

fn tidy(path: &Path) -> String {
    let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    path.to_string_lossy().into_owned()
}

impl Files for Part {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let text = if path == Path::new(MAIN_FILE) {
            Some(&self.source)
        } else {
            self.headers.get(&tidy(path))
        };
        text.map_or_else(|| DiskFiles::default().read(path), |text| Ok(text.as_bytes().into()))
    }
}

struct Recorder<'a>(&'a Part, RefCell<BTreeMap<String, Arc<str>>>);

impl Files for Recorder<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.0.read(path)?;
        if path != Path::new(MAIN_FILE) {
            self.1.borrow_mut().insert(tidy(path), String::from_utf8_lossy(&bytes).into());
        }
        Ok(bytes)
    }
}
