//! Conditions in CEL, the language of a CRD's validation rules, on the fields of a `spec`.

use std::{fmt, ops};

/// How many items of a list a rule looks at. The API server takes only rules whose cost it can bound, and a `maxItems`
/// would refuse long lists that the server accepts. The server judges the items after these.
const CHECKED_ITEMS: usize = 20;

/// A condition, in which `self` is the spec.
#[derive(Clone)]
pub struct Cel(pub String);

/// A path from the spec, such as `forProvider.sources[i].chart`. A letter in brackets stands for any item.
#[derive(Clone)]
pub struct Field(String);

/// A field of `spec`.
pub fn setting(path: &str) -> Field {
    Field(path.to_owned())
}

/// A field of `spec.forProvider`.
pub fn parameter(path: &str) -> Field {
    setting("forProvider").at(path)
}

/// Whether one of the conditions holds.
pub fn any(conditions: impl IntoIterator<Item = Cel>) -> Cel {
    Cel(format!("({})", Vec::from_iter(conditions.into_iter().map(|condition| condition.0)).join(" || ")))
}

/// The list of the indices that are checked.
pub fn indices() -> String {
    format!("{:?}", Vec::from_iter(0..CHECKED_ITEMS)).replace(' ', "")
}

impl Field {
    /// A field within this one.
    pub fn at(&self, path: &str) -> Self {
        Self(format!("{}.{path}", self.0))
    }

    /// Its path from the spec.
    pub fn path(&self) -> &str {
        &self.0
    }

    /// The expression for its value, which is an error unless it exists.
    pub fn value(&self) -> String {
        format!("self.{}", self.0)
    }

    fn optional(&self) -> String {
        self.value().replace('.', ".?").replace('[', "[?")
    }

    /// The expression for a string, which is empty if it is absent.
    pub fn text(&self) -> String {
        format!("{}.orValue('')", self.optional())
    }

    /// The expression for the length of a list, which is 0 if it is absent.
    pub fn count(&self) -> String {
        format!("size({}.orValue([]))", self.optional())
    }

    /// Whether the manifest has it.
    pub fn exists(&self) -> Cel {
        Cel(format!("{}.hasValue()", self.optional()))
    }

    /// Whether it is a string that is not empty.
    pub fn has_text(&self) -> Cel {
        Cel(format!("({} != '')", self.text()))
    }

    /// Whether it has a text, or a reference or selector that will give it one.
    pub fn has_text_or_reference(&self) -> Cel {
        let sibling = |suffix| Self(format!("{}{suffix}", self.0)).exists();
        any([self.has_text(), sibling("Ref"), sibling("Selector")])
    }

    /// For a string in base64, which CEL sees decoded.
    pub fn has_bytes(&self) -> Cel {
        Cel(format!("(size({}.orValue(b'')) > 0)", self.optional()))
    }

    /// Whether it is a list that is not empty.
    pub fn has_items(&self) -> Cel {
        Cel(format!("({} > 0)", self.count()))
    }

    /// An absent field is not true.
    pub fn is_true(&self) -> Cel {
        Cel(format!("{}.orValue(false)", self.optional()))
    }

    /// An absent field is not false either.
    pub fn is_false(&self) -> Cel {
        Cel(format!("!{}.orValue(true)", self.optional()))
    }

    /// An absent string counts as empty.
    pub fn is_one_of(&self, choices: &[&str]) -> Cel {
        Cel(format!("({} in {choices:?})", self.text()))
    }

    /// Whether it is a string with `text` in it.
    pub fn contains(&self, text: &str) -> Cel {
        self.exists() & Cel(format!("{}.contains({text:?})", self.value()))
    }

    /// Whether it is a string in which the regular expression finds a match.
    pub fn matches(&self, pattern: &str) -> Cel {
        self.exists() & Cel(format!("{}.matches(r'{pattern}')", self.value()))
    }

    /// Whether it is absent or only white space.
    pub fn is_blank(&self) -> Cel {
        !self.matches(r"\S")
    }

    /// Whether this string in the item `[i]` of a list is also in an earlier item.
    pub fn is_repeated(&self) -> Cel {
        let earlier = Self(self.0.replace("[i]", "[k]")).text();
        self.has_text() & Cel(format!("{}.exists(k, k < i && {earlier} == {})", indices(), self.value()))
    }
}

impl fmt::Display for Cel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ops::BitAnd for Cel {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(format!("{self} && {other}"))
    }
}

impl ops::BitOr for Cel {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        any([self, other])
    }
}

impl ops::Not for Cel {
    type Output = Self;

    fn not(self) -> Self {
        Self(format!("!({self})"))
    }
}
