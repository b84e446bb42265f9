use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an edit was not made, as a clause for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<meshoptimizer_rs::Error> for Error {
    fn from(error: meshoptimizer_rs::Error) -> Self {
        Self(format!("meshoptimizer refused a mesh: {error}"))
    }
}
