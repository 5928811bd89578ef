//! The covariance of coefficients when rows come in clusters.
//!
//! It is the cluster jackknife (CR3) `(G - 1) / G × Σ d d'` over `G` clusters, with `G - 1` degrees of freedom.
//! The plain sandwich is far too small when clusters are few or uneven.
//!
//! Leaving a cluster out moves the coefficients by `d = (B - C)⁻¹ u`, where `B` is the curvature of
//! the loss, `C` the cluster's part of it and `u` its summed gradient. That is exact for least
//! squares, and one Newton step otherwise. The series `Σ (B⁻¹ C)ᵏ B⁻¹ u` gives it for all clusters
//! at once, with a pass over the rows for each term.

use ndarray::azip;

use super::design::{Block, DesignMatrix};
use crate::numeric::cholesky::Cholesky;
use crate::numeric::matrix::{add_cross_product, array, array_mut, matrix, matrix_mut};
use crate::numeric::vector::{add_multiple, dot};
use crate::split::groups::code_limit;
use crate::{Context, Result};

/// The series ends at a term of this share of its sum. Only a cluster that holds nearly all there
/// is to know about some coefficient needs many terms.
const TOLERANCE: f64 = 1e-6;
const MOST_TERMS: usize = 100;

/// A root of the cluster-robust covariance. A row's gradient is its values times each of its
/// `psi` values, the slopes of its loss, which come column by column for a block. `psi_change` turns
/// changes of the rows' scores, laid out alike, into those of their `psi` values.
pub fn jackknife(
    design: &DesignMatrix,
    curvature: &Cholesky,
    clusters: &[u32],
    psi: impl Fn(&Block) -> Vec<f64>,
    psi_change: impl Fn(&Block, &mut [f64]),
) -> Result<Vec<f64>> {
    let width = design.width();
    let context = design.context;
    let (size, n_clusters) = (curvature.side, code_limit(clusters));
    let n_values = size * (3 * n_clusters + n_clusters.min(size));
    context.afford(n_values * size_of::<f64>(), "The table of covariances")?;
    let steps_from = |psi: &dyn Fn(&Block) -> Vec<f64>| -> Result<Vec<f64>> {
        let (mut steps, mut block) = (vec![0.0; size * n_clusters], Block::default());
        for start in (0..design.n_rows()).step_by(design.block_rows()) {
            context.check()?;
            design.read(start, &mut block);
            let psi = psi(&block);
            let (psi, x) = (array(&psi, block.n_rows), array(&block.values, block.n_rows));
            for (j, mut sums) in array_mut(&mut steps, size).outer_iter_mut().enumerate() {
                let (psi, x) = (psi.column(j / width), x.column(j % width));
                azip!((psi in psi, x in x, &g in &clusters[block.rows()]) sums[g as usize] += psi * x);
            }
        }
        curvature.solve(&mut steps, context).map(|()| steps)
    };
    let mut term = steps_from(&psi)?;
    let mut moves = term.clone();
    for _ in 1..MOST_TERMS {
        term = steps_from(&|block| {
            let mut scores = vec![0.0; size / width * block.n_rows];
            let (mut table, x) =
                (array_mut(&mut scores, block.n_rows), array(&block.values, block.n_rows));
            for (j, steps) in array(&term, size).outer_iter().enumerate() {
                let (scores, x) = (table.column_mut(j / width), x.column(j % width));
                azip!((score in scores, x in x, &g in &clusters[block.rows()]) *score += steps[g as usize] * x);
            }
            psi_change(block, &mut scores);
            scores
        })?;
        add_multiple(&mut moves, 1.0, &term);
        if dot(&term, &term) <= TOLERANCE.powi(2) * dot(&moves, &moves) {
            break;
        }
    }
    if n_clusters > size {
        moves = square_root_of_products(&moves, size, context)?;
    }
    let adjustment = (1.0 - 1.0 / n_clusters as f64).sqrt();
    Ok(moves.into_iter().map(|value| value * adjustment).collect())
}

/// A square `L` with `L L' = U U'`, for the `size` rows of `U`.
fn square_root_of_products(vectors: &[f64], size: usize, context: &Context) -> Result<Vec<f64>> {
    let mut products = vec![0.0; size * size];
    if dot(vectors, vectors) == 0.0 {
        return Ok(products);
    }
    for batch in vectors.chunks(256 * size) {
        context.check()?;
        let by_cluster = matrix(batch, size).transpose();
        add_cross_product(matrix_mut(&mut products, size), by_cluster, by_cluster);
    }
    Ok(Cholesky::damped(matrix(&products, size), context)?.values)
}
