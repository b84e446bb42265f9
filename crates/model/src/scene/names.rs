//! The patterns that give a node its role. The defaults are no regexes, which would take a tenth of a short run to
//! compile.

use std::ops::Range;

use regex::Regex;

#[derive(Clone, Debug)]
pub enum NamePattern {
    /// In any letter case, a name starts with one of `starts`, or ends in one of `joints` and then one of `ends`.
    Plain {
        starts: &'static [&'static str],
        joints: &'static [u8],
        ends: &'static [&'static str],
    },
    Custom(Regex),
}

impl NamePattern {
    pub(super) fn find(&self, name: &str) -> Option<Range<usize>> {
        let holds = |range: &Range<usize>, text: &str| {
            name.get(range.clone()).is_some_and(|part| part.eq_ignore_ascii_case(text))
        };
        match self {
            Self::Custom(regex) => regex.find(name).map(|found| found.range()),
            Self::Plain { starts, joints, ends } => {
                let at_start = |start: &&str| Some(0..start.len()).filter(|range| holds(range, start));
                let at_end = |end: &&str| {
                    let joint = name.len().checked_sub(end.len() + 1)?;
                    (joints.contains(&name.as_bytes()[joint]) && holds(&(joint + 1..name.len()), end))
                        .then_some(joint..name.len())
                };
                starts.iter().find_map(at_start).or_else(|| ends.iter().find_map(at_end))
            }
        }
    }

    pub(super) fn is_match(&self, name: &str) -> bool {
        self.find(name).is_some()
    }
}

/// Each is searched in a name, less Blender's `.001`.
#[derive(Clone, Debug)]
pub struct Names {
    pub solid: NamePattern,
    pub drawn_and_solid: NamePattern,
    /// Of solids, those that the engine takes to be convex.
    pub convex: NamePattern,
    pub near: NamePattern,
    pub far: NamePattern,
    /// Its first group is the level's number. The default is a name that ends as `_LOD1` does.
    pub level: Option<Regex>,
    pub helper: NamePattern,
}

impl Default for Names {
    fn default() -> Self {
        const UNREAL: &[&str] = &["UCX_", "UBX_", "USP_", "UCP_"];
        let godot = |starts, ends| NamePattern::Plain { starts, joints: b"-_$", ends };
        let level = |ends| NamePattern::Plain { starts: &[], joints: b"_", ends };
        Self {
            solid: godot(UNREAL, &["colonly", "convcolonly", "collider"]),
            drawn_and_solid: godot(&[], &["col", "convcol"]),
            convex: godot(UNREAL, &["convcol", "convcolonly"]),
            near: level(&["near"]),
            far: level(&["far"]),
            level: None,
            helper: godot(&["WGT-"], &[]),
        }
    }
}

impl Names {
    /// A name without the `.001` that Blender adds to a copy.
    pub fn stem(name: &str) -> &str {
        match name.rsplit_once('.') {
            Some((stem, number)) if number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit()) => stem,
            _ => name,
        }
    }

    /// The number of a numbered level, and the part of the name that gives it.
    pub(super) fn numbered_level(&self, name: &str) -> Option<(u32, Range<usize>)> {
        if let Some(regex) = &self.level {
            let groups = regex.captures(name)?;
            return Some((groups.get(1)?.as_str().parse().ok()?, groups.get(0)?.range()));
        }
        let digits = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
        let found = NamePattern::Plain { starts: &[], joints: b"_", ends: &["LOD"] }.find(&name[..digits])?;
        Some((name[digits..].parse().ok()?, found.start..name.len()))
    }
}
