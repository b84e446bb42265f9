//! Models of a class that must be alike, or must not.

use std::collections::BTreeMap;

use super::{Group, GroupFinding, Likeness};
use crate::core::{Finding, Rule, Text, listed};

pub(super) static MATERIALS: Rule = Rule::of_project(
    "together/materials",
    Text {
        checks: "Some models do not have the materials that most of the class has. They are compared by content, not by name.",
        why: "Models batch into one draw call only if they share a material.",
        configure: "together.same_materials = true",
        fix: "Append the material from a model that has the right one, and assign it unchanged.",
    },
);

pub(super) static PICTURES: Rule = Rule::of_project(
    "together/pictures",
    Text {
        checks: "Some models do not use the textures that most of the class uses. They are compared by their bytes.",
        why: "One texture set is loaded once, and each stray copy is loaded again.",
        configure: "together.same_pictures = true",
        fix: "Point the material at the shared textures, and export with Keep Original so that they are not encoded again.",
    },
);

pub(super) static SAME_GEOMETRY: Rule = Rule::of_project(
    "together/same-geometry",
    Text {
        checks: "Two files have the same near triangles, to 0.1 mm, in whatever order.",
        why: "One is a forgotten copy, or should be the other with another material.",
        configure: "together.distinct_geometry = true",
        fix: "Delete the copy, and use the one model in both places.",
    },
);

/// The paths that have each hash, in the order of each set's first path.
fn sets<'a>(group: &Group<'a>, hash_of: fn(&Likeness) -> &Option<String>) -> Vec<Vec<&'a str>> {
    let mut sets: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
    for member in &group.members {
        if let Some(hash) = hash_of(&member.outcome.likeness)
            && !hash.is_empty()
        {
            sets.entry(hash).or_default().push(member.path);
        }
    }
    let mut sets: Vec<_> = sets.into_values().collect();
    sets.sort();
    sets
}

pub(super) fn other_materials<'a>(group: &Group<'a>) -> Vec<GroupFinding<'a>> {
    strays(group, &MATERIALS, "materials", &sets(group, |likeness| &likeness.materials))
}

pub(super) fn other_textures<'a>(group: &Group<'a>) -> Vec<GroupFinding<'a>> {
    strays(group, &PICTURES, "textures", &sets(group, |likeness| &likeness.pictures))
}

fn strays<'a>(group: &Group, rule: &Rule, what: &str, sets: &[Vec<&'a str>]) -> Vec<GroupFinding<'a>> {
    let most = sets.iter().map(Vec::len).max();
    let largest: Vec<usize> = (0..sets.len()).filter(|&index| Some(sets[index].len()) == most).collect();
    let mut findings = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        // In a tie every model is a stray, or a check of the newcomer alone could pass.
        let Some(&usual) = largest.iter().find(|&&other| other != index) else { continue };
        let usual = listed(&sets[usual]);
        for &path in set {
            let message = format!("{path} does not have the same {what} as {usual}, in class {}", group.class);
            findings.push(GroupFinding { finding: Finding::new(rule, message).about(path), paths: vec![path] });
        }
    }
    findings
}

pub(super) fn twins<'a>(group: &Group<'a>) -> Vec<GroupFinding<'a>> {
    let mut findings = Vec::new();
    for paths in sets(group, |likeness| &likeness.geometry).into_iter().filter(|set| set.len() > 1) {
        let finding = Finding::new(&SAME_GEOMETRY, format!("{} have the same triangles", listed(&paths)));
        findings.push(GroupFinding { finding: Finding { count: paths.len() - 1, ..finding.about(paths[0]) }, paths });
    }
    findings
}
