//! Checking the words of an error.

/// Asserts that `result` is an error whose message holds each of `parts`.
#[track_caller]
pub fn assert_refused<T>(result: clinch::Result<T>, parts: &[&str]) {
    let message = result.err().expect("it was accepted").to_string();
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}
