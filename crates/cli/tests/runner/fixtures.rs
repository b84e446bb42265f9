//! A small project, git, and ways to read a report.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use model::write::{Finish, Vertices, Writer};
use serde_json::Value;

use crate::common::{Run, Scratch, block, cube, glb};

pub(crate) const CONFIG: &str = r#"assets = ["assets"]

[game]
ceiling = { file = "game/sizes.gd", regex = 'CEILING = ([0-9.]+)' }

[class.prop]
paths = ["assets/props/**"]
budget = { triangles = 36, texture_size = 1 }
floating.gap_m = 0.005

[class.host]
paths = ["assets/hosts/**"]
budget.height_m = "ceiling"

[class.layer]
match = '^assets/layers/(?<host>\w+)_(?<value>\d{3})\.glb$'
host = "assets/hosts/{host}.glb"
origin.on_host = true
stain.policy = "refuse"
"#;

pub(crate) const BARREL: &str = "assets/props/barrel.glb";
pub(crate) const CRATE: &str = "assets/props/crate.glb";
pub(crate) const SIGN: &str = "assets/props/sign.glb";
pub(crate) const PAINT: &str = "assets/pictures/paint.png";
pub(crate) const WALL: &str = "assets/hosts/wall.glb";
pub(crate) const LAYER: &str = "assets/layers/wall_060.glb";
pub(crate) const ALL: [&str; 5] = [WALL, LAYER, BARREL, CRATE, SIGN];

pub(crate) const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\n\
    oid sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef\nsize 1234\n";

/// Blocks of 12 triangles and half a metre each, one on another.
pub(crate) fn stack(blocks: u32) -> Vec<u8> {
    glb((0..blocks)
        .map(|n| ("block", block([0.0, 0.25 + 0.5 * f64::from(n), 0.0], [1.0 - 0.1 * f64::from(n), 0.5, 0.5]))))
}

/// A table, with a cup of each name hovering over it.
pub(crate) fn hovering(names: &[&str], gap: f64) -> Vec<u8> {
    let cups = names.iter().zip(0..).map(|(name, n)| (*name, block([0.25 * f64::from(n), 1.1 + gap, 0.0], [0.2; 3])));
    glb([("table", block([0.0, 0.5, 0.0], [1.0; 3]))].into_iter().chain(cups))
}

/// A patch on the front of [`cube`].
pub(crate) fn patch(side: f64) -> Vec<u8> {
    glb([("patch", block([0.0, 0.5, 0.5], [side; 3]))])
}

/// A cube whose picture is [`PAINT`].
pub(crate) fn painted() -> Vec<u8> {
    let (mut writer, mesh) = (Writer::default(), block([0.0, 0.5, 0.0], [1.0; 3]));
    let color_picture = Some(writer.link("../pictures/paint.png"));
    let material = writer.material(&Finish { color_picture, ..Finish::named("paint") });
    let vertices = Vertices { uvs: mesh.positions.iter().map(|at| at.truncate()).collect(), ..mesh.into() };
    let mesh = writer.mesh("sign", [(&vertices, Some(material))]);
    writer.node("sign", Some(mesh), None);
    writer.finish()
}

pub(crate) fn picture(side: u32) -> Vec<u8> {
    model::write::png(&model::RgbaImage::from_pixel(side, side, [180, 90, 60, 255].into()))
}

/// Puts a project that passes in a folder, which is empty or ends in `/`.
pub(crate) fn furnish(scratch: &Scratch, folder: &str) {
    let config = format!("version = 1\n{CONFIG}").into_bytes();
    for (path, bytes) in [
        ("pipeline.toml", config),
        ("game/sizes.gd", b"const CEILING = 4.0\n".to_vec()),
        (BARREL, stack(2)),
        (CRATE, stack(1)),
        (SIGN, painted()),
        (PAINT, picture(1)),
        (WALL, cube()),
        (LAYER, patch(0.2)),
    ] {
        scratch.write(&format!("{folder}{path}"), bytes);
    }
}

pub(crate) fn project() -> Scratch {
    let scratch = Scratch::empty();
    furnish(&scratch, "");
    scratch
}

/// The project, committed to `main`, with a new branch checked out.
pub(crate) fn repository() -> Scratch {
    let scratch = project();
    scratch.branch_off();
    scratch
}

/// With none of the user's settings, and the same commit ids on every run.
pub(crate) fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    for role in ["AUTHOR", "COMMITTER"] {
        let fields = [("NAME", "test"), ("EMAIL", "test@example.com"), ("DATE", "2026-01-01T00:00:00Z")];
        git.envs(fields.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
    }
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    let done = git.args(arguments).current_dir(folder).output().unwrap();
    assert!(done.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

pub(crate) trait Workflow {
    fn git(&self, arguments: &[&str]) -> String;
    fn commit(&self);
    /// Commits everything to `main` in a new repository, and checks out the branch `change`.
    fn branch_off(&self);
    /// A clone of the branch that is checked out.
    fn cloned(&self, options: &[&str]) -> Scratch;
    fn append(&self, path: &str, text: &str) -> &Self;
    fn remove(&self, path: &str) -> &Self;
    /// Runs the program, which must end with this code.
    fn expect(&self, code: i32, arguments: &[&str]) -> Run;
    /// The hash of every file.
    fn contents(&self) -> BTreeMap<PathBuf, String>;
}

impl Workflow for Scratch {
    fn git(&self, arguments: &[&str]) -> String {
        git(&self.path(""), arguments)
    }

    fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Change"]);
    }

    fn branch_off(&self) {
        self.git(&["init", "--quiet", "--initial-branch", "main"]);
        self.commit();
        self.git(&["switch", "--quiet", "--create", "change"]);
    }

    fn cloned(&self, options: &[&str]) -> Scratch {
        let clone = Scratch::empty();
        clone.git(&[&["clone", "--quiet"], options, &[&format!("file://{}", self.path("").display()), "."]].concat());
        clone
    }

    fn append(&self, path: &str, text: &str) -> &Self {
        self.write(path, format!("{}{text}\n", self.read(path)))
    }

    fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path(path)).unwrap();
        self
    }

    #[track_caller]
    fn expect(&self, code: i32, arguments: &[&str]) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.code, code, "pipeline {arguments:?}\n{}{}", run.out, run.err);
        assert!(code != 2 || !run.out.contains("summary"), "a wrong run gave a report: {}", run.out);
        run
    }

    fn contents(&self) -> BTreeMap<PathBuf, String> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => _ = files.insert(path.clone(), blake3::hash(&fs::read(path).unwrap()).to_string()),
            }
        }
        files
    }
}

/// One field of each item of a list.
pub(crate) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

pub(crate) fn paths(report: &Value) -> Vec<&str> {
    each(&report["models"], "path")
}

/// Each error that is not waived, as its model's path and its rule.
pub(crate) fn failures(report: &Value) -> Vec<(&str, &str)> {
    let owners = report["models"].as_array().unwrap().iter().chain([report]);
    let of = |owner| {
        crate::common::errors(owner).into_iter().map(move |rule| (Value::as_str(&owner["path"]).unwrap_or(""), rule))
    };
    owners.flat_map(of).collect()
}

pub(crate) fn waiver(path: &str, rule: &str) -> String {
    format!("[[waive]]\npaths = [\"{path}\"]\nrule = \"{rule}\"\nreason = \"Seen once.\"\n")
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
