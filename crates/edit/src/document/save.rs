//! Writes a document over the file that it came from. Bytes that no edit touched are kept as they are.

use std::collections::BTreeMap;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use model::{File, Json};
use serde_json::{Value, json};

use super::container::Container;
use super::extensions::{self, ANY_MESHOPT};
use super::references::{self, List};
use super::{Document, Sweep};
use crate::json::JsonMut;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Saved {
    pub model: Vec<u8>,
    /// The buffers and textures in files of their own whose bytes changed.
    pub side_files: Vec<File>,
}

/// Bytes for a buffer view that has no place in a buffer yet.
struct NewView {
    view: usize,
    bytes: Vec<u8>,
}

/// The new bytes of buffers or images, by index.
type Changed = BTreeMap<usize, Vec<u8>>;

impl Document<'_> {
    /// `file` is the one that the model was read from.
    pub fn save(mut self, file: &File) -> Result<Saved> {
        let container = Container::open(file)?;
        self.sweep(Sweep::Orphaned);
        let mut new_views = self.write_accessors()?;
        let images = self.write_images(&mut new_views)?;
        let count = self.list(List::Views).len();
        self.sweep_list(List::Views, Sweep::Orphaned);
        // New views come last, and none of them was swept.
        new_views.iter_mut().for_each(|new| new.view -= count - self.json.list("bufferViews").len());

        let mut buffers = self.cut_removed_views();
        self.append(new_views, &mut buffers)?;
        for (&buffer, bytes) in &buffers {
            self.json["buffers"][buffer]["byteLength"] = json!(bytes.len());
        }
        let binary = if self.json["buffers"][0].has("uri") { None } else { buffers.remove(&0) };
        let mut side_files = self.store(List::Buffers, &buffers, &file.path)?;
        side_files.extend(self.store(List::Images, &images, &file.path)?);
        extensions::undeclare_removed(self.source.json(), &mut self.json);
        Ok(Saved { model: container.write(self.source.json(), &self.json, binary.as_deref())?, side_files })
    }

    fn edited(&self, list: List) -> Vec<usize> {
        (0..self.list(list).len()).filter(|&index| self.items[&list][index].is_edited).collect()
    }

    fn write_accessors(&mut self) -> Result<Vec<NewView>> {
        let usages = references::usages(&self.json);
        let mut new_views = Vec::new();
        for index in self.edited(List::Accessors) {
            let (array, usage) = (self.array(index)?, usages[index]);
            let (mut view, mut stride) = (json!({}), array.element_size());
            if let Some(target) = usage.view_target() {
                view["target"] = json!(target);
            }
            if usage.is_vertices() && !stride.is_multiple_of(4) {
                stride = stride.next_multiple_of(4);
                view["byteStride"] = json!(stride);
            }
            let view = self.add(List::Views, view);
            let accessor = &mut self.json["accessors"][index];
            array.describe(accessor, usage.needs_bounds() || accessor.has("min"));
            accessor["bufferView"] = json!(view);
            new_views.push(NewView { view, bytes: array.to_bytes(stride) });
        }
        Ok(new_views)
    }

    /// Returns the images that have a URI.
    fn write_images(&mut self, new_views: &mut Vec<NewView>) -> Result<Changed> {
        let mut changed = Changed::new();
        for index in self.edited(List::Images) {
            let bytes = self.image_bytes(index)?.into_owned();
            if self.json["images"][index].has("uri") {
                changed.insert(index, bytes);
            } else {
                let view = self.add(List::Views, json!({}));
                self.json["images"][index]["bufferView"] = json!(view);
                new_views.push(NewView { view, bytes });
            }
        }
        Ok(changed)
    }

    /// Takes the bytes of removed views out of their buffers, and moves the later views up.
    fn cut_removed_views(&mut self) -> Changed {
        let mut changed = Changed::new();
        for buffer in 0..self.list(List::Buffers).len() {
            let Some(bytes) = self.source.buffer(buffer).filter(|_| !self.may_be_referred_to(buffer)) else { continue };
            let ranges = |root: &Value| -> Vec<Range<usize>> {
                root.list("bufferViews").iter().filter_map(|view| range_in(stored_at(view), buffer)).collect()
            };
            let cuts = cuts(&ranges(self.source.json()), ranges(&self.json), bytes.len());
            if cuts.is_empty() {
                continue;
            }
            let (mut kept, mut from, mut cut_before) = (Vec::with_capacity(bytes.len()), 0, vec![0]);
            for cut in &cuts {
                kept.extend_from_slice(&bytes[from..cut.start]);
                from = cut.end;
                cut_before.push(from - kept.len());
            }
            kept.extend_from_slice(&bytes[from..]);
            // A buffer may not be empty.
            kept.resize(kept.len().max(4), 0);
            for view in self.json.items_mut("bufferViews") {
                let Some(range) = range_in(stored_at(view), buffer) else { continue };
                let shift = cut_before[cuts.partition_point(|cut| cut.end <= range.start)];
                if shift > 0 {
                    let packed = ANY_MESHOPT.into_iter().find(|name| view.extension(name).is_some());
                    let place = if let Some(name) = packed { &mut view["extensions"][name] } else { view };
                    place["byteOffset"] = json!(range.start - shift);
                }
            }
            changed.insert(buffer, kept);
        }
        changed
    }

    fn append(&mut self, new_views: Vec<NewView>, buffers: &mut Changed) -> Result<()> {
        if new_views.is_empty() {
            return Ok(());
        }
        let mut stored = (0..self.list(List::Buffers).len()).filter_map(|n| Some((n, self.source.buffer(n)?)));
        let (buffer, old) = stored.next().ok_or_else(|| Error::new("it has no buffer to write to"))?;
        let bytes = buffers.entry(buffer).or_insert_with(|| old.to_vec());
        for new in new_views {
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            let view = &mut self.json["bufferViews"][new.view];
            view["buffer"] = json!(buffer);
            view["byteOffset"] = json!(bytes.len());
            view["byteLength"] = json!(new.bytes.len());
            bytes.extend(new.bytes);
        }
        Ok(())
    }

    /// Puts new bytes where each item's URI says: into the URI itself, or into a file.
    fn store(&mut self, list: List, changed: &Changed, model_path: &str) -> Result<Vec<File>> {
        let path_of = |item: &Value| model::uri_path(model_path, item.text("uri")?);
        let paths: Vec<Option<String>> = self.list(list).iter().map(path_of).collect();
        let mut files = BTreeMap::new();
        for (&index, bytes) in changed {
            let Some(path) = &paths[index] else {
                let uri = &mut self.json[list.key()][index]["uri"];
                let head = uri.as_str().and_then(|uri| uri.split([';', ',']).next()).unwrap_or("data:");
                *uri = json!(format!("{head};base64,{}", STANDARD.encode(bytes)));
                continue;
            };
            if (0..paths.len()).any(|other| paths[other] == paths[index] && changed.get(&other) != Some(bytes)) {
                return Err(Error::new(format!("it uses {path} twice, and only one use would change")));
            }
            files.insert(path, File::new(path, bytes.clone()));
        }
        Ok(files.into_values().collect())
    }
}

/// The object that says where a view's bytes really lie.
fn stored_at(view: &Value) -> &Value {
    ANY_MESHOPT.iter().find_map(|name| view.extension(name)).unwrap_or(view)
}

fn range_in(place: &Value, buffer: usize) -> Option<Range<usize>> {
    if place.whole("buffer")? != buffer {
        return None;
    }
    let start = place.whole("byteOffset").unwrap_or(0);
    Some(start..start.checked_add(place.whole("byteLength")?)?)
}

/// The stretches between the `live` views that held an `old` one. Each is a multiple of 4 long, to keep alignment.
fn cuts(old: &[Range<usize>], mut live: Vec<Range<usize>>, length: usize) -> Vec<Range<usize>> {
    let mut starts: Vec<usize> = old.iter().map(|range| range.start).collect();
    starts.sort_unstable();
    live.push(length..length);
    live.sort_by_key(|range| range.start);
    let (mut cuts, mut end) = (Vec::new(), 0);
    for range in live.into_iter().filter(|range| range.start <= length) {
        if let Some(&start) = starts.get(starts.partition_point(|&start| start < end))
            && start + 4 <= range.start
        {
            cuts.push(start..start + (range.start - start) / 4 * 4);
        }
        end = end.max(range.end);
    }
    cuts
}
