//! Which known name a misspelt one was meant to be.

/// The first of `known` that differs from `name` only in case, or by one edit.
pub(crate) fn closest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    known.into_iter().find(|other| {
        let other = other.as_ref();
        // Any two short names are close, and the distance takes quadratic time.
        let is_comparable = (3..=64).contains(&name.len().min(other.len()))
            && name.len().abs_diff(other.len()) <= 1;
        other.eq_ignore_ascii_case(name) || is_comparable && strsim::osa_distance(name, other) <= 1
    })
}
