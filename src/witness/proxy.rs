//! The proxy that the environment names for a URL.
//!
//! ureq's own choice takes `HTTP_PROXY` for `https` too, and its `NO_PROXY` covers neither
//! subdomains nor address ranges.

use std::env;
use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

pub fn for_url(url: &Uri) -> Result<Option<Proxy>, String> {
    let host = url.host().unwrap_or_default().to_ascii_lowercase();
    let exempt = variable("no").map(|(_, list)| list.to_ascii_lowercase());
    if exempt.is_some_and(|list| list.split(',').any(|entry| covers(entry.trim(), &host))) {
        return Ok(None);
    }
    let chosen = (url.scheme_str().and_then(variable)).or_else(|| variable("all"));
    // The value may hold a password, so the error leaves it out.
    let parse = |(name, value): (String, String)| {
        Proxy::new(value.trim()).map_err(|_| format!("{name} is not the URL of a proxy"))
    };
    chosen.map(parse).transpose()
}

/// The name and value of `PREFIX_PROXY`, in upper case or else in lower, unless it is blank.
fn variable(prefix: &str) -> Option<(String, String)> {
    let lower = format!("{prefix}_proxy");
    [lower.to_uppercase(), lower].into_iter().find_map(|name| {
        let value = env::var(&name).ok().filter(|it| !it.trim().is_empty())?;
        Some((name, value))
    })
}

/// An entry of `NO_PROXY` is `*`, an address, a range of addresses, or a domain with all below it.
fn covers(entry: &str, host: &str) -> bool {
    let address = |text: &str| text.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    match address(host) {
        _ if entry == "*" => true,
        Some(host) => {
            address(entry) == Some(host) || entry.parse().is_ok_and(|it: IpNet| it.contains(&host))
        }
        None => format!(".{host}").ends_with(&format!(".{}", entry.trim_start_matches('.'))),
    }
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn an_entry_covers_its_domain_or_range_and_no_neighbour() {
        for (entry, covered, other) in [
            ("example.com", "example.com", "badexample.com"),
            ("example.com", "w.example.com", "example.com.cn"),
            (".example.com", "example.com", "com"),
            ("10.0.0.0/8", "10.1.2.3", "11.0.0.1"),
            ("127.0.0.1", "127.0.0.1", "127.0.0.11"),
            ("::1", "[::1]", "[::2]"),
        ] {
            assert!(covers(entry, covered), "{entry} {covered}");
            assert!(!covers(entry, other), "{entry} {other}");
        }
        assert!(covers("*", "example.com") && covers("*", "10.0.0.1"));
        assert!(!covers("", "example.com"));
    }
}
