//! The documents in files, folders and standard input.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use crossplane_runtime::{
    api::{Failure, Result},
    plan::Document,
};
use serde_json::Value;

use crate::kinds::shared::yaml;

const MOST_BYTES: u64 = 64 << 20;
const MOST_NODES: usize = 5_000_000;
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let (mut files, mut documents) = (Vec::new(), Vec::new());
    for path in paths {
        let before = files.len();
        find(path, &mut files).map_err(|error| Failure::new(format!("cannot read {}: {error}", path.display())))?;
        if files.len() == before {
            return Err(Failure::new(format!("{} has no .yaml, .yml or .json file", path.display())));
        }
    }
    for file in files {
        let name = if file == Path::new("-") { "standard input".to_owned() } else { file.display().to_string() };
        let text = text(&file).map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
        documents.extend(parse(&name, &text)?);
    }
    // An empty pipe is more often a renderer that failed than a wish to plan nothing.
    if documents.is_empty() { Err(Failure::new("the input holds no document")) } else { Ok(documents) }
}

/// Hidden entries are left out, and links to folders are not followed.
fn find(path: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            find(&path, files)?;
        } else if path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known))) {
            files.push(path);
        }
    }
    Ok(())
}

fn text(file: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    if source.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MOST_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8; save it in that encoding"))
}

fn parse(name: &str, text: &str) -> Result<Vec<Document>> {
    let objects = yaml::documents(text, MOST_NODES).map_err(|problem| {
        let place = problem.line.map(|line| format!(", document {}", document_at(text, line))).unwrap_or_default();
        Failure::new(format!("{name}{place}: it {problem}"))
    })?;
    let mut documents = Vec::new();
    for (mut object, number) in objects.into_iter().zip(1..) {
        let origin = format!("{name}, document {number}");
        let is_list = object.get("kind").and_then(Value::as_str).is_some_and(|kind| kind.ends_with("List"));
        match object.get_mut("items").and_then(Value::as_array_mut).filter(|_| is_list) {
            Some(items) => {
                let item = |(object, number)| Document { origin: format!("{origin}, item {number}"), object };
                documents.extend(items.drain(..).zip(1..).map(item));
            }
            None => documents.push(Document { origin, object }),
        }
    }
    Ok(documents)
}

/// The number of the document that a line is in, among those that are not empty.
fn document_at(text: &str, line: usize) -> usize {
    let (mut number, mut has_content) = (1, false);
    for line in text.trim_start_matches('\u{feff}').lines().take(line.saturating_sub(1)) {
        if line.starts_with("---") {
            number += usize::from(std::mem::take(&mut has_content));
        } else {
            has_content |= !line.trim().is_empty() && !line.trim_start().starts_with('#');
        }
    }
    number
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# first\n---\nkind: A\n---\n# empty\n---\nkind: List\nitems: [{kind: B}, {kind: C}]\n";

    #[test]
    fn documents_are_numbered_alike_however_the_file_is_saved() {
        for text in [TEXT.to_owned(), format!("\u{feff}{}", TEXT.replace('\n', "\r\n"))] {
            let found = parse("f", &text).unwrap().into_iter().map(|it| format!("{} {}", it.origin, it.object["kind"]));
            let expected = [r#"f, document 1 "A""#, r#"f, document 2, item 1 "B""#, r#"f, document 2, item 2 "C""#];
            assert_eq!(Vec::from_iter(found), expected);

            let failure = parse("f", &format!("{text}---\ntoken: hunter2\n  a: b\n")).err().unwrap();
            assert_eq!(failure.to_string(), "f, document 3: it is not valid YAML (line 11)");
        }
    }
}
