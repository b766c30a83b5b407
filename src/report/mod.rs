//! One file for each result: turns it into a `Page`.

mod bill;
pub(crate) mod check;
pub(crate) mod check_code;
pub(crate) mod compare;
pub(crate) mod compare_diff;
pub(crate) mod explain;
pub(crate) mod import;
pub(crate) mod load;
pub(crate) mod map;
pub(crate) mod map_lists;
pub(crate) mod paired;
pub(crate) mod pictures;
pub(crate) mod predict;
pub(crate) mod run;
pub(crate) mod scan;
pub(crate) mod study;
pub(crate) mod sweep;
mod totals;
pub(crate) mod view;
