//! The example project: its study of 56 layers, its room, its manifest and its pictures.

#[path = "../common/mod.rs"]
mod common;

mod manifest;
mod previews;
mod rooms;
mod study;
