//! A dot plot of CPU times as multiples of the hand-written monitor's.

use crate::table::{Ratio, count};
use crate::workshop::Comparison;

const LEFT: f64 = 140.0;
const WIDTH: f64 = 540.0;
const TOP: usize = 84;
const ROW: usize = 18;
const SERIES: [(&str, &str); 2] = [("generated monitor", "#0072b2"), ("dejavu check", "#e69f00")];

pub fn svg(events: usize, rows: &[(String, Comparison)]) -> String {
    let ratios = |c: &Comparison| [c.generated, c.check].map(|run| Ratio::of(run, c.by_hand));
    let powers = rows.iter().flat_map(|(_, c)| ratios(c)).flatten().map(|r| r.value.log2());
    let least = powers.clone().fold(-1.0, f64::min).floor();
    let most = powers.fold(2.0, f64::max).ceil();
    let x = |power: f64| (LEFT + WIDTH * (power - least) / (most - least)).round();
    let bottom = TOP + ROW * rows.len();

    let title = format!("CPU time relative to hand-written Rust, {} events", count(events));
    let mut parts =
        vec![text(LEFT, 24, "start", &format!("<tspan font-size='15'>{title}</tspan>"))];
    for ((name, colour), x) in SERIES.into_iter().zip([LEFT, LEFT + 150.0]) {
        parts.extend([dot(x + 4.0, 46, colour, false), text(x + 14.0, 46, "start", name)]);
    }
    for power in (least as i32..=most as i32).map(f64::from) {
        let (x, colour) = (x(power), if power == 0.0 { "#333" } else { "#ddd" });
        parts.push(format!("<path d='M{x} {}V{bottom}' stroke='{colour}'/>", TOP - 10));
        parts.push(text(x, TOP - 18, "middle", &format!("{}×", power.exp2())));
    }
    for ((name, comparison), y) in rows.iter().zip((TOP..).step_by(ROW)) {
        parts.push(format!("<path d='M{LEFT} {y}h{WIDTH}' stroke='#eee'/>"));
        parts.push(text(LEFT - 10.0, y, "end", name));
        for (ratio, (_, colour)) in ratios(comparison).into_iter().zip(SERIES).rev() {
            parts.extend(ratio.map(|ratio| dot(x(ratio.value.log2()), y, colour, ratio.is_least)));
        }
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='{}' font-family='sans-serif' \
         font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n{}\n</svg>\n",
        bottom + 10,
        parts.join("\n")
    )
}

fn text(x: f64, y: usize, anchor: &str, content: &str) -> String {
    format!("<text x='{x}' y='{}' text-anchor='{anchor}'>{content}</text>", y + 4)
}

/// A run that was stopped gets a ring.
fn dot(x: f64, y: usize, colour: &str, is_ring: bool) -> String {
    let fill = if is_ring { "white" } else { colour };
    format!("<circle cx='{x}' cy='{y}' r='4' fill='{fill}' stroke='{colour}'/>")
}
