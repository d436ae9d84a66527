//! Build logs, turned back to the user's own files and lines.
//!
//! A driver that honours `#line` names the user's files itself. One that ignores it counts the
//! lines of the whole text, under a name of its own.

use std::ops::Range;

use super::DriverSource;
use super::writer::{APPENDIX, Run};

/// What drivers call the text that they were given.
pub(super) const UNIT_NAMES: [&str; 5] =
    ["input.cl", "<kernel>", "<source>", "<program source>", "<stdin>"];

/// How the names of drivers' temporary copies start: PoCL's, ROCm's and AMD's older ones.
const TEMPORARY_NAMES: [&str; 3] = ["tempfile", "CompileSource", "OCL"];

/// NVIDIA says this of every kernel.
const NOISE: &str = "is a kernel, so overriding noinline attribute";

/// A `file:line`, with or without a column, in a line of a log.
struct Mention<'a> {
    bytes: Range<usize>,
    translated: String,
    /// The line of the appendix that it names.
    appended: Option<&'a Run>,
}

/// One message, with the source text and carets that the driver shows under it.
struct Message<'a> {
    text: String,
    is_error: bool,
    is_note: bool,
    appended: Option<&'a Run>,
}

impl DriverSource {
    /// A driver's build log, pointing at the user's own files and lines.
    pub fn translate_log(&self, log: &str) -> String {
        let messages = self.messages(log);
        let appendix_matters = !has_own_error(&messages);
        let mut translated = String::new();
        let mut shown = true;
        for message in &messages {
            if !message.is_note {
                shown = message.appended.is_none() || message.is_error && appendix_matters;
            }
            if shown {
                translated.push_str(&message.text);
            }
        }
        translated
    }

    /// One sentence for each layout assertion that failed in `log`, naming the type. There are
    /// none if the user's own text has errors, since those make assertions fail too.
    pub fn layout_faults(&self, log: &str) -> Vec<String> {
        let messages = self.messages(log);
        let mut faults = Vec::new();
        if has_own_error(&messages) {
            return faults;
        }
        for message in messages.iter().filter(|message| message.is_error) {
            if let Some(fault) = message.appended.and_then(|run| run.fault.as_ref())
                && !faults.contains(fault)
            {
                faults.push(fault.clone());
            }
        }
        faults
    }

    fn messages(&self, log: &str) -> Vec<Message<'_>> {
        let mut messages: Vec<Message> = Vec::new();
        let lines = log.trim_end_matches(['\0', '\n', ' ']).lines();
        for line in lines.filter(|line| !line.contains(NOISE)) {
            let mentions = self.mentions(line);
            let text = translate_line(line, &mentions);
            match (mentions.first(), messages.last_mut()) {
                (None, Some(last)) if !starts_message(line) => last.text.push_str(&text),
                (first, _) => {
                    let severity = severity(&text);
                    messages.push(Message {
                        is_error: severity == Some("error: ") && has_line_number(line),
                        is_note: severity == Some("note: "),
                        appended: first.and_then(|mention| mention.appended),
                        text,
                    });
                }
            }
        }
        messages
    }

    fn mentions(&self, line: &str) -> Vec<Mention<'_>> {
        let mut mentions = Vec::new();
        let mut from = 0;
        for (colon, _) in line.match_indices(':') {
            if colon >= from
                && let Some(mention) = self.mention(line, from, colon)
            {
                from = mention.bytes.end;
                mentions.push(mention);
            }
        }
        mentions
    }

    /// The mention whose file name ends at `colon`, and starts no earlier than `from`.
    fn mention(&self, line: &str, from: usize, colon: usize) -> Option<Mention<'_>> {
        let (number, after_line) = number_at(line, colon)?;
        let end = number_at(line, after_line).map_or(after_line, |(_, end)| end);
        let column = &line[after_line..end];
        let before = &line[from..colon];

        let mut files = self.map.files.iter();
        if let Some(file) = files.find(|file| ends_with_name(before, &file.told)) {
            return Some(Mention {
                bytes: colon - file.told.len()..end,
                translated: format!("{}:{number}{column}", file.shown),
                appended: None,
            });
        }
        let name = unit_name(before, from == 0 && !column.is_empty())?;
        let run = self.map.run_at(number);
        let translated = match run {
            None => format!("{APPENDIX}:{number}"),
            Some(run) => {
                let file = &self.map.files[run.file as usize].shown;
                if run.appended {
                    format!("{file}:{}", run.source_line)
                } else {
                    let line = run.source_line.saturating_add(number - run.first_line);
                    format!("{file}:{line}{column}")
                }
            }
        };
        Some(Mention {
            bytes: colon - name.len()..end,
            translated,
            appended: run.filter(|run| run.appended),
        })
    }
}

fn has_own_error(messages: &[Message]) -> bool {
    messages.iter().any(|message| message.is_error && message.appended.is_none())
}

/// Rewrites the mentions, and moves a leading severity, as PoCL writes it, behind the place.
fn translate_line(line: &str, mentions: &[Mention]) -> String {
    let mut text = String::new();
    let mut from = 0;
    for mention in mentions {
        text.push_str(&line[from..mention.bytes.start]);
        text.push_str(&mention.translated);
        from = mention.bytes.end;
    }
    text.push_str(&line[from..]);
    text.push('\n');
    if let (Some(first), Some(severity)) = (mentions.first(), severity(line))
        && &line[..first.bytes.start] == severity
        && let Some((place, message)) = text[severity.len()..].split_once(": ")
    {
        return format!("{place}: {severity}{message}");
    }
    text
}

fn severity(line: &str) -> Option<&'static str> {
    let words = ["error: ", "warning: ", "note: "].into_iter();
    let found = words.filter_map(|word| Some((line.find(word)?, word)));
    found.min().map(|(_, word)| word)
}

/// Whether a line that mentions none of our files starts a message all the same.
fn starts_message(line: &str) -> bool {
    !line.starts_with([' ', '\t']) && severity(line).is_some()
}

fn has_line_number(line: &str) -> bool {
    let mut colons = line.match_indices(':');
    colons.any(|(colon, _)| number_at(line, colon).is_some())
}

/// The number that follows the colon at `colon`, and where it ends.
fn number_at(line: &str, colon: usize) -> Option<(u32, usize)> {
    let rest = line[colon..].strip_prefix(':')?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    Some((rest[..digits].parse().ok()?, colon + 1 + digits))
}

fn ends_with_name(text: &str, name: &str) -> bool {
    let before = text.strip_suffix(name).filter(|_| !name.is_empty());
    before.is_some_and(|before| before.is_empty() || before.ends_with([' ', '=', '(', '\'', '"']))
}

/// The end of `text`, if that is a driver's name for the whole source.
fn unit_name(text: &str, may_be_number: bool) -> Option<&str> {
    let mut names = UNIT_NAMES.into_iter().chain([APPENDIX]);
    if let Some(name) = names.find(|name| ends_with_name(text, name)) {
        return Some(name);
    }
    // Intel's compilers number the programs of a process.
    if may_be_number && !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(text);
    }
    let (folder, file) = text.rsplit_once(['/', '\\'])?;
    let is_temporary = TEMPORARY_NAMES.iter().any(|start| file.starts_with(start));
    if !is_temporary || file.contains([' ', ':']) || file.ends_with(".h") {
        return None;
    }
    // The folder may hold spaces, so its start is found by what a driver puts before a path.
    let leads = [": ", "Spelling=", " at ", " from "].into_iter();
    let start = leads.filter_map(|lead| Some(folder.rfind(lead)? + lead.len()));
    Some(&text[start.max().unwrap_or(0)..])
}
