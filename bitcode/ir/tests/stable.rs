//! Fingerprints and entries mean the same in a context whose handles have other numbers.

use ingot_bitcode::ir::{AttrsId, ConstId, Context, GlobalId, MdId, Module, Name, Node, TypeId};
use ingot_bitcode::stable::{Encoder, Fingerprint, Fingerprints, Key, Page};
use ingot_bitcode::text;

const SOURCE: &str = r#"
    @table = constant { [2 x i16], ptr } { [2 x i16] [i16 1, i16 2], ptr getelementptr (i8, ptr @table, i64 2) }
    define i32 @f(ptr byval({ i64, double }) %p, i32 %x) "probe-stack"="inline-asm" !prof !1 {
      %a = load i32, ptr %p, !range !0
      %b = add nsw i32 %a, %x
      store ptr @table, ptr %p
      ret i32 %b
    }
    !0 = !{i32 0, i32 9}
    !1 = !{!"function_entry_count", i64 7}
"#;
const KEY: Key = (1, Fingerprint(7));

/// Interning `clutter` other values first gives every handle another number.
fn load(source: &str, clutter: u32) -> (Context, Module, Fingerprints) {
    let context = Context::default();
    for number in 0..clutter {
        context.constant_metadata(context.int(context.int_type(100 + number), 1));
        context.string_metadata(number.to_string());
    }
    let module = text::parse(&context, source.as_bytes(), &text::Defaults::default()).unwrap();
    let names = module.globals.iter().map(|global| Fingerprint::of_bytes(context.text(global.name))).collect();
    (context, module, Fingerprints::new(names))
}

fn fingerprint(source: &str, clutter: u32) -> Fingerprint {
    let (context, module, fingerprints) = load(source, clutter);
    let mut out = Encoder::new(&context, Some(&fingerprints));
    for global in &module.globals {
        out.global(global);
        global.body().into_iter().for_each(|body| _ = out.body(body));
    }
    out.fingerprint()
}

type Entry = ((TypeId, AttrsId, Option<ConstId>), Option<MdId>);

fn entries(module: &Module) -> Vec<Entry> {
    let globals = module.globals.iter();
    globals.map(|it| ((it.value_type, it.attributes, it.initializer()), it.attachment(Name::PROF))).collect()
}

fn stored_page() -> Vec<u8> {
    let (context, module, fingerprints) = load(SOURCE, 0);
    let page = Page::default();
    page.add(&context, &fingerprints, KEY, |entry| _ = entry.put(&entries(&module)));
    page.to_bytes().unwrap()
}

#[test]
fn fingerprints_follow_contents_alone() {
    assert_eq!(fingerprint(SOURCE, 0), fingerprint(SOURCE, 50));
    let edits = [
        ("i16 2", "i16 3"),
        ("double", "float"),
        ("inline-asm", "x"),
        ("i32 9", "i32 8"),
        ("nsw", "nuw"),
        ("i64 7", "i64 8"),
    ];
    for (old, new) in edits {
        assert_ne!(fingerprint(SOURCE, 0), fingerprint(&SOURCE.replace(old, new), 0), "{old}");
    }
}

#[test]
fn an_entry_gives_another_context_its_own_handles() {
    let (context, module, fingerprints) = load(SOURCE, 50);
    let page = Page::from_bytes(stored_page()).unwrap();
    assert_eq!(page.find(&context, &fingerprints, KEY, |entry| entry.get()), Some(entries(&module)));
    assert_eq!(page.find(&context, &fingerprints, (1, Fingerprint(8)), |entry| entry.get::<Vec<Entry>>()), None);
    assert_eq!(page.to_bytes(), None);
}

#[test]
fn an_entry_that_names_a_missing_global_is_a_miss() {
    let (context, _, fingerprints) = load(&SOURCE.replace("@table", "@other"), 0);
    let page = stored_page();
    assert_eq!(
        Page::from_bytes(page).unwrap().find(&context, &fingerprints, KEY, |entry| entry.get::<Vec<Entry>>()),
        None
    );
}

#[test]
fn a_page_keeps_neither_unused_entries_nor_distinct_nodes() {
    let (context, _, fingerprints) = load(SOURCE, 0);
    let page = Page::from_bytes(stored_page()).unwrap();
    let distinct = context.add_node(Node::tuple([Some(context.self_referential_tuple(&[]))]));
    page.add(&context, &fingerprints, (1, Fingerprint(8)), |entry| _ = entry.put(&distinct));
    page.add(&context, &fingerprints, (1, Fingerprint(9)), |entry| _ = entry.put(&GlobalId(1)));
    let page = Page::from_bytes(page.to_bytes().unwrap()).unwrap();
    assert_eq!(
        [7, 8, 9].map(|key| page.find(&context, &fingerprints, (1, Fingerprint(key)), |_| Some(())).is_some()),
        [false, false, true]
    );
}

#[test]
fn a_truncated_page_is_refused() {
    let bytes = stored_page();
    (0..bytes.len()).for_each(|length| assert!(Page::from_bytes(bytes[..length].to_vec()).is_none(), "{length}"));
}
