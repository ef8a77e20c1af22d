//! Which egress proxy serves an address, by the rules that Go programs apply to the same variables.

use std::net::IpAddr;

use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use ipnet::IpNet;

use crate::{Address, SetupError, environment::Environment};

/// The URL of the proxy, with any password, that this process's environment names for an `https` URL.
pub fn egress_proxy(target: &Uri) -> Result<Option<String>, SetupError> {
    let environment = Environment::default();
    let address = Address::parse(target.authority().map_or("", |it| it.as_str()), false)?;
    let url = proxy_for(&address, target, &environment)?.map(|_| variable(&environment, "HTTPS_PROXY"));
    Ok(url.map(|url| if url.contains("://") { url } else { format!("http://{url}") }))
}

fn variable(environment: &Environment, name: &str) -> String {
    environment.get(name).or_else(|| environment.get(&name.to_lowercase())).unwrap_or_default()
}

/// `target` is the `https` URL of `address`, since HTTPS_PROXY serves plain text too.
pub fn proxy_for(address: &Address, target: &Uri, environment: &Environment) -> Result<Option<Intercept>, SetupError> {
    let variable = |name| variable(environment, name);
    // hyper's own reading of NO_PROXY is curl's, which has neither ports nor `*.svc`.
    if address.is_loopback() || variable("NO_PROXY").to_lowercase().split(',').any(|it| exempts(it.trim(), address)) {
        return Ok(None);
    }
    match Matcher::builder().https(variable("HTTPS_PROXY")).build().intercept(target) {
        Some(proxy) if proxy.uri().scheme_str() != Some("http") => {
            Err(SetupError::new("HTTPS_PROXY", "must name an http:// proxy; or list this server in NO_PROXY"))
        }
        proxy => Ok(proxy),
    }
}

/// No name is resolved, so a network exempts only a server that is given by its IP address.
fn exempts(entry: &str, address: &Address) -> bool {
    let (host, ip) = (address.host(), address.host().parse::<IpAddr>().ok());
    if let Ok(network) = entry.parse::<IpNet>() {
        return ip.is_some_and(|ip| network.contains(&ip));
    }
    let pattern = match entry.rsplit_once(':') {
        Some(_) if entry.parse::<IpAddr>().is_ok() => entry,
        Some((pattern, port)) if port.is_empty() || port.parse() == Ok(address.port()) => pattern,
        Some(_) => return false,
        None => entry,
    };
    if let Ok(exempt) = pattern.trim_matches(['[', ']']).parse::<IpAddr>() {
        return ip == Some(exempt);
    }
    match pattern.strip_prefix("*.").or_else(|| pattern.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => entry == "*" || host == pattern || !pattern.is_empty() && host.ends_with(&format!(".{pattern}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(address: &str, variables: &[(&str, &str)]) -> Result<Option<String>, SetupError> {
        let environment = Environment(Some(variables.iter().map(|&(k, v)| (k.into(), v.into())).collect()));
        let address = Address::parse(address, false)?;
        let proxy = proxy_for(&address, &address.origin(false).parse().unwrap(), &environment)?;
        Ok(proxy.map(|proxy| proxy.uri().to_string()))
    }

    #[test]
    fn the_proxy_serves_all_but_loopback() {
        let variables = [("https_proxy", "proxy.test:3128\n")];
        assert_eq!(proxy("argocd.test", &variables).unwrap().unwrap(), "http://proxy.test:3128/");
        for direct in ["localhost", "127.0.0.1", "[::1]"] {
            assert_eq!(proxy(direct, &variables).unwrap(), None, "{direct}");
        }
    }

    #[test]
    fn each_entry_of_no_proxy_means_what_it_does_in_go() {
        for (no_proxy, direct, proxied) in [
            (".svc", "argocd.ns.svc", "svc"),
            ("*.svc", "argocd.ns.svc:8080", "argocd.svc.test"),
            ("corp.test", "corp.test", "mycorp.test"),
            ("corp.test", "argocd.corp.test", "corp.test.example"),
            ("other.test , ,ARGOCD.test", "argocd.test", "argocd.test."),
            ("argocd.test:443", "argocd.test", "argocd.test:8443"),
            ("*.svc:80", "argocd.svc:80", "argocd.svc"),
            ("10.0.0.0/8", "10.1.2.3:8080", "11.1.2.3"),
            ("10.1.2.3/8", "10.9.9.9", "argocd.test"),
            ("10.1.2.3:8080", "10.1.2.3:8080", "10.1.2.3"),
            ("fd00::/8", "[fd00::1]", "[fe00::1]"),
            ("fd00:0::1", "[fd00::1]:8080", "[fd00::2]"),
            ("[fd00::1]:443", "[fd00::1]", "[fd00::1]:8080"),
        ] {
            let variables = [("HTTPS_PROXY", "proxy.test"), ("NO_PROXY", no_proxy)];
            assert_eq!(proxy(direct, &variables).unwrap(), None, "{no_proxy} and {direct}");
            assert!(proxy(proxied, &variables).unwrap().is_some(), "{no_proxy} and {proxied}");
        }
        for any in ["argocd.test", "10.1.2.3"] {
            assert_eq!(proxy(any, &[("HTTPS_PROXY", "proxy.test"), ("no_proxy", "a.test,*")]).unwrap(), None);
        }
    }

    #[test]
    fn a_kind_of_proxy_that_we_cannot_use_is_refused() {
        let error = proxy("argocd.test", &[("HTTPS_PROXY", "socks5://user:marked@proxy.test")]).unwrap_err();
        assert_eq!(error.to_string(), "HTTPS_PROXY must name an http:// proxy; or list this server in NO_PROXY");
    }
}
