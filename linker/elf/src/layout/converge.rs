//! Repeats the layout until no branch needs another thunk.

use super::image::Image;
use super::labels::labels;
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
    tables: &mut Tables<'a>,
    sections: Vec<OutputSection<'a>>,
) -> Result<Layout<'a>> {
    let mut thunks = Thunks::new(A::thunk_shape(&program.abi, program.options.has_relative_thunks()));
    if !A::NEEDS_THUNKS || program.options.relocatable {
        return place::<A>(program, kept, tables, sections, thunks);
    }
    loop {
        let layout = place::<A>(program, kept, tables, sections.clone(), thunks)?;
        let image = Image::new::<A>(program, kept, tables, &layout);
        if let Some(more) = thunk_search::extend::<A>(&image) {
            thunks = more;
            continue;
        }
        let labels = labels(&image);
        if labels.is_empty() {
            return Ok(layout);
        }
        // The symbol table grows, which moves nothing that is loaded.
        tables.symtab.add_labels(program, labels);
        return place::<A>(program, kept, tables, sections, layout.thunks);
    }
}
