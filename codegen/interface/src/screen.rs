//! How the optimizer learns which definitions Ingot's own back end can take, before it cuts partitions.

use ingot_bitcode::ir::{AttrsId, Body, Context, DataLayout, Global, GlobalId, Header, Name};

/// Answers depend only on what they are given and on the generator's identity, so they can be cached.
pub trait Screen: Sync {
    /// Judges what holds for all of a module's definitions, apart from its assembly.
    fn module(&self, context: &Context, header: &Header) -> Result<(), Obstacle>;

    /// A function comes with its body.
    fn definition(&self, subject: Subject<'_>, body: Option<&Body>) -> Result<(), Obstacle>;
}

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub context: &'a Context,
    pub layout: &'a DataLayout,
    pub triple: &'a str,
    pub id: GlobalId,
    pub global: &'a Global<()>,
    pub declarations: Declarations<'a>,
}

/// Looks up a global that a definition names.
pub type Declarations<'a> = &'a dyn Fn(GlobalId) -> Declaration;

#[derive(Clone, Copy)]
pub struct Declaration {
    pub name: Name,
    pub attributes: AttrsId,
}

/// Which back end the user wants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// As the level says.
    #[default]
    Auto,
    /// Ingot's own, wherever it can.
    Ingot,
    Llvm,
}

macro_rules! obstacles {
    ($($variant:ident $reason:literal,)*) => {
        /// Why a definition goes to libLLVM.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Obstacle {
            $(#[doc = $reason] $variant,)*
        }

        ingot_bitcode::encodable!(enum Obstacle { $($variant),* });

        impl Obstacle {
            pub fn reason(self) -> &'static str {
                match self {
                    $(Self::$variant => $reason,)*
                }
            }

            /// The name under which `--time` counts the instructions that it holds back.
            pub fn counter(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("instructions for libLLVM: ", $reason),)*
                }
            }
        }
    };
}

obstacles! {
    Option "an option asks for it",
    Level "the level asks for it",
    Loop "a loop that it makes faster",
    Hot "hot code",
    Fuel "the fuel ran out",
    Tied "tied to another definition",
    Target "the target",
    Module "a module flag",
    Assembly "assembly",
    Attribute "an attribute",
    Convention "a calling convention",
    Type "a type",
    Instruction "an instruction",
    Intrinsic "an intrinsic",
    Constant "a constant",
    Symbol "a property of the symbol",
    Size "the size of the frame",
    DebugInfo "the kind of debug info",
}
