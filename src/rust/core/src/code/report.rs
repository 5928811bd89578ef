//! Findings as R receives them.

use serde::Serialize;

use super::leak::Leak;
use super::syntax::Site;
use super::{File, advice};
use crate::audit::Severity;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The file's place among those given, from 0.
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub severity: Severity,
    pub code: &'static str,
    pub title: String,
    /// How the leak reaches a score, or what was not checked.
    pub path: String,
    pub fix: String,
    pub gravity: &'static str,
    pub silenced: bool,
}

impl Finding {
    pub fn note(site: Site, code: &'static str, title: &str, path: String) -> Self {
        Self {
            file: site.file as u32,
            line: site.line,
            column: site.column,
            severity: Severity::Info,
            code,
            title: title.into(),
            path,
            fix: String::new(),
            gravity: "",
            silenced: false,
        }
    }

    /// A step that lies in another of the `files` names it.
    pub fn of_leak(leak: &Leak, files: &[File]) -> Self {
        let place = |site: Site| match site.file == leak.site.file {
            true => format!("line {}", site.line),
            false => format!("line {} of {}", site.line, files[site.file].name),
        };
        let fitted = if leak.resampled { "resampled" } else { "fitted" };
        let (inner, outer) = (place(leak.origin.site()), place(leak.site));
        let start = if inner == outer { inner } else { format!("{inner}, called from {outer}") };
        let mut steps = vec![format!("{} at {start}", advice::action(leak))];
        let later = [("split", leak.split), (fitted, leak.fitted), ("scored", leak.scored)];
        for (verb, site) in later {
            steps.extend(site.map(|site| format!("{verb} at {}", place(site))));
        }
        let (severity, gravity) = leak.fault.weight();
        let path = steps.join("; ") + ".";
        let note = Self::note(leak.site, leak.fault.code(), advice::title(leak.fault), path);
        Self { severity, gravity, fix: advice::fix(leak), ..note }
    }

    /// `# leakguard: ignore` silences its line; followed by codes, it silences only those.
    pub fn is_silenced_by(&self, comment: &str) -> bool {
        let Some((_, order)) = comment.split_once("leakguard:") else { return false };
        let Some(rest) = order.trim_start().strip_prefix("ignore") else { return false };
        let listed = rest.trim_start().strip_prefix('[').and_then(|rest| rest.split(']').next());
        listed.is_none_or(|codes| codes.split(',').any(|code| code.trim() == self.code))
    }
}
