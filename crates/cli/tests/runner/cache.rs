//! The cache may change how long a run takes, and nothing else.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::common::Scratch;
use crate::fixtures::*;

fn packs(scratch: &Scratch) -> Vec<PathBuf> {
    let mut files = scratch.contents();
    files.retain(|path, _| path.file_name().unwrap().to_string_lossy().starts_with("facts-"));
    assert!(!files.is_empty());
    files.into_keys().collect()
}

/// A pack is written again only after a miss.
fn misses(scratch: &Scratch) -> bool {
    let open = |pack| fs::File::options().write(true).open(pack).unwrap();
    packs(scratch).into_iter().for_each(|pack| open(pack).set_modified(SystemTime::UNIX_EPOCH).unwrap());
    assert_eq!(scratch.report(&[]), scratch.report(&["--no-cache"]));
    packs(scratch).iter().any(|pack| pack.metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH)
}

fn warm(scratch: Scratch) -> Scratch {
    scratch.expect(0, &["check"]);
    scratch
}

#[test]
fn it_goes_by_content_and_options_and_not_by_dates_or_policy() {
    let scratch = warm(project());
    assert!(!misses(scratch.write(BARREL, stack(2))));
    assert!(misses(scratch.write(BARREL, stack(4))));
    assert!(misses(scratch.write(PAINT, picture(2))));
    assert!(misses(scratch.write(WALL, stack(1))));
    assert!(misses(scratch.edit("game/sizes.gd", "4.0", "0.1")));
    assert!(misses(scratch.edit("pipeline.toml", "0.005", "0.006")));
    assert!(!misses(scratch.edit("pipeline.toml", "[game]", "severity.'budget/*' = 'warning'\n\n[game]")));
    assert!(!misses(scratch.append("pipeline.toml", &waiver(BARREL, "budget/triangles"))));
}

#[test]
fn it_is_used_when_restored_in_another_place() {
    let (first, second) = (warm(project()), project());
    fs::rename(first.path(".pipeline-cache"), second.path(".pipeline-cache")).unwrap();
    assert!(!misses(&second));
}

#[test]
fn damage_is_only_a_miss() {
    let scratch = warm(project());
    let damages: [fn(&mut Vec<u8>); 3] =
        [Vec::clear, |bytes| bytes.truncate(40), |bytes| *bytes.last_mut().unwrap() ^= 1];
    for damage in damages {
        for pack in packs(&scratch) {
            let mut bytes = fs::read(&pack).unwrap();
            damage(&mut bytes);
            fs::write(pack, bytes).unwrap();
        }
        assert!(misses(&scratch));
    }
    fs::remove_dir_all(scratch.path(".pipeline-cache")).unwrap();
    scratch.write(".pipeline-cache", "a file in its place").expect(0, &["check"]);
}

#[test]
fn it_ignores_itself_and_is_not_used_once_git_tracks_it() {
    let scratch = warm(repository());
    assert_eq!(scratch.git(&["status", "--porcelain"]), "");
    scratch.git(&["add", "--force", ".pipeline-cache"]);
    assert!(!misses(scratch.write(BARREL, stack(4))), "the cache was opened");
}

#[test]
fn no_cache_writes_nothing() {
    let scratch = project();
    let before = scratch.contents();
    scratch.expect(0, &["check", "--no-cache"]);
    assert_eq!(scratch.contents(), before);
}

#[test]
fn it_stops_growing() {
    let scratch = project();
    let size_after = |gaps: std::ops::Range<u32>| {
        gaps.for_each(|gap| _ = scratch.run(&["check", &format!("--set=class.prop.floating.gap_m=0.00{gap}")]));
        packs(&scratch).iter().map(|pack| pack.metadata().unwrap().len()).sum::<u64>()
    };
    assert_eq!(size_after(1..5), size_after(5..8));
}

#[test]
fn runs_at_once_agree_whatever_their_threads() {
    let scratch = project();
    let expected =
        scratch.write(CRATE, hovering(&["cup"], 0.1)).expect(1, &["check", "--no-cache", "--format=json"]).out;
    std::thread::scope(|threads| {
        for jobs in ["1", "2", "3", "8"] {
            let (scratch, expected) = (&scratch, &expected);
            threads.spawn(move || {
                assert_eq!(&scratch.expect(1, &["check", "--jobs", jobs, "--format=json"]).out, expected)
            });
        }
    });
    assert_eq!(scratch.expect(1, &["check", "--format=json"]).out, expected);
}
