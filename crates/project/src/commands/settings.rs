//! What `sizes` and `explain` show of the config.

use stages::Rule;

use crate::config::Size;
use crate::project::Project;

pub fn sizes(project: &Project) -> &[Size] {
    &project.config.sizes
}

pub fn custom_rules(project: &Project) -> Vec<Rule> {
    project.config.custom_rules()
}
