//! Orders of elimination that keep factors sparse: nested dissection along breadth-first levels, and reverse
//! Cuthill–McKee.

use super::buckets::Buckets;

/// A part this small is not worth cutting.
const SMALLEST_CUT: usize = 8;

struct Dissector<'a> {
    neighbours: &'a [Vec<usize>],
    is_placed: Vec<bool>,
    /// The search that last reached each node.
    visits: Vec<usize>,
    searches: usize,
}

impl Dissector<'_> {
    /// The unplaced nodes that `root` reaches, and where each level of them ends.
    fn levels(&mut self, root: usize) -> (Vec<usize>, Vec<usize>) {
        self.searches += 1;
        self.visits[root] = self.searches;
        let (mut nodes, mut ends, mut next) = (vec![root], Vec::new(), 0);
        while next < nodes.len() {
            ends.push(nodes.len());
            for index in std::mem::replace(&mut next, nodes.len())..next {
                for &other in &self.neighbours[nodes[index]] {
                    if !self.is_placed[other]
                        && std::mem::replace(&mut self.visits[other], self.searches) != self.searches
                    {
                        nodes.push(other);
                    }
                }
            }
        }
        (nodes, ends)
    }

    /// The nodes of the part round `root` that are to be eliminated last.
    fn separator(&mut self, root: usize) -> Vec<usize> {
        let (nodes, _) = self.levels(root);
        let (nodes, ends) = self.levels(nodes[nodes.len() - 1]);
        let cost = |level: &&[usize]| (level[1] - level[0]) as f64 / (level[0] * (nodes.len() - level[1])) as f64;
        match ends[..ends.len() - 1].windows(2).min_by(|a, b| cost(a).total_cmp(&cost(b))) {
            Some(level) if nodes.len() > SMALLEST_CUT => nodes[level[0]..level[1]].to_vec(),
            _ => nodes,
        }
    }
}

/// Every node, in the order of elimination.
pub fn dissect(neighbours: &[Vec<usize>]) -> Vec<usize> {
    let count = neighbours.len();
    let mut dissector = Dissector { neighbours, is_placed: vec![false; count], visits: vec![0; count], searches: 0 };
    let (mut order, mut roots): (Vec<usize>, Vec<usize>) = (Vec::with_capacity(count), (0..count).collect());
    while let Some(root) = roots.pop() {
        if !dissector.is_placed[root] {
            for node in dissector.separator(root) {
                dissector.is_placed[node] = true;
                order.push(node);
                roots.extend(&neighbours[node]);
            }
        }
    }
    order.reverse();
    order
}

/// Every row of a matrix, in reverse breadth-first order. Two rows are neighbours if they share a column.
pub fn reverse_cuthill_mckee(rows: usize, columns: usize, pattern: &[(usize, usize)]) -> Vec<usize> {
    let in_row = Buckets::new(rows, pattern.iter().copied());
    let in_column = Buckets::new(columns, pattern.iter().map(|&(row, column)| (column, row)));
    let mut is_visited = vec![false; columns];
    let (mut order, mut is_placed, mut next) = (Vec::with_capacity(rows), vec![false; rows], 0);
    let mut is_new = |row: &usize| !std::mem::replace(&mut is_placed[*row], true);
    for root in 0..rows {
        order.extend(Some(root).filter(&mut is_new));
        while let Some(&row) = order.get(next) {
            for &column in in_row.of(row).iter().filter(|&&column| !std::mem::replace(&mut is_visited[column], true)) {
                order.extend(in_column.of(column).iter().copied().filter(&mut is_new));
            }
            next += 1;
        }
    }
    order.reverse();
    order
}
