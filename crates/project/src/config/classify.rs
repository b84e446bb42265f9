//! What its path alone says of a model: its class, its host and its value.

use stages::{Finding, ingest};

use super::Config;
use super::classes::{Class, placeholders};
use super::values::any_matches;
use crate::paths::{is_under, normalize_path, to_nfc, to_nfd, with_lowercase_extension};

#[derive(Clone, Debug, Default)]
pub(crate) struct Classification {
    /// An index into the config's classes.
    pub(crate) class: Option<usize>,
    pub(crate) host: Option<String>,
    /// A layer's number, times 100.
    pub(crate) value: Option<u32>,
    pub(crate) variant: Option<String>,
    /// The name and text of each named group of `match`.
    pub(crate) groups: Vec<(String, String)>,
    /// Why it has no class, or why its host cannot be used.
    pub(crate) fault: Option<Box<Finding>>,
}

impl Classification {
    pub(crate) fn usable_host(&self) -> Option<&str> {
        if self.fault.is_some() { None } else { self.host.as_deref() }
    }

    fn group(&self, name: &str) -> Option<&str> {
        self.groups.iter().find(|(group, _)| group == name).map(|(_, text)| text.as_str())
    }
}

impl Config {
    pub(crate) fn class(&self, classification: &Classification) -> Option<&Class> {
        classification.class.map(|index| &self.classes[index])
    }

    pub(crate) fn class_of(&self, path: &str) -> Option<&Class> {
        let index = self.choose_class(path).ok()?;
        Some(&self.classes[index])
    }

    /// Whether any class takes a path, even if several do.
    pub(crate) fn is_taken(&self, path: &str) -> bool {
        !self.choose_class(path).is_err_and(|takers| takers.is_empty())
    }

    /// The index of the class from which a class has a dotted key: itself, or the nearest that it inherits from.
    pub(crate) fn class_that_sets(&self, class: usize, key: &str) -> usize {
        let lineage = &self.classes[class].lineage;
        lineage.iter().copied().find(|&ancestor| self.classes[ancestor].own.sets(key)).unwrap_or(class)
    }

    pub(crate) fn classify(&self, path: &str) -> Classification {
        let index = match self.choose_class(path) {
            Ok(index) => index,
            Err(takers) => return Classification { fault: self.class_fault(&takers), ..Classification::default() },
        };
        let class = &self.classes[index];
        let mut result = Classification {
            class: Some(index),
            groups: self.capture_groups(class, path),
            ..Classification::default()
        };
        result.value = result.group("value").and_then(|value| value.parse().ok());
        result.variant = result.group("variant").map(String::from);

        if let Some(template) = &class.host {
            let mut host = template.clone();
            for name in placeholders(template) {
                // A group that is optional and absent is empty.
                host = host.replace(&format!("{{{name}}}"), result.group(name).unwrap_or_default());
            }
            let host = normalize_path(&host);
            if host == path || is_under(&host, "..") {
                let message = format!("its host would be {host}, which is itself or outside the project");
                result.fault = Some(Box::new(Finding::new(&ingest::MISSING_HOST, message)));
            }
            result.host = Some(host);
        }
        result
    }

    /// Of the classes that take a path, the one that extends all the others. The error holds those that take it.
    fn choose_class(&self, path: &str) -> Result<usize, Vec<usize>> {
        let takers: Vec<usize> = (0..self.classes.len()).filter(|&index| self.classes[index].takes(path)).collect();
        for &index in &takers {
            if takers.iter().all(|other| self.classes[index].lineage.contains(other)) {
                return Ok(index);
            }
        }
        match self.default_class {
            Some(index) if takers.is_empty() && !any_matches(&self.classes[index].exclude, path) => Ok(index),
            _ => Err(takers),
        }
    }

    fn class_fault(&self, takers: &[usize]) -> Option<Box<Finding>> {
        if !self.has_rules {
            return None;
        }
        if takers.is_empty() {
            return Some(Box::new(Finding::new(&ingest::NO_CLASS, "no class takes it")));
        }
        let names: Vec<&str> = takers.iter().map(|&index| self.classes[index].name.as_str()).collect();
        let message = format!("the classes {} take it, and none extends the rest", names.join(" and "));
        Some(Box::new(Finding::new(&ingest::AMBIGUOUS_CLASS, message)))
    }

    /// Each group comes from the nearest class in the lineage whose `match` finds it.
    fn capture_groups(&self, class: &Class, path: &str) -> Vec<(String, String)> {
        let written = with_lowercase_extension(path);
        let composed = to_nfc(&written);
        let mut groups: Vec<(String, String)> = Vec::new();
        for &ancestor in &class.lineage {
            let Some(pattern) = &self.classes[ancestor].pattern else { continue };
            if pattern.group_names().next().is_none() {
                continue;
            }
            let Some(captures) = pattern.regex_for(&composed).captures(&composed) else { continue };
            for name in pattern.group_names() {
                let Some(text) = captures.name(name).map(|group| group.as_str()) else { continue };
                // A host's name is spelt as its layer's is, so a group keeps the path's own accents.
                let text = if written.contains(text) { text.into() } else { to_nfd(text) };
                if !groups.iter().any(|(known, _)| known == name) {
                    groups.push((name.into(), text));
                }
            }
        }
        groups
    }
}
