//! A team's own rules, each an expression in Rhai.

mod engine;
mod inputs;
mod script;
mod template;

use std::collections::BTreeMap;

use model::FileFormat;
use schemars::JsonSchema;
use serde::Deserialize;

use self::engine::Runner;
use self::inputs::{Each, Item, ScriptInputs};
use self::script::Script;
use self::template::Template;
use super::check::{Check, Needs};
use super::ingest;
use crate::core::{Comparison, Finding, Game, Mistake, Rule, Skipped, Source, Stage, Text};
use crate::measures;
use crate::subject::Subject;

const FAMILY: &str = "custom/";

/// Stands for every rule that a team writes.
pub(crate) static ANY: Rule = Rule::new(
    "custom/<NAME>",
    Stage::Custom,
    Text {
        checks: "The `assert` of a rule that the team wrote gives false.",
        why: "It is part of the team's own standard.",
        configure: "custom.tall-props-collide.assert = 'measures.height_m < 0.5 || measures.solids > 0'",
        fix: "The message says what the team's rule asks for.",
    },
)
.with_source(Source::Custom);

pub(crate) const CHECKS: &[Check<Custom>] = &[Check { rules: &[&ANY], run: check, needs: Needs::AnyFile }];

/// The NAME of `custom/NAME`.
pub(crate) fn own_name(rule: &str) -> Option<&str> {
    rule.strip_prefix(FAMILY)
}

/// `false` drops a rule that the class would inherit.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Custom(BTreeMap<String, Option<CustomRule>>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CustomRule {
    /// An expression in Rhai, which must give true.
    // A class may inherit it, so an editor must not ask for it.
    #[schemars(with = "Option<Script>")]
    assert: Script,
    /// Run it once for each of these, as `it`, with a finding for each that fails.
    each: Option<Each>,
    /// What is wrong. An expression in braces is filled in.
    message: Option<Template>,
    /// How to fix it.
    help: Option<String>,
}

impl CustomRule {
    /// Each with its key.
    fn scripts(&self) -> impl Iterator<Item = (&'static str, &Script)> {
        let in_message = self.message.iter().flat_map(Template::scripts).map(|script| ("message", script));
        [("assert", &self.assert)].into_iter().chain(in_message)
    }

    /// Whether it asks about anything that a loose texture lacks.
    fn needs_a_model(&self) -> bool {
        let lists = [Each::Nodes, Each::Materials, Each::Clips];
        let is_of_models = |name: &String| measures::find(name).is_some_and(|asked| !asked.measure.applies_to_images);
        lists.into_iter().any(|list| self.each == Some(list) || self.assert.uses(list.variable()))
            || self.assert.measures().iter().any(is_of_models)
    }

    fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { assert, each, message: _, help: _ } = self;
        comparison.setting("assert", assert, &new.assert);
        comparison.setting("each", each, &new.each);
    }

    fn describe(&self, name: &str) -> Rule {
        let mut rule = ANY.clone();
        let assert = self.assert.text();
        rule.name = format!("{FAMILY}{name}").into();
        rule.checks = match self.each {
            Some(each) => format!("For each of the {}, as `it`, this must be true: {assert}", each.variable()).into(),
            None => format!("This must be true: {assert}").into(),
        };
        rule.configure = format!("custom.{name}, which `false` turns off").into();
        if let Some(help) = &self.help {
            rule.fix = help.clone().into();
        }
        rule
    }
}

impl Custom {
    fn written(&self) -> impl Iterator<Item = (&str, &CustomRule)> {
        self.0.iter().filter_map(|(name, rule)| Some((name.as_str(), rule.as_ref()?)))
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.written().map(|(name, rule)| rule.describe(name)).collect()
    }

    pub(super) fn uses_game(&self) -> bool {
        self.written().flat_map(|(_, rule)| rule.scripts()).any(|(_, script)| script.uses("game"))
    }

    pub(super) fn mistakes(&self, game: &Game) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        for (name, rule) in self.written() {
            if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
                mistakes.push(Mistake::at(&["custom", name], "a rule's name is made of letters, digits, - and _"));
            }
            for (key, script) in rule.scripts() {
                if rule.each.is_none() && script.uses("it") {
                    mistakes.push(Mistake::at(&["custom", name, key], "`it` needs `each`, such as each = \"nodes\""));
                }
                for value in script.game_values() {
                    if let Err(message) = game.named(value) {
                        mistakes.push(Mistake::at(&["custom", name, key], message));
                    }
                }
            }
        }
        mistakes
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        for (name, rule) in self.written() {
            comparison.table(name, Some(rule), new.0.get(name).and_then(Option::as_ref), CustomRule::compare);
        }
    }
}

fn check(subject: &Subject, options: &Custom, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let mut inputs = ScriptInputs::new(subject);
    let mut outcome = Ok(());
    for (name, rule) in options.written() {
        if subject.model.format == FileFormat::Image && rule.needs_a_model() {
            continue;
        }
        match run(subject, &mut inputs, name, rule, findings) {
            Ok(()) => {}
            Err(skipped) => {
                if let Skipped::Because(cause) = skipped {
                    let finding = Finding::new(&ingest::NOT_RUN, format!("{FAMILY}{name} could not run: {cause}"));
                    let help = "Correct the rule, or give the model what it reads.";
                    findings
                        .push(finding.set_by_parts(&["custom", name]).about(format!("{FAMILY}{name}")).helping(help));
                }
                outcome = Err(Skipped::AlreadyReported);
            }
        }
    }
    outcome
}

/// An error on one item does not hide the findings on the others. The first error is returned.
fn run(
    subject: &Subject,
    inputs: &mut ScriptInputs,
    name: &str,
    rule: &CustomRule,
    findings: &mut Vec<Finding>,
) -> Result<(), Skipped> {
    let scripts: Vec<&Script> = rule.scripts().map(|(_, script)| script).collect();
    let variables = inputs.variables(&scripts)?;
    let items = match rule.each {
        Some(each) => inputs.items(each).into_iter().map(Some).collect(),
        None => vec![None],
    };
    let mut runner = Runner::new(variables, inputs.size());

    let mut outcome = Ok(());
    for item in &items {
        let message = match why_it_fails(&mut runner, rule, item.as_ref()) {
            Ok(None) => continue,
            Ok(Some(message)) => message,
            Err(cause) => {
                let place = item.as_ref().map_or(String::new(), |item| format!(", on \"{}\"", item.name));
                outcome = outcome.and(Err(format!("{cause}{place}").into()));
                continue;
            }
        };
        let mut finding = Finding::new(&ANY, message).set_by_parts(&["custom", name, "assert"]);
        finding.rule = format!("{FAMILY}{name}");
        finding.help.clone_from(&rule.help);
        findings.push(match item {
            Some(item) => item.locate(subject, finding),
            None => finding,
        });
    }
    outcome
}

/// `None` if the rule holds.
fn why_it_fails(runner: &mut Runner, rule: &CustomRule, item: Option<&Item>) -> Result<Option<String>, String> {
    let it = item.map(|item| &item.value);
    let answer = runner.run(&rule.assert, it)?;
    match answer.as_bool() {
        Ok(true) => return Ok(None),
        Ok(false) => {}
        Err(_) => return Err(format!("it gave {}, not true or false", template::show(&answer))),
    }
    let subject = item.map_or(String::new(), |item| format!(" of \"{}\"", item.name));
    let plain = format!("this is not true{subject}: {}", rule.assert.text().trim());
    let Some(message) = &rule.message else { return Ok(Some(plain)) };
    Ok(Some(match message.fill(|script| runner.run(script, it)) {
        Ok(filled) if filled.trim().is_empty() => plain,
        Ok(filled) => filled,
        Err(cause) => format!("{plain} (its message could not be filled in: {cause})"),
    }))
}
