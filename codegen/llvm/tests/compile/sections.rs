//! The ELF objects have what clang's would: separate sections, init arrays and an address-significance table.

use crate::{Elf, assemble, inspect, pipe, section_names};
use object::read::elf::SectionHeader;
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolIndex, elf};

/// Each section group as whether it is deduplicated, and its members' names.
fn groups<'a>(file: &'a Elf) -> Vec<(bool, Vec<&'a str>)> {
    let name = |index: u32| file.section_by_index(object::SectionIndex(index as usize)).unwrap().name().unwrap();
    let groups = file.sections().filter(|section| section.name() == Ok(".group"));
    groups
        .map(|group| {
            let mut words = group.data().unwrap().chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap()));
            (words.next() == Some(1), words.map(name).collect())
        })
        .collect()
}

fn symbol_name<'a>(file: &'a Elf, index: SymbolIndex) -> &'a str {
    let symbol = file.symbol_by_index(index).unwrap();
    match symbol.name().unwrap() {
        "" => file.section_by_index(symbol.section_index().unwrap()).unwrap().name().unwrap(),
        name => name,
    }
}

#[test]
fn sections_are_those_of_function_and_data_sections() {
    let bitcode = assemble(
        r#"
        $shared = comdat any
        @data = global i32 1
        @zero = internal global i32 0
        @table = constant [2 x i32] [i32 1, i32 2]
        @pointer = private unnamed_addr constant ptr @data
        @text = private unnamed_addr constant [3 x i8] c"hi\00"
        @empty = private unnamed_addr constant [1 x i8] zeroinitializer
        @wide = private unnamed_addr constant [3 x i32] [i32 1, i32 2, i32 0]
        @bytes = private unnamed_addr constant [5 x i8] c"a\00bc\00"
        @eight = private unnamed_addr constant i64 7
        @common = common global i32 0
        @placed = global i32 1, section "mine"
        @tls = thread_local global i32 1
        @tls_zero = thread_local global i32 0
        @member = linkonce_odr global i32 1, comdat($shared)
        @llvm.compiler.used = appending global [1 x ptr] [ptr @zero], section "llvm.metadata"
        declare void @work(i32)
        declare i32 @__gxx_personality_v0(...)
        define void @shared() { ret void }
        define private void @hidden() { ret void }
        define void @rare() !section_prefix !0 { ret void }
        define void @catches() personality ptr @__gxx_personality_v0 {
          invoke void @work(i32 0) to label %done unwind label %pad
        pad:
          %caught = landingpad { ptr, i32 } catch ptr null
          br label %done
        done:
          ret void
        }
        define i32 @jumps(i32 %x) {
          switch i32 %x, label %d [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %e]
        a: ret i32 10
        b: ret i32 25
        c: ret i32 31
        e: ret i32 47
        d: ret i32 0
        }
        !0 = !{!"section_prefix", !"unlikely"}
        "#,
    );
    let llc = ["-filetype=obj", "-relocation-model=pic", "-function-sections", "-data-sections", "-addrsig"];
    let reference = pipe("llc-22", &llc, &bitcode);
    let sorted_names = |file: &Elf| {
        let mut names: Vec<String> = section_names(file).into_iter().map(String::from).collect();
        names.retain(|name| name != ".group");
        names.sort();
        names
    };
    inspect(&bitcode, |file| {
        assert_eq!(sorted_names(file), sorted_names(&Elf::parse(&*reference).unwrap()));
        for name in [".text.unlikely.rare", ".gcc_except_table.catches", ".rodata.jumps", ".tbss.tls_zero", "mine"] {
            assert!(section_names(file).contains(&name), "{name} is missing");
        }
        assert!(groups(file).contains(&(true, vec![".data.member"])));
        assert!(groups(file).contains(&(false, vec![".text.shared"])));
        assert!(file.symbol_by_name("common").unwrap().is_common());
    });
}

#[test]
fn unnamed_globals_get_a_section_each() {
    inspect(&assemble("@0 = private global i32 1\n@1 = private global i32 2"), |file| {
        assert_eq!(section_names(file).iter().filter(|name| name.starts_with(".data.")).count(), 2);
    });
}

#[test]
fn constructors_keep_their_order_priority_and_key() {
    let bitcode = assemble(
        r#"
        $key = comdat any
        @key = linkonce_odr global i32 0, comdat
        @elsewhere = external global i32
        %entry = type { i32, ptr, ptr }
        @llvm.global_ctors = appending global [5 x %entry] [
          %entry { i32 65535, ptr @second, ptr null }, %entry { i32 101, ptr @early, ptr null },
          %entry { i32 65535, ptr @first, ptr null }, %entry { i32 65535, ptr @keyed, ptr @key },
          %entry { i32 65535, ptr @dropped, ptr @elsewhere }]
        @llvm.global_dtors = appending global [1 x %entry] [%entry { i32 200, ptr @last, ptr null }]
        declare void @first()
        declare void @second()
        declare void @early()
        declare void @keyed()
        declare void @dropped()
        declare void @last()
        "#,
    );
    inspect(&bitcode, |file| {
        let mut arrays = Vec::new();
        for section in file.sections() {
            let kind = section.elf_section_header().sh_type(file.endian());
            if kind == elf::SHT_INIT_ARRAY || kind == elf::SHT_FINI_ARRAY {
                let targets = section.relocations().map(|(_, relocation)| match relocation.target() {
                    RelocationTarget::Symbol(index) => symbol_name(file, index),
                    other => panic!("{other:?}"),
                });
                arrays.push(format!("{}: {}", section.name().unwrap(), targets.collect::<Vec<_>>().join(" ")));
            }
        }
        let expected =
            [".init_array: second first", ".init_array.101: early", ".init_array: keyed", ".fini_array.200: last"];
        assert_eq!(arrays, expected);
        assert_eq!(groups(file), [(true, vec![".bss.key", ".init_array", ".rela.init_array"])]);
        assert!(!section_names(file).iter().any(|name| name.contains("tors")));
    });
}

#[test]
fn the_table_lists_symbols_whose_address_matters() {
    let bitcode = assemble(
        r#"
        @uses = unnamed_addr constant [3 x ptr] [ptr @imported, ptr @only_called, ptr @secret]
        declare void @imported()
        declare void @only_called() local_unnamed_addr
        declare void @unused()
        define void @"compared one"() { ret void }
        define void @"\01verbatim"() { ret void }
        define void @exported() local_unnamed_addr { ret void }
        define hidden void @inside() local_unnamed_addr { ret void }
        define void @foldable() unnamed_addr { ret void }
        define private void @secret() { ret void }
        "#,
    );
    inspect(&bitcode, |file| {
        // With so few symbols, each ULEB128 index is one byte.
        let table = file.section_by_name(".llvm_addrsig").unwrap().data().unwrap();
        let names: Vec<&str> = table.iter().map(|&index| symbol_name(file, SymbolIndex(index.into()))).collect();
        assert_eq!(names, ["imported", "compared one", "verbatim", "exported", ".text..Lsecret"]);
        assert!(file.symbol_by_name("unused").is_none());
    });
}

#[test]
fn a_name_that_assembly_cannot_spell_leaves_the_table_out() {
    inspect(&assemble(r#"define void @"a\22b"() { ret void }"#), |file| {
        assert!(file.symbol_by_name("a\"b").is_some());
        assert!(file.section_by_name(".llvm_addrsig").is_none());
    });
}

#[test]
fn got_loads_can_be_relaxed() {
    inspect(&assemble("@far = external global i32\ndefine ptr @get() { ret ptr @far }"), |file| {
        let (_, relocation) = file.section_by_name(".text.get").unwrap().relocations().next().unwrap();
        assert_eq!(relocation.flags(), RelocationFlags::Elf { r_type: elf::R_X86_64_REX_GOTPCRELX });
    });
}
