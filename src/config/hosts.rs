//! The list of `--hosts`, and of the key `hosts`.

use std::str::FromStr;

const MOST_SLOTS: usize = 4096;

/// Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct HostList(pub(crate) Vec<NamedHost>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NamedHost {
    /// As ssh takes it.
    pub(crate) name: String,
    /// In place of its number of cores.
    pub(crate) slots: Option<usize>,
}

impl NamedHost {
    pub(crate) fn is_this_machine(&self) -> bool {
        self.name == ":"
    }
}

impl FromStr for HostList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut hosts = Vec::<NamedHost>::new();
        for entry in text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let (slots, name) = match entry.split_once('/').filter(|_| !entry.starts_with("ssh://"))
            {
                Some((count, name)) => {
                    let slots = count.parse().ok().filter(|it| (1..=MOST_SLOTS).contains(it));
                    let expected =
                        || format!("{entry}: expected N/HOST, with N from 1 to {MOST_SLOTS}");
                    (Some(slots.ok_or_else(expected)?), name)
                }
                None => (None, entry),
            };
            if name.is_empty() || name.starts_with('-') || name.contains(char::is_whitespace) {
                return Err(format!(
                    "{entry}: expected hosts with commas between them, such as alpha,8/me@beta; options for ssh go into --ssh"
                ));
            } else if hosts.iter().any(|host| host.name == name) {
                return Err(format!("{name} is there twice"));
            }
            hosts.push(NamedHost { name: name.into(), slots });
        }
        match hosts.is_empty() {
            true => Err("expected a list such as alpha,8/me@beta".into()),
            false => Ok(Self(hosts)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_names_with_or_without_slots() {
        let HostList(hosts) = "alpha, 8/me@beta,:,2/ssh://gamma:2222,".parse().unwrap();
        let hosts: Vec<_> = hosts.iter().map(|host| (&*host.name, host.slots)).collect();
        assert_eq!(
            hosts,
            [("alpha", None), ("me@beta", Some(8)), (":", None), ("ssh://gamma:2222", Some(2))]
        );
        for wrong in ["", "0/a", "a/8", "8/", "a b", "-oProxyCommand=x", "a,2/a"] {
            assert!(wrong.parse::<HostList>().is_err(), "{wrong}");
        }
    }
}
