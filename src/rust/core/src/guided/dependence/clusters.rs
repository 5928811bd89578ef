//! Many tight clusters in some of the measurements, and places.
//!
//! The columns in which neighbours differ most are dropped in turn, and pairs of columns are tried
//! too. A few large clusters are kinds of row, which new rows will be of as well.

use rayon::prelude::*;

use super::table::{Candidate, Kind, SCORED_ROWS, Similarity, Table};
use crate::data::frame::{Frame, gather};
use crate::numeric::median::median;
use crate::split::copies::linkage::{self, Edge, Isolation};
use crate::split::copies::points::{Axis, Points, axes, window};
use crate::split::groups::{Grouping, default_block_size, spatial_blocks};
use crate::split::scattered;
use crate::{Context, Result, fail};

const ISOLATION: Isolation = Isolation { odds: 60.0, least: 1.25 };
const SEARCHED_ROWS: usize = 800;
/// With more measurements, only those next to each other are tried as a pair.
const MOST_PAIRED: usize = 8;
const LEAST_COVERAGE: f64 = 0.35;
/// Fewer clusters are kinds of row, and up to `FEWEST_CERTAIN` they may be.
const FEWEST_CLUSTERS: f64 = 7.0;
const FEWEST_CERTAIN: usize = 11;
/// A longer table is clustered in cells of this many rows.
const CELL_ROWS: usize = 5000;
const COORDINATES: [[&str; 2]; 2] =
    [["lon long lng longitude", "lat latitude"], ["easting eastings", "northing northings"]];

struct Clustering {
    labels: Vec<u32>,
    /// The usual longest edge within a cluster.
    reach: f64,
}

/// `None` unless many of the points are in many isolated clusters. Clusters that touch each other
/// are not isolated, so all points within the usual reach are then joined as well.
fn clustering(points: &Points, tree: &[Edge]) -> Option<Clustering> {
    let (count, clusters) = (points.count(), linkage::isolated(points, tree, ISOLATION));
    let sizes = || clusters.iter().map(|cluster| cluster.members.len() as f64);
    let covered: f64 = sizes().sum();
    let effective = covered * covered / sizes().map(|size| size * size).sum::<f64>();
    if covered < LEAST_COVERAGE * count as f64 || effective < FEWEST_CLUSTERS {
        return None;
    }
    let longest = clusters.iter().flat_map(|it| it.members.iter().map(|_| it.longest_edge));
    let reach = median(&longest.collect::<Vec<_>>());
    let mut labels = linkage::labels(count, &clusters);
    let short = tree.iter().take_while(|edge| edge.length <= reach);
    let (mut ends, mut links): (Vec<u32>, Vec<u32>) = (labels.clone(), (0..count as u32).collect());
    for (edge, link) in short.zip(count as u32..) {
        ends.extend(edge.ends.map(|end| labels[end]));
        links.extend([link; 2]);
    }
    let mut joined = Grouping::join(&ends, &links);
    joined.of_row.truncate(count);
    if joined.sizes().into_iter().all(|size| 4 * size as usize <= count) {
        labels = joined.expand(&joined.first_rows());
    }
    Some(Clustering { labels, reach })
}

/// The axes along which the tree's edges are shortest, less a quarter of them.
fn tighter<'a>(axes: &[Axis<'a>], points: &Points, tree: &[Edge]) -> Vec<Axis<'a>> {
    let length = |along: &Vec<f32>| -> f32 {
        tree.iter().map(|edge| (along[edge.ends[0]] - along[edge.ends[1]]).abs()).sum()
    };
    let lengths: Vec<f32> = points.coordinates.iter().map(length).collect();
    let mut order: Vec<u32> = (0..axes.len() as u32).collect();
    order.sort_by(|&a, &b| lengths[a as usize].total_cmp(&lengths[b as usize]));
    order.truncate(axes.len() * 3 / 4);
    order.sort_unstable();
    gather(axes, &order)
}

/// The clusters in `axes`, and then in ever fewer of them.
fn search(table: &Table, mut axes: Vec<Axis>, rows: &[u32]) -> Vec<(Similarity, Candidate)> {
    let mut found = Vec::new();
    while axes.len() >= 2 {
        let points = Points::new(&axes, rows);
        let tree = linkage::spanning_tree(&points);
        if let Some(Clustering { labels, reach }) = clustering(&points, &tree) {
            let similarity =
                table.similarity(labels.iter().map(|&it| it.into()).zip(rows.iter().copied()));
            let kind = if axes.len() == 2 { Kind::Places } else { Kind::Clusters };
            let names = axes.iter().map(|axis| axis.name.into()).collect();
            let mut candidate = Candidate::new(kind, names, rows.to_vec(), labels);
            candidate.n_units = similarity.n_units;
            candidate.could_be_category = similarity.n_units < FEWEST_CERTAIN;
            candidate.reach = Some(2.0 * reach * axes[0].scale.max(axes[1].scale));
            found.push((similarity, candidate));
        }
        axes = tighter(&axes, &points, &tree);
    }
    found
}

/// The clustering within which the target is most evidently alike.
pub fn tightest(table: &Table, context: &Context) -> Result<Option<Candidate>> {
    let axes = axes(table.columns.iter().copied());
    if axes.len() < 2 {
        return Ok(None);
    }
    let spread: Vec<u32> = table.spread(SEARCHED_ROWS).collect();
    let mut spaces = vec![axes.clone()];
    for second in (1..axes.len()).filter(|_| axes.len() > 2) {
        let firsts = if axes.len() > MOST_PAIRED { second - 1..second } else { 0..second };
        spaces.extend(firsts.map(|first| vec![axes[first], axes[second]]));
    }
    let run = |space: Vec<Axis>| {
        context.check()?;
        let mut found = search(table, space.clone(), &spread);
        // Small clusters of a long table show only among rows that lie close together.
        if found.is_empty() && table.rows.len() > 2 * SEARCHED_ROWS {
            let is_known = |row| !table.data.target.is_missing(row as usize);
            let rows = window(&space, spread[spread.len() / 2], SEARCHED_ROWS, is_known);
            found = search(table, space, &rows);
        }
        Ok(found)
    };
    let found: Vec<Vec<_>> = spaces.into_par_iter().map(run).collect::<Result<_>>()?;
    let evident = found.into_iter().flatten().filter(|(similarity, _)| {
        similarity.is_evident() && similarity.n_units as f64 >= FEWEST_CLUSTERS
    });
    Ok(evident.max_by(|a, b| a.0.z.total_cmp(&b.0.z)).map(|best| best.1))
}

/// Blocks of space. Evenly spread places are like any two measurements, so only names show them.
pub fn named_places(table: &Table) -> Option<Candidate> {
    let find = |words: &str| {
        table.columns.iter().find_map(|column| {
            let name = column.name.to_lowercase();
            let mut parts = name.split(|letter: char| !letter.is_alphabetic());
            let is_named = parts.any(|part| words.split(' ').any(|word| word == part));
            is_named.then_some((&column.name, column.numbers()?))
        })
    };
    let (x, y) = COORDINATES.iter().find_map(|[x, y]| find(x).zip(find(y)))?;
    let rows = table.spread(SCORED_ROWS);
    let rows: Vec<u32> =
        rows.filter(|&row| (x.1[row as usize] + y.1[row as usize]).is_finite()).collect();
    let (across, up) = (gather(x.1, &rows), gather(y.1, &rows));
    let units = spatial_blocks(&across, &up, default_block_size(&across, &up));
    let similarity = table.similarity(units.iter().map(|&it| it.into()).zip(rows.iter().copied()));
    let names = vec![x.0.clone(), y.0.clone()];
    similarity.is_evident().then(|| Candidate::new(Kind::Places, names, rows, units))
}

/// A code from zero for each row, equal within a tight cluster.
pub fn cluster_rows(frame: &Frame, context: &Context) -> Result<Vec<u32>> {
    let axes: Vec<Axis> = frame.columns.iter().filter_map(Axis::of).collect();
    if axes.len() < 2 {
        fail!(BadInput, "`columns` must name at least two numeric columns with many values.");
    }
    let cluster = |points: &Points| clustering(points, &linkage::spanning_tree(points));
    let all: Vec<u32> = (0..frame.n_rows as u32).collect();
    let spread: Vec<u32> = scattered(all.len(), CELL_ROWS).map(|row| row as u32).collect();
    let sample = Points::new(&axes, &spread);
    let codes = match cluster(&sample) {
        Some(found) if spread.len() == all.len() => found.labels,
        // The clusters are large enough for a sample to show them, and a row joins its nearest.
        Some(found) if 4 * Grouping::new(&found.labels).count <= spread.len() => {
            let nearest = |squares: &mut Vec<f32>, &row: &u32| {
                context.check()?;
                sample.squared_distances(&Points::new(&axes, &[row]).get(0), squares);
                let labelled = squares.iter().map(|square| square.to_bits()).zip(&found.labels);
                Ok(labelled.min().map_or(0, |(_, &label)| label))
            };
            all.par_iter().map_init(Vec::new, nearest).collect::<Result<_>>()?
        }
        _ => {
            let alone = |points: &Points| (0..points.count() as u32).collect();
            let label =
                |points: &Points| cluster(points).map_or_else(|| alone(points), |it| it.labels);
            linkage::in_cells(&axes, CELL_ROWS, label, context)?.of_row
        }
    };
    Ok(Grouping::new(&codes).of_row)
}
