//! Prints what this crate places on 400 random maps, as JSON, for a loader in another language to be compared with.
//!
//!     cargo run -p pipeline-gate-game --example choices -- assets/manifest.json

use pipeline_gate_game::{Kit, Level, Manifest, Placing, Room};
use serde_json::json;

/// Rock and floor are the most common. `+` is a doorway, and `V` a source.
const MARKS: &[u8] = b"####### ...........Vkb+";

/// A linear congruential generator, with Knuth's MMIX constants.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as u32
    }

    fn map(&mut self) -> String {
        let line_end = if self.next().is_multiple_of(4) { "\r\n" } else { "\n" };
        let mut map = String::new();
        for _ in 0..=self.next() % 7 {
            for _ in 0..self.next() % 10 {
                map.push(MARKS[self.next() as usize % MARKS.len()].into());
            }
            map.push_str(line_end);
        }
        map
    }
}

fn describe(placing: &Placing) -> String {
    let layer = placing.layer.map_or("clean", |layer| &layer.file);
    let [x, _, z] = placing.position;
    format!("{} {layer} {x:.2} {z:.2} {}", placing.host, placing.quarter_turns)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name the manifest's file")?;
    let manifest = Manifest::from_json(&std::fs::read_to_string(path)?)?;
    let host = |name: &str| format!("assets/hosts/{name}.glb");
    let mut kit = Kit::default();
    kit.wall = host("wall");
    kit.floor = host("floor");
    kit.ceiling = host("ceiling");
    kit.doorway = host("doorway");
    kit.furniture = [('V', host("vat")), ('k', host("desk")), ('b', host("body"))].into();

    let mut random = Random(1);
    let mut cases = Vec::new();
    for _ in 0..400 {
        let map = random.map();
        let seed = random.next();
        cases.push(match Room::from_map(&map, "+", "V") {
            Ok(room) => {
                let placings: Vec<String> =
                    Level::new(&manifest, &room, &kit, seed).placings().iter().map(describe).collect();
                json!({ "map": map, "seed": seed, "error": "", "placings": placings })
            }
            Err(error) => json!({ "map": map, "seed": seed, "error": error.to_string() }),
        });
    }
    println!("{}", json!(cases));
    Ok(())
}
