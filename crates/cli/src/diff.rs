//! `diff`.

use project::Error;
use project::internal::{self, Mistake, ModelDiff, Overrides};
use report::text::plain;

use crate::arguments::Diff;
use crate::terminal::print;

/// Returns whether a game could not tell the two apart.
pub(crate) fn diff(arguments: &Diff) -> Result<bool, Error> {
    internal::on_threads(None, || {
        let diff = internal::diff(&arguments.old, &arguments.new, arguments.as_path.as_deref())?;
        draw(arguments, &diff)?;
        print(&report::diff::render(&diff, arguments.format))?;
        Ok(diff.diff.is_same())
    })
}

fn draw(arguments: &Diff, diff: &ModelDiff) -> Result<(), Error> {
    let Some(picture) = &arguments.picture else { return Ok(()) };
    if !picture.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(
            Mistake::new(format!("{} was not written, because it does not end in .png", picture.display())).into()
        );
    }
    // A file that is there may be a texture.
    if let Ok(real) = picture.canonicalize() {
        if diff.files.contains(&real) {
            return Err(Mistake::new(format!("{} was not written, because a model uses it", picture.display())).into());
        }
        let pictures = std::slice::from_ref(picture);
        internal::refuse_overwrites(&internal::open(None, pictures, Overrides::default())?, pictures)?;
    }
    let [old, new] = diff.models();
    let title = plain(&format!("{} → {}", arguments.old.display(), arguments.new.display()));
    internal::write_output(picture, &render::comparison_sheet(&title, old, new))
}
