use super::super::arithmetic::vector::{Vector, add, cross, dot, norm, scale, sub, unit};
use super::super::swing::{Chain, Cloud, Joint, Reading, Rigid};
use super::*;

fn spot(random: &mut Rng) -> Vector {
    [0; 3].map(|_| signed(random))
}

fn any_frame(random: &mut Rng) -> Rigid {
    let x = unit(spot(random)).unwrap();
    let y = unit(cross(x, spot(random))).unwrap();
    Rigid { origin: spot(random), axes: if random.bool() { [x, y, cross(x, y)] } else { Rigid::IDENTITY.axes } }
}

struct Arm {
    links: Vec<(Rigid, Joint)>,
    last: Rigid,
    points: [Vec<Vector>; 2],
    radii: [f64; 2],
}

impl Arm {
    fn any(random: &mut Rng) -> Self {
        let joint = |random: &mut Rng| if random.u8(..5) == 0 { Joint::Slide(random.usize(..3)) } else { Joint::Turn };
        let links = (0..random.usize(1..6)).map(|_| (any_frame(random), joint(random))).collect();
        let points = [0; 2].map(|_| (0..random.usize(1..14)).map(|_| scale(0.3, spot(random))).collect());
        Self { links, last: any_frame(random), points, radii: [0; 2].map(|_| 0.1 * random.f64()) }
    }

    fn chain(&self, play: [f64; 2]) -> Chain<Box<Cloud>> {
        let clouds = [0, 1].map(|side| Box::new(Cloud::new(&self.points[side], self.radii[side]).unwrap()));
        Chain::new(self.links.clone(), self.last, clouds, play).unwrap()
    }

    /// A point that is given after so many joints, in the first end's frame.
    fn carried(&self, values: &[f64], joints: usize, mut point: Vector) -> Vector {
        for ((fixed, joint), &value) in self.links.iter().zip(values).take(joints).rev() {
            let ([x, y, z], (sin, cos)) = (point, libm::sincos(value));
            point = fixed.place(match *joint {
                Joint::Turn => [x * cos - y * sin, x * sin + y * cos, z],
                Joint::Slide(axis) => add(point, scale(value, Rigid::IDENTITY.axes[axis])),
            });
        }
        point
    }

    fn way(&self, values: &[f64], pivot: usize, local: Vector) -> Vector {
        sub(self.carried(values, pivot, local), self.carried(values, pivot, [0.0; 3]))
    }

    /// The space between the ends along a direction that is fixed after `pivot` joints.
    fn space(&self, values: &[f64], pivot: usize, local: Vector) -> f64 {
        let way = self.way(values, pivot, local);
        let far =
            self.points[1].iter().map(|&point| dot(way, self.carried(values, usize::MAX, self.last.place(point))));
        let near = self.points[0].iter().map(|&point| dot(way, point));
        far.fold(f64::INFINITY, f64::min) - near.fold(f64::NEG_INFINITY, f64::max) - self.radii[0] - self.radii[1]
    }

    fn farthest(&self, values: &[f64]) -> f64 {
        let far = self.points[1].iter().map(|&point| self.carried(values, usize::MAX, self.last.place(point)));
        let chords = far.flat_map(|far| self.points[0].iter().map(move |&near| norm(sub(far, near))));
        chords.fold(0.0, f64::max) + self.radii[0] + self.radii[1]
    }
}

#[test]
fn no_direction_pivot_or_ball_overstates_a_reading_in_any_pose() {
    let (mut random, mut with_balls) = (Rng::with_seed(5), 0);
    let mut record = Record::default();
    for round in 0..6000 {
        let arm = Arm::any(&mut random);
        let reading = [Reading::Gap, Reading::Height(spot(&mut random)), Reading::Nearness][round % 3];
        let (mut chain, count) = (arm.chain([[0.0; 2], [1e-3, 2e-3]][round % 2]).for_reading(reading), arm.links.len());
        for _ in 0..12 {
            chain.add_ball(random.usize(..2), random.usize(..count), signed(&mut random));
        }
        let ranges = Vec::from_iter(
            (0..count).map(|_| Interval::point(4.0 * signed(&mut random)).widen(5.0 * pow(random.f64(), 5))),
        );
        let middle: Vec<f64> = ranges.iter().map(|range| range.mid()).collect();
        let (pivot, local, picture) = (random.usize(..=count), unit(spot(&mut random)).unwrap(), chain.over(&ranges));
        let ball = (random.bool() && !chain.balls().is_empty()).then(|| random.usize(..chain.balls().len()));
        let before = picture.floor();
        let Some(attempt) = picture.attempt(scale(3.0, arm.way(&middle, pivot, local)), pivot, ball) else { continue };
        assert_eq!(picture.floor(), attempt.floor.max(before));
        record.note([before, attempt.floor, picture.reach, picture.loss].into_iter().chain(attempt.losses.concat()));
        with_balls += usize::from(ball.is_some());
        for _ in 0..40 {
            let values =
                Vec::from_iter(ranges.iter().map(|it| it.nearest(it.mid() + it.width() * signed(&mut random))));
            let truth = match reading {
                Reading::Gap => arm.space(&values, pivot, local),
                Reading::Height(up) => arm.space(&values, 0, unit(up).unwrap()),
                Reading::Nearness => -arm.farthest(&values),
            };
            assert!(attempt.floor <= truth, "{reading:?}");
        }
    }
    assert!(with_balls > 1000, "{with_balls}");
    record.assert_is(0x55D3_CB05);
}

#[test]
fn a_narrow_range_loses_only_second_order_and_one_joint_nothing() {
    let mut random = Rng::with_seed(6);
    for _ in 0..300 {
        let mut arm = Arm::any(&mut random);
        arm.points.iter_mut().for_each(|points| points.truncate(1));
        let (count, local) = (arm.links.len(), unit(spot(&mut random)).unwrap());
        let (half, steps, allowed) = if count == 1 { (4.0 * random.f64(), 2000, 2e-5) } else { (1e-3, 1, 2e-4) };
        let (ranges, play) = (vec![Interval::point(0.5).widen(half); count], [0.01 * random.f64(), 0.0]);
        let floor = arm.chain(play).over(&ranges).attempt(local, 0, None).unwrap().floor;
        let pose = |index: usize| {
            let step = |joint: usize| index / (steps + 1usize).pow(joint as u32) % (steps + 1);
            Vec::from_iter((0..count).map(|joint| 0.5 + half * (2.0 * step(joint) as f64 / steps as f64 - 1.0)))
        };
        let least =
            (0..(steps + 1).pow(count as u32)).map(|it| arm.space(&pose(it), 0, local)).fold(f64::INFINITY, f64::min);
        assert!((0.0..allowed).contains(&(least - play[0] - floor)), "{least} {floor}");
    }
}

#[test]
fn the_distance_of_two_points_loses_only_second_order() {
    let mut random = Rng::with_seed(7);
    for _ in 0..300 {
        let mut arm = Arm::any(&mut random);
        arm.points.iter_mut().for_each(|points| points.truncate(1));
        let (count, chain) = (arm.links.len(), arm.chain([0.0; 2]).for_reading(Reading::Nearness));
        let picture = chain.over(&vec![Interval::point(0.5).widen(1e-4); count]);
        let way = sub(picture.ends[1].place(arm.points[1][0]), arm.points[0][0]);
        let corner = |index: usize| Vec::from_iter((0..count).map(|k| 0.5 + [-1e-4, 1e-4][index >> k & 1]));
        let farthest = (0..1 << count).map(|index| arm.farthest(&corner(index))).fold(0.0, f64::max);
        let lost = -picture.attempt(way, random.usize(..=count), None).unwrap().floor - farthest;
        assert!((0.0..1e-5).contains(&lost), "{lost}");
    }
}

#[test]
fn no_overlap_is_deeper_than_that_of_two_balls_on_one_centre() {
    let ball = |radius: f64| Box::new(Cloud::new(&[[0.0; 3]], radius).unwrap());
    let chain = || Chain::new(Vec::new(), Rigid::IDENTITY, [ball(1.0), ball(2.0)], [0.0; 2]).unwrap();
    assert!((-3.0 - 1e-8..-3.0).contains(&chain().over(&[]).floor()));
    assert_eq!(chain().for_reading(Reading::Nearness).over(&[]).floor(), f64::NEG_INFINITY);
}

#[test]
fn a_ball_holds_the_end_and_all_the_balls_beyond_it() {
    let step = Rigid { origin: [3.0, 0.0, 0.0], ..Rigid::IDENTITY };
    let cloud = || Box::new(Cloud::new(&[[0.0; 3]; 5], 0.5).unwrap());
    let links = vec![(step, Joint::Turn), (step, Joint::Turn), (step, Joint::Turn), (step, Joint::Slide(0))];
    let mut chain = Chain::new(links, step, [cloud(), cloud()], [0.0; 2]).unwrap();
    for (side, joint, height) in [(0, 1, 0.0), (0, 0, 4.0), (0, 1, 4.0), (0, 2, f64::NAN), (1, 3, 0.0), (1, 2, 0.0)] {
        chain.add_ball(side, joint, height);
    }
    assert!(chain.balls().iter().map(|it| (it.side(), it.joint(), it.radius())).eq([(0, 0, 5.5), (0, 1, 8.5)]));
    assert_eq!((chain.joints(), chain.reading(), cloud().radius(), cloud().size()), (4, Reading::Gap, 0.5, 8));
    let (picture, x) = (chain.over(&[UNIT; 4]), [1.0, 0.0, 0.0]);
    let are_tried =
        [(2, Some(1)), (1, Some(1)), (4, None), (5, None)].map(|it| picture.attempt(x, it.0, it.1).is_some());
    assert_eq!(are_tried, [true, false, true, false]);
    let of_joints = |count| Chain::new(vec![(step, Joint::Turn); count], step, [cloud(), cloud()], [0.0; 2]);
    assert!(of_joints(64).is_some() && of_joints(65).is_none());
}

/// Points that cannot gain enough to lead are passed over. The one that does lead here starts far behind.
#[test]
fn a_point_that_is_far_from_the_middle_of_its_cloud_is_not_passed_over() {
    let points =
        [&[[-0.9, 0.0, 0.0]; 4][..], &[[0.0, -1.0, 0.0]; 4], &[[1.0, 0.0, 0.0]; 4], &[[0.0, 0.95, 0.0]; 4]].concat();
    let clouds = [&[[0.0; 3]][..], &points].map(|it| Box::new(Cloud::new(it, 0.0).unwrap()));
    let mut chain = Chain::new(vec![(Rigid::IDENTITY, Joint::Turn)], Rigid::IDENTITY, clouds, [0.0; 2]).unwrap();
    let floor = chain.over(&[Interval::new(-1.6, 1.6)]).attempt([1.0, 0.0, 0.0], 0, None).unwrap().floor;
    assert!((-1.0 - 1e-8..=-1.0).contains(&floor), "{floor}");
    chain.add_ball(1, 0, 0.0);
    assert_eq!((chain.balls()[0].side(), chain.balls()[0].radius()), (1, 1.0));
}

/// What a point can gain goes with its distance from the joint, to which its frame and its cloud both add.
#[test]
fn a_point_that_is_far_from_the_joint_is_not_passed_over() {
    for [first, second] in [[4.0, 6.0], [6.0, 4.0]] {
        let points = [[[first, 0.0, 0.0]; 8], [[second, 0.0, 0.0]; 8]].concat();
        let clouds = [&[[0.0; 3]][..], &points].map(|it| Box::new(Cloud::new(it, 0.0).unwrap()));
        let last = Rigid { origin: [5.0, 0.0, 0.0], ..Rigid::IDENTITY };
        let chain = Chain::new(vec![(Rigid::IDENTITY, Joint::Turn)], last, clouds, [0.0; 2]).unwrap();
        let floor = chain.over(&[Interval::new(-3.2, 3.2)]).attempt([1.0, 0.0, 0.0], 0, None).unwrap().floor;
        assert!((-11.0 - 1e-7..=-11.0).contains(&floor), "{floor}");
    }
}

#[test]
fn a_chain_takes_only_rigid_frames_and_finite_points() {
    let cloud = || Box::new(Cloud::new(&[[1.0, 0.0, 0.0], [0.0, 2.0, 0.0]], 0.5).unwrap());
    let chain = |axes: [Vector; 3], play| {
        Chain::new(Vec::new(), Rigid { origin: [9.0, 0.0, 0.0], axes }, [cloud(), cloud()], play)
    };
    let [x, y, z] = Rigid::IDENTITY.axes;
    let floor = |play| chain([x, y, z], play).unwrap().over(&[]).attempt(x, 0, None).unwrap().floor;
    assert!((floor([0.0; 2]) - 7.0).abs() < 1e-7 && floor([0.0, 0.01]) < 7.0 - 0.01 * 11.0);
    for axes in [[x, y, scale(-1.0, z)], [scale(1.001, x), y, z], [x, unit(add(y, scale(1e-9, x))).unwrap(), z]] {
        assert!(chain(axes, [0.0; 2]).is_none());
    }
    assert!(chain([x, y, z], [f64::NAN, 0.0]).is_none());
    assert!(Cloud::new(&[], 0.0).is_none() && Cloud::new(&[x, [f64::NAN; 3]], 0.0).is_none());
    assert!(norm(sub(cloud().support(y), [0.0, 2.0, 0.0])) == 0.0);
}
