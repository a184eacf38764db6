//! Interprocedural passes. Each analyzes all functions in parallel, solves on one thread, and transforms in parallel.

mod aliases;
mod deadargelim;
mod devirtualize;
mod flow_graph;
mod function_attrs;
mod globaldce;
mod globalopt;
mod hierarchy;
mod hotcoldsplit;
mod ipsccp;
mod lower_type_tests;
mod mergefunc;
mod parameter_attrs;
mod simplify;
mod specialize;
mod structural_hash;
mod substitute;
mod type_tests;

pub use aliases::resolve_aliases;
pub use deadargelim::remove_dead_arguments;
pub use devirtualize::devirtualize;
pub use function_attrs::infer_attributes;
pub use globaldce::{remove_dead_globals, remove_global};
pub use globalopt::optimize_variables;
pub use hotcoldsplit::split_cold_paths;
pub use ipsccp::propagate_constants;
pub use lower_type_tests::lower_type_tests;
pub use mergefunc::merge_identical;
pub use simplify::simplify_functions;
pub use specialize::specialize_functions;
