//! Proposes classes from a library's folders, and budgets from its measures.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use stages::ingest;
use stages::units::{counted, exceeds, number};

use crate::commands::check::check;
use crate::config::tree::{toml_key as key, toml_string as quoted};
use crate::config::{Config, FILE_NAME, Overrides};
use crate::engine::CheckOptions;
use crate::error::{Error, Mistake};
use crate::fs::{FileSource, Repository};
use crate::{Finding, ModelReport, Project, Report};

/// A folder with fewer models joins the one above it.
const FEWEST_IN_A_CLASS: usize = 3;
/// A model that stands further than this above its origin was meant to hang.
const HANGS_ABOVE_M: f64 = 0.1;

/// A config that is not on disk yet.
struct Draft<'a>(&'a str);

impl model::Resolver for Draft<'_> {
    fn open(&self, _: &str) -> Result<model::File, model::FileError> {
        Err(model::FileError::Missing)
    }
}

impl FileSource for Draft<'_> {
    fn read(&self, _: &str) -> Result<Vec<u8>, String> {
        Ok(self.0.into())
    }

    fn exists(&self, _: &str) -> bool {
        true
    }

    fn files(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}

fn try_out(root: &Path, text: &str, only: &[&str]) -> Result<Report, Error> {
    let config = Config::load(Some(FILE_NAME), &Draft(text), &Draft(text), &Overrides::default())?;
    let project = Project {
        root: root.into(),
        config_name: None,
        config,
        overrides: Overrides::default(),
        repository: Repository::around(root),
        rules_commit: None,
    };
    check(
        &project,
        &CheckOptions {
            paths: only.iter().map(|path| root.join(path)).collect(),
            no_cache: true,
            ..CheckOptions::default()
        },
    )
}

fn has(model: &ModelReport, rule: &str) -> bool {
    model.findings.iter().any(|finding| finding.rule == rule)
}

/// The Z of the middle of its bounds, which the survey's `center_m = 0` reports unless it is 0.
fn middle_z(model: &ModelReport) -> f64 {
    let off_center = model.findings.iter().find(|finding| finding.rule == "origin/off-center");
    off_center.and_then(|finding| finding.position).map_or(0.0, |[_, _, z]| z)
}

/// A glob that takes just this path.
fn literal(path: &str) -> String {
    path.chars().map(|c| if "*?[{}".contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

fn list<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
    match paths.into_iter().map(|path| quoted(&literal(path))).collect::<Vec<_>>()[..] {
        [ref one] => format!("[{one}]"),
        ref many => format!("[\n    {},\n]", many.join(",\n    ")),
    }
}

pub(super) fn fit(folder: &Path) -> Result<(String, Vec<String>), Error> {
    let root =
        &folder.canonicalize().map_err(|error| Error::new(format!("the folder cannot be read: {}", error.kind())))?;
    let survey = try_out(root, "default_class = 'all'\nclass.all = { floating = true, origin.center_m = 0 }", &[])?;
    if let Some(model) = survey.models.iter().find(|model| has(model, &ingest::LFS_POINTER.name)) {
        return Err(Mistake::new(format!("{} is behind a Git LFS pointer, so it cannot be measured", model.path))
            .helping("run `git lfs pull`, and try again")
            .into());
    }
    let mut text = String::from(
        "# Fitted to this library by `pipeline init --fit`. `pipeline budgets` shows how much room each limit leaves.\nversion = 1\n",
    );
    let (mut notes, mut classes) = (Vec::new(), BTreeMap::new());
    let folders = by_folder(&survey.models);
    for (folder, models) in &folders {
        let last = folder.rsplit('/').next().filter(|last| !last.is_empty()).unwrap_or("model");
        let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_");
        let names = [plain(last), plain(folder)].into_iter().chain((2..).map(|n| format!("{}_{n}", plain(last))));
        let name = names.into_iter().find(|name| !name.is_empty() && !classes.contains_key(name)).unwrap_or_default();
        let inner: Vec<&str> =
            folders.keys().copied().filter(|other| other != folder && crate::paths::is_under(other, folder)).collect();
        let body = class(root, &name, folder, &inner, models, &mut notes)?;
        classes.insert(name, (models.len(), body));
    }
    let largest =
        classes.iter().rev().max_by_key(|(_, (count, _))| *count).map(|(name, _)| name.as_str()).unwrap_or_default();
    _ = write!(text, "\n# For a model in a folder that is not here yet.\ndefault_class = {}\n", quoted(largest));
    text.extend(classes.values().map(|(_, body)| body.as_str()));

    let report = try_out(root, &text, &[])?;
    let owned =
        report.models.iter().flat_map(|model| model.findings.iter().map(|finding| (model.path.as_str(), finding)));
    let mut faults: BTreeMap<(&str, &str), Vec<&Finding>> = BTreeMap::new();
    for (path, finding) in owned.chain(
        report.findings.iter().flat_map(|finding| finding.paths.iter().map(move |path| (path.as_str(), finding))),
    ) {
        finding.fails().then(|| faults.entry((path, &finding.rule)).or_default().push(finding));
    }
    text.extend(
        (!faults.is_empty())
            .then_some("\n# Outliers and faults that the library has today. Each fails again if it gets worse.\n"),
    );
    for ((path, rule), findings) in faults {
        let up_to =
            findings.iter().map(|finding| finding.measured.unwrap_or(finding.count as f64)).fold(f64::MIN, f64::max);
        let reason = quoted(&format!("There when the rules were adopted: {}", findings[0].message));
        _ = write!(
            text,
            "\n[[waive]]\npaths = {}\nrule = {}\nreason = {reason}\nup_to = {up_to}\n",
            list([path]),
            quoted(rule)
        );
        notes.push(format!("waived {rule} in {path}: {}", findings[0].message));
    }
    Ok((text, notes))
}

/// Each model under the deepest folder that holds enough, down to two below where the library first branches.
fn by_folder(models: &[ModelReport]) -> BTreeMap<&str, Vec<&ModelReport>> {
    let above = |path| -> &str { str::rsplit_once(path, '/').map_or("", |(folder, _)| folder) };
    let holds = |folder: &str| models.iter().filter(|model| crate::paths::is_under(&model.path, folder)).count();
    let first = models.first().map_or("", |model| &model.path);
    let top = std::iter::successors(Some(above(first)), |folder| Some(above(folder)))
        .find(|folder| holds(folder) == models.len())
        .unwrap_or("");
    let depth = |folder: &str| folder.split('/').filter(|step| !step.is_empty()).count();
    let (mut groups, mut homes): (BTreeMap<&str, Vec<_>>, BTreeMap<&str, &str>) = Default::default();
    for model in models {
        let is_home =
            |folder: &&str| *folder == top || (depth(folder) <= depth(top) + 2 && holds(folder) >= FEWEST_IN_A_CLASS);
        let home = || {
            std::iter::successors(Some(above(&model.path)), |folder| Some(above(folder))).find(is_home).unwrap_or(top)
        };
        groups.entry(homes.entry(above(&model.path)).or_insert_with(home)).or_default().push(model);
    }
    groups
}

/// The most that the usual models take. Sizes spread by ratio, so an outlier is past Tukey's fence on a log scale.
fn usual_most(models: &[&ModelReport], measure: &str) -> Option<f64> {
    let mut values: Vec<f64> =
        models.iter().filter_map(|model| model.measures.get(measure).copied()).filter(|&value| value > 0.0).collect();
    values.sort_by(f64::total_cmp);
    let (low, high) = (*values.get(values.len() / 4)?, values[(values.len() - 1) * 3 / 4]);
    let fence = if values.len() < 8 { f64::INFINITY } else { high * (high / low).powf(0.75).max(2.0) };
    values.into_iter().rfind(|&value| value <= fence)
}

fn class(
    root: &Path,
    name: &str,
    folder: &str,
    inner: &[&str],
    models: &[&ModelReport],
    notes: &mut Vec<String>,
) -> Result<String, Error> {
    let glob = |folder: &str| quoted(format!("{}/**", literal(folder)).trim_start_matches('/'));
    let mut text =
        format!("\n# {}\n[class.{}]\npaths = [{}]\n", counted(models.len(), "model"), key(name), glob(folder));
    if !inner.is_empty() {
        _ = writeln!(text, "exclude = [{}]", inner.iter().map(|folder| glob(folder)).collect::<Vec<_>>().join(", "));
    }
    let mut note = format!("class {name}: {}", counted(models.len(), "model"));
    for measure in ["triangles", "draw_calls", "materials", "texture_size"] {
        let Some(most) = usual_most(models, measure) else { continue };
        let step = 10.0_f64.powf((most * 1.1).log10().floor() - 1.0).max(1.0);
        let limit = if measure == "triangles" { (most * 1.1 / step).ceil() * step } else { most };
        _ = writeln!(text, "budget.{measure} = {limit}");
        note.extend((measure == "triangles").then(|| format!(", up to {} triangles", number(limit, 0))));
    }
    notes.push(note);
    text += "floating.gap_m = 0.005\n";

    let lowest = |model: &ModelReport| model.measures.get("min_y_m").copied().unwrap_or(0.0);
    let hung: Vec<&ModelReport> = models.iter().copied().filter(|model| lowest(model) > HANGS_ABOVE_M).collect();
    let is_standing_class = models.iter().filter(|model| exceeds(lowest(model), 0.01)).count() * 2 <= models.len();
    let on_walls = on_walls(root, models)?;
    // No class that is named for a folder has a hyphen.
    let mut subclass = |suffix: String, about: &str, paths: Vec<&str>, keys: String| {
        notes.push(format!("class {name}-{suffix}: {} {about}", counted(paths.len(), "model")));
        format!(
            "\n# Models {about}.\n[class.{}]\nextends = {}\npaths = {}\norigin.reach_under = false\n{keys}",
            key(&format!("{name}-{suffix}")),
            quoted(name),
            list(paths)
        )
    };
    let is_on_wall = |path: &&str| on_walls.values().flatten().any(|other| other == path);
    let hung: Vec<&str> =
        hung.iter().map(|model| model.path.as_str()).filter(|path| is_standing_class && !is_on_wall(path)).collect();
    text.extend(is_standing_class.then_some("origin.reach_under = true\n"));
    text.extend((!hung.is_empty()).then(|| subclass("hung".into(), "hung well above the origin", hung, String::new())));
    for (number, (millimetres, paths)) in on_walls.iter().enumerate() {
        let keys = format!("floating = {{ anchor = \"wall\", wall_m = {} }}\n", *millimetres as f64 / 1e3);
        let suffix = if number == 0 { "on-wall".into() } else { format!("on-wall-{}", number + 1) };
        text += &subclass(suffix, "with separate parts that a wall holds", paths.clone(), keys);
    }
    Ok(text)
}

/// Models that hang, with loose parts that one wall would hold, by that wall's Z in millimetres.
fn on_walls<'a>(root: &Path, models: &[&'a ModelReport]) -> Result<BTreeMap<i64, Vec<&'a str>>, Error> {
    let is_loose = |model: &&&ModelReport| {
        has(model, "floating/piece") && model.measures.get("min_y_m").is_some_and(|&lowest| lowest > HANGS_ABOVE_M)
    };
    let mut loose: Vec<&str> = models.iter().filter(is_loose).map(|model| model.path.as_str()).collect();
    let mut walls = BTreeMap::new();
    // A wall's face is at the origin, or half of a round thickness in front of it.
    for millimetres in [0, 500, 250, 100, 50, 125, 150, 200, 300, 400, 750, 1000] {
        if loose.is_empty() {
            break;
        }
        let rules =
            format!("default_class = 'all'\nclass.all.floating = {{ anchor = 'wall', wall_m = '{millimetres} mm' }}");
        let report = try_out(root, &rules, &loose)?;
        // A plane through the middle of a lantern meets every part of it too, and is no wall.
        let is_before = |model: &ModelReport| middle_z(model) > millimetres as f64 / 1e3 + 0.005;
        let is_held = |path: &&str| {
            report.models.iter().any(|model| model.path == *path && !has(model, "floating/piece"))
                && models.iter().any(|model| model.path == *path && is_before(model))
        };
        let held;
        (held, loose) = loose.into_iter().partition(is_held);
        walls.extend((!held.is_empty()).then_some((millimetres, held)));
    }
    Ok(walls)
}
