//! A shuffle changes a tree's vote only on the rows whose path splits on the shuffled column.

use ndarray::Array2;

use super::prediction::PredictionStrategy;
use super::ranks::RankTable;
use super::tree::{Node, Tree};
use crate::learn::permuted::{ExactSums, PermutedPredictor};
use crate::{Context, Result};

/// With fewer columns most paths split on any one of them, and predicting afresh is quicker.
const FEWEST_COLUMNS: usize = 32;
/// About what remembering a tree's path for a row takes.
const BYTES_PER_PATH: usize = 80;
const MOST_PATHS: usize = 10_000_000;

/// Sends one row at a time down a tree.
struct Router {
    table: RankTable,
    /// For each column of ranks, its raw column.
    sources: Vec<usize>,
}

impl Router {
    /// Each split reads the row that `row_for` gives for its raw column.
    fn leaf(&self, tree: &Tree, mut row_for: impl FnMut(usize) -> usize) -> Node {
        let mut node = tree.node(0);
        while node.is_split() {
            let rank = self.table.rank(tree, row_for(self.sources[node.column()]), node.column());
            node = tree.node(node.left() + usize::from(rank > node.cut()));
        }
        node
    }
}

pub fn permuted<'a>(
    trees: &'a [Tree],
    prediction: &'a PredictionStrategy,
    table: RankTable,
    by_column: &[Vec<usize>],
    context: &'a Context,
) -> Result<Option<PermutedPredictor<'a>>> {
    let ((n_rows, n_columns), n_sums) = (table.ranks.dim(), prediction.n_sums());
    if by_column.len() < FEWEST_COLUMNS || trees.len() * n_rows > MOST_PATHS {
        return Ok(None);
    }
    context
        .afford(BYTES_PER_PATH * trees.len() * n_rows, "Following the rows through the trees")?;
    let mut of_feature = vec![0; n_columns];
    for (column, features) in by_column.iter().enumerate() {
        features.iter().for_each(|&feature| of_feature[feature] = column);
    }
    let sources = (0..n_columns).map(|column| of_feature[table.feature_of(column)]).collect();
    let router = Router { table, sources };
    let vote = move |sums: &mut ExactSums, tree, row: usize, leaf, sign: f64| {
        prediction.vote(tree, leaf, |at, x| sums.add(row * n_sums + at, [sign * x].into_iter()));
    };

    // Paths are numbered tree by tree. Each raw column lists those that split on it.
    let (mut leaves, mut paths_of) = (Vec::new(), vec![Vec::new(); by_column.len()]);
    let mut intact = ExactSums::zeros(n_rows * n_sums);
    for (tree, row) in trees.iter().flat_map(|tree| (0..n_rows).map(move |row| (tree, row))) {
        context.check()?;
        let path = leaves.len() as u32;
        let leaf = router.leaf(tree, |column| {
            if paths_of[column].last() != Some(&path) {
                paths_of[column].push(path);
            }
            row
        });
        vote(&mut intact, tree, row, leaf, 1.0);
        leaves.push(leaf);
    }
    Ok(Some(Box::new(move |column, order| {
        let mut sums = intact.clone();
        for path in paths_of[column].iter().map(|&path| path as usize) {
            context.check()?;
            let (tree, row) = (&trees[path / n_rows], path % n_rows);
            let new =
                router.leaf(tree, |read| if read == column { order[row] as usize } else { row });
            if new != leaves[path] {
                vote(&mut sums, tree, row, leaves[path], -1.0);
                vote(&mut sums, tree, row, new, 1.0);
            }
        }
        let sums =
            Array2::from_shape_vec((n_rows, n_sums), sums.into_values()).expect("whole rows");
        Ok(prediction.predict(sums / trees.len() as f64))
    })))
}
