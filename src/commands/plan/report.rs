//! A plan as text for a terminal, and as Markdown for a pull request. Both show the same lines.

use std::collections::BTreeMap;

use crossplane_runtime::{
    api::shorten,
    managed::{Action, FieldChange, Outcome},
    plan::{Plan, Planned},
};
use serde_json::Value;

const LONGEST_VALUE: usize = 300;

/// A line of a resource's block, after its mark: `+` and `-` as in a diff, `~` for a change and `!` for trouble.
type Line = (char, String);

pub fn text(plan: &Plan, in_colour: bool) -> String {
    let paint = |(mark, text): Line| match [('+', 32), ('-', 31), ('~', 33), ('!', 35)].iter().find(|it| it.0 == mark) {
        Some((_, colour)) if in_colour => format!("\x1b[{colour}m{mark} {text}\x1b[0m\n"),
        _ => format!("{mark} {text}\n"),
    };
    let mut report = String::new();
    for resource in shown(plan) {
        let (mark, verb) = verb(resource.outcome.action);
        report += &paint((mark, format!("{verb} {} ({})", name(resource), plain(&resource.origin))));
        report.extend(lines(&resource.outcome).into_iter().map(|line| format!("    {}", paint(line))));
        report.push('\n');
    }
    report.extend(plan.notes.iter().map(|note| format!("{}.\n", plain(note))));
    report + &summary(plan) + "\n"
}

/// All that users or servers wrote is inside a fence, so none of it becomes a link or a mention.
pub fn markdown(plan: &Plan) -> String {
    let mut report = format!("### {}\n", summary(plan));
    for resource in shown(plan) {
        let origin = ('#', plain(&resource.origin));
        report += &format!("\n**{}** {}\n", verb(resource.outcome.action).1, span(&name(resource)));
        report += &fenced([origin].into_iter().chain(lines(&resource.outcome)));
    }
    if !plan.notes.is_empty() {
        report += &fenced(plan.notes.iter().map(|note| ('#', plain(note))));
    }
    report
}

fn span(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}

/// Each line begins with its mark, so none can close the fence.
fn fenced(lines: impl Iterator<Item = Line>) -> String {
    let lines = lines.map(|(mark, text)| format!("{} {text}\n", if mark == '~' { '!' } else { mark }));
    format!("\n```diff\n{}```\n", String::from_iter(lines))
}

fn shown(plan: &Plan) -> impl Iterator<Item = &Planned> {
    plan.resources.iter().filter(|it| it.outcome.action != Action::None || !it.outcome.notes.is_empty())
}

fn name(Planned { kind, namespace, name, .. }: &Planned) -> String {
    plain(&format!("{kind} {namespace}{}{name}", if namespace.is_empty() { "" } else { "/" }))
}

fn verb(action: Action) -> (char, &'static str) {
    match action {
        Action::Create => ('+', "create"),
        Action::Update => ('~', "update"),
        Action::Move => ('~', "move"),
        Action::Adopt => ('~', "adopt"),
        Action::Delete => ('-', "delete"),
        Action::Orphan => ('~', "orphan"),
        Action::Refuse => ('!', "refuse"),
        Action::Unknown => ('!', "cannot plan"),
        Action::None => ('=', "leave"),
    }
}

fn summary(plan: &Plan) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    plan.resources.iter().for_each(|resource| *counts.entry(resource.outcome.action).or_default() += 1);
    let parts = Vec::from_iter(counts.into_iter().map(|(action, count)| match action {
        Action::Refuse => format!("{count} refused"),
        Action::Unknown => format!("{count} unknown"),
        Action::None => format!("{count} unchanged"),
        _ => format!("{count} to {}", verb(action).1),
    }));
    format!("Plan: {}.", if parts.is_empty() { "nothing to do".to_owned() } else { parts.join(", ") })
}

fn lines(outcome: &Outcome) -> Vec<Line> {
    let mut lines = Vec::from_iter(outcome.cause.iter().map(|cause| ('!', cause.clone())));
    let names_object = matches!(outcome.action, Action::Move | Action::Adopt | Action::Delete | Action::Orphan);
    lines.extend(outcome.object.iter().filter(|_| names_object).map(|object| ('#', format!("in Argo CD: {object}"))));
    lines.extend(outcome.replaces.iter().map(|old| ('-', format!("the old object {old}"))));
    lines.extend(outcome.changes.iter().flat_map(change));
    lines.extend(outcome.operation.iter().map(|operation| ('+', format!("a requested {operation}"))));
    lines.extend(outcome.workloads.iter().map(|workload| ('-', workload.clone())));
    lines.extend(outcome.notes.iter().map(|note| ('#', note.clone())));
    lines.into_iter().map(|(mark, text)| (mark, plain(&text))).collect()
}

fn change(FieldChange { path, from, to }: &FieldChange) -> Vec<Line> {
    match (from, to) {
        (None, None) => vec![('~', format!("{path} (not shown)"))],
        (Some(Value::String(from)), Some(Value::String(to))) if from.lines().count().max(to.lines().count()) > 1 => {
            [('~', format!("{path}:"))].into_iter().chain(changed_lines(from, to)).collect()
        }
        _ => [('-', from), ('+', to)]
            .into_iter()
            .filter_map(|(mark, value)| Some((mark, format!("{path}: {}", value.as_ref()?))))
            .map(|(mark, text)| (mark, shorten(&text, path.len() + LONGEST_VALUE)))
            .collect(),
    }
}

/// The lines between the first and the last difference of two texts.
fn changed_lines(from: &str, to: &str) -> Vec<Line> {
    let [mut from, mut to] = [from, to].map(|text| Vec::from_iter(text.split('\n')));
    while !from.is_empty() && from.last() == to.last() {
        (_, _) = (from.pop(), to.pop());
    }
    let same = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    let marked =
        |mark, lines: Vec<&str>| Vec::from_iter(lines.into_iter().skip(same).map(|it| (mark, format!("  {it}"))));
    [marked('-', from), marked('+', to)].concat()
}

/// Keeps a manifest's or a server's text from starting a line or steering a terminal.
pub fn plain(text: &str) -> String {
    text.replace(|it: char| it.is_control() || it.is_whitespace(), " ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn plan() -> Plan {
        let change = |path: &str, from, to| FieldChange { path: path.into(), from, to };
        let mut outcome = Outcome::default();
        (outcome.action, outcome.operation) = (Action::Update, Some("sync (prune)".into()));
        outcome.changes = vec![
            change("source.targetRevision", Some(json!("v1")), Some(json!("v2"))),
            change("source.helm.values", Some(json!("a: 1\nb: 1\nc: 1\n")), Some(json!("a: 1\nb: 2\nc: 1\n"))),
            change("credentials", None, None),
        ];
        outcome.notes = vec!["x\n```\n@all \x1b[2J".into()];
        let resources = [outcome, Outcome::default()].map(|outcome| {
            let [api_version, namespace, name, origin] = ["v1", "shop", "web", "a.yaml, document 1"].map(String::from);
            Planned { api_version, kind: "Application", namespace, name, origin, outcome }
        });
        Plan { resources: resources.into(), notes: Vec::new() }
    }

    #[test]
    fn both_forms_show_each_change_and_keep_foreign_text_on_its_line() {
        let lines = [
            r#"- source.targetRevision: "v1""#,
            r#"+ source.targetRevision: "v2""#,
            "~ source.helm.values:",
            "-   b: 1",
            "+   b: 2",
            "~ credentials (not shown)",
            "+ a requested sync (prune)",
            "# x ``` @all  [2J",
        ];
        let (indented, summary) =
            (lines.map(|line| format!("    {line}\n")).concat(), "Plan: 1 to update, 1 unchanged.");
        let expected = format!("~ update Application shop/web (a.yaml, document 1)\n{indented}\n{summary}\n");
        assert_eq!(text(&plan(), false), expected);

        let diff = lines.join("\n").replace('~', "!");
        let block = format!("**update** `Application shop/web`\n\n```diff\n# a.yaml, document 1\n{diff}\n```\n");
        assert_eq!(markdown(&plan()), format!("### {summary}\n\n{block}"));
    }
}
