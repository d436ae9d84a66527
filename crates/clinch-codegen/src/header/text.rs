//! Users' text inside C source, where it must stay text.

use std::fmt::Write;

/// C99 promises string literals of 4,095 characters.
const LONGEST_LITERAL: usize = 4000;

/// A string literal of exactly these bytes.
fn quoted(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for (at, &byte) in bytes.iter().enumerate() {
        // Writing to a `String` cannot fail.
        let _ = match byte {
            b'\n' => write!(literal, "\\n"),
            b'"' | b'\\' => write!(literal, "\\{}", char::from(byte)),
            // Two question marks start a trigraph.
            b'?' if bytes[..at].ends_with(b"?") => write!(literal, "\\?"),
            b' '..=b'~' => write!(literal, "{}", char::from(byte)),
            _ => write!(literal, "\\{byte:03o}"),
        };
    }
    literal + "\""
}

/// A string literal for a message. What does not fit in one is left off.
pub fn literal(text: &str) -> String {
    let end = (0..=text.len().min(LONGEST_LITERAL)).rfind(|&end| text.is_char_boundary(end));
    quoted(&text.as_bytes()[..end.unwrap_or(0)])
}

/// The elements of an array of strings that together are `text`, with a literal for each line.
pub fn pieces(text: &str) -> Vec<String> {
    let lines = text.split_inclusive('\n').flat_map(|line| line.as_bytes().chunks(LONGEST_LITERAL));
    let (mut pieces, mut room) = (Vec::<Vec<String>>::new(), 0);
    for line in lines {
        if line.len() > room {
            pieces.push(Vec::new());
            room = LONGEST_LITERAL;
        }
        room -= line.len();
        if let Some(piece) = pieces.last_mut() {
            piece.push(quoted(line));
        }
    }
    // A driver refuses a source with no text.
    pieces.push(vec![quoted(b"\n")]);
    // The brackets tell clang that no comma was forgotten.
    pieces.iter().map(|lines| format!("({})", lines.join("\n         "))).collect()
}

/// A comment on lines of its own, or nothing for no text.
pub fn comment(text: &str, indent: &str) -> String {
    // Compilers warn of the marks that change the direction of text.
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let clean = |line: &str| {
        let line = line.replace(is_hidden, " ").replace("*/", "* /").replace("/*", "/ *");
        line.replace("??/", "? ?/").trim_end().to_owned()
    };
    let lines: Vec<String> = text.trim().lines().map(clean).collect();
    if lines.is_empty() {
        return String::new();
    }
    let text = lines.join(&format!("\n{indent} * ")).replace(" * \n", " *\n");
    format!("{indent}/* {text} */\n")
}
