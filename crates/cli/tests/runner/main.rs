//! The program as a project and its CI use it: config, selection, the lock, git, the cache and the reports.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/gltf.rs"]
mod gltf;

mod action;
mod agreement;
mod baseline;
mod build;
mod cache;
mod checkout;
mod config;
mod diff;
mod excuses;
mod fix;
mod fix_at_random;
mod fixtures;
mod formats;
mod html;
mod lock;
mod loosening;
mod optimize;
mod other_formats;
mod overwrites;
mod selection;
mod shards;
mod since;
mod stand_in;
mod unused;
mod watch;
