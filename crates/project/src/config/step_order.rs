//! Puts build jobs in an order in which each comes after those that make its inputs.

use std::collections::BTreeMap;

use super::steps::Job;
use crate::error::Mistake;
use crate::paths::entries_under;

/// Gives each job its wave, and sorts by that. A cycle is a mistake.
pub(super) fn sort(jobs: &mut [Job], mistakes: &mut Vec<Mistake>) {
    let needs = needs_of(jobs);
    let mut waves: Vec<Option<usize>> = vec![None; jobs.len()];
    for wave in 0.. {
        let is_ready = |job: &usize| waves[*job].is_none() && needs[*job].iter().all(|&need| waves[need].is_some());
        let ready: Vec<usize> = (0..jobs.len()).filter(is_ready).collect();
        if ready.is_empty() {
            break;
        }
        for job in ready {
            waves[job] = Some(wave);
        }
    }
    if let Some(stuck) = waves.iter().position(Option::is_none) {
        let cycle = find_cycle(stuck, &needs, &waves);
        let outputs: Vec<&str> = cycle.iter().map(|&job| jobs[job].output.as_str()).collect();
        let message = format!("build steps need each other in a cycle: {} → {}", outputs.join(" → "), outputs[0]);
        mistakes.push(jobs[cycle[0]].origin.mistake(message));
    }
    for (job, wave) in jobs.iter_mut().zip(waves) {
        job.wave = wave.unwrap_or(0);
    }
    jobs.sort_by(|a, b| (a.wave, &a.output).cmp(&(b.wave, &b.output)));
}

/// For each job, the indices of those that make its inputs or its host.
fn needs_of(jobs: &[Job]) -> Vec<Vec<usize>> {
    let by_output: BTreeMap<String, usize> = jobs.iter().map(|job| job.output.clone()).zip(0..).collect();
    let mut all_needs = Vec::new();
    for job in jobs {
        let mut needs = Vec::new();
        for input in job.inputs.iter().chain(&job.host) {
            needs.extend(entries_under(&by_output, input).map(|(_, &index)| index));
        }
        all_needs.push(needs);
    }
    all_needs
}

/// A job with no wave needs another that has none, so following those must come round.
fn find_cycle(start: usize, needs: &[Vec<usize>], waves: &[Option<usize>]) -> Vec<usize> {
    let mut trail = vec![start];
    let mut job = start;
    while let Some(next) = needs[job].iter().copied().find(|&need| waves[need].is_none()) {
        if let Some(position) = trail.iter().position(|&visited| visited == next) {
            return trail.split_off(position);
        }
        trail.push(next);
        job = next;
    }
    trail
}
