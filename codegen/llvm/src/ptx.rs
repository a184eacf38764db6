//! Puts a GPU program's variables into an order that leaves LLVM no choice.
//!
//! PTX must define a variable before an initializer names it. LLVM emits variables in module order, but first those
//! that an initializer names and that it has not reached yet, and it takes these from a set hashed by address. So the
//! text would differ from run to run. If every variable already follows those that it names, that set is never used.

use ingot_bitcode::ir::{Context, Global, GlobalId};
use rustc_hash::FxHashMap;

/// A depth-first postorder, so globals that need no move keep their order. A cycle is for LLVM to report.
pub fn order_variables(context: &Context, globals: &mut [(GlobalId, Global)]) {
    let mut positions = FxHashMap::default();
    for (position, (id, global)) in globals.iter().enumerate() {
        if global.variable().is_some() {
            positions.insert(*id, position);
        }
    }
    let named_by = |position: usize| {
        let mut named = Vec::new();
        if let Some(initializer) = globals[position].1.initializer() {
            context.for_each_global_in(initializer, |id| named.extend(positions.get(&id)));
        }
        // They are taken from the end.
        named.sort_unstable_by(|a: &usize, b| b.cmp(a));
        named
    };

    let mut is_visited = vec![false; globals.len()];
    let mut ranks = FxHashMap::default();
    for root in 0..globals.len() {
        if is_visited[root] {
            continue;
        }
        is_visited[root] = true;
        let mut path = vec![(root, named_by(root))];
        while let Some((position, named)) = path.last_mut() {
            match named.pop() {
                Some(next) if is_visited[next] => {}
                Some(next) => {
                    is_visited[next] = true;
                    path.push((next, named_by(next)));
                }
                None => {
                    ranks.insert(globals[*position].0, ranks.len());
                    path.pop();
                }
            }
        }
    }
    globals.sort_by_key(|(id, _)| ranks[id]);
}

#[cfg(test)]
mod tests {
    use ingot_bitcode::ir::Context;
    use ingot_bitcode::text;

    #[test]
    fn a_variable_follows_those_that_it_names() {
        let source = b"
            @first = global i32 0
            @table = global [3 x ptr] [ptr @b, ptr @first, ptr @a]
            @other = global i32 0
            @a = global ptr @c
            @b = global i32 0
            @c = global ptr @table";
        let context = Context::default();
        let module = text::parse(&context, source, &text::Defaults::default()).unwrap();
        let mut globals: Vec<_> = module.ids().zip(module.globals).collect();
        super::order_variables(&context, &mut globals);
        let names: Vec<&[u8]> = globals.iter().map(|(_, global)| context.text(global.name)).collect();
        assert_eq!(names.join(&b' '), b"first c a b table other");
    }
}
