use std::fmt::Arguments;

use crate::spec::Code;

/// Logs a breach of the specification: `breach!(log, CODE, "/json/{pointer}", "message")`.
macro_rules! breach {
    ($log:expr, $code:expr, $pointer:literal, $($message:tt)+) => {
        $log.breach(&$code, format_args!($pointer), format_args!($($message)+))
    };
}

/// Declares the codes that one file reports, beside the checks that raise them.
macro_rules! codes {
    (fix: $fix:literal; $($severity:ident $name:ident: $summary:literal;)+) => {
        $(pub(crate) static $name: $crate::spec::Code = $crate::spec::Code {
            name: stringify!($name),
            is_error: codes!(@$severity),
            summary: $summary,
            fix: $fix,
        };)+
        pub(crate) static CODES: &[&$crate::spec::Code] = &[$(&$name),+];
    };
    (@error) => { true };
    (@warning) => { false };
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
}

impl Problem {
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), pointer: None, count: 1 }
    }

    pub(crate) fn unreadable(pointer: String, message: impl Into<String>) -> Self {
        Self::new(Fault::Unreadable, message).at(pointer)
    }

    pub(crate) fn at(self, pointer: String) -> Self {
        Self { pointer: Some(pointer), ..self }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Log {
    pub(crate) problems: Vec<Problem>,
    /// Where each code's one problem is in `problems`.
    seen: Vec<(&'static Code, usize)>,
}

impl Log {
    pub(crate) fn breach(&mut self, code: &'static Code, pointer: Arguments, message: Arguments) {
        if let Some(&(_, index)) = self.seen.iter().find(|(seen, _)| std::ptr::eq(*seen, code)) {
            self.problems[index].count += 1;
            return;
        }
        self.seen.push((code, self.problems.len()));
        self.problems.push(Problem::new(Fault::Spec(code), message.to_string()).at(pointer.to_string()));
    }

    pub(crate) fn push(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}
