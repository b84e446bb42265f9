//! The pictures and comparisons of a report. Each is made only if a format that was asked for shows it.

use std::collections::BTreeSet;

use project::internal::{self, BeforeState, PictureCache, Preview, PreviewLoader};
use project::{Error, ModelReport, Project, Report, Status};
use rayon::prelude::*;
use report::{Attachment, Attachments, Format};

use super::subject::{self, Waived};

/// More would make a report slow to write and to open.
const MAX_DRAWN: usize = 200;

/// The two versions of the project's models.
struct Sources<'a> {
    now: PreviewLoader<'a>,
    /// At the base of `--since`.
    base: Option<PreviewLoader<'a>>,
    cache: Option<PictureCache>,
}

/// What to make for one model.
struct Job<'a> {
    model: &'a ModelReport,
    compares: bool,
    draws: bool,
}

pub(crate) fn attachments(
    project: &Project,
    report: &Report,
    formats: &[Format],
    threads: Option<usize>,
    uses_cache: bool,
) -> Result<Attachments, Error> {
    let jobs = jobs(report, formats);
    if jobs.is_empty() {
        return Ok(Attachments::new());
    }
    let now = PreviewLoader::new(project, None)?;
    let sources = Sources {
        base: report.since.as_ref().map(|since| PreviewLoader::new(project, Some(&since.base))).transpose()?,
        cache: if uses_cache && jobs.iter().any(|job| job.draws) { now.open_cache() } else { None },
        now,
    };
    let attach = |job: &Job| (job.model.path.clone(), sources.attachment(job));
    let attachments = internal::on_threads(threads, || Ok(jobs.par_iter().map(attach).collect()))?;
    if let Some(cache) = sources.cache {
        cache.trim();
    }
    Ok(attachments)
}

fn jobs<'a>(report: &'a Report, formats: &[Format]) -> Vec<Job<'a>> {
    let shows_changes = formats.iter().any(|format| format.shows_changes());
    let drawn =
        if formats.iter().any(|format| format.shows_pictures()) { drawn_paths(report) } else { BTreeSet::new() };
    let mut jobs = Vec::new();
    for model in &report.models {
        let before = report.since.as_ref().and_then(|since| since.before.get(&model.path));
        let compares = shows_changes && before.is_some_and(|before| before.state == BeforeState::Measured);
        let draws = drawn.contains(model.path.as_str());
        if compares || draws {
            jobs.push(Job { model, compares, draws });
        }
    }
    jobs
}

/// The models that fail, then those that changed, then those that are waived.
fn drawn_paths(report: &Report) -> BTreeSet<&str> {
    let has_changed =
        |model: &ModelReport| report.since.as_ref().is_some_and(|since| since.before.contains_key(&model.path));
    let mut models: Vec<&ModelReport> =
        report.models.iter().filter(|model| model.status != Status::Pass || has_changed(model)).collect();
    models.sort_by_key(|model| (model.status != Status::Fail, !has_changed(model)));
    models.iter().take(MAX_DRAWN).map(|model| model.path.as_str()).collect()
}

impl Sources<'_> {
    fn attachment(&self, job: &Job) -> Attachment {
        let path = &job.model.path;
        let mut attachment = Attachment::default();
        if job.compares
            && let Some(base) = &self.base
            && let (Some(old), Some(new)) = (base.model(path), self.now.model(path))
        {
            attachment.changes = Some(edit::diff::compare(&old, &new).lines());
            if job.draws {
                attachment.comparison = Some(render::comparison_thumbnail(&old, &new));
            }
        }
        // The comparison shows a sound model well enough.
        if job.draws && (attachment.comparison.is_none() || job.model.status != Status::Pass) {
            let draw = || thumbnail(path, &self.now.load(path));
            attachment.picture = match self.cache.as_ref().map(|cache| (cache, self.now.picture_key(job.model))) {
                Some((cache, Some(key))) => cache.get_or_draw(&key, draw),
                _ => draw(),
            };
        }
        attachment
    }
}

fn thumbnail(path: &str, preview: &Preview) -> Option<Vec<u8>> {
    Some(render::thumbnail(&subject::of(path, preview, Waived::Labelled).ok()?))
}
