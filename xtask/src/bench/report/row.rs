//! One line of the table: a figure, what it is compared with, and its targets.

use std::fmt::Write;

#[derive(Clone, Copy)]
pub enum Unit {
    Mebibytes,
    Seconds,
    Count,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// At most this multiple of the other figure.
    Times(f64),
    /// At most this much more than the other figure.
    MoreBy(f64),
    Under(f64),
    AtMost(f64),
    Zero,
}

pub struct Row {
    what: String,
    unit: Unit,
    figure: Option<f64>,
    /// The figure to compare with, and whose it is.
    other: Option<(f64, String)>,
    targets: Vec<Target>,
    /// Whether a miss is made good by another row.
    is_waived: bool,
}

impl Row {
    pub fn new(what: impl Into<String>, unit: Unit, figure: impl Into<Option<f64>>) -> Self {
        Self { what: what.into(), unit, figure: figure.into(), other: None, targets: Vec::new(), is_waived: false }
    }

    pub fn against(self, other: impl Into<Option<f64>>, whose: &str) -> Self {
        Self { other: other.into().map(|other| (other, whose.to_owned())), ..self }
    }

    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Of two rows, only one has to meet its target.
    pub fn either(mut self, mut other: Self) -> [Self; 2] {
        (self.is_waived, other.is_waived) = (other.is_met() == Some(true), self.is_met() == Some(true));
        [self, other]
    }

    /// Nothing, if it hangs on a figure that was not measured.
    fn is_met(&self) -> Option<bool> {
        let (figure, other) = (self.figure?, self.other.as_ref().map(|(other, _)| *other));
        let outcomes = Vec::from_iter(self.targets.iter().map(|target| match *target {
            Target::Times(factor) => Some(figure <= other? * factor),
            Target::MoreBy(margin) => Some(figure <= other? + margin),
            Target::Under(limit) => Some(figure < limit),
            Target::AtMost(limit) => Some(figure <= limit),
            Target::Zero => Some(figure == 0.0),
        }));
        if outcomes.contains(&Some(false)) { Some(false) } else { (!outcomes.contains(&None)).then_some(true) }
    }

    fn cells(&self) -> [String; 6] {
        let other = self.other.as_ref().map(|(other, whose)| format!("{} ({whose})", self.unit.show(*other)));
        let targets = Vec::from_iter(self.targets.iter().map(|target| match *target {
            Target::Times(factor) => format!("at most {}", ratio(factor)),
            Target::MoreBy(margin) => format!("at most {} more", self.unit.show(margin)),
            Target::Under(limit) => format!("under {}", self.unit.show(limit)),
            Target::AtMost(limit) => format!("at most {}", self.unit.show(limit)),
            Target::Zero => "none".to_owned(),
        }));
        let verdict = match self.is_met() {
            _ if self.targets.is_empty() => "",
            Some(true) => "met",
            _ if self.is_waived => "not needed",
            Some(false) => "**missed**",
            None => "not measured",
        };
        let compared =
            self.figure.zip(self.other.as_ref()).filter(|(figure, (other, _))| *figure > 0.0 && *other > 0.0);
        [
            self.what.clone(),
            self.figure.map(|figure| self.unit.show(figure)).unwrap_or_default(),
            other.unwrap_or_default(),
            compared.map(|(figure, (other, _))| ratio(figure / other)).unwrap_or_default(),
            targets.join(", and "),
            verdict.to_owned(),
        ]
    }
}

pub fn table(rows: &[Row]) -> String {
    let head = "| Scenario | This provider | Compared with | Ratio | Target | Verdict |\n|---|--:|--:|--:|---|---|\n";
    rows.iter().fold(head.to_owned(), |mut table, row| {
        let _infallible = writeln!(table, "| {} |", row.cells().join(" | "));
        table
    })
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Mebibytes => format!("{} MiB", number(value)),
            Self::Seconds => format!("{} s", number(value)),
            Self::Count => number(value),
        }
    }
}

fn ratio(value: f64) -> String {
    if value <= 0.5 { format!("1/{}", number(value.recip())) } else { format!("{}×", number(value)) }
}

/// Three significant digits, but every whole one, and with commas between thousands.
pub fn number(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&limit| value.abs() < limit).count();
    let mut text = format!("{value:.decimals$}");
    if decimals > 0 {
        return text.trim_end_matches('0').trim_end_matches('.').to_owned();
    }
    let digits = text.trim_start_matches('-').len();
    for group in (1..=(digits - 1) / 3).rev() {
        text.insert(text.len() - 3 * group, ',');
    }
    text
}

pub fn duration(seconds: f64) -> String {
    if seconds < 60.0 { Unit::Seconds.show(seconds) } else { format!("{} min", number(seconds / 60.0)) }
}

pub fn count(value: usize) -> String {
    number(value as f64)
}
