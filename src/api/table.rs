//! Tables in which each entry has a file of its own.

/// Declares a module for each name, and lists the constant `$entry` of each, in that order.
macro_rules! table_of_files {
    ($vis:vis $table:ident: $kind:ident = $entry:ident in $($file:ident,)+) => {
        $(pub mod $file;)+

        $vis static $table: &[$kind] = &[$($file::$entry),+];
    };
}

pub(crate) use table_of_files;
