//! The image of a texture. Its header is read at once, and its pixels only when a rule asks.

mod header;

use std::io::Cursor;
use std::sync::OnceLock;

use basisu::{DecodeFlags, SourceFormat, TargetFormat};
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader, ImageResult, RgbaImage};

pub(crate) use self::header::Flaw;
pub use self::header::{Format, Header};
use crate::bytes::Bytes;
use crate::file::{File, has_extension};

#[derive(Clone, Debug)]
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
    /// FBX and MTL may keep opacity in a file of its own. [`Picture::pixels`] has it as alpha.
    opacity: Option<Opacity>,
    hash: OnceLock<blake3::Hash>,
    pixels: OnceLock<Result<RgbaImage, String>>,
}

#[derive(Clone, Debug)]
enum Opacity {
    /// The texture's own file is the opacity, and it has no colour.
    Own,
    Separate(Box<Picture>),
}

/// Whether the bytes start as those of a texture format do. TGA has no such mark.
pub fn is_image(bytes: &[u8]) -> bool {
    Format::sniff(bytes).is_some()
}

impl Picture {
    pub(crate) fn new(label: String, bytes: Option<Bytes>) -> Self {
        let format = bytes.as_deref().and_then(Format::sniff);
        Self::with_format(label, bytes, format)
    }

    fn with_format(label: String, bytes: Option<Bytes>, format: Option<Format>) -> Self {
        let (header, flaw) = match (format, &bytes) {
            (Some(format), Some(bytes)) => format.inspect(bytes),
            _ => (None, None),
        };
        Self {
            label,
            format,
            header,
            is_absent: false,
            flaw,
            uri_media_type: None,
            bytes,
            opacity: None,
            hash: OnceLock::new(),
            pixels: OnceLock::new(),
        }
    }

    pub(crate) fn from_file(file: &File) -> Self {
        Self { hash: file.hash.into(), ..Self::new(file.path.clone(), Some(Bytes::whole(file.bytes.clone()))) }
    }

    pub(crate) fn from_data_uri(label: String, bytes: Bytes, media_type: String) -> Self {
        Self { uri_media_type: Some(media_type), ..Self::new(label, Some(bytes)) }
    }

    pub(crate) fn absent(label: String) -> Self {
        Self { is_absent: true, ..Self::new(label, None) }
    }

    /// TGA has no signature, so a texture in no known format is tried as one if its file is named so.
    pub(crate) fn or_tga(self, path: &str) -> Self {
        if self.format.is_some() || self.bytes.is_none() || !has_extension(path, "tga") {
            return self;
        }
        Self { hash: self.hash, ..Self::with_format(self.label, self.bytes, Some(Format::Tga)) }
    }

    /// A base colour whose alpha comes from another texture. With no `color` it is white.
    pub(crate) fn with_opacity(color: Option<Self>, opacity: Self) -> Self {
        let mut picture = match color {
            Some(color) => Self { opacity: Some(Opacity::Separate(Box::new(opacity))), ..color },
            None => Self { opacity: Some(Opacity::Own), ..opacity },
        };
        if let Some(header) = &mut picture.header {
            header.may_have_alpha = true;
        }
        picture
    }

    pub(crate) fn has_separate_opacity(&self) -> bool {
        self.opacity.is_some()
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
        self.pixels.get_or_init(|| self.decode_with_opacity()).as_ref().map_err(String::as_str)
    }

    fn decode_with_opacity(&self) -> Result<RgbaImage, String> {
        let mut pixels = self.decode()?;
        let mask = match &self.opacity {
            None => return Ok(pixels),
            Some(Opacity::Own) => {
                let white = RgbaImage::from_pixel(pixels.width(), pixels.height(), [255; 4].into());
                std::mem::replace(&mut pixels, white)
            }
            Some(Opacity::Separate(mask)) => {
                mask.decode().map_err(|cause| format!("its opacity, {}, cannot be read: {cause}", mask.label))?
            }
        };
        // A mask with no alpha of its own is grey.
        let channel = if mask.pixels().any(|pixel| pixel[3] < 255) { 3 } else { 0 };
        let size = pixels.dimensions();
        for (x, y, pixel) in pixels.enumerate_pixels_mut() {
            pixel[3] = pixel_under(&mask, (x, y), size)[channel];
        }
        Ok(pixels)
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
        if format == Format::Ktx2 {
            return transcode_basis(bytes, header);
        }
        Err(format!("the pixels of {} textures are not read", format.name()))
    }
}

/// The pixel of `image` that lies under one of another image of `size`, when the two cover the same UVs.
pub(crate) fn pixel_under(image: &RgbaImage, at: (u32, u32), size: (u32, u32)) -> [u8; 4] {
    let scaled = |at: u32, own: u32, other: u32| (u64::from(at) * u64::from(own) / u64::from(other)) as u32;
    image.get_pixel(scaled(at.0, image.width(), size.0), scaled(at.1, image.height(), size.1)).0
}

/// Most colour textures are 8-bit RGB. Those are widened in place, which spares a second copy.
fn to_rgba(decoder: impl ImageDecoder) -> ImageResult<RgbaImage> {
    if decoder.color_type() != ColorType::Rgb8 {
        return Ok(DynamicImage::from_decoder(decoder)?.into_rgba8());
    }
    let (width, height) = decoder.dimensions();
    let count = width as usize * height as usize;
    let mut picture = RgbaImage::new(width, height);
    let bytes: &mut [u8] = &mut picture;
    decoder.read_image(&mut bytes[..3 * count])?;
    for pixel in (0..count).rev() {
        let color = &bytes[3 * pixel..3 * pixel + 3];
        let opaque = [color[0], color[1], color[2], 255];
        bytes[4 * pixel..4 * pixel + 4].copy_from_slice(&opaque);
    }
    Ok(picture)
}

fn transcode_basis(bytes: &[u8], header: Header) -> Result<RgbaImage, String> {
    const NOT_BASIS: &str = "it is neither ETC1S nor UASTC";
    if !header.is_basis {
        return Err(NOT_BASIS.into());
    }
    let damaged = |error| format!("its Basis Universal data is damaged ({error:?})");
    let texture = basisu::Transcoder::new(bytes).map_err(damaged)?;
    // The transcoder may read the kind otherwise, and other kinds allocate whatever their streams claim.
    if !matches!(texture.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr) {
        return Err(NOT_BASIS.into());
    }
    let pixels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged)?;
    RgbaImage::from_raw(header.width, header.height, pixels).ok_or_else(|| "it holds too few pixels".into())
}
