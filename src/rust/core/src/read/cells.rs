//! A file's cells, and its rows of them.

use serde::Deserialize;

use crate::data::text::{Date, is_season, parse_number};

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    /// The number that a workbook stored, or `NaN`.
    pub stored: f64,
}

impl<'a> Cell<'a> {
    /// A text file has no `numbers`.
    pub fn all(text: &[&'a str], numbers: &[f64]) -> Vec<Self> {
        let stored = numbers.iter().copied().chain(std::iter::repeat(f64::NAN));
        text.iter().zip(stored).map(|(text, stored)| Self { text, stored }).collect()
    }

    /// With a decimal point, and with a decimal comma.
    pub fn number(&self) -> [f64; 2] {
        if self.stored.is_nan() { parse_number(self.text) } else { [self.stored; 2] }
    }

    pub fn is_number(&self) -> bool {
        self.number().iter().any(|value| !value.is_nan())
    }

    pub fn is_date(&self) -> bool {
        Date::parse(self.text).is_some_and(|date| date.seconds().iter().any(|it| !it.is_nan()))
    }

    pub fn is_value(&self) -> bool {
        self.is_number() || self.is_date() && !is_season(self.text)
    }
}

pub struct Row<'a> {
    /// From one, as a spreadsheet shows it.
    pub number: u32,
    /// As many as the widest row has. The file itself has the first `width`.
    pub cells: Vec<Cell<'a>>,
    pub width: usize,
    pub n_filled: usize,
}

/// Matrices that are stored by column, and the number of cells that each row has in the file.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Grid<'a> {
    text: Vec<&'a str>,
    numbers: Vec<f64>,
    widths: Vec<usize>,
}

impl<'a> Row<'a> {
    pub fn all(Grid { text, numbers, widths }: &Grid<'a>) -> Vec<Self> {
        let cells = Cell::all(text, numbers);
        let row = |(at, &width): (usize, &usize)| {
            let cells = Vec::from_iter(cells.iter().skip(at).step_by(widths.len()).copied());
            let n_filled = cells.iter().filter(|cell| !cell.text.is_empty()).count();
            Self { number: at as u32 + 1, cells, width, n_filled }
        };
        widths.iter().enumerate().map(row).collect()
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().map(|cell| cell.text)
    }

    pub fn fills(&self, column: usize) -> bool {
        !self.cells[column].text.is_empty()
    }

    pub fn has_values(&self) -> bool {
        self.cells.iter().any(Cell::is_value)
    }
}
