//! `pipeline preview`, and the pictures and comparisons that reports carry.

mod attachments;
mod subject;

use std::path::PathBuf;

use model::Model;
use project::Error;
use project::internal::{self, Mistake, PreviewLoader};
use report::text::plain;

pub(crate) use self::attachments::attachments;
use self::subject::Waived;
use crate::arguments::{PreviewOptions, Selection};
use crate::terminal::print;

/// Returns whether every model could be drawn.
pub(crate) fn preview(selection: &Selection, options: &PreviewOptions) -> Result<bool, Error> {
    let project = selection.open()?;
    let loader = PreviewLoader::new(&project, None)?;
    let paths = loader.named(&selection.paths)?;
    let files = output_files(&paths, options)?;
    internal::refuse_overwrites(&project, &files)?;

    let mut all_drawn = true;
    for (path, file) in paths.iter().zip(&files) {
        let line = match internal::on_threads(selection.settings.jobs, || Ok(draw(&loader, path, options)))? {
            Ok(png) => {
                internal::write_output(file, &png)?;
                format!("wrote {}", file.display())
            }
            Err(cause) => {
                all_drawn = false;
                format!("cannot draw {path}: {cause}")
            }
        };
        print(&(plain(&line) + "\n"))?;
    }
    Ok(all_drawn)
}

fn output_files(paths: &[String], options: &PreviewOptions) -> Result<Vec<PathBuf>, Mistake> {
    let output = &options.output;
    if output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        if paths.len() > 1 {
            let message = format!("{} models cannot share one picture", paths.len());
            return Err(Mistake::new(message).helping("give --output a folder"));
        }
        return Ok(vec![output.clone()]);
    }
    // A clip's name may hold anything, such as Blender's `Armature|Walk`.
    let suffix = match &options.clip {
        Some(clip) => format!(".{}", clip.replace(|letter: char| !letter.is_alphanumeric(), "_")),
        None => String::new(),
    };
    Ok(paths.iter().map(|path| output.join(format!("{path}{suffix}.png"))).collect())
}

/// A PNG, or why there is none.
fn draw(loader: &PreviewLoader, path: &str, options: &PreviewOptions) -> Result<Vec<u8>, String> {
    let preview = loader.load(path);
    if let Some(name) = &options.clip {
        return clip_strip(path, preview.model()?, name);
    }
    let waived = if options.no_waivers { Waived::AsFailures } else { Waived::Labelled };
    let mut subject = subject::of(path, &preview, waived)?;
    subject.setting = subject::setting(&preview, loader.game());
    Ok(render::contact_sheet(&subject))
}

fn clip_strip(path: &str, model: &Model, name: &str) -> Result<Vec<u8>, String> {
    const MAX_LISTED: usize = 12;
    let clips = model.clips();
    if let Some(clip) = clips.iter().find(|clip| clip.label() == name) {
        return render::clip_strip(&plain(&format!("{path}: {name}")), model, clip);
    }
    let listed: Vec<String> = clips.iter().take(MAX_LISTED).map(|clip| clip.label()).collect();
    Err(match clips.len() {
        0 => "it has no clips".into(),
        1..=MAX_LISTED => format!("it has no clip \"{name}\", only {}", listed.join(", ")),
        count => format!("it has no clip \"{name}\"; `pipeline inspect` lists its {count}"),
    })
}
