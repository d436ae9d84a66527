//! The layouts that clinch computes, against those that a device reports.

use std::io;
use std::path::Path;

use clinch::Result;
use clinch_syntax::{Files, Interface, Options, Record, Type};

use crate::device;
use crate::random::{Layout, Records};

struct OneFile<'a>(&'a str);

impl Files for OneFile<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

fn members(interface: &Interface, record: &Record, base: u64) -> Vec<(u64, u64)> {
    let each = record.fields.iter().map(|field| match (&field.name, &field.ty) {
        (None, Type::Record(id)) => {
            members(interface, &interface.records[id.0], base + field.offset)
        }
        (_, ty) => vec![(base + field.offset, interface.size_of(ty).unwrap())],
    });
    each.flatten().collect()
}

/// `CLINCH_TEST_SEEDS=100` runs more programs, of 250 types each.
#[test]
fn random_structs_have_the_devices_layout() -> Result<()> {
    let seeds = std::env::var("CLINCH_TEST_SEEDS").map_or(2, |count| count.parse().unwrap());
    let device = device();
    for seed in 0..seeds {
        let records = Records::generate(seed, 250);
        let source = &records.source;
        let unit =
            clinch_syntax::parse(Path::new("random.cl"), &Options::default(), &OneFile(source));
        assert!(!unit.has_errors(), "seed {seed}: {:?}", unit.diagnostics);
        for (index, reported) in records.layouts_on(&device)?.into_iter().enumerate() {
            let name = format!("R{index}");
            let text = source.lines().find(|line| line.ends_with(&format!(" {name};"))).unwrap();
            let record = unit.interface.records.iter().find(|record| record.name == name).unwrap();
            let layout =
                record.layout.as_ref().unwrap_or_else(|why| panic!("seed {seed}: {text}: {why}"));
            let computed = Layout {
                size: layout.size,
                align: layout.align,
                members: members(&unit.interface, record, 0),
            };
            assert_eq!(computed, reported, "seed {seed}: {text}");
            assert_eq!(computed.members.len(), records.records[index].1.len());
        }
    }
    Ok(())
}
