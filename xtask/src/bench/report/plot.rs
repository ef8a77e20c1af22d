//! Draws memory over time, and the churn, as SVG. It has no background, and its colours suit light and dark pages.

use super::row::number;
use crate::bench::figures::{Churn, Results, SideBySide, Vital};

const WIDTH: f64 = 840.0;
const INK: &str = "#768390";
const OURS: &str = "#2f81f7";
const BASELINE: &str = "#d9730d";

/// Room around the axes, for the title and the labels.
const LEFT: f64 = 44.0;
const RIGHT: f64 = 20.0;
const TOP: f64 = 36.0;
const BOTTOM: f64 = 32.0;

const MEMORY_HEIGHT: f64 = 320.0;
const CHURN_HEIGHT: f64 = 190.0;

/// Seconds, and a value.
type Point = (f64, f64);

/// Nothing, if no run has figures over time.
pub fn draw(results: &Results) -> Option<String> {
    let runs = [(&results.provider, "this provider", OURS), (&results.baseline, "baseline", BASELINE)];
    let runs =
        Vec::from_iter(runs.iter().filter_map(|&(run, name, colour)| Some((&run.as_ref()?.figures, name, colour))));
    let (mut parts, mut height) = (Vec::new(), 0.0);
    if !runs.is_empty() {
        parts.push(memory(&runs));
        height += MEMORY_HEIGHT;
    }
    if let Some(run) = &results.churn {
        parts.extend(churn(&run.figures, height));
        height += CHURN_HEIGHT;
    }
    (!parts.is_empty()).then(|| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' width='{WIDTH}' role='img' \
             font-family='sans-serif' font-size='12' fill='{INK}'>\n<title>Memory over time</title>\n{}</svg>\n",
            parts.concat()
        )
    })
}

fn memory(runs: &[(&SideBySide, &str, &str)]) -> String {
    let points = runs.iter().flat_map(|(run, ..)| &run.timeline.memory);
    let chart = Chart::fit(points, (0.0, 0.0), (WIDTH, MEMORY_HEIGHT));
    let mut svg = chart.axes("Resident memory in MiB, side by side");
    for (index, &(run, name, colour)) in runs.iter().enumerate() {
        let memory = &run.timeline.memory;
        svg += &chart.line(memory, colour);
        svg += &text((WIDTH - 220.0 + 120.0 * index as f64, 18.0), &format!("fill='{colour}'"), &format!("━ {name}"));
        for (start, phase) in &run.timeline.phases {
            let Some(&point) = memory.iter().find(|(at, _)| at >= start) else { continue };
            let (x, y) = chart.place(point);
            svg += &format!("<circle cx='{x:.1}' cy='{y:.1}' r='3' fill='{colour}'/>\n");
            svg += &text((x + 4.0, y - 6.0), &format!("fill='{colour}' font-size='11'"), phase);
        }
    }
    svg
}

fn churn(churn: &Churn, top: f64) -> Vec<String> {
    let panels: [(&str, Vital); 3] = [
        ("Under churn: memory in MiB", |it| Some(it.memory)),
        ("Open sockets", |it| Some(it.sockets)),
        ("Live tasks", |it| it.tasks),
    ];
    let width = WIDTH / panels.len() as f64;
    let panel = |(index, (title, vital)): (usize, &(&str, Vital))| {
        let points = Vec::from_iter(churn.samples.iter().filter_map(|sample| Some((sample.at, vital(sample)?))));
        let chart = Chart::fit(&points, (width * index as f64, top), (width, CHURN_HEIGHT));
        chart.axes(title) + &chart.line(&points, OURS)
    };
    panels.iter().enumerate().map(panel).collect()
}

/// A panel whose axes both start at zero.
struct Chart {
    corner: Point,
    size: Point,
    minutes: Axis,
    values: Axis,
}

impl Chart {
    fn fit<'a>(points: impl IntoIterator<Item = &'a Point>, corner: Point, size: Point) -> Self {
        let (last, most) = points.into_iter().fold((1.0, 1.0), |(last, most), it| (it.0.max(last), it.1.max(most)));
        Self { corner, size, minutes: Axis::up_to(last / 60.0, 6.0), values: Axis::up_to(most * 1.05, 5.0) }
    }

    fn place(&self, (seconds, value): Point) -> Point {
        let x = LEFT + (self.size.0 - LEFT - RIGHT) * seconds / 60.0 / self.minutes.end();
        let y = TOP + (self.size.1 - TOP - BOTTOM) * (1.0 - value / self.values.end());
        (self.corner.0 + x, self.corner.1 + y)
    }

    fn axes(&self, title: &str) -> String {
        let mut svg = text((self.corner.0 + LEFT, self.corner.1 + 18.0), "font-size='14' font-weight='bold'", title);
        for value in self.values.ticks() {
            let ((left, y), (right, _)) = (self.place((0.0, value)), self.place((self.minutes.end() * 60.0, value)));
            svg += &format!("<path d='M{left:.1} {y:.1}H{right:.1}' stroke='{INK}' stroke-opacity='0.3'/>\n");
            svg += &text((left - 6.0, y + 4.0), "text-anchor='end'", &number(value));
        }
        for minutes in self.minutes.ticks() {
            let (x, y) = self.place((minutes * 60.0, 0.0));
            let label = if minutes == 0.0 { "0 min".to_owned() } else { number(minutes) };
            svg += &text((x, y + 18.0), "text-anchor='middle'", &label);
        }
        svg
    }

    fn line(&self, points: &[Point], colour: &str) -> String {
        let places =
            Vec::from_iter(points.iter().map(|&point| self.place(point)).map(|(x, y)| format!("{x:.1},{y:.1}")));
        let style = format!("fill='none' stroke='{colour}' stroke-width='1.5' stroke-linejoin='round'");
        format!("<polyline {style} points='{}'/>\n", places.join(" "))
    }
}

/// Equal steps of 1, 2 or 5 times a power of ten.
struct Axis {
    step: f64,
    steps: u32,
}

impl Axis {
    fn up_to(value: f64, most_steps: f64) -> Self {
        let power = 10f64.powf((value / most_steps).log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|round| round * power * most_steps >= value).unwrap_or(10.0);
        Self { step: round * power, steps: (value / (round * power)).ceil() as u32 }
    }

    fn end(&self) -> f64 {
        self.step * f64::from(self.steps)
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|tick| self.step * f64::from(tick))
    }
}

fn text((x, y): Point, attributes: &str, content: &str) -> String {
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{content}</text>\n")
}
