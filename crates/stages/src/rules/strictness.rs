//! Which changes to a class's rules a reviewer must see.
//!
//! Every `compare` takes its options apart with no `..`, so a new key does not compile until it says which way it is
//! stricter.

use super::Rules;
use super::budget::Budget;
use super::clearance::Clearance;
use super::clips::Clips;
use super::custom::Custom;
use super::determinism::Determinism;
use super::floating::{self, Floating};
use super::origin::Origin;
use super::policy::Policed;
use super::rig::Rig;
use super::standard::Standard;
use super::together::Together;
use crate::core::{Comparison, Game, Loosening};
use crate::measures;

impl Rules {
    /// Every change from `old` to `new` that is not provably stricter.
    pub fn loosenings(old: &Self, old_game: &Game, new: &Self, new_game: &Game) -> Vec<Loosening> {
        let mut comparison = Comparison::new(old_game, new_game);
        old.compare_stages(new, &mut comparison);
        old.compare_shared_settings(new, &mut comparison);
        comparison.found
    }

    fn compare_stages(&self, new: &Self, comparison: &mut Comparison) {
        let Self {
            budget,
            floating,
            origin,
            stain,
            cut_edge,
            determinism,
            clearance,
            standard,
            rig,
            clips,
            custom,
            together,
            lightmap_size,
        } = self;
        Budget::compare("budget", budget.as_ref(), new.budget.as_ref(), comparison);
        comparison.table("floating", floating.as_ref(), new.floating.as_ref(), Floating::compare);
        comparison.table("origin", origin.as_ref(), new.origin.as_ref(), Origin::compare);
        comparison.table("stain", Policed::if_refused(stain), new.stain.as_ref(), Policed::compare);
        comparison.table("cut_edge", Policed::if_refused(cut_edge), new.cut_edge.as_ref(), Policed::compare);
        comparison.table("determinism", determinism.as_ref(), new.determinism.as_ref(), Determinism::compare);
        comparison.table("clearance", clearance.as_ref(), new.clearance.as_ref(), Clearance::compare);
        comparison.table("standard", standard.as_ref(), new.standard.as_ref(), Standard::compare);
        comparison.table("rig", rig.as_ref(), new.rig.as_ref(), Rig::compare);
        comparison.table("clips", clips.as_ref(), new.clips.as_ref(), Clips::compare);
        comparison.table("custom", custom.as_ref(), new.custom.as_ref(), Custom::compare);
        comparison.table("together", together.as_ref(), new.together.as_ref(), Together::compare);
        comparison.setting("lightmap_size", lightmap_size, &new.lightmap_size);
    }

    /// A new table is not always stricter: its keys take the place of defaults that other rules were using.
    fn compare_shared_settings(&self, new: &Self, comparison: &mut Comparison) {
        let limited = self.limited_measures();
        let limits_a_stage_measure =
            limited.iter().filter_map(|name| measures::find(name)).any(|asked| asked.measure.needs_a_stage());
        if let (None, Some(floating)) = (&self.floating, &new.floating) {
            if limits_a_stage_measure || self.clips.is_some() || self.custom.is_some() {
                comparison.within("floating", |comparison| floating::DEFAULT.compare(floating, comparison));
            } else if self.origin.as_ref().is_some_and(|origin| origin.on_host) {
                comparison.within("floating", |comparison| floating::DEFAULT.compare_gap(floating, comparison));
            }
        }
        if let (None, Some(clearance)) = (&self.clearance, &new.clearance)
            && limits_a_stage_measure
        {
            comparison.within("clearance", |comparison| comparison.setting("soft", &None, &clearance.soft));
        }
        // An attribute that is required does not count as unused.
        if limited.contains("unused_attributes") {
            let [before, after] =
                [self, new].map(|rules| rules.standard.as_ref().map_or(&[][..], Standard::required_attributes));
            comparison.within("standard", |comparison| {
                comparison.within("require", |comparison| comparison.exemptions("attributes", before, after));
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loosenings(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|text| toml::from_str::<Rules>(text).unwrap());
        let game = Game::default();
        Rules::loosenings(&old, &game, &new, &game).iter().map(Loosening::to_string).collect()
    }

    #[test]
    fn each_loosening_is_listed_with_its_key_and_values() {
        for (old, new, expected) in [
            ("budget.triangles = 36", "budget.triangles = 37", "budget.triangles.max is loosened: 36 → 37"),
            ("budget.triangles.min = 3", "", "budget.triangles.min is loosened: 3 → no limit"),
            ("origin.on_host = true", "origin = {}", "origin.on_host: true → false"),
            ("floating = {}", "", "floating: on → off"),
            ("stain = {}", "stain.policy = 'allow'", r#"stain.policy: "refuse" → "allow""#),
            (
                "standard.no_overlaps = {}",
                "standard.no_overlaps.ignore = 'a'",
                r#"standard.no_overlaps.ignore: not set → "a""#,
            ),
            (
                "origin.on_host = true",
                "origin.on_host = true\nfloating.gap_m = 100",
                "floating.gap_m is loosened: 5 mm → 100 m",
            ),
            (
                "budget.floating_pieces = 0",
                "budget.floating_pieces = 0\nfloating.ignore = '.'",
                r#"floating.ignore: not set → ".""#,
            ),
            ("budget.way_m = 1", "budget.way_m = 1\nclearance.soft = '.'", r#"clearance.soft: not set → ".""#),
            (
                "budget.unused_attributes = 0",
                "budget.unused_attributes = 0\nstandard.require.attributes = ['TANGENT']",
                r#"standard.require.attributes: [] → ["TANGENT"]"#,
            ),
            (
                "standard.alpha_modes.allow = ['OPAQUE']",
                "standard.alpha_modes.allow = ['OPAQUE', 'MASK']",
                r#"standard.alpha_modes.allow: ["OPAQUE"] → ["OPAQUE","MASK"]"#,
            ),
            ("clearance.expect.80.pass = ['a']", "clearance = {}", "clearance.expect.80: on → off"),
            ("clips.all.loop_m = 0.01", "clips.all.loop_m = 0.02", "clips.all.loop_m is loosened: 10 mm → 20 mm"),
            (
                "clips.all.moves = true",
                "clips.all = { moves = true, match = 'a' }",
                r#"clips.all.match: not set → "a""#,
            ),
            ("rig.sockets.a = 'b'", "rig = {}", r#"rig.sockets.a: "b" → not set"#),
            ("custom.a.assert = 'false'", "custom.a.assert = 'true'", r#"custom.a.assert: "false" → "true""#),
            ("floating = {}", "floating.decal_m = 0.02", "floating.decal_m: not set → 0.02"),
            (
                "together.total.file_bytes = '1 MB'",
                "together.total.file_bytes = '2 MB'",
                "together.total.file_bytes.max is loosened: 1 MB → 2 MB",
            ),
        ] {
            assert_eq!(loosenings(old, new), [expected]);
        }
    }

    #[test]
    fn what_is_stricter_or_the_same_is_not_listed() {
        for (old, new) in [
            ("budget.triangles = 36", "budget.triangles = { min = 1, max = 35 }"),
            ("floating.gap_m = 0.005", "floating.gap_m = '5 mm'"),
            ("floating.ignore = 'leaf'", "floating = {}"),
            ("budget.triangles = 36", "budget.triangles = 36\nfloating.gap_m = 100"),
            ("origin.on_host = true", "origin.on_host = true\nfloating.ignore = 'leaf'"),
            ("stain.policy = 'allow'", ""),
            ("standard.require.nodes = ['a']", "standard.require.nodes = ['b', 'a']"),
            ("standard.extensions.allow = ['a', 'b']", "standard.extensions = { allow = ['a'], forbid = ['c'] }"),
        ] {
            assert_eq!(loosenings(old, new), [""; 0], "{old} → {new}");
        }
    }
}
