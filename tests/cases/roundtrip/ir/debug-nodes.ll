; Every kind of debug-info node with all of its fields set, each to a value that its neighbours do not have.
@variable = global i32 0, !dbg !60, !dbg !62

declare !dbg !72 void @declared()

define void @function() !dbg !70 {
  ret void, !dbg !90
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1, !2, !3, !4}
!nodes = !{!6, !7, !8, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36, !37, !38, !39, !40, !41, !42, !43, !44, !45, !46, !47, !48, !49, !50, !51, !52, !53, !54, !55, !56, !57, !58, !59, !64, !65, !66, !73, !80, !81, !82, !83, !84, !85, !86, !91, !92, !93, !94}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !5, producer: "producer", isOptimized: true, flags: "-O2", runtimeVersion: 2, splitDebugFilename: "split.dwo", emissionKind: FullDebug, enums: !{!35}, retainedTypes: !{!10}, globals: !{!60, !62}, imports: !{!56}, macros: !{!59}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/sysroot", sdk: "sdk")
!2 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C_plus_plus, sourceLanguageVersion: 202002, file: !5, emissionKind: LineTablesOnly, nameTableKind: None)
!3 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !5, emissionKind: DebugDirectivesOnly, nameTableKind: Apple)
!4 = distinct !DICompileUnit(language: DW_LANG_Mips_Assembler, file: !5, emissionKind: NoDebug)
!5 = !DIFile(filename: "a.cpp", directory: "/src", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "int a;\0A")
!6 = !DIFile(filename: "b.h", directory: "", checksumkind: CSK_SHA1, checksum: "000102030405060708090a0b0c0d0e0f10111213")
!7 = !DIFile(filename: "c.h", directory: "/", checksumkind: CSK_SHA256, checksum: "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f")
!8 = !DIFile(filename: "empty.h", directory: "/", source: "")
!9 = !{!{!"btf_decl_tag", !"note"}}

!10 = !DIBasicType(name: "int", size: 32, align: 16, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 3, flags: DIFlagBigEndian)
!11 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "nullptr_t")
!12 = !DIFixedPointType(name: "binary", size: 32, align: 8, encoding: DW_ATE_signed_fixed, flags: DIFlagLittleEndian, kind: Binary, factor: -4)
!13 = !DIFixedPointType(name: "decimal", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Decimal, factor: 2)
!14 = !DIFixedPointType(name: "rational", size: 64, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -3, denominator: 36893488147419103232)
!15 = !DIStringType(name: "string", stringLength: !80, stringLengthExpression: !DIExpression(DW_OP_push_object_address), stringLocationExpression: !DIExpression(DW_OP_deref), size: 64, align: 8, encoding: DW_ATE_UTF)
!16 = !DISubrangeType(name: "range", file: !5, line: 3, scope: !50, size: 8, align: 16, flags: DIFlagArtificial, baseType: !10, lowerBound: i64 -7, upperBound: !80, stride: !DIExpression(DW_OP_constu, 2), bias: i64 5)

!17 = !DISubrange(count: 4, lowerBound: -1, stride: 2)
!18 = !DISubrange(lowerBound: !80, upperBound: !DIExpression(DW_OP_constu, 9), stride: !61)
!19 = !DIGenericSubrange(count: !80, lowerBound: 1, stride: !DIExpression(DW_OP_constu, 4))
!20 = !DIGenericSubrange(lowerBound: !80, upperBound: 8, stride: 4)
!21 = !DIEnumerator(name: "lowest", value: -9223372036854775808)
!22 = !DIEnumerator(name: "highest", value: 18446744073709551615, isUnsigned: true)
!23 = !DIEnumerator(name: "wide", value: -170141183460469231731687303715884105728)
!24 = !DIEnumerator(name: "zero", value: 0)

!25 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !33, file: !5, line: 4, baseType: !10, size: 3, align: 8, offset: 5000000000, flags: DIFlagPrivate | DIFlagBitField, extraData: i64 32, annotations: !9)
!26 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!27 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !33, dwarfAddressSpace: 3)
!28 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !26, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: true, ptrAuthAuthenticatesNullValues: true)
!29 = !DIDerivedType(tag: DW_TAG_ptr_to_member_type, baseType: !10, extraData: !33)
!30 = !DIDerivedType(tag: DW_TAG_member, name: "dynamic", baseType: !10, size: !80, offset: !DIExpression(DW_OP_constu, 8))
!31 = !DIDerivedType(tag: DW_TAG_variable, name: "static", scope: !33, baseType: !10, flags: DIFlagStaticMember, extraData: i32 7)
!32 = distinct !DIDerivedType(tag: DW_TAG_inheritance, scope: !33, baseType: !34, flags: DIFlagVirtual, extraData: i32 0)

!33 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "Class", scope: !50, file: !5, line: 5, baseType: !11, size: 128, align: 64, offset: 8, num_extra_inhabitants: 6, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !{!25, !31, !32, !71}, runtimeLang: DW_LANG_ObjC, vtableHolder: !33, templateParams: !{!44, !45}, identifier: "_ZTS5Class", annotations: !9, specification: !34)
!34 = !DICompositeType(tag: DW_TAG_structure_type, name: "Declared", flags: DIFlagFwdDecl, identifier: "_ZTS8Declared")
!35 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Enum", baseType: !10, size: 32, flags: DIFlagEnumClass, elements: !{!21, !22}, enumKind: DW_APPLE_ENUM_KIND_Open)
!36 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Closed", enumKind: DW_APPLE_ENUM_KIND_Closed)
!37 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, elements: !{!19}, dataLocation: !DIExpression(DW_OP_push_object_address), associated: !80, allocated: !61, rank: !DIExpression(DW_OP_constu, 2), bitStride: i32 3)
!38 = !DICompositeType(tag: DW_TAG_variant_part, elements: !{!30}, discriminator: !25)
!39 = !DICompositeType(tag: DW_TAG_structure_type, name: "Dynamic", size: !80, offset: !DIExpression(DW_OP_constu, 1))
!40 = !DICompositeType(tag: DW_TAG_structure_type, name: "UniquedCycle", elements: !{!41})
!41 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !40, baseType: !40)
!42 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_Swift, types: !{null, !10, null})
!43 = !DISubroutineType(types: null)

!44 = !DITemplateTypeParameter(name: "T", type: !10, defaulted: true)
!45 = !DITemplateValueParameter(name: "N", type: !10, defaulted: true, value: i32 3)
!46 = !DITemplateValueParameter(name: "Pointer", type: !26, value: ptr @variable)
!47 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "Template", value: !"vector")
!48 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, name: "Pack", value: !{!44})
!49 = !GenericDINode(tag: DW_TAG_entry_point, header: "header", operands: {!10, null, !"text"})

!50 = !DINamespace(name: "outer", scope: null, exportSymbols: true)
!51 = distinct !DINamespace(scope: !50)
!52 = !DIModule(scope: !1, name: "Module", configMacros: "-DX", includePath: "/include", apinotes: "notes", file: !6, line: 6, isDecl: true)
!53 = !DICommonBlock(scope: !70, declaration: !61, name: "common", file: !5, line: 7)
!54 = !DIObjCProperty(name: "property", file: !5, line: 8, setter: "set:", getter: "get", attributes: 2316, type: !10)
!55 = !DIImportedEntity(tag: DW_TAG_imported_declaration, name: "renamed", scope: !70, entity: !61, file: !6, line: 9)
!56 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "module", scope: !1, entity: !52, file: !5, line: 10, elements: !{!55})
!57 = !DIMacro(type: DW_MACINFO_define, line: 11, name: "NAME", value: "1")
!58 = !DIMacro(type: DW_MACINFO_undef, line: 12, name: "NAME")
!59 = !DIMacroFile(line: 13, file: !6, nodes: !{!57, !58})

!60 = !DIGlobalVariableExpression(var: !61, expr: !DIExpression())
!61 = distinct !DIGlobalVariable(name: "variable", linkageName: "_Z8variable", scope: !50, file: !5, line: 14, type: !10, isLocal: true, isDefinition: true, declaration: !31, templateParams: !{!44}, align: 256, annotations: !9)
!62 = !DIGlobalVariableExpression(var: !63, expr: !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 8))
!63 = distinct !DIGlobalVariable(name: "constant", scope: !1, type: !10, isLocal: false, isDefinition: true)
!64 = !DIGlobalVariable(name: "external", scope: !53, type: !10, isLocal: false, isDefinition: false)
!65 = !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_plus_uconst, 4, DW_OP_LLVM_tag_offset, 1)
!66 = !DIExpression(DW_OP_LLVM_extract_bits_sext, 1, 2)

!70 = distinct !DISubprogram(name: "function", linkageName: "_Z8functionv", scope: !33, file: !5, line: 15, type: !42, scopeLine: 16, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized | DISPFlagPure | DISPFlagElemental | DISPFlagRecursive | DISPFlagMainSubprogram, unit: !1, templateParams: !{!45}, declaration: !71, retainedNodes: !{!80, !82, !55}, thrownTypes: !{!34}, annotations: !9, targetFuncName: "target", keyInstructions: true)
!71 = !DISubprogram(name: "method", scope: !33, file: !6, line: 17, type: !42, containingType: !33, virtualIndex: 3, thisAdjustment: -8, flags: DIFlagProtected, spFlags: DISPFlagPureVirtual | DISPFlagDeleted | DISPFlagObjCDirect)
!72 = !DISubprogram(name: "declared", scope: null, type: !43, spFlags: DISPFlagOptimized)
!73 = distinct !DISubprogram(name: "inlined", scope: !5, file: !5, type: !43, spFlags: DISPFlagDefinition, unit: !2)

!80 = !DILocalVariable(name: "parameter", arg: 2, scope: !70, file: !5, line: 18, type: !10, flags: DIFlagArtificial | DIFlagObjectPointer, align: 128, annotations: !9)
!81 = distinct !DILocalVariable(scope: !84)
!82 = !DILabel(scope: !70, name: "label", file: !5, line: 19, column: 20, isArtificial: true, coroSuspendIdx: 0)
!83 = !DILabel(scope: !84, name: "plain", file: !5, line: 21)
!84 = distinct !DILexicalBlock(scope: !70, file: !5, line: 22, column: 23)
!85 = !DILexicalBlockFile(scope: !84, file: !6, discriminator: 24)
!86 = !DILexicalBlock(scope: !85)

!90 = !DILocation(line: 25, column: 26, scope: !85)
!91 = !DILocation(line: 4294967295, column: 65535, scope: !73, inlinedAt: !92, isImplicitCode: true)
!92 = distinct !DILocation(line: 27, scope: !70, atomGroup: 5000000000, atomRank: 3)
!93 = !DILocation(line: 0, scope: !70)
!94 = distinct !DISubrange(count: 1)
