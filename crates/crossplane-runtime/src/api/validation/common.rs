//! The rules about the fields that every managed resource has.

use super::{Cel, Rule, any, setting};

fn lists(policies: &[&str]) -> Cel {
    any(policies.iter().map(|policy| Cel(format!("'{policy}' in self.managementPolicies"))))
}

/// Whether the management policies allow a create.
pub fn may_create() -> Cel {
    lists(&["*", "Create"])
}

/// Whether `forProvider` is ever sent to the server. If not, it need only name the object.
pub fn is_applied() -> Cel {
    lists(&["*", "Create", "Update"])
}

pub fn common_rules(namespaced: bool) -> Vec<Rule> {
    let policies = setting("managementPolicies");
    let actions = ["Create", "Update", "Delete", "LateInitialize"];
    let mut rules = vec![
        Rule::on(
            &policies,
            lists(&["*"]) & (lists(&["Observe"]) | lists(&actions)),
            "has \"*\" beside other policies; write \"*\" alone, or list the policies without it",
        ),
        Rule::on(
            &policies,
            lists(&actions) & !lists(&["*", "Observe"]),
            "lacks Observe, which every other policy needs; add it",
        ),
        Rule::on(
            &policies,
            lists(&["Delete"]) & lists(&["Update", "LateInitialize"]) & !may_create(),
            "has Delete with Update or LateInitialize, which Crossplane supports only beside Create; add Create, or \
             remove Delete",
        ),
    ];
    if namespaced {
        let kind = setting("providerConfigRef.kind");
        let is_unknown = !kind.is_one_of(&["ProviderConfig", "ClusterProviderConfig"]);
        rules.push(Rule::on_value(&kind, is_unknown, "write ProviderConfig or ClusterProviderConfig"));
    }
    rules
}
