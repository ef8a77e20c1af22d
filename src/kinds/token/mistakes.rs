//! Mistakes in a Token or an AccountToken: whose it is, when it is renewed and where it goes.

use crossplane_runtime::{
    api::validation::{Cel, Field, Part, Rule, parameter},
    managed::ResourceContext,
};

pub fn role_rules() -> Vec<Rule> {
    let (project, role) = (parameter("project"), parameter("role"));
    let own = [
        Rule::on(&project, !project.has_text_or_reference(), "is missing; set it, projectRef or projectSelector"),
        Rule::on(&role, !role.has_text(), "is empty; set it to the name of one of the project's roles"),
    ];
    own.into_iter().chain(renewal_rules()).collect()
}

pub fn account_rules() -> Vec<Rule> {
    let account = parameter("account");
    let own = Rule::on(&account, !account.has_text(), "is empty; set it to the name of a local account of Argo CD");
    [own].into_iter().chain(renewal_rules()).collect()
}

fn renewal_rules() -> [Rule; 2] {
    let [lifetime, before, after] = ["expiresIn", "renewBefore", "renewAfter"].map(parameter);
    // A longer number could overflow, and the provider refuses it.
    let is_positive = |field: &Field| field.matches(r"^0*[1-9]\d{0,9}[smhd]$");
    let is_too_early = is_positive(&before) & Cel(format!("{} >= {}", seconds(&before), seconds(&lifetime)));
    [
        Rule::on_value(&before, is_too_early, "make it shorter than expiresIn, or every new JWT is due at once"),
        Rule::on_value(&after, after.matches("^0+[smhd]$"), "make it longer than 0, or every new JWT is due at once"),
    ]
    .map(|rule| rule.only_if(Cel(format!("size({}) <= 11", lifetime.text())) & lifetime.matches("^0*[1-9]")))
}

/// The expression for the length of a duration such as `30d`.
fn seconds(duration: &Field) -> String {
    let text = duration.value();
    let unit = format!("{{'s': 1, 'm': 60, 'h': 3600, 'd': 86400}}[{text}.charAt(size({text}) - 1)]");
    format!("int({text}.substring(0, size({text}) - 1)) * {unit}")
}

pub fn review(token: &Part, resource: &ResourceContext) -> Vec<String> {
    let mut warnings = Vec::new();
    if resource.may_create() && !resource.has_connection_secret() {
        let unread = "writeConnectionSecretToRef is not set, so nobody can read the token; name a Secret for it there";
        warnings.push(unread.to_owned());
    }
    let expires = token.at("expiresIn").text().contains(|digit| ('1'..='9').contains(&digit));
    for renewal in ["renewAfter", "renewBefore"].map(|field| token.at(field)) {
        if renewal.is_set() && !expires {
            warnings.push(format!("{renewal} is ignored, because the token never expires; set expiresIn too"));
        }
    }
    warnings
}
