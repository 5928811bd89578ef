//! Where the table lies in a file: its separator, its header, and which rows are data.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::cells::Row;
use super::totals::{adding_up, labelled};
use crate::data::text::is_digits;
use crate::wording;
use crate::{Result, fail};

/// The rows that show a file's separator and header.
const TOP_ROWS: usize = 200;
const MOST_CELLS_PER_BYTE: usize = 100;

/// A sheet of one column beside a wider one holds notes.
pub fn hold_tables(sheet_widths: &[usize]) -> Vec<bool> {
    let least = sheet_widths.iter().max().map_or(0, |&widest| widest.min(2));
    sheet_widths.iter().map(|&width| width >= least).collect()
}

/// Refuses a few very long rows among many short ones, which would fill the memory with empty cells.
pub fn check_widths(widths: &[usize], n_bytes: usize) -> Result<()> {
    let widest = widths.iter().zip(1..widths.len() + 1).rev().max_by_key(|it| it.0);
    let Some((width, row)) = widest else { fail!(BadInput, "The file is empty.") };
    if width * widths.len() > MOST_CELLS_PER_BYTE * n_bytes {
        fail!(BadInput, "The file is no table: row {row} has {} cells.", wording::count(*width));
    }
    Ok(())
}

/// Those that give most rows the same number of cells, from the rows' widths under each.
pub fn separators(text: &str, widths: &[(char, Vec<usize>)]) -> Vec<char> {
    let lines = text.split(['\r', '\n']).filter(|line| !line.is_empty());
    let lines = Vec::from_iter(lines.take(TOP_ROWS));
    let is_number = |line: &&str| line.trim_start_matches('-').splitn(2, ',').all(is_digits);
    // Beneath a single name, a number's comma is its decimal mark.
    if lines.len() > 1 && !lines[0].contains(',') && lines[1..].iter().all(is_number) {
        return vec![';'];
    }
    let agreeing = |widths: &[usize]| {
        let count = |&width: &usize| widths.iter().filter(|&&other| other == width).count();
        widths.iter().filter(|&&width| width > 1).map(count).max()
    };
    // Spaces also part words, so they count only if nothing else does, and are never sure.
    let (spaces, marks): (Vec<_>, Vec<_>) = widths.iter().partition(|it| it.0 == ' ');
    let splits_most =
        |widths: &[usize]| 2 * widths.iter().filter(|&&n| n > 1).count() > widths.len();
    match marks.iter().filter_map(|it| agreeing(&it.1)).max() {
        None if spaces.iter().any(|it| splits_most(&it.1)) => vec![',', ' '],
        None => vec![','],
        most => marks.iter().filter(|it| agreeing(&it.1) == most).map(|it| it.0).collect(),
    }
}

/// The row of names, or two that may be; 0 stands for none. A title fills few of the table's
/// columns. The header fills them all, though the first may go unnamed, and holds no values.
pub fn header_rows(rows: &[Row]) -> Result<Vec<u32>> {
    let top = Vec::from_iter(rows.iter().filter(|row| row.n_filled > 0).take(TOP_ROWS));
    let Some(start) = top.first() else { fail!(BadInput, "The file is empty.") };
    let uses = |column| top.iter().filter(|row| row.fills(column)).count();
    let most = (0..start.cells.len()).map(uses).max().unwrap_or(0);
    let used = Vec::from_iter((0..start.cells.len()).filter(|&column| 4 * uses(column) >= most));
    let is_full = |row: &&Row| used[usize::from(used.len() > 1)..].iter().all(|&at| row.fills(at));
    let is_broad = |row: &&Row| 2 * used.iter().filter(|&&at| row.fills(at)).count() > used.len();
    let heads_values = |&at: &usize| top.get(at + 1).is_some_and(|row| row.has_values());
    let follows_gap = |at: usize| top[at].number > top[at - 1].number + 1;

    let first = top.iter().position(|row| is_full(row) || is_broad(row)).unwrap_or(0);
    let after_gap = (1..top.len()).find(|&at| follows_gap(at) && is_full(&top[at]));
    let rivals = [top.iter().position(is_full), after_gap.filter(heads_values)];
    let is_rival =
        |&at: &usize| at > first && !top[at].has_values() && top[at].texts().ne(top[first].texts());
    let Some(rival) = rivals.into_iter().flatten().find(is_rival) else {
        let number = top[first].number;
        return Ok(if top[first].has_values() { vec![number, 0] } else { vec![number] });
    };
    // Sparse rows that an empty row or their length sets apart from a full one are a title.
    let is_title = ((first + 1..=rival).any(follows_gap) || top[first].width < top[rival].width)
        && top[first..rival].iter().all(|row| row.n_filled < top[rival].n_filled)
        && heads_values(&rival);
    Ok(if is_title { vec![top[rival].number] } else { vec![top[first].number, top[rival].number] })
}

/// R words the `reason`. A possible note or total, and a long or short row, become questions.
#[derive(Serialize)]
struct LeftOut {
    reason: &'static str,
    rows: Vec<u32>,
}

/// Rows and columns count from one.
#[derive(Serialize)]
pub struct Layout<'a> {
    rows: Vec<u32>,
    columns: Vec<u32>,
    names: Vec<&'a str>,
    left_out: Vec<LeftOut>,
}

/// The rows that still count as data.
struct Body<'r, 'a> {
    rows: Vec<&'r Row<'a>>,
    keep: &'r FxHashSet<u32>,
    left_out: Vec<LeftOut>,
}

impl Body<'_, '_> {
    fn leave_out(&mut self, reason: &'static str, applies: impl Fn(&Row) -> bool) {
        let can_keep = !matches!(reason, "title" | "long");
        let goes = |row: &&Row| applies(row) && !(can_keep && self.keep.contains(&row.number));
        let (gone, rest): (Vec<&Row>, _) = self.rows.iter().copied().partition(goes);
        self.rows = rest;
        if !gone.is_empty() {
            self.left_out.push(LeftOut { reason, rows: gone.iter().map(|it| it.number).collect() });
        }
    }

    /// The last rows, if each has a single cell of words in a wider table.
    fn leave_out_notes(&mut self) {
        let Some(at) = self.rows.iter().rposition(|row| row.n_filled > 1) else { return };
        let end = self.rows[at];
        let next = self.rows[at..].iter().zip(end.number..).find(|(row, next)| row.number > *next);
        let gap = next.map_or(u32::MAX, |(_, empty)| empty);
        let is_last = |row: &Row| row.number > end.number;
        let is_apart = |row: &Row| row.number > gap || row.width < end.width;
        let is_prose = |text: &str| {
            text.starts_with('#')
                || text.chars().skip_while(|it| !it.is_alphabetic()).any(|it| it == ' ')
        };
        let is_words = |row: &Row| row.texts().any(is_prose) && !row.has_values();
        self.leave_out("note", |row| is_last(row) && is_apart(row) && is_words(row));
        self.leave_out("possible_note", |row| is_last(row) && (is_apart(row) || is_words(row)));
    }

    /// A row is certainly totals if it says so and adds up, and possibly if it does either.
    fn leave_out_totals(&mut self) {
        let labelled = labelled(&self.rows);
        let adding = adding_up(&self.rows, &labelled);
        let signs = |row: &Row| [&labelled, &adding].map(|rows| rows.contains(&row.number));
        self.leave_out("totals", |row| signs(row) == [true; 2]);
        self.leave_out("possible_totals", |row| signs(row).contains(&true));
    }

    /// `write.table()` gives the row names no cell in the header. Between commas, the extra cell
    /// could as well come from a decimal comma, unless it counts the rows.
    fn has_row_names(&self, header: &Row, has_commas: bool) -> bool {
        let mut seen = FxHashSet::default();
        self.rows.iter().zip(1..).all(|(row, count)| {
            let name = row.cells[0].text;
            (row.width == header.width + 1 && row.fills(header.width))
                && (seen.insert(name) && (!has_commas || name.parse() == Ok(count)))
        })
    }
}

/// The table beneath row `header`, without the rows to `drop` and with those to `keep`.
pub fn layout<'a>(
    all: &[Row<'a>],
    header: u32,
    has_commas: bool,
    [drop, keep]: &[FxHashSet<u32>; 2],
) -> Result<Layout<'a>> {
    let rows = all.iter().filter(|row| row.n_filled > 0 && row.number != header).collect();
    let mut body = Body { rows, keep, left_out: Vec::new() };
    body.leave_out("title", |row| row.number < header);
    if body.rows.is_empty() {
        fail!(BadInput, "The file has no rows of data beneath row {header}.");
    }
    let is_absent =
        |number: &&u32| body.rows.binary_search_by_key(*number, |it| it.number).is_err();
    if let Some(stray) = drop.iter().filter(is_absent).min() {
        fail!(BadInput, "`drop_rows` names row {stray}, where there is no data.");
    }
    let header = header.checked_sub(1).map(|at| &all[at as usize]);
    let mut names = header.map_or(vec![""; all[0].cells.len()], |row| row.texts().collect());
    let is_shifted = header.is_some_and(|header| body.has_row_names(header, has_commas));
    names.rotate_right(usize::from(is_shifted));

    body.leave_out("asked", |row| drop.contains(&row.number));
    // Files that were joined repeat their header, and perhaps their byte order mark.
    let repeats = |(text, name): (&str, &&str)| {
        name.is_empty() || text.trim_start_matches('\u{feff}') == *name
    };
    let is_named = names.iter().any(|name| !name.is_empty());
    body.leave_out("repeated_header", |row| is_named && row.texts().zip(&names).all(repeats));
    let is_rule = |text: &str| text.trim_matches(['-', '=', '_']).is_empty();
    body.leave_out("dashes", |row| names.len() > 1 && row.texts().all(is_rule));
    body.leave_out_notes();
    body.leave_out_totals();
    if let Some(model) = header.or(body.rows.first().copied()) {
        let width = model.width + usize::from(is_shifted);
        let last_filled = (0..names.len()).rfind(|&column| model.fills(column));
        body.leave_out("long", |row| (width..names.len()).any(|column| row.fills(column)));
        body.leave_out("short", |row| last_filled.is_some_and(|last| row.width <= last));
    }

    let is_used = |&at: &usize| !names[at].is_empty() || body.rows.iter().any(|row| row.fills(at));
    let used = (0..names.len()).filter(is_used).map(|at| (at as u32 + 1, names[at]));
    let (columns, names) = used.unzip();
    let rows = body.rows.iter().map(|row| row.number).collect();
    Ok(Layout { rows, columns, names, left_out: body.left_out })
}
