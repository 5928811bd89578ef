//! Symbolic sets of rows: unions of pieces, each the rows that meet all of its cuts (disjunctive
//! normal form).

use std::rc::Rc;

use super::cut::{Basis, Cut, Key, Part, key_of};

/// Past these, a set is known only to differ from other sets.
const MAX_PIECES: usize = 24;
const MAX_CUTS: usize = 48;

type Piece = Vec<Cut>;

/// The default is no rows, which is what a constant or a summary holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rows(Rc<[Piece]>);

fn apart(a: &Piece, b: &Piece) -> bool {
    a.iter().any(|x| b.iter().any(|&y| x.excludes(y)))
}

fn inside(a: &Piece, b: &Piece) -> bool {
    b.iter().all(|cut| a.contains(cut))
}

fn beyond<'a>(a: &'a Piece, b: &'a Piece) -> impl Iterator<Item = Cut> + 'a {
    a.iter().filter(|cut| !b.contains(cut)).copied()
}

/// The union of two pieces, if it is one piece.
fn fused(a: &Piece, b: &Piece) -> Option<Piece> {
    let (only_a, only_b): (Piece, Piece) = (beyond(a, b).collect(), beyond(b, a).collect());
    match (&only_a[..], &only_b[..]) {
        ([], _) => Some(a.clone()),
        (_, []) => Some(b.clone()),
        ([x], [y]) if x.opposite() == *y => Some(beyond(a, &only_a).collect()),
        _ => None,
    }
}

impl Rows {
    fn of(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut kept: Vec<Piece> = Vec::new();
        for mut piece in pieces {
            piece.sort_unstable();
            piece.dedup();
            while let Some((at, union)) =
                kept.iter().enumerate().find_map(|(at, other)| Some((at, fused(&piece, other)?)))
            {
                kept.swap_remove(at);
                piece = union;
            }
            if kept.len() >= MAX_PIECES || piece.len() > MAX_CUTS {
                return Self::source(key_of((&kept, &piece)));
            }
            kept.push(piece);
        }
        kept.sort_unstable();
        Self(kept.into())
    }

    /// Every row of any table: what an index selects from.
    pub fn all() -> Self {
        Self::of([Vec::new()])
    }

    pub fn source(key: Key) -> Self {
        Cut::new(Basis::Source, 0).with(Part::Label(key)).into()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn cuts(&self) -> impl Iterator<Item = Cut> {
        self.0.iter().flatten().copied()
    }

    /// The cuts that `other` lacks.
    pub fn cuts_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Cut> + 'a {
        self.cuts().filter(|&cut| !other.cuts().any(|theirs| theirs == cut))
    }

    /// Replaces each cut, or drops it.
    pub fn map_cuts(&self, change: impl Fn(Cut) -> Option<Cut>) -> Self {
        Self::of(self.0.iter().map(|piece| piece.iter().filter_map(|&cut| change(cut)).collect()))
    }

    /// The rows of a whole loop, from those of the round that takes one row.
    pub fn over_all_rounds(&self) -> Self {
        self.map_cuts(|cut| (!cut.is_one_row()).then_some(cut))
    }

    pub fn or(&self, other: &Self) -> Self {
        Self::of(self.0.iter().chain(other.0.iter()).cloned())
    }

    pub fn and(&self, other: &Self) -> Self {
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        Self::of(pairs.filter(|(a, b)| !apart(a, b)).map(|(a, b)| [&a[..], b].concat()))
    }

    pub fn without(&self, other: &Self) -> Self {
        other.0.iter().fold(self.clone(), |rest, removed| {
            Self::of(rest.0.iter().flat_map(|piece| {
                if apart(piece, removed) {
                    return vec![piece.clone()];
                }
                // One piece for each cut that is the first to fail.
                let cuts: Piece = beyond(removed, piece).collect();
                let failing = |at: usize| [piece, &cuts[..at], &[cuts[at].opposite()]].concat();
                (0..cuts.len()).map(failing).collect()
            }))
        })
    }

    pub fn is_apart_from(&self, other: &Self) -> bool {
        self.0.iter().all(|a| other.0.iter().all(|b| apart(a, b)))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        !self.is_empty() && self.0.iter().all(|a| other.0.iter().any(|b| inside(a, b)))
    }

    /// Whether these rows include some of `other`. That two sets cannot be shown to be apart is
    /// not enough: an index of unknown origin may well be the training rows.
    pub fn reaches(&self, other: &Self) -> bool {
        let meet = |a: &Piece, b: &Piece| {
            let opaque = |cut: Cut| matches!(cut.basis, Basis::Position | Basis::Unknown);
            !apart(a, b)
                && (inside(a, b) || !beyond(a, b).any(opaque) || beyond(b, a).any(Cut::is_random))
        };
        self.0.iter().any(|a| other.0.iter().any(|b| meet(a, b)))
    }
}

impl From<Cut> for Rows {
    fn from(cut: Cut) -> Self {
        Self::of([vec![cut]])
    }
}
