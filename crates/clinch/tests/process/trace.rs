//! The timeline.

use serde_json::Value;

use crate::{Project, ask, device};

#[test]
fn kernels_and_transfers_appear_by_queue_with_times_and_bytes() {
    let project = Project::new();
    assert_eq!(ask(project.run().env("CLINCH_TRACE", "out.json")), "1");
    let events: Vec<Value> =
        serde_json::from_slice(&std::fs::read(project.0.path().join("out.json")).unwrap()).unwrap();
    let label = |kind: &str, key: &str, event: &Value| {
        let naming =
            events.iter().find(|other| other["name"] == kind && other[key] == event[key]).unwrap();
        naming["args"]["name"].as_str().unwrap()
    };
    let spans: Vec<&Value> = events.iter().filter(|event| event["ph"] == "X").collect();
    let seen: Vec<_> = spans
        .iter()
        .map(|span| {
            (
                span["name"].as_str().unwrap(),
                label("thread_name", "tid", span),
                span["args"]["bytes"].as_u64(),
            )
        })
        .collect();
    assert_eq!(
        seen,
        [
            ("upload", "default queue", Some(12)),
            ("k", "default queue", None),
            ("download", "queue 1", Some(4))
        ]
    );
    assert_eq!(label("process_name", "pid", spans[0]), device().info().name());
    let time = |span: usize, key: &str| spans[span][key].as_f64().unwrap();
    assert!(
        time(1, "dur") > 0.0 && time(2, "ts") + 1.0 >= time(1, "ts") + time(1, "dur"),
        "{spans:?}"
    );
}

#[test]
fn a_file_that_cannot_be_written_is_an_error() {
    let refusal = ask(Project::new().run().env("CLINCH_TRACE", "missing/out.json"));
    assert!(refusal.contains("cannot write the timeline to `missing/out.json`"), "{refusal}");
}
