use std::io::Cursor;

use image::{ImageDecoder, ImageFormat, ImageReader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Jpeg,
    WebP,
    Ktx2,
    Avif,
    Dds,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub width: u32,
    pub height: u32,
    /// False only where every pixel is sure to be opaque.
    pub may_have_alpha: bool,
    /// What a pixel takes on a GPU: 32 unless the format stays compressed there.
    pub gpu_bits: u32,
}

#[derive(Debug)]
pub(crate) enum Flaw {
    CutShort,
    Invalid(String),
}

impl Format {
    pub(crate) fn sniff(bytes: &[u8]) -> Option<Self> {
        let at = |offset: usize, signature: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature));
        [
            (Self::Png, at(0, b"\x89PNG\r\n\x1a\n")),
            (Self::Jpeg, at(0, b"\xff\xd8\xff")),
            (Self::WebP, at(0, b"RIFF") && at(8, b"WEBP")),
            (Self::Ktx2, at(0, b"\xabKTX 20\xbb\r\n\x1a\n")),
            (Self::Avif, at(4, b"ftypavif")),
            (Self::Dds, at(0, b"DDS ")),
        ]
        .into_iter()
        .find_map(|(format, fits)| fits.then_some(format))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
            Self::WebP => "webp",
            Self::Ktx2 => "ktx2",
            Self::Avif => "avif",
            Self::Dds => "dds",
        }
    }

    pub fn media_type(self) -> String {
        if self == Self::Dds { "image/vnd-ms.dds".into() } else { format!("image/{}", self.name()) }
    }

    pub(super) fn codec(self) -> Option<ImageFormat> {
        match self {
            Self::Png => Some(ImageFormat::Png),
            Self::Jpeg => Some(ImageFormat::Jpeg),
            Self::WebP => Some(ImageFormat::WebP),
            _ => None,
        }
    }

    /// A picture that is cut short may still tell its size.
    pub(super) fn inspect(self, bytes: &[u8]) -> (Option<Header>, Option<Flaw>) {
        let header = match (self.codec(), self) {
            (Some(codec), _) => common_header(bytes, codec),
            (_, Self::Ktx2) => ktx2_header(bytes),
            (_, Self::Avif) => avif_header(bytes).ok_or_else(|| "it gives no size".into()),
            _ => dds_header(bytes).ok_or_else(|| "it gives no size".into()),
        };
        let header =
            header.and_then(|h| if h.width == 0 || h.height == 0 { Err("it has no pixels".into()) } else { Ok(h) });
        let is_cut = match self {
            Self::Png => png_is_cut(bytes),
            Self::Jpeg => jpeg_is_cut(bytes),
            Self::WebP => little(bytes, 4).is_some_and(|length| length as usize > bytes.len() - 8),
            _ => false,
        };
        let flaw = if is_cut { Some(Flaw::CutShort) } else { header.clone().err().map(Flaw::Invalid) };
        (header.ok(), flaw)
    }
}

fn little(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn big(bytes: &[u8], at: usize) -> Option<u32> {
    little(bytes, at).map(u32::swap_bytes)
}

fn common_header(bytes: &[u8], codec: ImageFormat) -> Result<Header, String> {
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), codec), image::Limits::default());
    // Room for a row and the metadata. A PNG's colour profile is inflated here, and is skipped if it does not fit.
    limits.max_alloc = Some((2 << 20) + 4 * bytes.len() as u64);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions();
    Ok(Header { width, height, may_have_alpha: decoder.color_type().has_alpha(), gpu_bits: 32 })
}

fn ktx2_header(bytes: &[u8]) -> Result<Header, String> {
    let reader = ktx2::Reader::new(bytes).map_err(|error| error.to_string())?;
    let header = reader.header();
    // The transcoder allocates what a level claims to inflate to. No Basis format has more than 16 bytes a block.
    let blocks = u64::from(header.pixel_width.div_ceil(4)) * u64::from(header.pixel_height.div_ceil(4));
    if header.format.is_none() && reader.levels().any(|level| level.uncompressed_byte_length / 16 > blocks) {
        return Err("a level is longer than one flat picture of its size can be".into());
    }
    // ETC1S with one sample has no alpha, and becomes a 4-bit format. The rest become 8-bit ones.
    let is_etc1s = header.supercompression_scheme == Some(ktx2::SupercompressionScheme::BasisLZ);
    let is_opaque = is_etc1s && header.index.dfd_byte_length == 44;
    let gpu_bits = if is_opaque { 4 } else { 8 };
    Ok(Header { width: header.pixel_width, height: header.pixel_height, may_have_alpha: !is_opaque, gpu_bits })
}

/// The largest of the `ispe` boxes, since tiles and thumbnails have their own.
fn avif_header(bytes: &[u8]) -> Option<Header> {
    let boxes = bytes.windows(8).take(1 << 16).enumerate().filter(|(_, start)| *start == b"\0\0\0\x14ispe");
    let (width, height) = boxes.filter_map(|(at, _)| big(bytes, at + 12).zip(big(bytes, at + 16))).max()?;
    Some(Header { width, height, may_have_alpha: true, gpu_bits: 32 })
}

fn dds_header(bytes: &[u8]) -> Option<Header> {
    let gpu_bits = match bytes.get(84..88)? {
        b"DXT1" => 4,
        b"\0\0\0\0" => 32,
        _ => 8,
    };
    Some(Header { width: little(bytes, 16)?, height: little(bytes, 12)?, may_have_alpha: true, gpu_bits })
}

fn png_is_cut(bytes: &[u8]) -> bool {
    let mut at = 8;
    while let (Some(length), Some(kind)) = (big(bytes, at), bytes.get(at + 4..at + 8)) {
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
