//! Stored files survive a kill, a rival and a full disk, and those of earlier releases keep opening.

mod common;

use std::process::{Child, Command, Stdio};
use std::time::Instant;

use common::{Scratch, block, glb, repository};
use serde_json::Value;

const CONFIG: &str = r#"
default_class = "prop"
class.prop = { budget.width_m = 1, determinism.locked = true }
"#;
const STORED: [&str; 3] = ["pipeline.lock", "pipeline.baseline", "built.glb"];

/// Each size gives other models, and so another lock, baseline and build.
fn resize(project: &Scratch, size: u32) {
    let step = format!(
        "[[build]]\nrecipe = 'blocks'\noutput = 'built.glb'\nshapes = [{{ sphere = [{size}, 1, 1], sides = 64 }}]"
    );
    project.write("pipeline.toml", format!("version = 1{CONFIG}{step}"));
    for number in 0..40 {
        project.write(
            &format!("m{number}.glb"),
            glb([("box", block([0.0; 3], [size.into(), 1.0, f64::from(number + 1)]))]),
        );
    }
}

fn stored(project: &Scratch) -> [Vec<u8>; 3] {
    STORED.map(|path| std::fs::read(project.path(path)).unwrap())
}

fn settled(size: u32) -> Scratch {
    let project = Scratch::empty();
    resize(&project, size);
    ["build", "lock", "baseline", "check"].into_iter().for_each(|command| assert_eq!(project.run(&[command]).code, 0));
    project
}

fn start(project: &Scratch, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pipeline"));
    command.args(arguments).current_dir(project.path("")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_kill_at_any_moment_leaves_each_file_old_or_new() {
    let (project, twin) = (settled(2), settled(2));
    for round in 0..12 {
        [&project, &twin].into_iter().for_each(|one| resize(one, round + 3));
        for command in ["build", "lock", "baseline", "check"] {
            let (old, began) = (stored(&twin), Instant::now());
            let expected = twin.run(&[command]);
            let (new, took) = (stored(&twin), began.elapsed());

            let mut child = start(&project, &[command]);
            std::thread::sleep(took * (round + 1) / 12);
            child.kill().and_then(|()| child.wait()).unwrap();
            for (index, bytes) in stored(&project).iter().enumerate() {
                assert!([&old[index], &new[index]].contains(&bytes), "{command} tore {}", STORED[index]);
            }
            let again = project.run(&[command]);
            assert!(again.code == expected.code && stored(&project) == new, "{again:?}");
            assert!(command != "check" || again.out == expected.out, "{again:?}");
        }
    }
}

/// Runs the program with a limit of 512 bytes on each file that it writes. `trap` is shell text that runs first.
#[cfg(unix)]
fn run_with_tiny_files(project: &Scratch, trap: &str, command: &str) -> std::process::Output {
    let script = format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$@\"");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_pipeline"), command]);
    shell.current_dir(project.path("")).output().unwrap()
}

/// The size of each temporary file in the root.
#[cfg(unix)]
fn temporary_files(project: &Scratch) -> Vec<u64> {
    let entries = std::fs::read_dir(project.path("")).unwrap().map(Result::unwrap);
    let temporary = entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(".tmp"));
    temporary.map(|entry| entry.metadata().unwrap().len()).collect()
}

/// The system kills a process whose write passes the limit, which puts the kill in the middle of a file.
#[cfg(unix)]
#[test]
fn a_kill_in_the_middle_of_a_write_leaves_the_old_file_and_the_next_run_clears_up() {
    let (project, expected) = (settled(2), settled(3));
    resize(&project, 3);
    for command in ["build", "lock", "baseline"] {
        // With a warm cache, the first file that it writes is its own.
        project.run(&["check"]);
        let old = stored(&project);
        let killed = run_with_tiny_files(&project, "", command);
        assert_eq!(killed.status.code(), None, "{command} was not killed");
        assert_eq!(temporary_files(&project), [512], "{command} was not killed in a write");
        assert!(stored(&project) == old, "{command} tore a file");

        assert_eq!(project.run(&[command]).code, 0);
        assert_eq!(temporary_files(&project), [0; 0]);
    }
    assert!(stored(&project) == stored(&expected));
}

#[test]
fn writers_at_once_lose_no_entry() {
    let (project, expected) = (settled(2), settled(3));
    resize(&project, 3);
    let names: Vec<String> = (0..40).map(|number| format!("m{number}.glb")).collect();
    let locks = names.chunks(5).map(|some| ["lock"].into_iter().chain(some.iter().map(String::as_str)).collect());
    let children: Vec<Child> =
        locks.chain([vec!["build"], vec!["build"]]).map(|words| start(&project, &words)).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_eq!(project.read("pipeline.lock"), expected.read("pipeline.lock"));
}

#[cfg(unix)]
#[test]
fn with_no_room_to_write_the_old_files_stand_and_check_still_answers() {
    let project = settled(2);
    let old = stored(&project);
    resize(&project, 3);
    let cramped = |command: &str| {
        let done = run_with_tiny_files(&project, "trap '' XFSZ;", command);
        (done.status.code().unwrap(), String::from_utf8([done.stdout, done.stderr].concat()).unwrap())
    };
    for (command, code) in [("build", 1), ("lock", 2), ("baseline", 2)] {
        let (ended, said) = cramped(command);
        assert!(ended == code && said.contains("cannot be written") && stored(&project) == old, "{said}");
    }
    assert_eq!(cramped("check"), (1, project.run(&["check", "--no-cache"]).out));
}

/// Whether `new` has all that `old` has. Wording and the places of findings may improve.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
            new.get(key).is_some_and(|new| ["message", "help"].contains(&key.as_str()) || holds(new, old))
        }),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

/// `snapshots/stored-v1` is never edited. A new format version gets a folder of its own.
#[test]
fn the_files_of_format_1_still_give_their_report() {
    let project = Scratch::empty();
    for entry in std::fs::read_dir(repository().join("snapshots/stored-v1")).unwrap().map(Result::unwrap) {
        project.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    let (new, old) = (project.report(&[]), serde_json::from_str(&project.read("report.json")).unwrap());
    assert!(holds(&new, &old), "{new:#}");
    assert_eq!(new["summary"], serde_json::json!({ "models": 4, "pass": 2, "fail": 0, "waived": 2 }));
    assert_eq!(project.run(&["manifest", "--check"]).code, 0);
    serde_json::from_value::<project::Report>(old).unwrap();
}
