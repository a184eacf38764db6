//! The signatures of LLVM's target-independent intrinsics, as far as C, C++ and Rust compilers emit them.

use crate::ir::Dialect;
use Shape::*;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A type, or a family of types, in a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    I1,
    I8,
    I32,
    I64,
    Double,
    /// A pointer in address space zero.
    Ptr,
    Token,
    Metadata,

    // Overloaded types. Each stands for the same type wherever it occurs in one signature.
    /// An integer, or a vector of them.
    Int,
    Int2,
    /// A floating-point number, or a vector of them.
    Float,
    Float2,
    Pointer,
    Pointer2,
    Vector,
    Vector2,
    Any,

    // Types that follow from the signature's first overloaded one.
    /// An `i1` for each of its lanes.
    Mask,
    /// A pointer for each of its lanes.
    Addresses,
    Element,
}

impl Shape {
    pub fn is_overloaded(self) -> bool {
        matches!(self, Int | Int2 | Float | Float2 | Pointer | Pointer2 | Vector | Vector2 | Any)
    }
}

pub struct Signature {
    /// The intrinsics that have it, without `llvm.` and the suffixes for overloaded types.
    names: &'static str,
    /// Several results form a struct.
    pub results: &'static [Shape],
    pub parameters: &'static [Shape],
    /// The positions of the `immarg` parameters, whose arguments must be plain numbers.
    pub immediates: &'static [usize],
    pub is_variadic: bool,
    pub may_be_invoked: bool,
    /// The first dialect that has it.
    since: Dialect,
}

const fn row(names: &'static str, results: &'static [Shape], parameters: &'static [Shape]) -> Signature {
    Signature {
        names,
        results,
        parameters,
        immediates: &[],
        is_variadic: false,
        may_be_invoked: false,
        since: Dialect::OLDEST,
    }
}

impl Signature {
    const fn immediate(self, immediates: &'static [usize]) -> Self {
        Self { immediates, ..self }
    }

    const fn variadic(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    const fn invokable(self) -> Self {
        Self { may_be_invoked: true, ..self }
    }

    const fn since(self, release: u32) -> Self {
        Self { since: Dialect::llvm(release), ..self }
    }

    pub fn first_overloaded(&self) -> Option<Shape> {
        self.results.iter().chain(self.parameters).copied().find(|shape| shape.is_overloaded())
    }
}

#[rustfmt::skip]
const CURRENT: &[Signature] = &[
    // Memory
    row("memcpy memcpy.inline memmove", &[], &[Pointer, Pointer2, Int, I1]).immediate(&[3]),
    row("memset memset.inline", &[], &[Pointer, I8, Int, I1]).immediate(&[3]),
    row("memcpy.element.unordered.atomic memmove.element.unordered.atomic", &[], &[Pointer, Pointer2, Int, I32])
        .immediate(&[3]),
    row("memset.element.unordered.atomic", &[], &[Pointer, I8, Int, I32]).immediate(&[3]),
    row("lifetime.start lifetime.end va_start va_end stackrestore", &[], &[Pointer]),
    row("va_copy", &[], &[Pointer, Pointer]),
    row("invariant.start", &[Ptr], &[I64, Pointer]).immediate(&[0]),
    row("invariant.end", &[], &[Ptr, I64, Pointer]).immediate(&[1]),
    row("launder.invariant.group strip.invariant.group threadlocal.address", &[Pointer], &[Pointer]),
    row("objectsize", &[Int], &[Pointer, I1, I1, I1]).immediate(&[1, 2, 3]),
    row("prefetch", &[], &[Pointer, I32, I32, I32]).immediate(&[1, 2, 3]),
    row("ptrmask", &[Any], &[Any, Int]),
    row("load.relative", &[Ptr], &[Ptr, Int]),
    row("clear_cache stackprotector", &[], &[Ptr, Ptr]),

    // Frames, registers and exceptions
    row("stacksave thread.pointer addressofreturnaddress sponentry", &[Pointer], &[]),
    row("returnaddress", &[Ptr], &[I32]).immediate(&[0]),
    row("frameaddress", &[Pointer], &[I32]).immediate(&[0]),
    row("localaddress stackguard", &[Ptr], &[]),
    row("localescape icall.branch.funnel", &[], &[]).variadic(),
    row("localrecover", &[Ptr], &[Ptr, Ptr, I32]).immediate(&[2]),
    row("read_register read_volatile_register", &[Int], &[Metadata]),
    row("write_register", &[], &[Metadata, Int]),
    row("readcyclecounter readsteadycounter", &[I64], &[]),
    row("eh.typeid.for", &[I32], &[Pointer]),
    row("eh.dwarf.cfa", &[Ptr], &[I32]),
    row("eh.sjlj.setjmp", &[I32], &[Ptr]),
    row("eh.sjlj.longjmp", &[], &[Ptr]),
    row("trap debugtrap sideeffect eh.unwind.init", &[], &[]),
    row("ubsantrap", &[], &[I8]).immediate(&[0]),
    row("donothing seh.try.begin seh.try.end seh.scope.begin seh.scope.end", &[], &[]).invokable(),
    row("fake.use", &[], &[]).variadic().invokable(),

    // Hints and annotations
    row("assume", &[], &[I1]),
    row("expect", &[Int], &[Int, Int]),
    row("expect.with.probability", &[Int], &[Int, Int, Double]).immediate(&[2]),
    row("is.constant", &[I1], &[Any]),
    row("experimental.noalias.scope.decl", &[], &[Metadata]),
    row("type.test public.type.test", &[I1], &[Ptr, Metadata]),
    row("type.checked.load type.checked.load.relative", &[Ptr, I1], &[Ptr, I32, Metadata]),
    row("annotation", &[Int], &[Int, Pointer, Pointer, I32]),
    row("var.annotation", &[], &[Pointer, Pointer2, Pointer2, I32, Pointer2]),
    row("ptr.annotation", &[Pointer], &[Pointer, Pointer2, Pointer2, I32, Pointer2]),

    // Integers
    row("bswap bitreverse ctpop", &[Int], &[Int]),
    row("abs ctlz cttz", &[Int], &[Int, I1]).immediate(&[1]),
    row("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat", &[Int], &[Int, Int]),
    row("scmp ucmp", &[Int], &[Int2, Int2]),
    row("fshl fshr", &[Int], &[Int, Int, Int]),
    row(
        "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow
         umul.with.overflow",
        &[Int, Mask], &[Int, Int],
    ),
    row(
        "smul.fix umul.fix sdiv.fix udiv.fix smul.fix.sat umul.fix.sat sdiv.fix.sat udiv.fix.sat",
        &[Int], &[Int, Int, I32],
    ).immediate(&[2]),

    // Floating point
    row(
        "sqrt sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 fabs floor ceil trunc rint
         nearbyint round roundeven canonicalize arithmetic.fence",
        &[Float], &[Float],
    ),
    row("pow atan2 copysign minnum maxnum minimum maximum minimumnum maximumnum", &[Float], &[Float, Float]),
    row("fma fmuladd", &[Float], &[Float, Float, Float]),
    row("powi ldexp", &[Float], &[Float, Int]),
    row("frexp", &[Float, Int], &[Float]),
    row("sincos sincospi modf", &[Float, Float], &[Float]),
    row("lround llround lrint llrint fptosi.sat fptoui.sat", &[Int], &[Float]),
    row("fptrunc.round", &[Float], &[Float2, Metadata]),
    row("is.fpclass", &[Mask], &[Float, I32]).immediate(&[1]),
    row("get.rounding", &[I32], &[]),
    row("set.rounding", &[], &[I32]),

    // Vectors
    row(
        "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smin
         vector.reduce.smax vector.reduce.umin vector.reduce.umax vector.reduce.fmin vector.reduce.fmax
         vector.reduce.fminimum vector.reduce.fmaximum",
        &[Element], &[Vector],
    ),
    row("vector.reduce.fadd vector.reduce.fmul", &[Element], &[Element, Vector]),
    row("vector.reverse", &[Vector], &[Vector]),
    row("vector.insert", &[Vector], &[Vector, Vector2, I64]).immediate(&[2]),
    row("vector.extract", &[Vector], &[Vector2, I64]).immediate(&[1]),
    row("vscale", &[Int], &[]),
    row("stepvector", &[Vector], &[]),
    row("get.active.lane.mask", &[Vector], &[Int, Int]),
    row("masked.load", &[Vector], &[Pointer, Mask, Vector]),
    row("masked.store", &[], &[Vector, Pointer, Mask]),
    row("masked.gather", &[Vector], &[Addresses, Mask, Vector]),
    row("masked.scatter", &[], &[Vector, Addresses, Mask]),
    row("masked.expandload", &[Vector], &[Ptr, Mask, Vector]),
    row("masked.compressstore", &[], &[Vector, Ptr, Mask]),

    // Coroutines
    row("coro.id", &[Token], &[I32, Ptr, Ptr, Ptr]),
    row("coro.alloc", &[I1], &[Token]),
    row("coro.begin coro.free", &[Ptr], &[Token, Ptr]),
    row("coro.end", &[], &[Ptr, I1, Token]),
    row("coro.frame coro.noop", &[Ptr], &[]),
    row("coro.size coro.align", &[Int], &[]),
    row("coro.save", &[Token], &[Ptr]),
    row("coro.suspend", &[I8], &[Token, I1]),
    row("coro.done", &[I1], &[Ptr]),
    row("coro.promise", &[Ptr], &[Ptr, I32, I1]),
    row("coro.resume coro.destroy", &[], &[Ptr]).invokable(),
    row("coro.await.suspend.void coro.await.suspend.handle", &[], &[Ptr, Ptr, Ptr]).invokable(),
    row("coro.await.suspend.bool", &[I1], &[Ptr, Ptr, Ptr]).invokable(),
    // LLVM 23. The first four are overloaded where they were not.
    row("returnaddress", &[Pointer], &[I32]).immediate(&[0]).since(23),
    row("clear_cache", &[], &[Pointer, Pointer]).since(23),
    row("masked.expandload", &[Vector], &[Pointer, Mask, Vector]).since(23),
    row("masked.compressstore", &[], &[Vector, Pointer, Mask]).since(23),
    row("masked.udiv masked.sdiv masked.urem masked.srem", &[Vector], &[Vector, Vector, Mask]).since(23),
    row("pext pdep", &[Int], &[Int, Int]).since(23),
    row("convert.to.arbitrary.fp", &[Int], &[Float, Metadata, Metadata, I1]).since(23),
    row("convert.from.arbitrary.fp", &[Float], &[Int, Metadata]).since(23),
    row("write_volatile_register", &[], &[Metadata, Int]).since(23),
    row("looptrap", &[], &[]).since(23),
    row("cond.loop", &[], &[I1]).since(23),
    row("coro.dead", &[], &[Ptr]).since(23),
];

/// What older versions of LLVM had. Text may still say so, and LLVM's reader brings such calls up to date.
const OLDER: &[Signature] = &[
    row("memcpy memmove", &[], &[Pointer, Pointer2, Int, I32, I1]),
    row("memset", &[], &[Pointer, I8, Int, I32, I1]),
    row("lifetime.start lifetime.end", &[], &[I64, Pointer]),
    row("objectsize", &[Int], &[Pointer, I1]),
    row("objectsize", &[Int], &[Pointer, I1, I1]),
    row("var.annotation", &[], &[Pointer, Pointer2, Pointer2, I32]),
    row("ptr.annotation", &[Pointer], &[Pointer, Pointer2, Pointer2, I32]),
    row("ctlz cttz", &[Int], &[Int]),
    row("masked.load", &[Vector], &[Pointer, I32, Mask, Vector]),
    row("masked.store", &[], &[Vector, Pointer, I32, Mask]),
    row("masked.gather", &[Vector], &[Addresses, I32, Mask, Vector]),
    row("masked.scatter", &[], &[Vector, Addresses, I32, Mask]),
    row("coro.end", &[I1], &[Ptr, I1]),
    row("coro.end", &[], &[Ptr, I1]),
];

/// The table's name for an intrinsic, which is given without `llvm.`, and its signatures, those of the dialects first.
///
/// As in LLVM, the longest name that fits wins, and only an overloaded one may be followed by more.
pub fn find(name: &[u8]) -> Option<(&'static str, &'static [&'static Signature])> {
    static BY_NAME: LazyLock<FxHashMap<&str, Vec<&Signature>>> = LazyLock::new(|| {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for signature in CURRENT.iter().chain(OLDER) {
            for name in signature.names.split_whitespace() {
                by_name.entry(name).or_default().push(signature);
            }
        }
        by_name
    });
    let name = str::from_utf8(name).ok()?;
    let mut stem = name;
    loop {
        if let Some((&known, signatures)) = BY_NAME.get_key_value(stem) {
            let fits = stem == name || signatures.iter().any(|signature| signature.first_overloaded().is_some());
            return fits.then_some((known, signatures));
        }
        stem = stem.rsplit_once('.')?.0;
    }
}

/// The first dialect that has an intrinsic, which is given without `llvm.`.
pub fn since(name: &[u8]) -> Dialect {
    let Some((stem, signatures)) = find(name) else { return Dialect::OLDEST };
    let fitting =
        signatures.iter().filter(|signature| stem.len() == name.len() || signature.first_overloaded().is_some());
    fitting.map(|signature| signature.since).min().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::Command;

    fn example(signature: &Signature, shape: Shape) -> &'static str {
        let is_vector = signature.first_overloaded() == Some(Vector);
        match shape {
            Mask if is_vector => "<4 x i1>",
            I1 | Mask => "i1",
            I8 => "i8",
            I32 | Int | Element => "i32",
            I64 | Int2 => "i64",
            Float => "float",
            Double | Float2 => "double",
            Ptr => "ptr",
            Pointer | Any => "ptr addrspace(1)",
            Pointer2 => "ptr addrspace(2)",
            Token => "token",
            Metadata => "metadata",
            Vector => "<4 x i32>",
            Vector2 => "<2 x i32>",
            Addresses => "<4 x ptr>",
        }
    }

    /// LLVM gives a declaration its own attributes, `immarg` among them, only if it knows the name and the types fit.
    #[test]
    fn llvm_has_the_same_signatures() {
        let mut declarations = String::new();
        let mut expected = Vec::new();
        for signature in CURRENT.iter().filter(|signature| signature.since == Dialect::OLDEST) {
            let list = |shapes: &[Shape]| shapes.iter().map(|&shape| example(signature, shape)).collect::<Vec<_>>();
            let result = match list(signature.results)[..] {
                [] => "void".to_owned(),
                [one] => one.to_owned(),
                ref several => format!("{{ {} }}", several.join(", ")),
            };
            let parameters =
                if signature.is_variadic { "...".to_owned() } else { list(signature.parameters).join(", ") };
            for name in signature.names.split_whitespace() {
                declarations += &format!("declare {result} @llvm.{name}({parameters}) \"unknown\"\n");
                expected.push((name, signature.immediates.to_vec()));
            }
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, declarations).unwrap();
        let output = Command::new("opt-22").arg("-S").arg(file.path()).output().expect("opt-22 is installed");
        assert!(output.status.success(), "{}", output.stderr.escape_ascii());
        let printed = String::from_utf8(output.stdout).unwrap();
        let unknown = printed.lines().find(|line| line.contains("\"unknown\""));
        assert_eq!(unknown, None, "{printed}");
        let mut found = Vec::new();
        for line in printed.lines().filter(|line| line.starts_with("declare")) {
            let (name, parameters) = line.split_once("@llvm.").unwrap().1.split_once('(').unwrap();
            let parameters = parameters.split(", ").enumerate();
            let immediates = parameters.filter(|(_, text)| text.contains("immarg")).map(|(position, _)| position);
            found.push((find(name.as_bytes()).unwrap().0, immediates.collect::<Vec<_>>()));
        }
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
    }
}
