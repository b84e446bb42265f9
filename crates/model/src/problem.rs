//! What can be wrong with a file, and the log that collects it.

use std::fmt::Arguments;

/// Logs a breach of the specification: `breach!(log, CODE, "/json/{pointer}", "message")`.
macro_rules! breach {
    ($log:expr, $code:expr, $pointer:literal, $($message:tt)+) => {
        $log.breach(&$code, format_args!($pointer), format_args!($($message)+))
    };
}

/// Declares the codes that one file reports, beside the checks that raise them. The first `fix` is for each code
/// that has none of its own.
macro_rules! codes {
    (fix: $fix:literal; $($severity:ident $name:ident: $summary:literal $(, fix: $own_fix:literal)?;)+) => {
        $(pub(crate) static $name: $crate::problem::Code = $crate::problem::Code {
            name: stringify!($name),
            is_error: codes!(@$severity),
            summary: $summary,
            fix: [$($own_fix,)? $fix][0],
        };)+
        pub(crate) static CODES: &[&$crate::problem::Code] = &[$(&$name),+];
    };
    (@error) => { true };
    (@warning) => { false };
}

/// A kind of breach of glTF 2.0, under the name that the Khronos validator gives it.
#[derive(Debug, PartialEq)]
pub struct Code {
    pub name: &'static str,
    pub is_error: bool,
    pub summary: &'static str,
    pub fix: &'static str,
}

/// A kind of thing that is wrong with a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Unreadable,
    LfsPointer,
    MissingFile,
    OutsideProject,
    UnsupportedExtension,
    TooLarge,
    /// A URI has `\` in it. The file was opened all the same.
    Backslash,
    /// Geometry that is not made into triangles, such as NURBS in an FBX.
    UnreadGeometry,
    Spec(&'static Code),
}

impl Fault {
    /// Whether the model, or a file that it needs, could not be read.
    pub fn is_read_failure(self) -> bool {
        !matches!(self, Self::Backslash | Self::UnreadGeometry | Self::Spec(_))
    }
}

/// One thing that is wrong with a file, with its repeats folded in.
#[derive(Clone, Debug)]
pub struct Problem {
    pub fault: Fault,
    pub message: String,
    pub pointer: Option<String>,
    pub count: usize,
    /// The buffer, texture or library that could not be opened: its project path, or else the path as it is written.
    pub file: Option<String>,
    /// That file is there under this path, which differs only in letter case.
    pub real_path: Option<String>,
}

impl Problem {
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), pointer: None, count: 1, file: None, real_path: None }
    }

    pub(crate) fn unreadable(pointer: String, message: impl Into<String>) -> Self {
        Self::new(Fault::Unreadable, message).at(pointer)
    }

    pub(crate) fn about_file(self, file: &str) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn at(self, pointer: String) -> Self {
        Self { pointer: Some(pointer), ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Log {
    pub(crate) problems: Vec<Problem>,
    /// The places in `problems` of those that later repeats are folded into.
    folded: Vec<usize>,
}

impl Log {
    pub(crate) fn breach(&mut self, code: &'static Code, pointer: Arguments, message: Arguments) {
        self.fold(Fault::Spec(code), pointer, message);
    }

    /// Keeps the first problem of a kind, and only counts the rest. Their text is never formatted.
    pub(crate) fn fold(&mut self, fault: Fault, pointer: Arguments, message: Arguments) {
        for &index in &self.folded {
            let is_repeat = match (self.problems[index].fault, fault) {
                (Fault::Spec(first), Fault::Spec(code)) => std::ptr::eq(first, code),
                (first, _) => first == fault,
            };
            if is_repeat {
                self.problems[index].count += 1;
                return;
            }
        }
        self.folded.push(self.problems.len());
        self.problems.push(Problem::new(fault, message.to_string()).at(pointer.to_string()));
    }

    pub(crate) fn push(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}
