/// The kind of file that a model was read from. [`crate::Format`] is the encoding of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileFormat {
    Gltf,
    Fbx,
    Obj,
    /// A loose texture.
    Image,
}

impl FileFormat {
    pub const ALL: [Self; 4] = [Self::Gltf, Self::Fbx, Self::Obj, Self::Image];

    /// By the extension, in any letter case.
    pub fn of_path(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        Self::ALL.into_iter().find(|format| format.extensions().iter().any(|own| own.eq_ignore_ascii_case(extension)))
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Gltf => &["glb", "gltf"],
            Self::Fbx => &["fbx"],
            Self::Obj => &["obj"],
            Self::Image => &["png", "jpg", "jpeg", "webp", "ktx2"],
        }
    }

    /// Its word in the config's `formats`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Gltf => "gltf",
            Self::Fbx => "fbx",
            Self::Obj => "obj",
            Self::Image => "image",
        }
    }

    /// Its name in a message.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gltf => "glTF",
            Self::Fbx => "FBX",
            Self::Obj => "OBJ",
            Self::Image => "image",
        }
    }

    /// Whether a JSON pointer leads to something in the user's file.
    pub fn has_json(self) -> bool {
        self == Self::Gltf
    }
}
