//! `check --watch`.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{EventKind, RecursiveMode, Watcher};
use project::internal::{self, Mistake};
use project::{Error, Project};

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

/// The places that a check reads.
struct Watched<'a> {
    root: PathBuf,
    /// Files and folders of the config's, in which any file counts.
    named: BTreeSet<PathBuf>,
    /// Where walks start.
    walked: BTreeSet<PathBuf>,
    /// The names of this run's own reports.
    written: Vec<&'a OsStr>,
}

impl Watched<'_> {
    fn learn(&mut self, project: &Project) {
        let real = |path: &String| self.root.join(path).canonicalize().ok();
        self.named.extend(internal::named_files(project).filter_map(real));
        self.walked.extend(internal::asset_folders(project).iter().filter_map(real));
    }

    /// Not hidden below the nearest place that was asked for, and not one of our reports.
    fn is_in_view(&self, path: &Path) -> bool {
        let places = self.named.iter().chain(&self.walked).chain([&self.root]);
        let is_shown = |inner: &Path| !inner.iter().any(|step| step.as_encoded_bytes().starts_with(b"."));
        places.filter_map(|place| path.strip_prefix(place).ok()).any(is_shown)
            && path.file_name().is_none_or(|name| !self.written.contains(&name))
    }

    fn is_input(&self, path: &Path) -> bool {
        let may_be_folder = path.is_dir() || (path.extension().is_none() && !path.exists());
        internal::is_project_file(&path.to_string_lossy())
            || may_be_folder
            || self.named.iter().any(|named| path.starts_with(named))
    }
}

type Events = mpsc::Receiver<notify::Result<notify::Event>>;

/// Returns the paths that changed, once they have settled.
fn wait(events: &Events, matters: impl Fn(&Path) -> bool) -> Result<BTreeSet<PathBuf>, Error> {
    let (mut changed, mut last) = (BTreeSet::<PathBuf>::new(), None);
    let is_settled = |last: Instant, changed: &BTreeSet<PathBuf>| {
        last.elapsed() >= PATIENCE || (last.elapsed() >= QUIET && !changed.iter().any(|path| is_half_written(path)))
    };
    while !last.is_some_and(|last| is_settled(last, &changed)) {
        match events.recv_timeout(QUIET / 4) {
            Ok(Ok(event))
                if !matches!(event.kind, EventKind::Access(_))
                    && (event.need_rescan() || event.paths.iter().any(|path| matters(path))) =>
            {
                changed.extend(event.paths);
                last = Some(Instant::now());
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(Mistake::new("the watcher has stopped").into()),
            _ => {}
        }
    }
    Ok(changed)
}

/// Runs until it is interrupted.
pub(crate) fn watch(arguments: &Check) -> Result<bool, Error> {
    let cannot = |error: notify::Error| Error::from(Mistake::new(format!("the project cannot be watched: {error}")));
    let reports = arguments.output.reports.iter().map(|(_, file)| file).chain(&arguments.output.output);
    let mut watched = Watched {
        root: arguments.selection.root()?,
        named: BTreeSet::new(),
        walked: arguments.selection.paths.iter().filter_map(|path| path.canonicalize().ok()).collect(),
        written: reports.filter_map(|file| file.file_name()).collect(),
    };
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot)?;
    watcher.watch(&watched.root, RecursiveMode::Recursive).map_err(cannot)?;
    let config_error = || check::open(arguments).err().map(|error| error.to_string());
    loop {
        if std::io::stdout().is_terminal() {
            terminal::print("\x1b[2J\x1b[H")?;
        }
        let project = check::open(arguments).inspect(|project| watched.learn(project));
        let shown_error = project.as_ref().err().map(Error::to_string);
        let outside = watched.named.iter().filter(|path| !path.starts_with(&watched.root) && path.exists());
        for path in outside {
            // An editor saves by replacing a file, so its folder is what lasts.
            match path.parent().filter(|_| !path.is_dir()) {
                Some(folder) => watcher.watch(folder, RecursiveMode::NonRecursive),
                None => watcher.watch(path, RecursiveMode::Recursive),
            }
            .map_err(cannot)?;
        }
        project.and_then(|project| check::check(&project, arguments)).err().iter().for_each(terminal::show_error);
        terminal::warn("Watching for changes. Press Ctrl+C to stop.\n");

        // A config that does not load cannot say which files it reads, so any may be the one that mends it.
        let matters = |path: &Path| watched.is_in_view(path) && (shown_error.is_some() || watched.is_input(path));
        loop {
            let changed = wait(&events, matters)?;
            if shown_error.is_none()
                || changed.iter().any(|path| watched.is_input(path))
                || config_error() != shown_error
            {
                break;
            }
        }
    }
}
