use super::Standard;
use crate::core::{Finding, Repair, Rule, Skipped, Stage, Text, texture_topic};
use crate::rules::check::{Check, Needs};
use crate::subject::{Subject, contents};

static POWER_OF_TWO: Rule = Rule::new(
    "standard/power-of-two",
    Stage::Standard,
    Text {
        checks: "A side of a texture that a drawn material uses is not a power of two.",
        why: "Other sizes compress and mipmap badly, or are scaled on import.",
        configure: "standard.power_of_two = true",
        fix: "Resize the texture to 256, 512, 1024 or the like with Image > Resize, and save it.",
    },
)
.repaired_by(Repair::PowerOfTwo);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&POWER_OF_TWO], run: check, needs: Needs::AnyFile };

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    if !options.power_of_two {
        return Ok(());
    }
    for index in contents::pictures(subject.model, true) {
        let texture = &subject.model.pictures()[index];
        let size = contents::header(texture)?;
        if !size.width.is_power_of_two() || !size.height.is_power_of_two() {
            let message = format!("{} is {} by {} px", texture.label, size.width, size.height);
            let finding = Finding::new(&POWER_OF_TWO, message).set_by("standard.power_of_two");
            findings.push(finding.about(texture_topic(texture)).at_pointer(format!("/images/{index}")));
        }
    }
    Ok(())
}
