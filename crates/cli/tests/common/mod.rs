//! A scratch project, the program run in it, and small models to put there.

#![allow(dead_code, reason = "each test file uses some of these")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use geometry::{Mesh, shapes};
use model::write::{Vertices, Writer};
use serde_json::Value;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Compares text with `snapshots/<name>.snap`.
pub(crate) fn snapshot(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => repository().join("snapshots"), prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

pub(crate) fn run_in(folder: &Path, arguments: &[&str]) -> Run {
    let done = Command::new(env!("CARGO_BIN_EXE_pipeline"))
        .args(arguments)
        .current_dir(folder)
        .env("NO_COLOR", "1")
        .output()
        .unwrap();
    let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!format!("{out}{err}").contains("worth reporting"), "it panicked: {out}{err}");
    Run { code: done.status.code().unwrap(), out, err }
}

pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(crate) fn empty() -> Self {
        Self(tempfile::Builder::new().prefix("project").tempdir().unwrap())
    }

    /// With this text as its `pipeline.toml`.
    pub(crate) fn new(config: &str) -> Self {
        let scratch = Self::empty();
        scratch.write("pipeline.toml", format!("version = 1\n{config}\n"));
        scratch
    }

    /// A copy of the example project. To check it takes seconds, so each copy gets the cache of one run.
    pub(crate) fn example() -> Self {
        static CACHE: OnceLock<Vec<(String, Vec<u8>)>> = OnceLock::new();
        let scratch = Self::example_with_no_cache();
        let cache = CACHE.get_or_init(|| {
            scratch.run(&["check"]);
            let mut files = Vec::new();
            for entry in fs::read_dir(scratch.path(".pipeline-cache")).unwrap() {
                let path = format!(".pipeline-cache/{}", entry.unwrap().file_name().display());
                files.push((path.clone(), fs::read(scratch.path(&path)).unwrap()));
            }
            files
        });
        for (path, bytes) in cache {
            scratch.write(path, bytes);
        }
        scratch
    }

    fn example_with_no_cache() -> Self {
        fn copy(scratch: &Scratch, path: &str) {
            match fs::read_dir(repository().join(path)) {
                Ok(entries) => {
                    entries.for_each(|entry| copy(scratch, &format!("{path}/{}", entry.unwrap().file_name().display())))
                }
                Err(_) => drop(scratch.write(path, fs::read(repository().join(path)).unwrap())),
            }
        }
        let scratch = Self::empty();
        ["pipeline.toml", "rules", "assets", "snapshots/pipeline.lock"]
            .into_iter()
            .for_each(|path| copy(&scratch, path));
        scratch
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Replaces text that must be there.
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        assert!(self.read(path).contains(old), "{path} has no {old}");
        self.write(path, self.read(path).replace(old, new))
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        run_in(self.0.path(), arguments)
    }

    /// The JSON report of `check` with these arguments.
    pub(crate) fn report(&self, arguments: &[&str]) -> Value {
        let run = self.run(&[&["check", "--format", "json"], arguments].concat());
        serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("no report: {run:?}"))
    }
}

pub(crate) fn model<'a>(report: &'a Value, path: &str) -> &'a Value {
    report["models"]
        .as_array()
        .unwrap()
        .iter()
        .find(|model| model["path"] == path)
        .unwrap_or_else(|| panic!("{path} is not in {report}"))
}

/// The rules of the errors that are not waived, in a model or at the top of a report.
pub(crate) fn errors(owner: &Value) -> Vec<&str> {
    let failing =
        owner["findings"].as_array().unwrap().iter().filter(|one| one["severity"] == "error" && one["waived"] == false);
    let mut rules: Vec<&str> = failing.map(|finding| finding["rule"].as_str().unwrap()).collect();
    rules.dedup();
    rules
}

pub(crate) fn block(center: [f64; 3], size: [f64; 3]) -> Mesh {
    shapes::cuboid(center.into(), size.into())
}

/// A GLB with a node for each named mesh, and no materials.
pub(crate) fn glb<'a>(nodes: impl IntoIterator<Item = (&'a str, Mesh)>) -> Vec<u8> {
    let mut writer = Writer::default();
    for (name, mesh) in nodes {
        let mesh = writer.mesh(name, [(&Vertices::from(mesh), None)]);
        writer.node(name, Some(mesh), None);
    }
    writer.finish()
}

/// A metre cube that stands on its origin.
pub(crate) fn cube() -> Vec<u8> {
    glb([("cube", block([0.0, 0.5, 0.0], [1.0; 3]))])
}
