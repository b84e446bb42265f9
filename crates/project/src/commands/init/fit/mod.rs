//! `init --fit`: a config that a library passes today, and that catches a new model which is unlike the rest.
//!
//! A `survey` measures every model, and `folders` sorts them into classes. `limits`, `placement` and `characters` each
//! propose some keys of a class. What still fails is left to `leftovers`.

mod characters;
mod draft;
mod folders;
mod formats;
mod leftovers;
mod limits;
mod placement;
mod survey;

use std::path::PathBuf;

use stages::units::counted;

use self::draft::{ClassDraft, folder_glob};
pub(super) use self::formats::formats_line;
use self::survey::{Library, Surveyed};
use crate::config::tree::toml_string;
use crate::error::Error;
use crate::paths::is_under;

pub(super) struct Fitted {
    pub(super) config: String,
    pub(super) baseline: Option<String>,
    pub(super) notes: Vec<String>,
}

pub(super) fn fit(root: PathBuf, may_write_baseline: bool) -> Result<Fitted, Error> {
    let mut notes = Vec::new();
    let library = Library { head: formats::propose(&root, &mut notes)?, root };
    let models = library.survey()?;

    let groups = folders::group(&models);
    let mut classes = String::new();
    for group in &groups {
        let mut class = ClassDraft::new(&group.name, counted(group.models.len(), "model"));
        class.set("paths", format!("[{}]", folder_glob(group.folder)));
        let inner = groups.iter().filter(|other| other.folder != group.folder && is_under(other.folder, group.folder));
        let inner: Vec<String> = inner.map(|other| folder_glob(other.folder)).collect();
        if !inner.is_empty() {
            class.set("exclude", format!("[{}]", inner.join(", ")));
        }
        let readable: Vec<&Surveyed> = group.models.iter().copied().filter(|model| model.is_readable()).collect();
        limits::propose(&mut class, &readable);
        let subclasses = placement::propose(&library, &mut class, &readable)?;
        characters::propose(&library, &mut class, &readable)?;
        for class in [class].iter().chain(&subclasses) {
            notes.push(class.note());
            classes += &class.to_toml();
        }
    }

    let largest = groups.iter().rev().max_by_key(|group| group.models.len()).map_or("", |group| &group.name);
    let mut config = String::from(
        "# Fitted to this library by `pipeline init --fit`. `pipeline budgets` shows how much room each limit leaves.\n",
    );
    config += &format!("version = 1\n{}", library.head);
    config += &format!(
        "\n# For a model in a folder that is not here yet.\ndefault_class = {}\n{classes}",
        toml_string(largest)
    );

    let excuses = leftovers::excuse(&survey::check(&library.root, &config, &[], &[])?, may_write_baseline, &mut notes);
    Ok(Fitted { config: config + &excuses.waivers, baseline: excuses.baseline, notes })
}
