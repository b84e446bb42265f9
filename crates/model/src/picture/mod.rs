//! Pictures. The header is read at once, and the pixels only when a rule asks.

mod header;

use std::io::Cursor;
use std::sync::OnceLock;

use basisu::{DecodeFlags, SourceFormat, TargetFormat};
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader, ImageResult, RgbaImage};
use serde_json::Value;

pub(crate) use self::header::Flaw;
pub use self::header::{Format, Header};
use crate::Json;
use crate::document::Bytes;
use crate::document::files::Content;

#[derive(Debug)]
pub struct Picture {
    /// What to call it in a message.
    pub label: String,
    /// From the bytes, since the declared type may be wrong.
    pub format: Option<Format>,
    pub header: Option<Header>,
    /// Its file could not be had, and an ingest problem says why.
    pub is_absent: bool,
    pub(crate) flaw: Option<Flaw>,
    pub(crate) uri_media_type: Option<String>,
    bytes: Option<Bytes>,
    hash: OnceLock<blake3::Hash>,
    pixels: OnceLock<Result<RgbaImage, String>>,
}

/// Most colour pictures are 8-bit RGB. Those are spread out where they lie, which spares a second copy.
fn to_rgba(decoder: impl ImageDecoder) -> ImageResult<RgbaImage> {
    if decoder.color_type() != ColorType::Rgb8 {
        return Ok(DynamicImage::from_decoder(decoder)?.into_rgba8());
    }
    let (width, height) = decoder.dimensions();
    let (mut picture, count) = (RgbaImage::new(width, height), width as usize * height as usize);
    let bytes: &mut [u8] = &mut picture;
    decoder.read_image(&mut bytes[..3 * count])?;
    for pixel in (0..count).rev() {
        let color = &bytes[3 * pixel..3 * pixel + 3];
        let opaque = [color[0], color[1], color[2], 255];
        bytes[4 * pixel..4 * pixel + 4].copy_from_slice(&opaque);
    }
    Ok(picture)
}

impl Picture {
    pub(crate) fn new(index: usize, json: &Value, content: Content) -> Self {
        let label = match (&content, json.text("name")) {
            (Content::File(file), _) => file.path.clone(),
            (_, Some(name)) => format!("picture \"{name}\""),
            _ => format!("picture {index}"),
        };
        let (is_absent, hash) = (matches!(content, Content::Absent), OnceLock::new());
        let (bytes, uri_media_type) = match content {
            Content::Inline { bytes, media_type } => (Some(bytes), Some(media_type)),
            Content::File(file) => {
                hash.get_or_init(|| file.hash);
                (Some(Bytes::whole(file.bytes)), None)
            }
            Content::View(bytes) => (Some(bytes), None),
            Content::Absent | Content::Invalid => (None, None),
        };
        let format = bytes.as_deref().and_then(Format::sniff);
        let (header, flaw) = format.zip(bytes.as_deref()).map_or((None, None), |(format, bytes)| format.inspect(bytes));
        Self { label, format, header, is_absent, flaw, uri_media_type, bytes, hash, pixels: OnceLock::new() }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    pub fn hash(&self) -> Option<blake3::Hash> {
        self.bytes().map(|bytes| *self.hash.get_or_init(|| blake3::hash(bytes)))
    }

    pub fn longest_side(&self) -> Option<u32> {
        self.header.map(|header| header.width.max(header.height))
    }

    /// Decoded on first use. The error says why it cannot be.
    pub fn pixels(&self) -> Result<&RgbaImage, &str> {
        self.pixels.get_or_init(|| self.decode()).as_ref().map_err(String::as_str)
    }

    fn decode(&self) -> Result<RgbaImage, String> {
        let bytes = self.bytes().ok_or("its bytes are not there")?;
        let format = self.format.ok_or("its format is not known")?;
        let header = self.header.ok_or("its header is damaged")?;
        if let Some(codec) = format.codec() {
            let mut reader = ImageReader::with_format(Cursor::new(bytes), codec);
            // `limits.picture_size` has bounded it already.
            reader.no_limits();
            return reader.into_decoder().and_then(to_rgba).map_err(|error| error.to_string());
        }
        if format != Format::Ktx2 {
            return Err(format!("the pixels of {} pictures are not read", format.name()));
        }
        let unsound = |error| format!("it is not sound Basis Universal data ({error:?})");
        let texture = basisu::Transcoder::new(bytes).map_err(unsound)?;
        // glTF allows no other kind, and the others allocate what their streams claim.
        if !matches!(texture.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
            return Err("it is neither ETC1S nor UASTC".into());
        }
        let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unsound)?;
        RgbaImage::from_raw(header.width, header.height, pixels).ok_or_else(|| "it holds too few pixels".into())
    }
}
