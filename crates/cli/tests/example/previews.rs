use model::RgbaImage;

use crate::common::Scratch;

fn sheet(project: &Scratch, path: &str) -> RgbaImage {
    let run = project.run(&["preview", path, "--output", "sheet.png"]);
    assert_eq!(run.code, 0, "{run:?}");
    image::open(project.path("sheet.png")).unwrap().into_rgba8()
}

fn count(sheet: &RgbaImage, is: impl Fn([i32; 3]) -> bool) -> usize {
    sheet.pixels().filter(|pixel| is([0, 1, 2].map(|channel| pixel[channel].into()))).count()
}

fn is_pink([red, green, blue]: [i32; 3]) -> bool {
    red > green + 70 && blue > green + 50
}

#[test]
fn a_fault_is_marked_and_a_sound_model_is_not() {
    let project = Scratch::example();
    for faulty in ["prop_cup_hovers", "wall_cut_out", "wall_repainted", "wall_host_left_in"] {
        assert!(count(&sheet(&project, &format!("assets/faults/{faulty}.glb")), is_pink) > 2000, "{faulty}");
    }
    assert_eq!(count(&sheet(&project, "assets/hosts/desk.glb"), is_pink), 0);
}

#[test]
fn a_layer_is_drawn_on_its_host_with_a_body_that_passes_or_not() {
    let project = Scratch::example();
    let is_green = |[red, green, blue]: [i32; 3]| green > red + 40 && green > blue + 30;
    let is_meat = |[red, green, blue]: [i32; 3]| red > green + 50 && red > blue + 50 && green < 90;
    let [open, shut] = ["080", "100"].map(|value| sheet(&project, &format!("assets/layers/doorway_meat_{value}.glb")));
    assert!(count(&open, is_green) > 5000 && count(&shut, is_green) < 1000);
    assert!(3 * count(&shut, is_meat) > 4 * count(&open, is_meat));
}

#[test]
fn a_grown_layer_is_drawn_on_its_steps_host_where_no_class_names_one() {
    let blocks = "{ recipe = 'blocks', output = 'box.glb', material = 'blue', materials.blue.color = '#1030e0', shapes = [{ box = [1, 1, 1] }] }";
    let project = Scratch::new(&format!(
        "build = [{blocks}, {{ recipe = 'grow', host = 'box.glb', values = [0.3], output = 'a.glb' }}]"
    ));
    assert_eq!(project.run(&["build"]).code, 0);
    assert!(count(&sheet(&project, "a.glb"), |[red, _, blue]| blue > red + 80) > 10_000);
}

#[test]
fn a_broken_model_is_not_drawn() {
    let run = Scratch::new("").write("a.glb", "half a download").run(&["preview", "a.glb"]);
    assert!(run.code == 1 && run.out.contains("cannot draw a.glb"), "{run:?}");
}

#[test]
fn a_furnished_room_is_drawn_by_its_own_lights() {
    let project = Scratch::example();
    let greenish = |theme: &str| {
        let sheet = sheet(&project, &format!("assets/furnished/undercroft_{theme}.glb"));
        count(&sheet, |[red, green, _]| green > red + 15)
    };
    assert!(greenish("crypt") > 20 * greenish("storeroom").max(5000));
}
