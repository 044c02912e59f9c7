//! Orders a square set of equations into the smallest blocks that can be solved one after another.

use std::collections::VecDeque;
use std::ops::Deref;

use crate::lower::{Bar, Cause, Role, Row, System};
use crate::math::{Expr, Graph, Node, Tape, Var};
use crate::prove::kernel::{self, Entry, Equations};

pub type Plan = kernel::Plan<Block>;

pub struct Block {
    pub rows: Vec<usize>,
    equations: Equations,
    /// For a point at two distances from known points: `x, y, dx, dy, s`, where it lies at `(x, y) ± √s·(dx, dy)`.
    pub dyad: Option<Tape>,
    /// The same for a point at one distance and on a line, like the tip of a crank or a slider.
    pub on_line: Option<Tape>,
}

impl Deref for Block {
    type Target = Equations;

    fn deref(&self) -> &Equations {
        &self.equations
    }
}

impl Plan {
    /// `rows` come with the numbers by which blocks will name them. `None` if they cannot fix the unknowns.
    pub fn new(system: &System, rows: &[(usize, &Row)], is_unknown: impl Fn(Var) -> bool) -> Option<Self> {
        let of_row = |(_, row): &(usize, &Row)| row.gradient.iter().map(|g| g.0).filter(|&v| is_unknown(v)).collect();
        let uses: Vec<Vec<Var>> = rows.iter().map(of_row).collect();
        let row_of = matching(&uses, system.variables.len())?;
        if system.vars().any(|var| is_unknown(var) && row_of[var.index()].is_none()) {
            return None;
        }
        let mut var_of = vec![Var(0); rows.len()];
        system.vars().for_each(|var| row_of[var.index()].into_iter().for_each(|row| var_of[row] = var));
        let block = |mut members: Vec<usize>| {
            members.sort_unstable();
            let mut unknowns: Vec<Var> = members.iter().map(|&row| var_of[row]).collect();
            unknowns.sort_unstable();
            Block::new(system, &members.iter().map(|&row| rows[row]).collect::<Vec<_>>(), unknowns)
        };
        let needs = |vars: &Vec<Var>| vars.iter().filter_map(|var| row_of[var.index()]).collect();
        let ordered = |uses: &[Vec<Var>]| {
            let blocks = components(&uses.iter().map(needs).collect::<Vec<_>>()).into_iter().map(block).collect();
            Self::ordered(blocks, system.variables.len())
        };
        // A row also reads what only its conditions name, though it has no slope by that.
        let reads = |(_, row): &(usize, &Row)| system.graph.variables(&[system.staged(row.residual, true)]);
        ordered(&uses)
            .or_else(|| ordered(&rows.iter().map(reads).collect::<Vec<_>>()))
            .map(|plan| plan.with_hints(|var| matches!(system.role(var), Role::Stretch)))
    }

    /// The plan that solves the given rows of a system for everything that moves, but `given`.
    pub fn for_pose(system: &System, rows: &[usize], given: &[Var]) -> Option<Self> {
        let rows: Vec<_> = rows.iter().map(|&row| (row, system.planned_row(row, rows))).collect();
        Self::new(system, &rows, |var| system.role(var).moves() && !given.contains(&var))
    }

    /// Marks in `is_needed` every variable that those already marked are worked out from.
    pub fn spread_needs(&self, is_needed: &mut [bool]) {
        for block in self.blocks().iter().rev() {
            if block.unknowns.iter().any(|var| is_needed[var.index()]) {
                block.residuals.inputs().for_each(|var| is_needed[var.index()] = true);
            }
        }
    }
}

impl Block {
    fn new(system: &System, rows: &[(usize, &Row)], unknowns: Vec<Var>) -> Self {
        let (graph, explicit) = (&system.graph, tip_of_link(system, rows, &unknowns));
        let rewritten: Vec<_> = rows.iter().zip(explicit.iter().flatten()).map(|(row, new)| (row.0, new)).collect();
        let rows = if explicit.is_some() { &rewritten[..] } else { rows };
        let (mut entries, mut slopes) = (Vec::new(), Vec::new());
        for (index, (_, row)) in rows.iter().enumerate() {
            for &(var, slope) in &row.gradient {
                entries.push(Entry { row: index, var, column: unknowns.binary_search(&var).ok() });
                slopes.push(system.staged(slope, true));
            }
        }
        let residuals: Vec<Expr> = rows.iter().map(|(_, row)| system.staged(row.residual, true)).collect();
        let dyad = match rows {
            [(_, first), (_, second)] => first.bar.zip(second.bar).and_then(|(a, b)| dyad(graph, [a, b], &unknowns)),
            _ => None,
        };
        let on_line = match rows {
            [(_, a), (_, b)] if dyad.is_none() => on_line(graph, a, b, &unknowns).or(on_line(graph, b, a, &unknowns)),
            _ => None,
        };
        let residuals = Tape::staged(graph, &residuals, |var| unknowns.binary_search(&var).is_ok());
        let equations = Equations { unknowns, residuals, slopes: Tape::new(graph, &slopes), entries };
        Self { rows: rows.iter().map(|&(id, _)| id).collect(), equations, dyad, on_line }
    }
}

/// Which end of a bar is the point whose coordinates are `unknowns`.
fn apex(graph: &Graph, bar: &Bar, unknowns: &[Var]) -> Option<usize> {
    bar.ends.iter().position(|end| end.iter().zip(unknowns).all(|(&entry, &var)| graph.node(entry) == Node::Var(var)))
}

/// The point from which a bar keeps that one at its length.
fn centre(graph: &Graph, bar: &Bar, unknowns: &[Var]) -> Option<[Expr; 2]> {
    let apex = apex(graph, bar, unknowns)?;
    let shift = if apex == 0 { Graph::add } else { Graph::sub };
    Some([0, 1].map(|axis| shift(graph, bar.ends[1 - apex][axis], bar.play[axis])))
}

/// A link's length and the meaning of its angle, where they fix a pin: as rows that give that pin outright.
///
/// Those have the same solution, but not its mirror image. Being linear, they can be enclosed over any range of angles.
fn tip_of_link(system: &System, rows: &[(usize, &Row)], unknowns: &[Var]) -> Option<[Row; 2]> {
    let [(_, a), (_, b)] = rows else { return None };
    let (graph, (length, heading)) = (&system.graph, if a.bar.is_some() { (a, b) } else { (b, a) });
    let (Cause::Link(body), Some(bar), Cause::Defines(angle)) = (length.cause, length.bar, heading.cause) else {
        return None;
    };
    matches!(*system.role(angle), Role::Winding { link, .. } if link == Some(body)).then_some(())?;
    let (pins, from) = (&system.model.bodies[body.0].link.as_ref()?.pins, centre(graph, &bar, unknowns)?);
    let tip = [0, 1].map(|axis| graph.var(unknowns[axis]));
    let is_pin =
        |place: [Expr; 2], pin: usize| place.map(|it| graph.times(system.scale, it)) == system.pins[pins[pin].0.0];
    let other = bar.ends[1 - apex(graph, &bar, unknowns)?];
    let is_forward = (0..2).find(|&first| is_pin(other, first) && is_pin(tip, 1 - first))? == 0;
    let (reach, angle) = (if is_forward { bar.length } else { graph.neg(bar.length) }, graph.var(angle));
    Some([(0, graph.cos(angle)), (1, graph.sin(angle))].map(|(axis, share)| {
        let residual = graph.sub(tip[axis], graph.add(from[axis], graph.mul(reach, share)));
        Row { residual, gradient: system.gradient(residual), bar: None, ..(*length).clone() }
    }))
}

/// Where a circle meets a line.
fn on_line(graph: &Graph, circle: &Row, line: &Row, unknowns: &[Var]) -> Option<Tape> {
    let (bar, from) = (circle.bar?, centre(graph, circle.bar.as_ref()?, unknowns)?);
    let slope = |var: Var| line.gradient.iter().find(|it| it.0 == var).map_or(Expr::ZERO, |it| it.1);
    let [nx, ny] = [slope(unknowns[0]), slope(unknowns[1])];
    graph.variables(&[nx, ny]).iter().all(|var| !unknowns.contains(var)).then_some(())?;
    let at_centre = |var: Var| unknowns.iter().position(|&it| it == var).map_or(graph.var(var), |axis| from[axis]);
    let miss = graph.import(graph, line.residual, &mut Default::default(), at_centre);
    let square = graph.add(graph.square(nx), graph.square(ny));
    let back = graph.div(miss, square);
    let [x, y] = [(0, nx), (1, ny)].map(|(axis, part)| graph.sub(from[axis], graph.mul(back, part)));
    let height = graph.sub(graph.div(graph.square(bar.length), square), graph.square(back));
    Some(Tape::new(graph, &[x, y, graph.neg(ny), nx, height]))
}

/// Where two circles meet.
fn dyad(graph: &Graph, bars: [Bar; 2], unknowns: &[Var]) -> Option<Tape> {
    let (from, to) = (centre(graph, &bars[0], unknowns)?, centre(graph, &bars[1], unknowns)?);
    let [dx, dy] = [0, 1].map(|axis| graph.sub(to[axis], from[axis]));
    let apart = graph.add(graph.square(dx), graph.square(dy));
    let [first, second] = bars.map(|bar| graph.square(bar.length));
    let along = graph.add(graph.constant(0.5), graph.div(graph.times(0.5, graph.sub(first, second)), apart));
    let [x, y] = [(0, dx), (1, dy)].map(|(axis, step)| graph.add(from[axis], graph.mul(along, step)));
    Some(Tape::new(graph, &[x, y, graph.neg(dy), dx, graph.sub(graph.div(first, apart), graph.square(along))]))
}

/// Gives each row a variable of its own, by augmenting paths, and returns the row of each variable.
fn matching(uses: &[Vec<Var>], variables: usize) -> Option<Vec<Option<usize>>> {
    let mut row_of: Vec<Option<usize>> = vec![None; variables];
    let mut var_of: Vec<Option<Var>> = vec![None; uses.len()];
    // For each variable, the search that last reached it and the row that it came from.
    let mut reached = vec![(usize::MAX, 0); variables];
    for root in 0..uses.len() {
        let mut queue = VecDeque::from([root]);
        let mut free = None;
        while free.is_none() {
            let row = queue.pop_front()?;
            for &var in uses[row].iter().rev() {
                if reached[var.index()].0 != root {
                    reached[var.index()] = (root, row);
                    queue.extend(row_of[var.index()]);
                    free = free.or(Some(var).filter(|var| row_of[var.index()].is_none()));
                }
            }
        }
        while let Some(var) = free {
            let row = reached[var.index()].1;
            row_of[var.index()] = Some(row);
            free = var_of[row].replace(var);
        }
    }
    Some(row_of)
}

/// The strongly connected components of a graph, each after those that it points to (Tarjan).
fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = usize::MAX - 1;
    let mut low = vec![UNSEEN; edges.len()];
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for root in 0..edges.len() {
        // Each step of the path holds a node, its depth in `open` and its next edge.
        let mut path = if low[root] == UNSEEN { vec![(root, 0, 0)] } else { Vec::new() };
        while let Some((node, depth, edge)) = path.pop() {
            if low[node] == UNSEEN {
                low[node] = depth;
                open.push(node);
            }
            match edges[node].get(edge) {
                Some(&next) if low[next] == UNSEEN => path.extend([(node, depth, edge), (next, open.len(), 0)]),
                Some(&next) => {
                    low[node] = low[node].min(low[next]);
                    path.push((node, depth, edge + 1));
                }
                None if low[node] == depth => {
                    let members = open.split_off(depth);
                    members.iter().for_each(|&member| low[member] = DONE);
                    found.push(members);
                }
                None => {}
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_after_what_they_need() {
        let mut found = components(&[vec![1], vec![2, 3], vec![1], vec![3], vec![0, 4]]);
        found.iter_mut().for_each(|members| members.sort_unstable());
        assert_eq!(found, [vec![3], vec![1, 2], vec![0], vec![4]]);
    }

    #[test]
    fn matching_undoes_a_greedy_choice() {
        let uses = [vec![Var(0), Var(1)], vec![Var(1), Var(2)], vec![Var(2)]];
        assert_eq!(matching(&uses, 3), Some(vec![Some(0), Some(1), Some(2)]));
        assert_eq!(matching(&[vec![Var(0)], vec![Var(0)]], 2), None);
    }
}
