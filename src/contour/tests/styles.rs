//! SVG's styles, viewports and clips. Spans have y up, so they are the file's upside down.

use super::*;

const UNIT: &str = "<circle r='1'/>";

#[test]
fn the_cascade_decides_what_shows() {
    let cases = [
        (".a{display:none}", "class='b a'", false),
        (".a{display:none}", "class='ab'", true),
        ("#n{display:inline} .a{display:none}", "id='n' class='a'", true),
        (".a{display:none} /* } */ .a{display:block}", "class='a'", true),
        (".a{display:none}", "class='a' display='inline'", false),
        (".a{display:none}", "class='a' style='display:inline'", true),
        (".a{DISPLAY: None !important}", "class='a' style='display:inline'", false),
        ("@font-face{src:url(a;b)} p, g > [k]{--x:'}';visibility:collapse}", "k='1'", false),
        ("g{visibility:hidden}", "visibility='inherit'", false),
        ("g{visibility:hidden}", "visibility='visible'", true),
        ("g{opacity:0}", "opacity='1'", false),
        ("g{fill:none}", "", false),
        ("g{fill:none}", "stroke='red'", true),
        ("g{fill:none;stroke-width:0px}", "stroke='red'", false),
        (":root{fill:none} [r='1']{fill:red}", "", false),
        ("g{fill:transparent}", "stroke='red' stroke-opacity='0'", false),
        (":hover{display:none} :nth-child(2){font-size:3px}", "", true),
        ("", "systemLanguage='fr, de'", false),
    ];
    for (sheet, attributes, shows) in cases {
        let radius = if shows { 2.0 } else { 1.0 };
        let drawing = svg(&format!("{UNIT}<g><circle r='2' {attributes}/></g><style><![CDATA[{sheet}]]></style>"));
        assert_spans(&drawing, [-radius, -radius, radius, radius]);
    }
}

#[test]
fn css_moves_and_sizes_shapes() {
    let cases = [
        ("transform:translate(3px, 200%)", [3.0, -3.0, 5.0, -2.0]),
        ("transform:rotate(.25turn) scaleX(2)", [-1.0, -4.0, 0.0, 0.0]),
        ("transform:scale(2);transform-origin:2px 1px", [-2.0, -1.0, 2.0, 1.0]),
        ("transform:matrix(1,0,0,1,0,5) skewX(45deg)", [0.0, -6.0, 3.0, -5.0]),
        ("transform:none;width:7px;y:-1px", [0.0, 0.0, 7.0, 1.0]),
    ];
    for (style, wanted) in cases {
        assert_spans(&svg(&format!("<rect width='2' height='1' transform='scale(9)' style='{style}'/>")), wanted);
    }
}

#[test]
fn viewports_place_and_cut_their_content() {
    let symbol = "<symbol id='s' viewBox='-1 -1 2 2'><circle r='1'/></symbol>";
    let cases = [
        (format!("{symbol}<use href='#s' x='1' width='8' height='4'/>"), [3.0, -4.0, 7.0, 0.0]),
        (format!("<svg x='5' width='3' height='3'>{UNIT}</svg>"), [5.0, -1.0, 6.0, 0.0]),
        (format!("<svg x='5' width='3' height='3' overflow='visible'>{UNIT}</svg>"), [4.0, -1.0, 6.0, 1.0]),
        (
            "<svg width='6' height='2' viewBox='0 0 1 1' preserveAspectRatio='xMaxYMin'><rect width='50%' height='1'/></svg>".into(),
            [4.0, -2.0, 5.0, 0.0],
        ),
        (format!("<switch><title/><g requiredExtensions='x'/>{UNIT}<circle r='5'/></switch>"), [-1.0, -1.0, 1.0, 1.0]),
        ("<polyline points='0 0 4 0 4 3'/>".into(), [0.0, -3.0, 4.0, 0.0]),
    ];
    for (content, wanted) in cases {
        assert_spans(&svg(&content), wanted);
    }
}

#[test]
fn old_inkscape_has_90_pixels_to_the_inch() {
    for (attributes, pixels) in [
        ("i:version='0.91 r13725' width='9cm'", 90.0),
        ("i:version='0.48.4' width='744'", 90.0),
        ("i:version='0.92.1' width='9cm'", 96.0),
        ("i:version='1.0' width='9cm'", 96.0),
        ("i:version='0.48' width='1in' viewBox='0 0 50 50'", 50.0),
    ] {
        let drawing = format!("<svg xmlns:i='http://www.inkscape.org/namespaces/inkscape' {attributes}>{UNIT}</svg>");
        assert!((region(&drawing).pieces[0].disc * pixels - 0.0254).abs() < 1e-12, "{attributes}");
    }
}

fn clipped(window: &str, content: &str) -> String {
    svg(&format!("<clipPath id='c'>{window}</clipPath><g clip-path='url(#c)'>{content}</g>"))
}

#[test]
fn a_clip_that_is_flush_or_clear_changes_nothing() {
    let page = "<rect x='-1' y='-1' width='2' height='2' fill='none'/>";
    assert_eq!(region(&clipped(page, UNIT)).pieces.len(), 1);
    assert_spans(&clipped(page, "<rect y='-1' width='5' height='2'/>"), [0.0, -1.0, 1.0, 1.0]);
    assert_spans(&clipped(page, "<circle r='9'/>"), [-1.0, -1.0, 1.0, 1.0]);
    assert_spans(&clipped(page, &format!("{UNIT}<rect x='1' width='5' height='1'/>")), [-1.0, -1.0, 1.0, 1.0]);
    let washer = clipped(
        "<rect y='-9' width='9' height='18'/>",
        "<g fill='none' stroke='red'><circle r='2'/><circle r='1'/></g>",
    );
    assert_eq!(region(&washer).filled, 1);
}

#[test]
fn a_cut_out_at_the_edge_counts_as_a_hole() {
    let holes = |rule: &str, second: &str| {
        let path = format!("<path fill-rule='{rule}' d='M0 0h4v4h-4z {second}'/>");
        region(&clipped("<circle r='99'/>", &path)).filled
    };
    assert_eq!(holes("evenodd", "M3 1h1v1h-1z"), 1);
    assert_eq!(holes("evenodd", "M3.9 3.9h1v1h-1z"), 1);
    assert_eq!(holes("nonzero", "M3 1v1h2v-1z"), 1);
    assert_eq!(holes("nonzero", "M3 1h2v1h-2z"), 0);
    assert_eq!(holes("evenodd", "M4 1h1v1h-1z"), 0);
}

#[test]
fn random_shapes_show_just_where_their_clips_do() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..150 {
        // Whole numbers make edges flush and circles touch.
        let mut shape = || {
            let [x, y, a, b] = [0, 0, 1, 1].map(|least| f64::from(random.u8(least..5)));
            let kind = random.u8(..3);
            let text = match kind {
                0 => format!("<rect x='{x}' y='{y}' width='{a}' height='{b}'/>"),
                1 => format!("<ellipse cx='{x}' cy='{y}' rx='{a}' ry='{b}'/>"),
                _ => format!("<path d='M{x} {y}h{a}v1h-.5v{b}H{x}z'/>"),
            };
            let holds = move |at: Point| {
                let (u, v) = (at.x - x, -at.y - y);
                let is_in_box = |width: f64, height: f64| u > 0.0 && v > 0.0 && u < width && v < height;
                [is_in_box(a, b), (u / a).hypot(v / b) < 1.0, is_in_box(a, 1.0) || is_in_box(a - 0.5, b + 1.0)]
                    [kind as usize]
            };
            (text, holds)
        };
        let ((window, is_open), (content, is_drawn)) = (shape(), shape());
        let points: Vec<_> =
            (0..300).map(|_| Point::new(12.0 * random.f64() - 4.0, 4.0 - 12.0 * random.f64())).collect();
        let wanted: Vec<bool> = points.iter().map(|&at| is_open(at) && is_drawn(at)).collect();
        let drawing = clipped(&window, &content);
        let found = match read(drawing.as_bytes(), Request { tolerance: Some(1e-4), ..Request::default() }) {
            Ok(region) => outside(&region, &points).into_iter().map(|distance| distance <= 0.0).collect(),
            Err(fault) if fault.reason.contains("no curve at all") => vec![false; points.len()],
            Err(fault) => panic!("{round}: {drawing}: {fault:?}"),
        };
        assert!(found == wanted, "{round}: {drawing}");
    }
}

#[test]
fn what_is_not_worked_out_is_refused_unless_it_is_left_out() {
    let cases = [
        ("<image width='9' height='9'/>", "an `image`"),
        ("<foreignObject/>", "`foreignObject`"),
        ("<star/>", "`star`"),
        ("<circle r='2' mask='url(#m)'/>", "`mask`"),
        ("<circle r='2' style='filter:blur(2px)'/>", "`filter`"),
        ("<circle r='2' style='scale:2'/>", "`scale`"),
        ("<circle r='2' style='display:var(--shown)'/>", "`display`"),
        ("<circle r='2' style='transform:translate(5)'/>", "`transform`"),
        ("<circle r='2' style='transform:scale(2);transform-box:fill-box'/>", "`transform-box`"),
        ("<circle r='2' clip-path='inset(1px)'/>", "the clip"),
        (
            "<clipPath id='c' clip-path='url(#c)'><circle r='3'/></clipPath><circle r='2' clip-path='url(#c)'/>",
            "cannot be read",
        ),
        ("<circle r='-2'/>", "negative"),
        ("<path d='M0 0H.5' marker-end='url(#m)'/>", "markers"),
        ("<circle r='2'><set attributeName='r' to='9'/></circle>", "animation"),
    ];
    for (content, wanted) in cases {
        let drawing = svg(&format!("<circle id='part' r='1'/>{content}"));
        assert!(reason(&drawing).contains(wanted) || reason(&drawing).contains("holds itself"), "{}", reason(&drawing));
        assert!(read(drawing.as_bytes(), Request { select: Some("part"), ..Request::default() }).is_ok());
        assert_spans(&svg(&format!("{UNIT}<g display='none'>{content}</g>")), [-1.0, -1.0, 1.0, 1.0]);
    }
    for sheet in ["@import 'a.css';", "@media print{g{display:none}}", "g:not(.a){display:none}", "g{a{display:none}}"]
    {
        assert!(reason(&svg(&format!("<style>{sheet}</style>{UNIT}"))).contains("rule"), "{sheet}");
    }
}

#[test]
fn a_line_without_a_stroke_and_a_label_are_no_material() {
    let label = "<switch><foreignObject width='9' height='9'/><text>A</text></switch>";
    assert_spans(&svg(&format!("{UNIT}<line x2='9'/><path d='M5 5L9 9'/>{label}")), [-1.0, -1.0, 1.0, 1.0]);
}
