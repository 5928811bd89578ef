//! An equation in words and symbols.

use super::model::{Model, Term};
use crate::audit::source::Source;
use crate::wording::number;

pub fn written(model: &Model, sources: &[Source]) -> String {
    let mut terms = model.terms.clone();
    terms.sort_by_key(|&(term, by)| (by < 0.0, term.sources()));
    if model.is_product() {
        let right = product(&terms, model.constant.exp(), sources);
        return format!("{} = {right}", name(&sources[0]));
    }
    let size = terms[0].1.abs();
    let shared = size != 1.0 && terms.len() > 1 && terms.iter().all(|(_, by)| by.abs() == size);
    let mut text = String::new();
    for &(term, by) in &terms {
        let by = if shared { by.signum() } else { by };
        add(&mut text, by, &scaled(by.abs(), &term_text(term, sources)));
    }
    if shared {
        text = scaled(size, &format!("({text})"));
    }
    if model.constant != 0.0 {
        add(&mut text, model.constant, &number(model.constant.abs()));
    }
    format!("{} = {text}", term_text(model.response, sources))
}

fn add(text: &mut String, sign: f64, part: &str) {
    text.push_str(match (text.is_empty(), sign < 0.0) {
        (true, false) => "",
        (true, true) => "-",
        (false, false) => " + ",
        (false, true) => " - ",
    });
    text.push_str(part);
}

fn scaled(by: f64, part: &str) -> String {
    let (times, over) = (number(by), number(1.0 / by));
    match () {
        _ if by == 1.0 => part.into(),
        _ if over.len() + 1 < times.len() => format!("{part} / {over}"),
        _ => format!("{times} * {part}"),
    }
}

fn product(terms: &[(Term, f64)], constant: f64, sources: &[Source]) -> String {
    let mut text = number(constant);
    for &(term, power) in terms {
        let operator = if power < 0.0 { "/" } else { "*" };
        let raised =
            if power.abs() == 1.0 { String::new() } else { format!("^{}", number(power.abs())) };
        text = format!("{text} {operator} {}{raised}", factor(term, sources));
    }
    text.strip_prefix("1 * ").unwrap_or(&text).into()
}

/// What a logarithm is taken of.
fn factor(term: Term, sources: &[Source]) -> String {
    let name = name(&sources[term.sources()[0]]);
    let Term::Markup(_, scale) = term else { return name };
    let sign = if scale < 0 { '-' } else { '+' };
    format!("(1 {sign} {})", scaled(1.0 / f64::from(scale.abs()), &name))
}

fn term_text(term: Term, sources: &[Source]) -> String {
    let [a, b] = term.sources().map(|source| name(&sources[source]));
    match term {
        Term::Plain(_) => a,
        Term::Clock(_) => format!("minutes({a})"),
        Term::Log(_) | Term::Markup(..) => format!("log({})", factor(term, sources)),
        Term::Inverse(_) => format!("1 / {a}"),
        Term::Exp(_) => format!("exp({a})"),
        Term::Exp10(_) => format!("10^{a}"),
        Term::Product(..) => format!("{a} * {b}"),
        Term::Ratio(..) => format!("{a} / {b}"),
    }
}

/// In backticks where R would need them.
fn name(source: &Source) -> String {
    let plain = source.name.starts_with(char::is_alphabetic)
        && source.name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    if plain { source.name.into() } else { format!("`{}`", source.name) }
}
