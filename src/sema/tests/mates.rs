//! Solves each mate's equations from random drawings, and judges the pose by formulas of its own.

use nalgebra::{DMatrix, DVector, Isometry3, Point3, UnitQuaternion, Vector3, Vector6};

use super::model;
use crate::math::Expr;
use crate::model::{ConstraintKind, Model, Symbol};

type Vector = Vector3<f64>;

/// A feature's origin, in millimetres, and its axis.
#[derive(Clone, Copy)]
struct Seat {
    at: Vector,
    axis: Vector,
}

impl Seat {
    fn off_axis(self, point: Vector) -> f64 {
        (point - self.at).cross(&self.axis).norm()
    }

    fn height(self, point: Vector) -> f64 {
        (point - self.at).dot(&self.axis)
    }

    /// For the fixed cone: its surface line passes through (15, 0) and (0, 40) of a half-plane through the axis.
    fn off_cone(self, point: Vector) -> f64 {
        (self.off_axis(point) / 15.0 + self.height(point) / 40.0 - 1.0) / (1.0 / 15f64).hypot(1.0 / 40.0)
    }

    fn tilt(self, other: Self) -> f64 {
        self.axis.cross(&other.axis).norm()
    }

    fn skew(self, other: Self) -> f64 {
        (other.at - self.at).dot(&self.axis.cross(&other.axis).normalize()).abs()
    }

    /// The heights over this plane of the moving cone's apex, and of the lowest point of its base circle.
    fn under_cone(self, cone: Self) -> [f64; 2] {
        [self.height(cone.at + 40.0 * cone.axis), self.height(cone.at) - 6.0 * self.tilt(cone)]
    }
}

/// How far the fixed and the moving feature are from their relation.
type Miss = fn(Seat, Seat) -> f64;

/// The fixed feature has radius 15, the moving one 6. A relation that ends in `||` is drawn nearly parallel.
const MATES: &[(&str, &str, &str, &str, usize, Miss)] = &[
    ("point", "point", "coincident", "COI_POI_POI", 3, |f, m| (f.at - m.at).norm()),
    ("point", "point", "distance == 4", "DIS_POI_POI", 1, |f, m| (f.at - m.at).norm() - 4.0),
    ("point", "point", "distance == 0", "DIS_POI_POI", 3, |f, m| (f.at - m.at).norm()),
    ("line", "point", "coincident", "COI_POI_LIN", 2, |f, m| f.off_axis(m.at)),
    ("line", "point", "distance == 4", "DIS_POI_LIN", 1, |f, m| f.off_axis(m.at) - 4.0),
    ("plane", "point", "coincident", "coincident", 1, |f, m| f.height(m.at)),
    ("plane", "point", "distance == 4 { flip: true }", "distance", 1, |f, m| f.height(m.at) + 4.0),
    ("sphere", "point", "coincident", "COI_POI_SPH", 1, |f, m| (f.at - m.at).norm() - 15.0),
    ("sphere", "point", "distance == 4", "DIS_POI_SPH", 1, |f, m| (f.at - m.at).norm() - 19.0),
    ("sphere", "point", "distance == 4 { inside: true }", "DIS_POI_SPH", 1, |f, m| (f.at - m.at).norm() - 11.0),
    ("cylinder", "point", "coincident", "COI_POI_CYL", 1, |f, m| f.off_axis(m.at) - 15.0),
    ("cylinder", "point", "distance == 4", "DIS_POI_CYL", 1, |f, m| f.off_axis(m.at) - 19.0),
    ("cone", "point", "coincident", "COI_POI_CON", 1, |f, m| f.off_cone(m.at)),
    ("sphere", "sphere", "tangent", "TAN_SPH_SPH", 1, |f, m| (f.at - m.at).norm() - 21.0),
    ("sphere", "sphere", "distance == 4", "DIS_SPH_SPH", 1, |f, m| (f.at - m.at).norm() - 25.0),
    ("sphere", "sphere", "tangent { inside: true }", "TAN_SPH_SPH", 1, |f, m| (f.at - m.at).norm() - 9.0),
    ("sphere", "sphere", "distance == 9 { inside: true }", "DIS_SPH_SPH", 3, |f, m| (f.at - m.at).norm()),
    ("line", "sphere", "tangent", "TAN_SPH_LIN", 1, |f, m| f.off_axis(m.at) - 6.0),
    ("line", "sphere", "distance == 4", "DIS_SPH_LIN", 1, |f, m| f.off_axis(m.at) - 10.0),
    ("cylinder", "sphere", "tangent", "TAN_SPH_CYL", 1, |f, m| f.off_axis(m.at) - 21.0),
    ("cylinder", "sphere", "distance == 4 { inside: true }", "DIS_SPH_CYL", 1, |f, m| f.off_axis(m.at) - 5.0),
    ("plane", "sphere", "tangent { flip: true }", "TAN_SPH_PLA", 1, |f, m| f.height(m.at) + 6.0),
    ("plane", "sphere", "distance == 4", "DIS_SPH_PLA", 1, |f, m| f.height(m.at) - 10.0),
    ("cone", "sphere", "tangent { inside: true }", "TAN_SPH_CON", 1, |f, m| f.off_cone(m.at) + 6.0),
    ("cone", "sphere", "distance == 4", "DIS_SPH_CON", 1, |f, m| f.off_cone(m.at) - 10.0),
    ("line", "line", "coincident||", "COI_LIN_LIN", 4, |f, m| f.off_axis(m.at) + f.tilt(m)),
    ("cylinder", "line", "coincident||", "COI_LIN_CYL", 3, |f, m| (f.off_axis(m.at) - 15.0).abs() + f.tilt(m)),
    ("line", "line", "distance == 4", "DIS_LIN_LIN", 1, |f, m| f.skew(m) - 4.0),
    ("line", "line", "distance == 0", "DIS_LIN_LIN", 1, |f, m| f.skew(m)),
    ("line", "line", "distance == 4||", "DIS_LIN_LIN", 3, |f, m| (f.off_axis(m.at) - 4.0).abs() + f.tilt(m)),
    ("cylinder", "line", "tangent", "TAN_LIN_CYL", 1, |f, m| f.skew(m) - 15.0),
    ("cylinder", "line", "distance == 4", "DIS_LIN_CYL", 1, |f, m| f.skew(m) - 19.0),
    ("cylinder", "cylinder", "tangent||", "TAN_CYL_CYL", 3, |f, m| (f.off_axis(m.at) - 21.0).abs() + f.tilt(m)),
    ("cylinder", "cylinder", "distance == 4", "DIS_CYL_CYL", 1, |f, m| f.skew(m) - 25.0),
    ("cylinder", "cylinder", "tangent { parallel: true }", "TAN_CYL_CYL", 3, |f, m| {
        (f.off_axis(m.at) - 21.0).abs() + f.tilt(m)
    }),
    ("cylinder", "cylinder", "tangent { inside: true }||", "TAN_CYL_CYL", 3, |f, m| {
        (f.off_axis(m.at) - 9.0).abs() + f.tilt(m)
    }),
    ("plane", "line", "coincident", "COI_LIN_PLA", 2, |f, m| f.height(m.at).abs() + f.axis.dot(&m.axis).abs()),
    ("plane", "line", "distance == 4", "DIS_LIN_PLA", 2, |f, m| (f.height(m.at) - 4.0).hypot(f.axis.dot(&m.axis))),
    ("plane", "cylinder", "tangent", "TAN_PLA_CYL", 2, |f, m| (f.height(m.at) - 6.0).hypot(f.axis.dot(&m.axis))),
    ("plane", "cylinder", "distance == 4", "DIS_PLA_CYL", 2, |f, m| (f.height(m.at) - 10.0).hypot(f.axis.dot(&m.axis))),
    ("plane", "cone", "tangent", "TAN_PLA_CON", 2, |f, m| f.under_cone(m).iter().map(|it| it.abs()).sum()),
    ("plane", "cone", "distance == 4", "DIS_PLA_CON", 2, |f, m| {
        f.under_cone(m).iter().map(|it| (it - 4.0).abs()).sum()
    }),
    ("plane", "cone", "tangent { flip: true }", "TAN_PLA_CON", 2, |f, m| {
        Seat { axis: -f.axis, ..f }.under_cone(m).iter().map(|it| it.abs()).sum()
    }),
    ("plane", "plane", "coincident||", "coincident", 3, |f, m| f.height(m.at).abs() + f.tilt(m)),
    ("plane", "plane", "distance == 4||", "distance", 3, |f, m| (f.height(m.at) - 4.0).abs() + f.tilt(m)),
    ("line", "cylinder", "parallel", "parallel", 2, |f, m| f.tilt(m)),
    ("plane", "line", "parallel", "parallel", 1, |f, m| f.axis.dot(&m.axis)),
    ("plane", "plane", "perpendicular", "perpendicular", 1, |f, m| f.axis.dot(&m.axis)),
    ("plane", "line", "perpendicular", "perpendicular", 2, |f, m| f.tilt(m)),
    ("cylinder", "cone", "concentric||", "concentric", 4, |f, m| f.off_axis(m.at) + f.tilt(m)),
    ("cylinder", "sphere", "concentric", "concentric", 2, |f, m| f.off_axis(m.at)),
    ("line", "line", "angle == 70deg", "angle", 1, |f, m| f.axis.angle(&m.axis).to_degrees() - 70.0),
];

fn declare(kind: &str, radius: f64, seat: Seat) -> String {
    let tuple = |it: Vector| format!("({}, {}, {})", it.x, it.y, it.z);
    let properties = match kind {
        "point" => String::new(),
        "sphere" => format!("radius: {radius}"),
        "cylinder" => format!("radius: {radius}, axis: {}", tuple(seat.axis)),
        "cone" => format!("radius: {radius}, height: 40, axis: {}", tuple(seat.axis)),
        _ => format!("axis: {}", tuple(seat.axis)),
    };
    format!("{kind} f at {} {{ {properties} }}", tuple(seat.at))
}

fn evaluate(model: &Model, expr: Expr, pose: &Isometry3<f64>) -> f64 {
    model.graph.evaluate(expr, |var| match *model.symbol(var) {
        Symbol::Origin(_, i) => pose.translation.vector[i] / 1000.0,
        Symbol::Axis(_, axis, i) => (pose.rotation * Vector::ith(axis, 1.0))[i],
        _ => f64::NAN,
    })
}

/// Newton's method, in millimetres and hundredths of a radian. It gives the pose and the rank there.
fn solve(model: &Model) -> (Isometry3<f64>, usize) {
    let equations = &model.constraints[0].equations;
    let moved = |pose: &Isometry3<f64>, step: Vector6<f64>| {
        Isometry3::new(step.fixed_rows::<3>(0).into(), step.fixed_rows::<3>(3) / 100.0) * pose
    };
    let residuals = |pose: &Isometry3<f64>| {
        DVector::from_iterator(equations.len(), equations.iter().map(|it| 1000.0 * evaluate(model, it.residual, pose)))
    };
    let mut pose = Isometry3::identity();
    for _ in 0..200 {
        let slope = |i| {
            (residuals(&moved(&pose, Vector6::ith(i, 1e-4))) - residuals(&moved(&pose, Vector6::ith(i, -1e-4)))) / 2e-4
        };
        let svd = DMatrix::from_columns(&[0, 1, 2, 3, 4, 5].map(slope)).svd(true, true);
        if residuals(&pose).norm() < 1e-10 {
            return (pose, svd.rank(1e-3));
        }
        let step = svd.solve(&residuals(&pose), 1e-9).unwrap();
        pose = moved(&pose, Vector6::from_column_slice(step.as_slice()) * -(10.0 / step.norm()).min(1.0));
    }
    (pose, 0)
}

#[test]
fn every_mate_reaches_its_relation_and_removes_its_freedoms() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut vector = |size: f64| Vector::from_fn(|_, _| size * (2.0 * random.f64() - 1.0));
    for &(fixed_kind, moving_kind, relation, type_name, freedoms, miss) in MATES {
        for round in 0..6 {
            let turn = UnitQuaternion::new(vector(3.0));
            let fixed = Seat { at: vector(10.0), axis: turn * Vector::z() };
            let axis = if relation.ends_with("||") {
                Vector::z() + vector(0.03)
            } else {
                Vector::new(1.0, 0.0, 0.5) + vector(0.2)
            };
            let sense = if round % 3 == 0 { -1.0 } else { 1.0 };
            let at = fixed.at + turn * (Vector::new(3.0, 24.0, -30.0) + vector(3.0));
            let moving = Seat { at, axis: turn * axis.normalize() * sense };
            let (word, rest) =
                relation.trim_end_matches('|').split_once(' ').unwrap_or((relation.trim_end_matches('|'), ""));
            let pair = if round % 2 == 0 || moving_kind == "plane" { "f, b.f" } else { "b.f, f" };
            let text = format!(
                "{}\nbody b {{ {} }}\nmate {word}({pair}) {rest}",
                declare(fixed_kind, 15.0, fixed),
                declare(moving_kind, 6.0, moving)
            );
            let model = model(&text);
            let (pose, rank) = solve(&model);
            let mate = &model.constraints[0];
            assert!(matches!(&mate.kind, ConstraintKind::Mate { type_name: name, .. } if name == type_name), "{text}");
            assert_eq!((mate.equations.len(), rank), (freedoms, freedoms), "{text}");
            let solved = Seat { at: (pose * Point3::from(moving.at)).coords, axis: pose * moving.axis };
            assert!(miss(fixed, solved).abs() < 1e-7, "{text}\nmisses by {}", miss(fixed, solved));
            assert!(
                mate.equations.iter().filter_map(|it| it.side).all(|side| evaluate(&model, side, &pose) > 0.0),
                "{text}"
            );

            if word == "distance" && !rest.contains('{') {
                let measured = super::model(&format!("{text}\nreport r = distance({pair}) - {}", &rest["== ".len()..]));
                assert!(evaluate(&measured, measured.reports[0].measure, &pose).abs() < 1e-10, "{text}");
            }
        }
    }
}

#[test]
fn a_mate_without_a_value_holds_as_drawn() {
    let features =
        "plane p at (0, 0, 9); sphere s { radius: 20 }; cone k { radius: 30, height: 40 }; line l { axis: (1, 1, 0) }
        body b { sphere s at (1, 2, 3) { radius: 2 }, cylinder c at (0, 0, 7) { radius: 1, axis: x } }";
    for mate in [
        "distance(p, b.s)",
        "distance(p, b.s) { flip: true }",
        "distance(s, b.s)",
        "distance(s, b.s) { inside: true }",
        "distance(k, b.s) { inside: true }",
        "distance(l, b.c)",
        "angle(l, b.c)",
    ] {
        let model = model(&format!("{features}\nmate {mate}"));
        let [equation] = model.constraints[0].equations[..] else { panic!("{mate}") };
        assert!(model.as_drawn(equation.residual).abs() < 1e-15, "{mate}");
    }
}

#[test]
fn planar_things_keep_only_the_rows_that_they_can_break() {
    let features = "line slot { axis: (1, 2, 0), xaxis: (1, 0, 1) }; plane wall { axis: x }; plane floor; line up
        line above at (0, 0, 5) { axis: y }; pin P near (3, 4)
        body b near (9, 1) { line l { axis: (3, 1, 0), angle: 20deg }, cylinder c { radius: 2 }, plane f { axis: x }, point p }";
    for (mate, rows) in [
        ("coincident(P, b.p)", 2),
        ("coincident(P, slot)", 1),
        ("distance(P, b.l) == 2", 1),
        ("coincident(P, floor)", 0),
        ("coincident(slot, b.l)", 2),
        ("tangent(wall, b.c)", 1),
        ("coincident(wall, b.f)", 2),
        ("concentric(up, b.c)", 2),
        ("parallel(up, b.c)", 0),
        ("perpendicular(up, b.l)", 0),
        // Where the lines are parallel, they can be farther apart.
        ("distance(above, b.l) == 5", 1),
        ("distance(P, floor) == 1", 1),
    ] {
        assert_eq!(model(&format!("{features}\nmate {mate}")).constraints[0].equations.len(), rows, "{mate}");
    }
}
