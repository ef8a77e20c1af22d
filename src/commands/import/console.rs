//! Manifests go to standard output, and all else to standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::kind_report::KindReport;

/// Returns to the start of the line and empties it.
const CLEAR_LINE: &str = "\r\x1b[K";
const OBJECTS_PER_UPDATE: usize = 50;

/// Gaps come first, as comments, so that a saved file does not pass for more than it is.
pub fn print(reports: &[KindReport]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for gap in gaps(reports) {
        writeln!(out, "# {gap}")?;
    }
    for manifest in reports.iter().flat_map(|report| report.manifests.values()) {
        writeln!(out, "---")?;
        for note in &manifest.notes {
            writeln!(out, "# Note: {note}.")?;
        }
        out.write_all(manifest.yaml.as_bytes())?;
    }
    out.flush()
}

pub fn summarize(reports: &[KindReport]) {
    for report in reports {
        let kind = report.api.kind;
        for (name, manifest) in &report.manifests {
            manifest.notes.iter().for_each(|note| tell(&format!("{kind} {name}: {note}")));
        }
        report.skipped.iter().for_each(|(reason, count)| tell(&format!("{kind}: skipped {count} {reason}")));
        report.remarks.iter().for_each(|remark| tell(&format!("{kind}: {remark}")));
    }
    let filled = reports.iter().filter(|report| !report.manifests.is_empty());
    let counts: Vec<_> = filled.map(|report| format!("{} {}", report.manifests.len(), report.api.kind)).collect();
    tell(&if counts.is_empty() {
        "Found nothing to import".to_owned()
    } else {
        format!("Printed {}", counts.join(", "))
    });
    gaps(reports).for_each(|gap| tell(&gap));
}

fn gaps(reports: &[KindReport]) -> impl Iterator<Item = String> {
    reports
        .iter()
        .flat_map(|report| report.gaps.iter().map(|gap| one_line(&format!("INCOMPLETE: {}: {gap}", report.api.kind))))
}

/// Keeps a server's text from ending a comment or steering a terminal.
fn one_line(text: &str) -> String {
    text.replace(|it: char| it.is_control() || it.is_whitespace(), " ")
}

/// A reader that has left is no reason to fail.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", one_line(line));
}

/// A line that counts objects while it lasts, if standard error is a terminal.
pub struct Progress {
    step: String,
    objects: usize,
}

impl Progress {
    pub fn start(step: String) -> Self {
        show(&step);
        Self { step, objects: 0 }
    }

    pub fn advance(&mut self) {
        self.objects += 1;
        if self.objects.is_multiple_of(OBJECTS_PER_UPDATE) {
            show(&format!("{}: {}", self.step, self.objects));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        show("");
    }
}

fn show(text: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "{CLEAR_LINE}{text}");
    }
}
