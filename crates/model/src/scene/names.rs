//! The patterns that give a node its role. The defaults are not regexes, which would take a tenth of a short run to
//! compile.

use std::ops::Range;

use regex::Regex;

/// The built-in patterns match in any letter case.
#[derive(Clone, Debug)]
pub enum NamePattern {
    /// A name starts with one of `prefixes`, or ends in one of Godot's import `hints`.
    Role {
        prefixes: &'static [&'static str],
        hints: &'static [&'static str],
    },
    Suffix(&'static str),
    Custom(Regex),
}

impl NamePattern {
    pub(super) fn find(&self, name: &str) -> Option<Range<usize>> {
        match self {
            Self::Custom(regex) => regex.find(name).map(|found| found.range()),
            Self::Suffix(suffix) => Some(strip_suffix(name, suffix)?.len()..name.len()),
            Self::Role { prefixes, hints } => {
                for prefix in *prefixes {
                    if name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)) {
                        return Some(0..prefix.len());
                    }
                }
                find_hint(name, hints)
            }
        }
    }

    pub(super) fn is_match(&self, name: &str) -> bool {
        self.find(name).is_some()
    }
}

fn strip_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(rest)
}

/// A hint comes after `-`, `_` or `$`. Godot skips the digits, underscores and spaces that follow it, and has by then
/// turned each dot into an underscore.
fn find_hint(name: &str, hints: &[&str]) -> Option<Range<usize>> {
    let trimmed = name.trim_end_matches(|letter: char| matches!(letter, '0'..='9' | '_' | '.' | '\0'..=' '));
    for hint in hints {
        if let Some(before) = strip_suffix(trimmed, hint).and_then(|rest| rest.strip_suffix(['-', '_', '$'])) {
            return Some(before.len()..name.len());
        }
    }
    None
}

/// Each is searched in a name, less Blender's `.001`.
#[derive(Clone, Debug)]
pub struct Names {
    pub solid: NamePattern,
    pub drawn_and_solid: NamePattern,
    /// Of colliders, those that the engine takes to be convex.
    pub convex: NamePattern,
    /// A mesh that the engine turns into something else, such as a navigation mesh.
    pub not_drawn: NamePattern,
    /// A node that the engine drops, with all that is under it.
    pub not_imported: NamePattern,
    pub near: NamePattern,
    pub far: NamePattern,
    /// Its first group is the LOD's number. The default is a name that ends as `_LOD1` does.
    pub level: Option<Regex>,
    pub helper: NamePattern,
}

impl Default for Names {
    fn default() -> Self {
        const UNREAL: &[&str] = &["UCX_", "UBX_", "USP_", "UCP_"];
        Self {
            solid: NamePattern::Role { prefixes: UNREAL, hints: &["colonly", "convcolonly", "collider"] },
            drawn_and_solid: NamePattern::Role { prefixes: &[], hints: &["col", "convcol", "rigid"] },
            convex: NamePattern::Role { prefixes: UNREAL, hints: &["convcol", "convcolonly", "rigid"] },
            not_drawn: NamePattern::Role { prefixes: &[], hints: &["navmesh", "occonly"] },
            not_imported: NamePattern::Role { prefixes: &[], hints: &["noimp"] },
            near: NamePattern::Suffix("_near"),
            far: NamePattern::Suffix("_far"),
            level: None,
            helper: NamePattern::Role { prefixes: &["WGT-"], hints: &[] },
        }
    }
}

/// A name that gives a LOD.
pub(crate) struct NamedLevel {
    pub(super) level: u32,
    /// The rest of the name, in lower case. The LODs of one object share it.
    pub(super) object: String,
}

impl Names {
    /// A name without the `.001` that Blender adds to a copy.
    pub fn stem(name: &str) -> &str {
        match name.rsplit_once('.') {
            Some((stem, number)) if number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit()) => stem,
            _ => name,
        }
    }

    /// Godot reads two of its hints from a mesh's name too. A project's own pattern is for nodes alone.
    pub(super) fn mesh_adds_collider(&self, mesh_name: &str) -> bool {
        !matches!(self.drawn_and_solid, NamePattern::Custom(_)) && find_hint(mesh_name, &["col", "convcol"]).is_some()
    }

    /// `Body_LOD0-col` without its hint, so that the LOD is at the end.
    pub(super) fn without_collider_hint<'a>(&self, name: &'a str) -> &'a str {
        match self.drawn_and_solid.find(name) {
            Some(found) if found.start > 0 => &name[..found.start],
            Some(found) => &name[found.end..],
            None => name,
        }
    }

    pub(crate) fn level_of(&self, name: &str) -> Option<NamedLevel> {
        let (level, found) = if let Some(numbered) = self.numbered_level(name) {
            numbered
        } else if let Some(found) = self.near.find(name) {
            (0, found)
        } else {
            (1, self.far.find(name)?)
        };
        Some(NamedLevel { level, object: [&name[..found.start], &name[found.end..]].concat().to_lowercase() })
    }

    /// The number of a numbered LOD, and the part of the name that gives it.
    fn numbered_level(&self, name: &str) -> Option<(u32, Range<usize>)> {
        if let Some(regex) = &self.level {
            let groups = regex.captures(name)?;
            return Some((groups.get(1)?.as_str().parse().ok()?, groups.get(0)?.range()));
        }
        let before_digits = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let object = strip_suffix(before_digits, "_LOD")?;
        Some((name[before_digits.len()..].parse().ok()?, object.len()..name.len()))
    }
}
