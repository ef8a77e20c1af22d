//! Keeps `docs/api` equal to what the CRDs say: a page for each kind, and each type of object described once.

mod fields;

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    fmt::Write,
    fs,
    path::PathBuf,
};

use anyhow::Result;
use fields::{Field, fields};
use provider_argocd::kinds;
use serde_json::Value;

const NOTICE: &str = "<!-- Generated from the CRDs by `cargo xtask crds`. -->";

/// Where each type of object is described: its page, and the shortest path to it there.
type Described = HashMap<Vec<Field>, (String, String)>;

fn folder() -> PathBuf {
    crate::project_root().join("docs/api")
}

pub fn write() -> Result<()> {
    let pages = pages()?;
    if folder().exists() {
        fs::remove_dir_all(folder())?;
    }
    fs::create_dir_all(folder())?;
    for (name, text) in &pages {
        fs::write(folder().join(name), text)?;
    }
    println!("wrote {} pages to {}", pages.len(), folder().display());
    Ok(())
}

fn pages() -> Result<BTreeMap<String, String>> {
    let mut crds = kinds::crds()?;
    crds.sort_by_key(|crd| scope(crd) != "namespaced");
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for crd in &crds {
        let kind = text(&crd["spec"]["names"]["kind"]);
        // A shared type is described on the first page that has it, so the kinds that people look up most go first.
        by_kind.entry((kind.contains("ProviderConfig"), kind.starts_with("ClusterP"), kind)).or_default().push(crd);
    }

    let mut index = format!("{NOTICE}\n\n# API reference\n\n| Kind | Description |\n|---|---|\n");
    let (mut pages, mut described) = (BTreeMap::new(), Described::new());
    for ((.., kind), crds) in by_kind {
        let file = format!("{}.md", kind.to_lowercase());
        writeln!(index, "| [{kind}]({file}) | {} |", cell(text(&schema(crds[0])["description"])))?;
        pages.insert(file.clone(), page(kind, &file, &crds, &mut described)?);
    }
    pages.insert("README.md".to_owned(), index);
    Ok(pages)
}

fn page(kind: &str, file: &str, crds: &[&Value], described: &mut Described) -> Result<String> {
    let mut page = format!("{NOTICE}\n\n# {kind}\n\n{}\n\n", text(&schema(crds[0])["description"]));
    page.push_str("| Scope | `apiVersion` |\n|---|---|\n");
    for crd in crds {
        let (group, version) = (text(&crd["spec"]["group"]), text(&crd["spec"]["versions"][0]["name"]));
        writeln!(page, "| {} | `{group}/{version}` |", scope(crd))?;
    }

    let mut top = fields(&Vec::from_iter(crds.iter().map(|crd| (scope(crd), schema(crd)))));
    top.retain(|field| !["apiVersion", "kind", "metadata"].contains(&field.name.as_str()));
    let (mut waiting, mut sections) = (VecDeque::from([(String::new(), top)]), BTreeMap::new());
    while let Some((path, object)) = waiting.pop_front() {
        let mut table = "| Field | Type | Description |\n|---|---|---|\n".to_owned();
        for Field { name, mut shape, notes, description, children } in object {
            if !children.is_empty() {
                let (home, heading) = described.entry(children).or_insert_with_key(|children| {
                    let heading = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                    waiting.push_back((heading.clone(), children.clone()));
                    (file.to_owned(), heading)
                });
                write!(shape, "[object]({}#{})", if home == file { "" } else { home }, anchor(heading))?;
            }
            let words = format!("{} {}", cell(&description), notes.join(" ").replace('|', "\\|"));
            writeln!(table, "| `{name}` | {shape} | {} |", words.trim())?;
        }
        sections.insert(path, table);
    }
    for (path, table) in sections {
        write!(page, "\n## {}\n\n{table}", if path.is_empty() { "Fields" } else { &path })?;
    }
    Ok(page)
}

fn scope(crd: &Value) -> &'static str {
    if crd["spec"]["scope"] == "Namespaced" { "namespaced" } else { "cluster-scoped" }
}

fn schema(crd: &Value) -> &Value {
    &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn anchor(heading: &str) -> String {
    heading.replace('.', "").to_lowercase()
}

/// A description on one line, in which only its code spans are Markdown.
fn cell(description: &str) -> String {
    let escape = |prose: &str| prose.replace('*', "\\*").replace('<', "&lt;");
    let parts = description.split('`').enumerate().map(|(n, part)| if n % 2 == 0 { escape(part) } else { part.into() });
    Vec::from_iter(parts).join("`").replace('|', "\\|").replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_reference_is_current() {
        let pages = pages().unwrap();
        assert_eq!(fs::read_dir(folder()).unwrap().count(), pages.len(), "run cargo xtask crds");
        for (name, text) in pages {
            assert!(fs::read_to_string(folder().join(&name)).unwrap() == text, "{name} is stale; run cargo xtask crds");
        }
    }

    #[test]
    fn every_link_leads_to_one_heading() {
        let pages = pages().unwrap();
        for (name, text) in &pages {
            for link in text.split("[object](").skip(1).map(|rest| rest.split_once(')').unwrap().0) {
                let (file, wanted) = link.split_once('#').unwrap();
                let target = if file.is_empty() { text } else { &pages[file] };
                let headings = target.lines().filter_map(|line| line.strip_prefix("## "));
                assert_eq!(headings.filter(|heading| anchor(heading) == wanted).count(), 1, "{link} in {name}");
            }
        }
    }

    #[test]
    fn a_description_cannot_break_its_table() {
        assert_eq!(cell("a|b *\n<c> `*|<`"), r"a\|b \* &lt;c> `*\|<`");
    }
}
