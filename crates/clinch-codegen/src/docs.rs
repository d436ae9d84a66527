//! C comments as rustdoc.
//!
//! A comment is not Markdown. Taken as it is, its indented lines would run as doctests, `a[i]`
//! would be a broken link and `<n>` an unclosed tag. Code spans and lists are kept, indented and
//! fenced lines are shown as text, and all else is escaped.

use proc_macro2::TokenStream;
use quote::quote;

/// The doc attributes for a user's comment followed by our own Markdown. Either may be empty.
pub fn attributes(comment: &str, markdown: &str) -> TokenStream {
    let mut lines = from_comment(comment);
    if !lines.is_empty() && !markdown.is_empty() {
        lines.push(String::new());
    }
    lines.extend(markdown.lines().map(str::to_owned));
    let lines = lines.iter().map(|line| format!(" {line}").trim_end().to_owned());
    quote!(#(#[doc = #lines])*)
}

/// The doc attributes for a user's comment, or for `fallback` where there is none.
pub fn comment_or(comment: &str, fallback: &str) -> TokenStream {
    attributes(comment, if comment.trim().is_empty() { fallback } else { "" })
}

/// `text` as a code span on one line.
pub fn code(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n', '\r'], " "))
}

fn from_comment(comment: &str) -> Vec<String> {
    let comment: String = comment
        .replace('\t', "    ")
        .chars()
        .filter(|&c| c == '\n' || !(c.is_control() || changes_direction(c)))
        .collect();
    let is_fence = |line: &&str| ["```", "~~~"].iter().any(|f| line.trim().starts_with(f));
    let is_indented = |line: &&str| line.starts_with("    ");
    let mut lines = comment.trim_end().lines().peekable();
    let mut output = Vec::new();
    while let Some(line) = lines.next() {
        let block: Vec<&str> = if is_fence(&line) && !line.trim_end().ends_with(" ```") {
            lines.by_ref().take_while(|line| !is_fence(line)).collect()
        } else if is_indented(&line) {
            std::iter::successors(Some(line), |_| lines.next_if(is_indented)).collect()
        } else {
            output.push(escape_line(line));
            continue;
        };
        let longest_run =
            block.iter().flat_map(|line| line.split(|c| c != '`').map(str::len)).max();
        let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
        output.push(format!("{fence}text"));
        output.extend(block.into_iter().map(str::to_owned));
        output.push(fence);
    }
    output
}

/// rustc refuses these in a literal, as they can disguise code.
fn changes_direction(c: char) -> bool {
    matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape_line(line: &str) -> String {
    // Five spaces after a list marker would start a code block.
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let (mut output, mut rest) = match line.strip_prefix("* ") {
        Some(item) => ("- ".to_owned(), item),
        None => (String::new(), line.as_str()),
    };
    while let Some(first) = rest.chars().next() {
        let length = if let Some(length) = code_span(rest) {
            output += &rest[..length];
            length
        } else if let Some(length) = address(rest) {
            output += &format!("<{}>", &rest[..length]);
            length
        } else {
            let within_word = output.ends_with(char::is_alphanumeric)
                && rest[first.len_utf8()..].starts_with(char::is_alphanumeric);
            if "\\`*[]<>#~|&".contains(first) || (first == '_' && !within_word) {
                output.push('\\');
            }
            output.push(first);
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    // A row of these would make a heading of the line above.
    if !output.is_empty() && output.chars().all(|c| c == '-' || c == '=') {
        output.clear();
    }
    output
}

/// The length of the code span that `text` starts with.
fn code_span(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('`')?.find('`')?;
    (inside > 0 && !text[inside + 2..].starts_with('`')).then_some(inside + 2)
}

/// The length of the web address that `text` starts with.
fn address(text: &str) -> Option<usize> {
    (text.starts_with("http://") || text.starts_with("https://")).then(|| {
        let end = text.find([' ', '<', '>', '`']).unwrap_or(text.len());
        text[..end].trim_end_matches(['.', ',', ';', ')']).len()
    })
}

#[cfg(test)]
mod tests {
    use super::from_comment;

    #[test]
    fn markup_is_escaped_outside_code_spans() {
        assert_eq!(
            from_comment("out[i] = a*b, `x[i]` if my_n <n> ` (https://example.org/a_b)."),
            [r"out\[i\] = a\*b, `x[i]` if my_n \<n\> \` (<https://example.org/a_b>)."]
        );
    }

    #[test]
    fn nothing_becomes_a_doctest() {
        assert_eq!(from_comment("a\n\n\tb();"), ["a", "", "```text", "    b();", "```"]);
        assert_eq!(from_comment("```rust\nb();"), ["```text", "b();", "```"]);
        assert_eq!(from_comment("    ````"), ["```text", "```"]);
        assert_eq!(from_comment("    x ```"), ["````text", "    x ```", "````"]);
        assert_eq!(from_comment("-      b();\n* ```"), ["- b();", r"- \`\`\`"]);
    }
}
