//! `check --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::common::Scratch;
use crate::fixtures::*;

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(scratch: &Scratch, arguments: &[&str]) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let mut command = Command::new(env!("CARGO_BIN_EXE_pipeline"));
        command.args(["check", "--watch"]).args(arguments).current_dir(scratch.path("")).env("NO_COLOR", "1");
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// All that the next run prints. The limit only keeps a broken watcher from hanging the tests.
    fn next(&self) -> String {
        let line = || self.lines.recv_timeout(Duration::from_secs(120)).expect("it did not check again");
        std::iter::repeat_with(line).take_while(|line| !line.starts_with("Watching")).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn it_checks_again_on_each_save_and_survives_a_config_error() {
    let scratch = project();
    let watch = Watch::start(&scratch, &["--report", "json=report.toml"]);
    assert_has(&watch.next(), "5 pass, 0 fail");
    scratch.write(BARREL, stack(4));
    assert_has(&watch.next(), "4 pass, 1 fail");
    scratch.edit("pipeline.toml", "triangles = 36", "triangels = 48");
    assert_has(&watch.next(), "did you mean `triangles`");
    scratch.edit("pipeline.toml", "triangels", "triangles");
    assert_has(&watch.next(), "5 pass, 0 fail");
    scratch.edit("game/sizes.gd", "4.0", "0.5");
    assert_has(&watch.next(), "budget/height_m");
    scratch.write("assets/props/new/a.glb", stack(1));
    assert_has(&watch.next(), "6 models");
}

#[test]
fn it_waits_for_an_export_to_finish() {
    let (scratch, bytes) = (project(), stack(4));
    let watch = Watch::start(&scratch, &[]);
    watch.next();
    scratch.write(BARREL, &bytes[..bytes.len() / 2]);
    // The exporter stalls.
    std::thread::sleep(Duration::from_secs(1));
    scratch.write(BARREL, bytes);
    assert_has(&watch.next(), "budget/triangles");
}

#[test]
fn it_notices_the_source_file_that_mends_a_config_which_never_loaded() {
    let scratch = project();
    let watch = Watch::start(scratch.edit("game/sizes.gd", "CEILING", "ROOF"), &[]);
    assert_has(&watch.next(), "finds nothing");
    scratch.edit("game/sizes.gd", "ROOF", "CEILING");
    assert_has(&watch.next(), "5 pass");
}

#[test]
fn it_watches_a_hidden_folder_that_is_named() {
    let scratch = Scratch::new("assets = ['.out']\ndefault_class = 'any'\n[class.any]\nbudget.triangles = 12");
    let watch = Watch::start(scratch.write(".out/a.glb", stack(1)), &[]);
    assert_has(&watch.next(), "1 pass");
    scratch.write(".out/a.glb", stack(2));
    assert_has(&watch.next(), "1 fail");
}
