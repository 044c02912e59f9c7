//! Chooses the joints to drive where loops leave fewer freedoms than there are joints.
//!
//! It goes by the Jacobian of the loops in the drawn pose. A joint is passive if its column adds to the rank of those
//! before it, and the joints that have a motor come last.

use nalgebra::{DMatrix, DVector, Matrix3, Vector3};

use super::model::{Closure, Hold, Motion, Robot, Role};

/// A column or a direction that adds less than this share to the rest adds nothing.
const DEPENDENT: f64 = 1e-6;
/// With more loops than this, every joint is left to be driven.
const MOST_LOOPS: usize = 200;

/// How the two sides of a closure move apart for each freedom of a joint: the velocity, and the spin.
fn twists(robot: &Robot, closure: &Closure, index: usize) -> Vec<[Vector3<f64>; 2]> {
    let joint = &robot.joints[index];
    // The joint that a link hangs on comes just before it.
    let carries = |link: usize| {
        std::iter::successors(link.checked_sub(1), |&it| robot.joints[it].links[0].checked_sub(1)).any(|it| it == index)
    };
    let [(first, seat), (second, _)] = closure.sides;
    let way = f64::from(carries(first)) - f64::from(carries(second));
    let arm = (robot.links[first].pose * seat).translation.vector - joint.origin;
    let (turn, slide) = (
        |axis: Vector3<f64>| [way * axis.cross(&arm), way * axis],
        |axis: Vector3<f64>| [way * axis, Vector3::zeros()],
    );
    let axes = [Vector3::x(), Vector3::y(), Vector3::z()];
    match joint.motion {
        Motion::Fixed => Vec::new(),
        Motion::Turns => vec![turn(joint.axis)],
        Motion::Slides => vec![slide(joint.axis)],
        Motion::Ball => axes.map(turn).into(),
        Motion::Planar | Motion::Floating => [axes.map(turn), axes.map(slide)].concat(),
    }
}

pub fn choose_drives(robot: &mut Robot) {
    let (loops, count) = (robot.closures.len(), robot.joints.len());
    if !(1..=MOST_LOOPS).contains(&loops) {
        return;
    }
    let followers: Vec<usize> = (0..count).filter(|&it| matches!(robot.joints[it].role, Role::Follows(..))).collect();
    let mut columns: Vec<DMatrix<f64>> = Vec::new();
    let mut spreads = vec![Matrix3::zeros(); loops];
    for joint in 0..count {
        let all: Vec<_> = robot.closures.iter().map(|closure| twists(robot, closure, joint)).collect();
        all.iter()
            .zip(&mut spreads)
            .for_each(|(own, spread)| own.iter().for_each(|[along, _]| *spread += along * along.transpose()));
        columns.push(DMatrix::from_fn(6 * loops + followers.len(), all[0].len(), |row, freedom| {
            match row.checked_sub(6 * loops) {
                None if row % 6 < 3 || matches!(robot.closures[row / 6].hold, Hold::Weld) => {
                    all[row / 6][freedom][row % 6 / 3][row % 3]
                }
                Some(tie) if followers[tie] == joint => 1.0,
                Some(tie) => match &robot.joints[followers[tie]].role {
                    Role::Follows(Some(master), terms) if *master == joint => -terms[1],
                    _ => 0.0,
                },
                None => 0.0,
            }
        }));
    }
    for (closure, spread) in robot.closures.iter_mut().zip(spreads).filter(|it| matches!(it.0.hold, Hold::Point)) {
        let eigen = spread.symmetric_eigen();
        let is_idle = |&k: &usize| eigen.eigenvalues[k] <= DEPENDENT.powi(2) * eigen.eigenvalues.max();
        if let [normal] = (0..3).filter(is_idle).collect::<Vec<_>>()[..] {
            closure.hold = Hold::InPlane(eigen.eigenvectors.column(normal).into());
        }
    }
    let (mut order, mut basis) = ((0..count).rev().collect::<Vec<_>>(), Vec::<DVector<f64>>::new());
    order.sort_by_key(|&index| {
        let joint = &robot.joints[index];
        (!followers.contains(&index), joint.has_value(), joint.is_actuated, joint.range.is_some())
    });
    for index in order {
        for column in columns[index].column_iter() {
            let rest = basis.iter().fold(column.clone_owned(), |rest, known| &rest - known * known.dot(&rest));
            let Some(fresh) = rest.try_normalize(DEPENDENT * column.norm().max(DEPENDENT)) else { continue };
            basis.push(fresh);
            if let role @ Role::Driven = &mut robot.joints[index].role {
                *role = Role::Passive;
            }
        }
    }
}
