//! `check --watch`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use notify::{EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};
use notify_debouncer_full::{DebounceEventResult, NoCache, new_debouncer_opt};
use project::internal::{self, Mistake};
use project::{Error, Project};

use crate::arguments::Check;
use crate::{check, terminal};

/// An export writes several files, and some of them in bursts.
const QUIET: Duration = Duration::from_millis(400);
/// After this long, a file that is still cut short is reported as it is.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Runs until it is interrupted.
pub(crate) fn watch(arguments: &Check) -> Result<bool, Error> {
    if arguments.poll { watch_with::<PollWatcher>(arguments) } else { watch_with::<RecommendedWatcher>(arguments) }
}

fn watch_with<W: Watcher>(arguments: &Check) -> Result<bool, Error> {
    let mut watched = Watched::new(arguments)?;
    let (sender, events) = mpsc::channel();
    let polling = notify::Config::default().with_poll_interval(POLL_INTERVAL);
    let config = notify_debouncer_full::Config::default().with_timeout(QUIET).with_notify_config(polling);
    let mut watcher = new_debouncer_opt::<_, W, _>(config, sender, NoCache).map_err(watch_error)?;
    watcher.watch(&watched.root, RecursiveMode::Recursive).map_err(watch_error)?;
    loop {
        if std::io::stdout().is_terminal() {
            terminal::print("\x1b[2J\x1b[H")?;
        }
        let project = check::open(arguments);
        let config_error = project.as_ref().err().map(Error::to_string);
        if let Ok(project) = &project {
            watched.learn(project);
        }
        for path in watched.named.iter().filter(|path| !path.starts_with(&watched.root) && path.exists()) {
            // An editor saves by replacing a file, so its folder is what lasts.
            let result = match path.parent() {
                Some(folder) if !path.is_dir() => watcher.watch(folder, RecursiveMode::NonRecursive),
                _ => watcher.watch(path, RecursiveMode::Recursive),
            };
            result.map_err(watch_error)?;
        }
        if let Err(error) = project.and_then(|project| check::check(&project, arguments)) {
            terminal::show_error(&error);
        }
        terminal::warn("Watching for changes. Press Ctrl+C to stop.\n");

        loop {
            let changed = wait_for_changes(&events, &watched)?;
            if changed.iter().any(|path| watched.is_input(path)) {
                break;
            }
            // A config that does not load cannot say which files it reads, so any may be the one that fixes it.
            if config_error.is_some() && check::open(arguments).err().map(|error| error.to_string()) != config_error {
                break;
            }
        }
    }
}

fn watch_error(error: notify::Error) -> Error {
    Mistake::new(format!("the project cannot be watched: {error}")).helping("try --poll").into()
}

/// Returns the paths in view that changed, once no input among them is still being written.
fn wait_for_changes(
    events: &mpsc::Receiver<DebounceEventResult>,
    watched: &Watched,
) -> Result<BTreeSet<PathBuf>, Error> {
    let mut changed = BTreeSet::new();
    while changed.is_empty() || changed.iter().any(|path: &PathBuf| is_half_written(path)) {
        let batch = match events.recv_timeout(PATIENCE) {
            Ok(batch) => batch.unwrap_or_default(),
            Err(RecvTimeoutError::Timeout) if changed.is_empty() => continue,
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => return Err(Mistake::new("the watcher has stopped").into()),
        };
        for event in batch {
            if event.need_rescan() {
                changed.insert(watched.root.clone());
            } else if !matches!(event.kind, EventKind::Access(_)) {
                changed.extend(event.paths.iter().filter(|path| watched.is_in_view(path)).cloned());
            }
        }
    }
    Ok(changed)
}

/// Whether a `.glb` is shorter than its header says.
fn is_half_written(path: &Path) -> bool {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb")) {
        return false;
    }
    let Ok(mut file) = std::fs::File::open(path) else { return false };
    let mut header = [0; 12];
    if file.read_exact(&mut header).is_err() {
        return true;
    }
    let declared_length = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
    header.starts_with(b"glTF") && file.metadata().is_ok_and(|metadata| metadata.len() < declared_length.into())
}

/// The places that a check reads.
struct Watched {
    root: PathBuf,
    /// Files and folders that the config names, in which any file counts.
    named: BTreeSet<PathBuf>,
    /// Where walks start.
    walked: BTreeSet<PathBuf>,
    /// The file names of this run's own reports.
    report_names: Vec<OsString>,
}

impl Watched {
    fn new(arguments: &Check) -> Result<Self, Error> {
        let reports = arguments.output.files();
        Ok(Self {
            root: arguments.selection.root()?,
            named: BTreeSet::new(),
            walked: arguments.selection.paths.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            report_names: reports.iter().filter_map(|report| report.path.file_name()).map(Into::into).collect(),
        })
    }

    fn learn(&mut self, project: &Project) {
        let real = |path: &String| self.root.join(path).canonicalize().ok();
        self.named.extend(internal::named_files(project).iter().filter_map(real));
        self.walked.extend(internal::asset_folders(project).iter().filter_map(real));
    }

    /// Whether it is not one of our reports, and is not hidden below some place that was asked for.
    fn is_in_view(&self, path: &Path) -> bool {
        if self.report_names.iter().any(|name| path.file_name() == Some(name)) {
            return false;
        }
        let places = self.named.iter().chain(&self.walked).chain([&self.root]);
        let is_shown = |inner: &Path| !inner.iter().any(|step| step.as_encoded_bytes().starts_with(b"."));
        places.filter_map(|place| path.strip_prefix(place).ok()).any(is_shown)
    }

    fn is_input(&self, path: &Path) -> bool {
        let may_be_folder = path.is_dir() || (path.extension().is_none() && !path.exists());
        internal::is_project_file(&path.to_string_lossy())
            || may_be_folder
            || self.named.iter().any(|named| path.starts_with(named))
    }
}
