//! Repeats the layout until no branch needs another thunk.

use super::image::Image;
use super::place::place;
use super::thunks::Thunks;
use super::{Layout, thunk_search};
use crate::arch::Arch;
use crate::program::Program;
use crate::prune::Kept;
use crate::sections::OutputSection;
use crate::tables::Tables;
use ingot_diagnostics::Result;

pub fn lay_out<'a, A: Arch>(
    program: &Program<'a>,
    kept: &Kept,
    tables: &Tables<'_>,
    sections: Vec<OutputSection<'a>>,
) -> Result<Layout<'a>> {
    let mut thunks = Thunks::new(A::thunk_shape(&program.abi, program.options.has_relative_thunks()));
    if !A::NEEDS_THUNKS || program.options.relocatable {
        return place::<A>(program, kept, tables, sections, thunks);
    }
    loop {
        let layout = place::<A>(program, kept, tables, sections.clone(), thunks)?;
        match thunk_search::extend::<A>(&Image::new::<A>(program, kept, tables, &layout)) {
            Some(more) => thunks = more,
            None => return Ok(layout),
        }
    }
}
