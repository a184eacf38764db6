//! What the linker tells an optimizer about each bitcode symbol, checked through a stand-in that only listens.

use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_elf::{ElfOptimizer, Options, link};
use ingot_linker_common::Optimizer;
use ingot_lto_interface::{Object, OutputKind, Request};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

/// Facts by `file:symbol`, `file:comdat name` and `bounded`.
type Facts = BTreeMap<String, String>;

#[derive(Default)]
struct Listener(Mutex<Facts>);

impl ElfOptimizer for Listener {}

impl Optimizer for Listener {
    fn compile(&self, request: &Request<'_>, _: OutputKind) -> Result<Vec<Object>> {
        let mut facts = self.0.lock().unwrap();
        for input in &request.inputs {
            let file = input.name.rsplit('/').next().unwrap();
            for (symbol, resolution) in input.table.symbols.iter().zip(input.resolutions) {
                let flags = [
                    (resolution.prevailing, "prevailing"),
                    (resolution.final_definition, "final"),
                    (resolution.visible_to_native, "native"),
                    (resolution.exported, "exported"),
                    (resolution.redefined, "redefined"),
                ];
                let words: Vec<&str> = flags.iter().filter(|(set, _)| *set).map(|&(_, word)| word).collect();
                facts.insert(format!("{file}:{}", symbol.name.escape_ascii()), words.join(" "));
            }
            for (name, kept) in input.table.comdats.iter().zip(input.comdats_kept) {
                facts.insert(format!("{file}:comdat {}", name.escape_ascii()), kept.to_string());
            }
        }
        facts.insert("bounded".into(), request.bounded_sections.join(&b' ').escape_ascii().to_string());
        Err(Diagnostic::new("heard enough").into())
    }
}

/// Builds inputs with a shell script, in which `bitcode NAME CODE` and `native NAME CODE` compile C++ to `NAME.o`,
/// then links them. Words of `arguments` with a dot are files.
fn facts(script: &str, arguments: &str) -> Facts {
    let folder = tempfile::tempdir().unwrap();
    let functions = r#"
        native() { echo "extern \"C\" { $2 }" | clang-22 -xc++ -O1 -fno-inline -fPIC -w -c - -o "$1.o" "${@:3}"; }
        bitcode() { native "$@" -flto; }"#;
    let status = Command::new("bash").args(["-ec", &format!("{functions}\n{script}")]).current_dir(&folder).status();
    assert!(status.unwrap().success());
    let in_folder = |word: &str| if word.contains('.') { folder.path().join(word) } else { Path::new(word).into() };
    let words = arguments.split(' ').chain(["-o", "out.elf"]).map(|word| in_folder(word).into_os_string());
    let listener = Listener::default();
    let error = link(&Options::parse(words).unwrap(), &listener, &Reporter::default()).unwrap_err();
    assert_eq!(error.0[0].headline, "heard enough");
    listener.0.into_inner().unwrap()
}

#[track_caller]
fn assert_facts(facts: &Facts, expected: &[(&str, &str)]) {
    let found: Vec<_> =
        expected.iter().map(|&(key, _)| (key, facts.get(key).map_or("absent", String::as_str))).collect();
    assert_eq!(found, expected);
}

#[test]
fn only_loaded_native_files_and_libraries_see_a_name() {
    let script = r#"
        bitcode main 'void _start() {} void inner() {} void by_object() {} void by_member() {} void by_library() {}
            void hidden() {} void imported(); extern int __start_table; int *use() { imported(); return &__start_table; }'
        native object 'void by_object(); __attribute__((visibility("hidden"))) void hidden(); void f() { by_object(); hidden(); }'
        native member 'void by_member(); void unwanted() { by_member(); }' && llvm-ar-22 rc lib.a member.o
        native library 'void by_library(), hidden(); void imported() { by_library(); hidden(); }'
        clang-22 -shared -nostdlib library.o -o lib.so"#;
    let expected = [
        ("main.o:_start", "prevailing final native"),
        ("main.o:inner", "prevailing final"),
        ("main.o:by_object", "prevailing final native"),
        ("main.o:by_member", "prevailing final"),
        ("main.o:by_library", "prevailing final exported"),
        ("main.o:hidden", "prevailing final native"),
        ("main.o:imported", ""),
        ("bounded", "table"),
    ];
    assert_facts(&facts(script, "-pie main.o object.o lib.a lib.so"), &expected);
}

#[test]
fn the_first_copy_of_a_group_prevails() {
    let script = r#"
        shared='inline int both() { return 1; }'
        bitcode a "$shared inline int ours() { return 2; } int a() { return both() + ours(); }" -O0
        bitcode b "inline int ours() { return 2; } int b() { return ours(); }" -O0
        native first "$shared int n() { return both(); }" -O0"#;
    let expected = [
        ("a.o:comdat both", "false"),
        ("a.o:both", "final native"),
        ("a.o:comdat ours", "true"),
        ("a.o:ours", "prevailing final"),
        ("b.o:comdat ours", "false"),
        ("b.o:ours", "final"),
    ];
    assert_facts(&facts(script, "first.o a.o b.o"), &expected);
}

#[test]
fn the_first_bitcode_common_prevails_unless_there_is_a_definition() {
    let script = r#"
        echo 'int ours, mixed, settled;' >a.c && cp a.c b.c && echo 'int mixed, settled = 1;' >first.c
        clang-22 -fcommon -flto -c a.c b.c && clang-22 -fcommon -c first.c"#;
    let expected = [
        ("a.o:ours", "prevailing final"),
        ("b.o:ours", "final"),
        ("a.o:mixed", "prevailing final native"),
        ("b.o:mixed", "final native"),
        ("a.o:settled", "final native"),
    ];
    assert_facts(&facts(script, "first.o a.o b.o"), &expected);
}

#[test]
fn members_that_define_runtime_calls_are_loaded_in_advance() {
    let script = r#"
        bitcode main 'void _start() {}' && bitcode divide 'void __udivti3() {}' && bitcode spare 'void spare() {}'
        llvm-ar-22 rc lib.a divide.o spare.o"#;
    let expected = [("lib.a(divide.o):__udivti3", "prevailing final native"), ("lib.a(spare.o):spare", "absent")];
    assert_facts(&facts(script, "main.o lib.a"), &expected);
}

#[test]
fn what_a_native_runtime_call_uses_survives() {
    let script = r#"
        bitcode main 'void _start() {} void personality() {}'
        native divide 'void helper(); void __udivti3() { helper(); }'
        native helper 'void personality(); void helper() { personality(); }'
        llvm-ar-22 rc lib.a divide.o helper.o"#;
    assert_facts(&facts(script, "main.o lib.a"), &[("main.o:personality", "prevailing final native")]);
}

#[test]
fn a_shared_library_exports_all_but_what_scripts_hide_or_every_user_has() {
    let script = r#"
        bitcode main 'void open() {} void scripted() {} __attribute__((visibility("protected"))) void firm() {}
            void sink(); inline void copied() { sink(); } void user() { copied(); }'
        echo '{ local: scripted; };' >versions.map"#;
    let expected = [
        ("main.o:open", "prevailing exported"),
        ("main.o:firm", "prevailing final exported"),
        ("main.o:scripted", "prevailing final"),
        ("main.o:copied", "prevailing"),
    ];
    assert_facts(&facts(script, "-shared main.o --version-script versions.map"), &expected);
}

#[test]
fn wrapped_and_assigned_names_are_redefined() {
    let script = "bitcode main 'void get() {} void __wrap_get() {} void replaced() {} void target() {}'";
    let expected = [
        ("main.o:get", "prevailing native redefined"),
        ("main.o:__wrap_get", "prevailing final native"),
        ("main.o:replaced", "native redefined"),
        ("main.o:target", "prevailing final native"),
    ];
    assert_facts(&facts(script, "main.o --wrap=get --defsym=replaced=target"), &expected);
}

#[test]
fn embedded_bitcode_is_taken_when_asked_for() {
    let script = r#"
        bitcode main 'void fat(), rust(); void _start() { fat(); rust(); }' && llvm-ar-22 rc main.a main.o
        bitcode fat 'void fat() {}' -ffat-lto-objects
        echo '#![no_std] #[unsafe(no_mangle)] pub extern "C" fn rust() {}' | rustc - --crate-type=rlib -o libcrate.rlib"#;
    let taken = |arguments| {
        let facts = facts(script, arguments);
        [":fat", ":rust"]
            .map(|name| facts.iter().any(|(key, words)| key.ends_with(name) && words.contains("prevailing")))
    };
    assert_eq!(taken("main.o fat.o libcrate.rlib"), [false, true]);
    assert_eq!(taken("main.a fat.o libcrate.rlib"), [false, true]);
    assert_eq!(taken("main.o fat.o libcrate.rlib --fat-lto-objects --no-rlib-lto"), [true, false]);
}
