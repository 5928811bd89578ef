//! Builds expressions from the table that R's `getParseData()` gives.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::limits::MAX_NESTING;
use super::pipes;
use super::syntax::{Arg, Call, Expr, Function, Name, Site};

/// One entry for each token and each expression, in the order of the text.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub line1: Vec<u32>,
    pub col1: Vec<u32>,
    pub id: Vec<i32>,
    pub parent: Vec<i32>,
    pub token: Vec<String>,
    pub text: Vec<String>,
}

impl Tokens {
    pub fn is_rectangular(&self) -> bool {
        let lengths = [self.line1.len(), self.col1.len(), self.parent.len(), self.text.len()];
        lengths.iter().chain([&self.token.len()]).all(|&length| length == self.id.len())
    }

    pub fn comments(&self) -> impl Iterator<Item = (u32, &str)> {
        let comments = (0..self.id.len()).filter(|&row| self.token[row] == "COMMENT");
        comments.map(|row| (self.line1[row], self.text[row].as_str()))
    }

    /// The top-level expressions, or `None` if they nest too deeply.
    pub fn expressions(&self, file: usize) -> Option<Vec<Expr>> {
        let mut children = FxHashMap::<i32, Vec<usize>>::default();
        for row in (0..self.id.len()).filter(|&row| self.token[row] != "COMMENT") {
            children.entry(self.parent[row]).or_default().push(row);
        }
        let tree = Tree { tokens: self, children, file };
        tree.statements(tree.children.get(&0).map_or(&[], Vec::as_slice), 0)
    }
}

struct Tree<'a> {
    tokens: &'a Tokens,
    children: FxHashMap<i32, Vec<usize>>,
    file: usize,
}

impl Tree<'_> {
    fn parts(&self, row: usize) -> &[usize] {
        self.children.get(&self.tokens.id[row]).map_or(&[], Vec::as_slice)
    }

    fn token(&self, row: usize) -> &str {
        &self.tokens.token[row]
    }

    fn site(&self, row: usize) -> Site {
        Site { file: self.file, line: self.tokens.line1[row], column: self.tokens.col1[row] }
    }

    fn name(&self, row: usize) -> Name {
        self.tokens.text[row].trim_matches(['`', '"', '\'']).into()
    }

    /// The expressions among `rows`, without the punctuation between them.
    fn statements(&self, rows: &[usize], depth: usize) -> Option<Vec<Expr>> {
        let mut statements = Vec::new();
        let mut pending: Vec<usize> = rows.iter().rev().copied().collect();
        while let Some(row) = pending.pop() {
            if self.token(row) == "exprlist" {
                pending.extend(self.parts(row).iter().rev());
            } else if !self.parts(row).is_empty() {
                statements.push(self.expression(row, depth + 1)?);
            }
        }
        Some(statements)
    }

    fn leaf(&self, row: usize) -> Expr {
        let text = self.tokens.text[row].as_str();
        match (self.token(row), text) {
            ("STR_CONST", _) => Expr::Text(self.name(row)),
            ("NUM_CONST", "TRUE" | "FALSE") => Expr::Flag(text == "TRUE"),
            ("NUM_CONST", _) => text.trim_end_matches('L').parse().map_or(Expr::Null, Expr::Number),
            ("NULL_CONST", _) => Expr::Null,
            ("PLACEHOLDER", _) => Expr::Symbol(".".into()),
            _ => Expr::Symbol(self.name(row)),
        }
    }

    fn expression(&self, row: usize, depth: usize) -> Option<Expr> {
        if depth > MAX_NESTING {
            return None;
        }
        let (parts, site) = (self.parts(row), self.site(row));
        let inner = |row| self.expression(row, depth + 1);
        let (first, second) = match *parts {
            [] => return Some(self.leaf(row)),
            [only] => return inner(only),
            [first, second, ..] => (first, second),
        };
        let last = parts[parts.len() - 1];
        let between = parts.get(2..parts.len() - 1).unwrap_or_default();
        Some(match (self.token(first), self.token(second)) {
            ("'('", _) => inner(second)?,
            ("'{'" | "IF" | "WHILE" | "REPEAT", _) => {
                Expr::call(&self.tokens.text[first], self.statements(parts, depth)?, site)
            }
            ("FOR", _) => {
                let head = self.parts(second);
                let (variable, sequence) = (self.leaf(*head.get(1)?), inner(*head.get(3)?)?);
                Expr::call("for", [variable, sequence, inner(last)?], site)
            }
            ("FUNCTION" | "'\\\\'", _) => {
                let parameters = self.arguments(between, depth)?;
                Expr::Function(Rc::new(Function { parameters, body: inner(last)?, site }))
            }
            (_, "NS_GET" | "NS_GET_INT") => {
                Expr::Symbol(format!("{}::{}", self.name(first), self.name(last)).into())
            }
            (_, "'('") => {
                let args = self.arguments(between, depth)?;
                Expr::Call(Rc::new(Call { function: inner(first)?, args, site }))
            }
            (_, "'['" | "LBB") => {
                let mut args = vec![Arg::unnamed(inner(first)?)];
                args.extend(self.arguments(between, depth)?);
                Expr::Call(Rc::new(Call { function: self.leaf(second), args, site }))
            }
            _ if parts.len() == 2 => Expr::call(&self.tokens.text[first], [inner(second)?], site),
            _ => binary(&self.tokens.text[second], inner(first)?, inner(last)?, site),
        })
    }

    fn arguments(&self, rows: &[usize], depth: usize) -> Option<Vec<Arg>> {
        let rows = match rows {
            [rest @ .., last] if matches!(self.token(*last), "')'" | "']'") => rest,
            _ => rows,
        };
        if rows.is_empty() {
            return Some(Vec::new());
        }
        let argument = |rows: &[usize]| {
            let named = |name, value| Arg { name: Some(self.name(name)), value };
            Some(match *rows {
                [] => Arg::unnamed(Expr::Missing),
                [name] if self.token(name) == "SYMBOL_FORMALS" => named(name, Expr::Missing),
                [value] => Arg::unnamed(self.expression(value, depth + 1)?),
                [name, _] => named(name, Expr::Missing),
                [name, .., value] => named(name, self.expression(value, depth + 1)?),
            })
        };
        rows.split(|&row| self.token(row) == "','").map(argument).collect()
    }
}

fn binary(operator: &str, left: Expr, right: Expr, site: Site) -> Expr {
    match operator {
        "=" => Expr::call("<-", [left, right], site),
        "->" => Expr::call("<-", [right, left], site),
        "->>" => Expr::call("<<-", [right, left], site),
        "%>%" | "|>" | "%<>%" | "%$%" | "%T>%" => pipes::rewrite(operator, left, right, site),
        _ => Expr::call(operator, [left, right], site),
    }
}
