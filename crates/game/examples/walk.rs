//! Loads a manifest, grades a room, and walks each body towards the source until it is stopped.
//!
//!     cargo run -p pipeline-gate-game --example walk -- assets/manifest.json

use pipeline_gate_game::{Kit, Level, Manifest, Room};

const MAP: &str = "
##########
#D..+...V#
##########";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("name the manifest's file")?;
    let manifest = Manifest::from_json(&std::fs::read_to_string(path)?)?;
    let room = Room::from_map(MAP, "+", "V")?;
    let mut kit = Kit::default();
    (kit.wall, kit.doorway) = ("assets/hosts/wall.glb".into(), "assets/hosts/doorway.glb".into());

    println!("values: {:?}", room.grade(&manifest.grading).into_values().collect::<Vec<_>>());
    let level = Level::new(&manifest, &room, &kit, 7);
    for (name, &width) in &manifest.bodies {
        let route = level.route(width, (1, 1), (8, 1));
        match route.stopped_by {
            Some((square, room)) => println!(
                "{name} ({width} m) walks {} squares, and {room:.2} m stops it at {square:?}",
                route.walked.len()
            ),
            None => println!("{name} ({width} m) reaches the source"),
        }
    }
    Ok(())
}
