//! What a texture's first bytes say, in each encoding.

use std::io::Cursor;

use image::{ImageDecoder, ImageFormat, ImageReader};
use ktx2::{ColorModel, SupercompressionScheme};

/// The encoding of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Jpeg,
    WebP,
    Ktx2,
    Avif,
    Dds,
    /// Only beside an FBX or an OBJ. It has no signature, so it is known by its file name.
    Tga,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub width: u32,
    pub height: u32,
    /// False only where every pixel is sure to be opaque.
    pub may_have_alpha: bool,
    /// What a pixel takes on a GPU: 32 unless the file holds a GPU format. A cube map counts all six faces.
    pub gpu_bits: f64,
    /// The bits of its widest channel, once decoded.
    pub channel_bits: u32,
    /// It is KTX2 in ETC1S or UASTC, the two kinds that `KHR_texture_basisu` allows.
    pub is_basis: bool,
}

impl Header {
    fn rgba8(width: u32, height: u32) -> Self {
        Self { width, height, may_have_alpha: true, gpu_bits: 32.0, channel_bits: 8, is_basis: false }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Flaw {
    CutShort,
    Invalid(String),
}

impl Format {
    pub(crate) fn sniff(bytes: &[u8]) -> Option<Self> {
        let has = |offset: usize, signature: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature));
        if has(0, b"\x89PNG\r\n\x1a\n") {
            Some(Self::Png)
        } else if has(0, b"\xff\xd8\xff") {
            Some(Self::Jpeg)
        } else if has(0, b"RIFF") && has(8, b"WEBP") {
            Some(Self::WebP)
        } else if has(0, &ktx2::MAGIC) {
            Some(Self::Ktx2)
        } else if has(4, b"ftypavif") {
            Some(Self::Avif)
        } else if has(0, b"DDS ") {
            Some(Self::Dds)
        } else {
            None
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
            Self::WebP => "webp",
            Self::Ktx2 => "ktx2",
            Self::Avif => "avif",
            Self::Dds => "dds",
            Self::Tga => "tga",
        }
    }

    pub fn media_type(self) -> String {
        if self == Self::Dds { "image/vnd-ms.dds".into() } else { ["image/", self.name()].concat() }
    }

    pub(super) fn codec(self) -> Option<ImageFormat> {
        match self {
            Self::Png => Some(ImageFormat::Png),
            Self::Jpeg => Some(ImageFormat::Jpeg),
            Self::WebP => Some(ImageFormat::WebP),
            Self::Tga => Some(ImageFormat::Tga),
            Self::Ktx2 | Self::Avif | Self::Dds => None,
        }
    }

    /// A texture that is cut short may still tell its size.
    pub(super) fn inspect(self, bytes: &[u8]) -> (Option<Header>, Option<Flaw>) {
        match (self.header(bytes), self.is_cut_short(bytes)) {
            (header, true) => (header.ok(), Some(Flaw::CutShort)),
            (Ok(header), false) => (Some(header), None),
            (Err(cause), false) => (None, Some(Flaw::Invalid(cause))),
        }
    }

    fn header(self, bytes: &[u8]) -> Result<Header, String> {
        let header = match (self.codec(), self) {
            (Some(codec), _) => common_header(bytes, codec)?,
            (None, Self::Ktx2) => ktx2_header(bytes)?,
            (None, Self::Avif) => avif_header(bytes).ok_or("it gives no size")?,
            (None, _) => dds_header(bytes).ok_or("it gives no size")?,
        };
        if header.width == 0 || header.height == 0 {
            return Err("it has no pixels".into());
        }
        Ok(header)
    }

    fn is_cut_short(self, bytes: &[u8]) -> bool {
        match self {
            Self::Png => png_is_cut(bytes),
            Self::Jpeg => jpeg_is_cut(bytes),
            Self::WebP => little_u32(bytes, 4).is_some_and(|length| length as usize > bytes.len() - 8),
            Self::Tga => tga_is_cut(bytes),
            Self::Ktx2 | Self::Avif | Self::Dds => false,
        }
    }
}

fn little_u32(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn big_u32(bytes: &[u8], at: usize) -> Option<u32> {
    little_u32(bytes, at).map(u32::swap_bytes)
}

fn common_header(bytes: &[u8], codec: ImageFormat) -> Result<Header, String> {
    // Room for a row and the metadata. A PNG's colour profile is inflated here, and is skipped if it does not fit.
    let mut limits = image::Limits::default();
    limits.max_alloc = Some((2 << 20) + 4 * bytes.len() as u64);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), codec);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions();
    let color = decoder.color_type();
    Ok(Header {
        may_have_alpha: color.has_alpha(),
        channel_bits: u32::from(color.bits_per_pixel()) / u32::from(color.channel_count()),
        ..Header::rgba8(width, height)
    })
}

fn ktx2_header(bytes: &[u8]) -> Result<Header, String> {
    let reader = ktx2::Reader::new(bytes).map_err(|error| error.to_string())?;
    let stored = reader.header();
    let mut header = Header::rgba8(stored.pixel_width, stored.pixel_height);
    let faces = [stored.face_count, stored.layer_count, stored.pixel_depth].map(|count| f64::from(count.max(1)));
    let faces: f64 = faces.iter().product();
    if let Some(format) = stored.format {
        describe_gpu_format(format, &mut header);
    } else {
        // The transcoder allocates what a level claims to inflate to. No Basis format has more than 16 bytes a block.
        let blocks = f64::from(header.width.div_ceil(4)) * f64::from(header.height.div_ceil(4));
        if reader.levels().any(|level| level.uncompressed_byte_length as f64 > 16.0 * blocks * faces) {
            return Err("a mip level is longer than a texture of its size can be".into());
        }
        let is_etc1s = stored.supercompression_scheme == Some(SupercompressionScheme::BasisLZ);
        header.is_basis = faces == 1.0 && matches!(reader.color_model(), Some(ColorModel::ETC1S | ColorModel::UASTC));
        // ETC1S with one sample has no alpha, and becomes a 4-bit format. The rest become 8-bit ones.
        let is_opaque = is_etc1s && reader.basic_dfd().is_some_and(|block| block.sample_information.len() == 1);
        header.may_have_alpha = !is_opaque;
        header.gpu_bits = if is_opaque { 4.0 } else { 8.0 };
    }
    header.gpu_bits *= faces;
    Ok(header)
}

/// A format that the `ktx2` crate does not know is left as 8-bit RGBA.
fn describe_gpu_format(format: ktx2::Format, header: &mut Header) {
    let Ok((block, _)) = ktx2::dfd::Basic::from_format(format) else { return };
    let texels: u32 = block.texel_block_dimensions.iter().map(|side| u32::from(side.get())).product();
    // GPUs pad three channels to four.
    let bytes = u32::from(block.bytes_planes[0]).next_power_of_two();
    header.gpu_bits = f64::from(8 * bytes) / f64::from(texels);
    if texels == 1 {
        let widest = block.sample_information.iter().map(|sample| sample.bit_length.get()).max();
        header.channel_bits = widest.unwrap_or(8).into();
    } else if block.color_model == Some(ColorModel::BC6H) {
        header.channel_bits = 16;
    }
}

/// The largest of the `ispe` boxes, since tiles and thumbnails have their own.
fn avif_header(bytes: &[u8]) -> Option<Header> {
    const SEARCHED: usize = 1 << 16;
    let mut largest = None;
    let mut channel_bits = 8;
    for (at, window) in bytes.windows(8).take(SEARCHED).enumerate() {
        if window == b"\0\0\0\x14ispe" {
            largest = largest.max(big_u32(bytes, at + 12).zip(big_u32(bytes, at + 16)));
        } else if let [0, 0, 0, 14..=17, b'p', b'i', b'x', b'i'] = window {
            // After the flags come a count of channels, and the bits of each.
            channel_bits = channel_bits.max(bytes.get(at + 13).copied().unwrap_or(0).into());
        }
    }
    let (width, height) = largest?;
    Some(Header { channel_bits, ..Header::rgba8(width, height) })
}

fn dds_header(bytes: &[u8]) -> Option<Header> {
    let (gpu_bits, channel_bits) = match bytes.get(84..88)? {
        b"DXT1" | b"ATI1" | b"BC4U" | b"BC4S" => (4.0, 8),
        b"\0\0\0\0" => (32.0, 8),
        // Direct3D 9 numbers its formats of 16-bit and 32-bit channels in place of naming them.
        [36 | 113, 0, 0, 0] => (64.0, 16),
        [116, 0, 0, 0] => (128.0, 32),
        b"DX10" => dxgi_bits(little_u32(bytes, 128)?),
        _ => (8.0, 8),
    };
    Some(Header { gpu_bits, channel_bits, ..Header::rgba8(little_u32(bytes, 16)?, little_u32(bytes, 12)?) })
}

/// The bits of a pixel and of a channel, by `DXGI_FORMAT`.
fn dxgi_bits(format: u32) -> (f64, u32) {
    match format {
        1..=8 => (128.0, 32),
        9..=14 => (64.0, 16),
        // BC1 and BC4.
        70..=72 | 79..=81 => (4.0, 8),
        // BC2, BC3, BC5 and BC7.
        73..=78 | 82..=84 | 97..=99 => (8.0, 8),
        // BC6H.
        94..=96 => (8.0, 16),
        _ => (32.0, 8),
    }
}

fn png_is_cut(bytes: &[u8]) -> bool {
    let mut at = 8;
    while let (Some(length), Some(kind)) = (big_u32(bytes, at), bytes.get(at + 4..at + 8)) {
        if kind == b"IEND" || !kind.iter().all(u8::is_ascii_alphabetic) {
            return false;
        }
        at = (at + 12).saturating_add(length as usize).min(bytes.len());
    }
    true
}

/// Walks the segments up to the scan, which must be followed by an end marker.
fn jpeg_is_cut(bytes: &[u8]) -> bool {
    let mut at = 2;
    loop {
        match bytes.get(at..) {
            Some([0xff, 0xff, ..]) => at += 1,
            Some([0xff, 0xda, scan @ ..]) => return !scan.windows(2).rev().any(|pair| pair == b"\xff\xd9"),
            Some([0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..]) => {
                at += 2 + usize::from(u16::from_be_bytes([*high, *low]))
            }
            Some([_, _, _, _, ..]) => return false,
            _ => return true,
        }
    }
}

/// Only an uncompressed TGA has a length that its header gives.
fn tga_is_cut(bytes: &[u8]) -> bool {
    let Some(header) = bytes.first_chunk::<18>() else { return true };
    let side = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let is_uncompressed = (1..=3).contains(&header[2]);
    is_uncompressed && 18 + side(12) * side(14) * u64::from(header[16].div_ceil(8)) > bytes.len() as u64
}
