//! `check --watch`.

use std::collections::BTreeSet;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{EventKind, RecursiveMode, Watcher};
use project::Error;
use project::internal::{self, Mistake};

use crate::arguments::Check;
use crate::{check, terminal};

/// An export writes several files, and some of them in bursts.
const QUIET: Duration = Duration::from_millis(400);
/// After this long, a file that is still cut short is reported as it is.
const PATIENCE: Duration = Duration::from_secs(20);

fn is_half_written(path: &Path) -> bool {
    let mut header = [0; 12];
    let is_glb = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"));
    is_glb
        && std::fs::File::open(path).is_ok_and(|mut file| {
            let declared = file
                .read_exact(&mut header)
                .map(|()| u32::from_le_bytes([header[8], header[9], header[10], header[11]]));
            declared.map_or(true, |declared| {
                header.starts_with(b"glTF") && file.metadata().is_ok_and(|about| about.len() < declared.into())
            })
        })
}

/// Runs until it is interrupted.
pub(crate) fn watch(arguments: &Check) -> Result<bool, Error> {
    let cannot = |error: notify::Error| Error::from(Mistake::new(format!("the project cannot be watched: {error}")));
    let root = arguments.selection.root()?;
    let (sender, events) = mpsc::channel::<notify::Result<notify::Event>>();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot)?;
    watcher.watch(&root, RecursiveMode::Recursive).map_err(cannot)?;
    let written = arguments.output.reports.iter().map(|(_, file)| file).chain(&arguments.output.output);
    let own: Vec<_> = written.filter_map(|file| file.file_name()).collect();
    let mut named: BTreeSet<PathBuf> = BTreeSet::new();
    loop {
        if std::io::stdout().is_terminal() {
            terminal::print("\x1b[2J\x1b[H")?;
        }
        let run = check::open(arguments).and_then(|project| {
            named.extend(internal::named_files(&project).filter_map(|path| root.join(path).canonicalize().ok()));
            check::check(&project, arguments)
        });
        run.err().iter().for_each(terminal::show_error);
        for folder in named.iter().filter(|file| !file.starts_with(&root)).filter_map(|file| file.parent()) {
            watcher.watch(folder, RecursiveMode::NonRecursive).map_err(cannot)?;
        }
        terminal::warn("Watching for changes. Press Ctrl+C to stop.\n");

        let matters = |path: &PathBuf| {
            let is_hidden = path
                .strip_prefix(&root)
                .is_ok_and(|inner| inner.iter().any(|step| step.as_encoded_bytes().starts_with(b".")));
            let is_input =
                internal::is_project_file(&path.to_string_lossy()) || path.extension().is_none() && !path.is_file();
            named.iter().any(|named| path.starts_with(named))
                || (is_input && !is_hidden && path.file_name().is_none_or(|name| !own.contains(&name)))
        };
        let (mut changed, mut last) = (BTreeSet::new(), Instant::now());
        while changed.is_empty()
            || last.elapsed() < QUIET
            || (last.elapsed() < PATIENCE && changed.iter().any(|path: &PathBuf| is_half_written(path)))
        {
            match events.recv_timeout(QUIET / 4) {
                Ok(Ok(event))
                    if !matches!(event.kind, EventKind::Access(_))
                        && (event.need_rescan() || event.paths.iter().any(matters)) =>
                {
                    changed.extend(event.paths.into_iter().chain([root.clone()]));
                    last = Instant::now();
                }
                Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Mistake::new("the watcher has stopped").into()),
                _ => {}
            }
        }
    }
}
