//! Reads `functions.txt`, the table of what library functions do.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

/// What an argument is to the analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Model,
    Data,
    New,
    Target,
    Predictors,
    Subset,
    Ignored,
    Watch,
    Stop,
    Function,
    Size,
    Replace,
    Other,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub package: &'static str,
    /// The head of `functions.txt` explains each role.
    pub role: &'static str,
    /// In the order in which unnamed arguments fill them.
    pub formals: Vec<(&'static str, Slot)>,
    /// The row applies only if an argument has one of these values.
    pub when: Vec<&'static str>,
    /// The call changes its first argument.
    pub in_place: bool,
}

#[derive(Default)]
struct Library {
    exact: FxHashMap<String, Vec<Entry>>,
    patterns: Vec<(&'static str, Vec<Entry>)>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| read(include_str!("functions.txt")));

fn read(table: &'static str) -> Library {
    let mut library = Library::default();
    let mut entry = None;
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        if !line.starts_with(' ') {
            entry = heading(line);
            continue;
        }
        let Some(entry) = &entry else { continue };
        for name in line.split_whitespace() {
            if name.len() > 1 && (name.starts_with('*') || name.ends_with('*')) {
                library.patterns.push((name, vec![entry.clone()]));
            } else {
                library.exact.entry(name.into()).or_default().push(entry.clone());
            }
        }
    }
    library
}

fn heading(line: &'static str) -> Option<Entry> {
    let mut words = line.split_whitespace();
    let (package, role) = (words.next()?, words.next()?);
    let mut entry = Entry { package, role, formals: Vec::new(), when: Vec::new(), in_place: false };
    for text in words {
        if text == "in_place" {
            entry.in_place = true;
        } else if let Some(values) = text.strip_prefix("when=") {
            entry.when.extend(values.split(','));
        } else {
            let (formal, slot) = text.split_once(':').unwrap_or((text, "other"));
            let slot = Slot::deserialize(StrDeserializer::<Error>::new(slot));
            entry.formals.push((formal, slot.expect("functions.txt names only slots")));
        }
    }
    Some(entry)
}

fn matches(pattern: &str, name: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => name.contains(pattern.trim_matches('*')),
        (Some(end), None) => name.ends_with(end),
        (None, start) => start.is_some_and(|start| name.starts_with(start)),
    }
}

/// The rows for `name` or `package::name`, in the order of the table.
pub fn entries(name: &str) -> &'static [Entry] {
    let bare = name.rsplit("::").next().unwrap_or(name);
    let exact = LIBRARY.exact.get(name).or_else(|| LIBRARY.exact.get(bare));
    let by_pattern = || {
        let lower = bare.to_lowercase();
        LIBRARY.patterns.iter().find(|(pattern, _)| matches(pattern, &lower)).map(|(_, rows)| rows)
    };
    exact.or_else(by_pattern).map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interpreter_knows_every_role() {
        let dispatch = include_str!("interpreter/dispatch.rs");
        let patterns = LIBRARY.patterns.iter().map(|(_, entries)| entries);
        for Entry { role, .. } in LIBRARY.exact.values().chain(patterns).flatten() {
            assert!(*role == "rowwise" || dispatch.contains(&format!("\"{role}\"")), "{role}");
        }
    }
}
