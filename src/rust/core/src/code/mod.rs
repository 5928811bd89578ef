//! The audit of R scripts, by data-flow analysis. R parses them; nothing is run.
//!
//! `tokens` builds expressions, `interpreter` follows which `rows` each `value` holds or was
//! learned from, `rules` finds the leaks in its `trace`, and `advice` words them.

mod advice;
mod cut;
mod interpreter;
mod leak;
mod library;
mod limits;
mod overlap;
mod pipes;
mod report;
mod rows;
mod rules;
mod syntax;
mod tokens;
mod trace;
mod value;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::wording::{count, names};
use crate::{Context, Error, Result, fail};
use interpreter::interpret;
use limits::{MAX_NESTING, STACK_BYTES};
pub use limits::{MAX_SCRIPT_BYTES, MAX_SCRIPTS};
pub use report::Finding;
use syntax::{Expr, Site};
pub use tokens::Tokens;
use trace::{Kind, Trace};

#[derive(Debug, Deserialize)]
pub struct File {
    /// Without its folder.
    pub name: String,
    #[serde(default)]
    pub tokens: Tokens,
    /// Why it has no tokens, if R could not read or parse it.
    pub problem: Option<Problem>,
    /// The places, from 0, of the files that it may `source()`.
    pub sources: Vec<usize>,
    /// False for a file that is here only because another sources it.
    pub audited: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Problem {
    pub line: u32,
    pub message: String,
}

/// A file's top-level expressions.
type Script = std::result::Result<Vec<Expr>, Problem>;

#[derive(Debug, Default, Serialize)]
pub struct Audit {
    pub findings: Vec<Finding>,
    /// For each audited file, the held-out scores that were checked.
    pub scores: Vec<u32>,
    /// For each audited file, whether it was followed to its end and had such a score.
    pub checked: Vec<bool>,
}

pub fn audit(files: &[File], context: &Context) -> Result<Audit> {
    let is_sound = |file: &File| {
        file.tokens.is_rectangular() && file.sources.iter().all(|&at| at < files.len())
    };
    if !files.iter().all(is_sound) {
        fail!(BadInput, "The parsed scripts are not as leakguard made them.");
    }
    // The interpreter recurses as deeply as a script nests, which a worker's stack could not hold.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let started = thread.spawn_scoped(scope, || audit_all(files, context));
        let running = started
            .map_err(|cause| Error::TooLarge(format!("Could not start a thread ({cause}).")))?;
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn audit_all(files: &[File], context: &Context) -> Result<Audit> {
    let message = format!("It nests more than {} levels deep.", count(MAX_NESTING));
    let script = |(at, file): (usize, &File)| match &file.problem {
        Some(problem) => Err(problem.clone()),
        None => file.tokens.expressions(at).ok_or(Problem { line: 1, message: message.clone() }),
    };
    let scripts = Vec::from_iter(files.iter().enumerate().map(script));
    let mut audit = Audit::default();
    for at in (0..files.len()).filter(|&at| files[at].audited) {
        context.check()?;
        let trace = interpret(files, &scripts, at);
        let scores = rules::held_out_scores(&trace);
        let mut leaks = rules::leaks(&trace, &scores);
        leaks.sort_by_key(|leak| (leak.site.file, leak.site.line, leak.fault, leak.resampled));
        audit.findings.extend(leaks.iter().map(|leak| Finding::of_leak(leak, files)));
        audit.findings.extend(unfollowed(&trace, &scores));
        let unchecked = unchecked(at, &scripts[at], &trace, scores.len());
        audit.scores.push(scores.len() as u32);
        audit.checked.push(unchecked.is_none());
        audit.findings.extend(unchecked);
    }
    // A finding may come from several scores, and in a sourced file from several scripts.
    audit.findings.sort_by_key(|found| (found.file, found.line, found.severity, found.code));
    audit.findings.dedup_by(|a, b| (a.file, a.line, a.code) == (b.file, b.line, b.code));
    for (at, file) in files.iter().enumerate() {
        let comments: rustc_hash::FxHashMap<u32, &str> = file.tokens.comments().collect();
        for found in audit.findings.iter_mut().filter(|found| found.file as usize == at) {
            found.silenced =
                comments.get(&found.line).is_some_and(|text| found.is_silenced_by(text));
        }
    }
    Ok(audit)
}

fn unchecked(file: usize, script: &Script, trace: &Trace, scores: usize) -> Option<Finding> {
    let reason = match (script, &trace.cut_short) {
        (Err(problem), _) => problem.message.clone(),
        (_, Some(limit)) => format!("The analysis stopped at its limit of {limit}."),
        _ if scores > 0 => return None,
        _ if trace.evaluations.is_empty() => "No score of a fitted model was found.".into(),
        _ => "No split was found: every score is on the training rows.".into(),
    };
    let (line, code) = script.as_ref().err().map_or((1, "not_checked"), |it| (it.line, "not_read"));
    Some(Finding::note(Site { file, line, column: 1 }, code, "The script was not checked", reason))
}

/// The gaps in the trace, and one note of the unknown functions that lie on the way to a score.
fn unfollowed(trace: &Trace, scores: &[rules::HeldOut]) -> Vec<Finding> {
    let note =
        |site, text| Finding::note(site, "not_followed", "Something could not be followed", text);
    let gap =
        |(site, what): &(Site, String)| note(*site, format!("The audit cannot follow {what}."));
    let mut notes = Vec::from_iter(trace.gaps.iter().map(gap));
    let events = scores.iter().flat_map(rules::HeldOut::inputs).map(|event| &trace.events[event]);
    let unknown: Vec<_> =
        events.filter(|event| event.kind == Kind::Unknown).map(|event| &event.origin).collect();
    if let Some(first) = unknown.iter().map(|origin| origin.site()).min() {
        let functions: BTreeSet<String> =
            unknown.iter().map(|origin| format!("{}()", origin.function)).collect();
        let functions = names(&Vec::from_iter(functions));
        notes.push(note(first, format!("Not known, and taken to work row by row: {functions}.")));
    }
    notes
}
