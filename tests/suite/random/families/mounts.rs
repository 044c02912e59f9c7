//! Bodies that move freely in space: one on a bushing, and a thin rod on a ball joint.

use fastrand::Rng;
use parry3d_f64::math::Vector;

use crate::random::solid::Placing;
use crate::random::trial::{Trial, Unit};
use crate::random::view::View;
use crate::random::{between, direction, spot};

/// There is no formula: the ledger must close, and all views must agree.
pub fn mount(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, local, seat) = (Trial::new(view, 2.0), view.local(), Placing::random(random, 1.0));
    let ([centre, lump, nozzle, rest], [products, pull, force, torque, velocity, spin, along]) =
        ([0; 4].map(|_| 0.2 * spot(random)), [0; 7].map(|_| direction(random)));
    let mut sizes = |typical: f64, unit: Unit| view.amounts(typical * (Vector::ONE + 0.2 * spot(random)), unit);
    let linear =
        format!("stiffness: {}, damping: {}", sizes(60.0, Unit::new("N/m", 0)), sizes(2.0, Unit::new("N*s/m", 0)));
    let angular =
        format!("angular_stiffness: {}, angular_damping: {}", sizes(40.0, Unit::TORSION), sizes(0.5, Unit::DRAG));
    let (hardening, drag) = (view.amount(300.0, Unit::new("N/m^3", -2)), view.amount(0.3, Unit::DRAG));
    let laws = format!("law: {hardening} * dot(deflection, deflection) * deflection, angular_law: {drag} * rate");
    state!(trial, "bushing rubber(seat, block.foot) {{ {linear}, {angular}, rest: {}, {laws} }}", local.spot(rest));
    state!(trial, "frame seat at {} {{ {} }}", seat.place(view), seat.axes(view));

    // The products xy and yz change sign in a mirror.
    let products = 0.03 * Vector::new(view.hand * products.x, products.y, view.hand * products.z);
    let inertia =
        [0.3, 0.35, 0.4, products.x, products.y, products.z].map(|it| view.amount(it, Unit::INERTIA)).join(", ");
    let mass = format!("mass: 2e0 kg, center: {}, inertia: ({inertia})", local.spot(centre));
    let parts = format!(
        "frame foot, point lump at {} {{ mass: 5e-1 kg }}, line nozzle at {}",
        local.spot(lump),
        local.spot(nozzle)
    );
    state!(trial, "body block near {} {{ {}, {mass}, {parts} }}", seat.place(view), seat.axes(view));

    let world = |vector: Vector, unit: Unit| view.amounts(view.turned(vector), unit);
    state!(trial, "gravity {{ acceleration: {} }}", world(pull, Unit::ACCELERATION));
    state!(
        trial,
        "load(block) {{ force: {}, torque: {} }}",
        world(force, Unit::FORCE),
        world(view.hand * torque, Unit::TORQUE)
    );
    state!(trial, "shaft fan {{ inertia: {} }}", view.amount(0.2, Unit::INERTIA));
    let size = format!("diameter: {}, density: {}", view.length(1.0), view.amount(4.0, Unit::DENSITY));
    state!(
        trial,
        "propeller(fan) {{ {size}, torque_coefficient: 2e-2, thrust_coefficient: 2e-1, pushes: block.nozzle }}"
    );
    let start = format!(
        "start(block) {{ velocity: {}, spin: {} }}",
        world(0.3 * velocity, Unit::SPEED),
        world(0.5 * view.hand * spin, Unit::SPIN)
    );
    let early = trial.simulate(
        0.3,
        2.0,
        vec![start, "start(fan) { speed: 10 rad/s }".to_owned(), "tolerance: 1e-7".to_owned()],
    );
    trial.spans(format!("energy_error() {early}"), Unit::TORQUE, [0.0; 2], 1e-4);
    let measures = [
        (view.reach("block.lump", along), Unit::LENGTH),
        ("twist(rubber).y".to_owned(), Unit::ANGLE),
        ("deflection(rubber).z".to_owned(), Unit::LENGTH),
        ("norm(force(rubber))".to_owned(), Unit::FORCE),
    ];
    measures.into_iter().for_each(|(measure, unit)| trial.observe(format!("{measure} {early}"), unit, 1e-4));
    trial.probes = Some(Vec::new());
    Some(trial)
}

/// It has no inertia about its own axis, and nothing turns it that way. It swings down from level.
pub fn thin_pendulum(random: &mut Rng, view: &View) -> Option<Trial> {
    let view = &view.sized_for_forces();
    let (mut trial, placing) = (Trial::new(view, 2.0), Placing::random(random, 0.0));
    let (mass, half, along) = (between(random, 0.5, 3.0), between(random, 0.3, 0.6), random.usize(..3));
    let (own, down) = (Vector::AXES[along], placing.pose().rotation * Vector::AXES[(along + 1) % 3]);
    let inertia = view.amounts((Vector::ONE - own) * mass * half * half / 3.0, Unit::INERTIA);
    let [centre, tip] = [half, 2.0 * half].map(|length| view.local().spot(own * length));
    let contents = format!("mass: {mass} kg, center: {centre}, inertia: {inertia}, point tip at {tip}");
    state!(trial, "body stick near {} {{ {}, {contents} }}", placing.place(view), placing.axes(view));
    state!(trial, "spherical(ground, stick) at {}", placing.place(view));
    state!(trial, "gravity {{ acceleration: {} }}", view.amounts(10.0 * view.turned(down), Unit::ACCELERATION));
    let early = trial.simulate(1.0, 2.0, Vec::new());
    trial.spans(format!("{} {early}", view.reach("stick.tip", down)), Unit::LENGTH, [0.0, 2.0 * half], 1e-5);
    trial.spans(format!("speed(stick.tip) {early}"), Unit::SPEED, [0.0, (60.0 * half).sqrt()], 1e-3);
    Some(trial)
}
