//! Array code as NumPy's users write it: a stencil on slices, windows, broadcasting, and sums along axes.

use driver::{Checksum, Random, rounds};
use ndarray::{Array2, Axis, Zip, s};

const SIDE: usize = 130;

fn diffuse(from: &Array2<f64>, to: &mut Array2<f64>) {
    Zip::from(to.slice_mut(s![1..-1, 1..-1]))
        .and(from.slice(s![..-2, 1..-1]))
        .and(from.slice(s![2.., 1..-1]))
        .and(from.slice(s![1..-1, ..-2]))
        .and(from.slice(s![1..-1, 2..]))
        .for_each(|cell, &up, &down, &left, &right| *cell = 0.25 * (up + down + left + right));
}

fn main() {
    let mut random = Random::default();
    let mut checksum = Checksum::default();
    let start = Array2::from_shape_simple_fn((SIDE, SIDE), || random.real());
    for round in 0..rounds() {
        let mut grid = &start * (round + 1) as f64;
        let mut next = grid.clone();
        for _ in 0..20 {
            diffuse(&grid, &mut next);
            std::mem::swap(&mut grid, &mut next);
        }
        let edges = Zip::from(grid.windows((3, 3))).map_collect(|w| w[[0, 1]] + w[[1, 0]] - w[[1, 2]] - w[[2, 1]]);
        let mut centred = &edges - &edges.mean_axis(Axis(0)).unwrap();
        centred.scaled_add(0.5, &edges.t());
        centred.accumulate_axis_inplace(Axis(1), |&before, cell| *cell += before);
        centred.accumulate_axis_inplace(Axis(0), |&before, cell| *cell += before);
        checksum.mix_real(centred.dot(&centred.var_axis(Axis(0), 0.0)).sum());
    }
    checksum.print();
}
