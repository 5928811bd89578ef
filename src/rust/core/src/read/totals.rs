//! The two signs of a row that sums up the others: its label, and its numbers.

use rustc_hash::FxHashSet;

use super::cells::Row;
use crate::data::text::fold_label;

const TOTALS: &str =
    "total totals totale totales totalgeneral sum summe gesamt ergebnis somme suma totaal";
const TOTAL_PREFIXES: [&str; 6] = ["", "grand", "sub", "zwischen", "gesamt", "ins"];
const AVERAGES: &str =
    "average avg mean median mittelwert durchschnitt moyenne promedio gemiddelde";
/// How many rows at the end may be summaries.
const LAST_ROWS: usize = 3;
/// How near a rounded total is to the sum, and how many terms make that more than chance.
const TOLERANCE: f64 = 1e-3;
const FEWEST_TERMS: usize = 4;

fn parts_words(mark: char) -> bool {
    !mark.is_alphanumeric() && mark != '_'
}

fn is_total(text: &str) -> bool {
    let word = fold_label(text).replace(parts_words, "");
    let mut stems = TOTAL_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    stems.any(|stem| TOTALS.split(' ').any(|total| total == stem))
}

/// "Mean of 2024", or "Grand total (net)".
fn starts_as_summary(text: &str) -> bool {
    let words = Vec::from_iter(text.split(parts_words).take(2));
    let is_average = AVERAGES.split(' ').any(|word| word.eq_ignore_ascii_case(words[0]));
    is_average || is_total(words[0]) || is_total(&words.concat())
}

fn last<T>(rows: &[T]) -> &[T] {
    &rows[rows.len().saturating_sub(LAST_ROWS)..]
}

/// A word that a column uses often, or a closing one that it uses twice, is one of its labels.
pub fn labelled(rows: &[&Row]) -> FxHashSet<u32> {
    let mut found = FxHashSet::default();
    for column in 0..rows.first().map_or(0, |row| row.cells.len()) {
        let texts = || rows.iter().map(|row| row.cells[column].text);
        let mut words =
            FxHashSet::from_iter(texts().filter(|it| it.starts_with(char::is_alphabetic)));
        words.retain(|word| is_total(word));
        if 3 * texts().filter(|text| words.contains(text)).count() > rows.len() {
            words.clear();
        }
        let closing = last(rows).iter().map(|row| row.cells[column].text);
        let is_once = |word: &&str| texts().filter(|text| text == word).count() == 1;
        words.extend(
            closing.filter(|text| rows.len() > 2 && starts_as_summary(text)).filter(is_once),
        );
        let saying = rows.iter().filter(|row| words.contains(row.cells[column].text));
        found.extend(saying.map(|row| row.number));
    }
    found
}

/// Those of the first and last rows in which a number is the sum of the rows not `labelled`.
pub fn adding_up(rows: &[&Row], labelled: &FxHashSet<u32>) -> FxHashSet<u32> {
    let is_sum = |row: &Row, column: usize, mark: usize| {
        let total = row.cells[column].number()[mark];
        let others =
            rows.iter().filter(|it| it.number != row.number && !labelled.contains(&it.number));
        let terms = others.map(|other| other.cells[column].number()[mark]);
        let add = |(sum, count): (f64, usize), term: f64| {
            (term > 0.0 && sum <= total * (1.0 + TOLERANCE)).then_some((sum + term, count + 1))
        };
        let is_near = |(sum, count): (f64, usize)| {
            count >= FEWEST_TERMS && (sum / total - 1.0).abs() < TOLERANCE
        };
        total > 0.0
            && terms.filter(|term| term.abs() > 0.0).try_fold((0.0, 0), add).is_some_and(is_near)
    };
    let adds_up =
        |row: &&&Row| (0..row.cells.len()).any(|at| is_sum(row, at, 0) || is_sum(row, at, 1));
    rows.first().into_iter().chain(last(rows)).filter(adds_up).map(|row| row.number).collect()
}
