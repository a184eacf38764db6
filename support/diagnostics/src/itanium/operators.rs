//! The two-letter codes of operators.

pub struct Operator {
    pub code: &'static str,
    /// A word has the space that parts it from an operand.
    pub text: &'static str,
    pub operands: u8,
}

macro_rules! operators {
    ($($operands:literal: $($code:ident $text:literal),*;)*) => {
        &[$($(Operator { code: stringify!($code), text: $text, operands: $operands },)*)*]
    };
}

const OPERATORS: &[Operator] = operators! {
    0: tr "throw";
    1: ps "+", ng "-", ad "&", de "*", co "~", nt "!", pp "++", mm "--", gs "::", dl "delete ", da "delete[] ",
       st "sizeof ", sz "sizeof ", at "alignof ", az "alignof ", nx "noexcept", tw "throw ", aw "co_await ";
    2: pl "+", mi "-", ml "*", dv "/", rm "%", an "&", or "|", eo "^", ls "<<", rs ">>",
       aS "=", pL "+=", mI "-=", mL "*=", dV "/=", rM "%=", aN "&=", oR "|=", eO "^=", lS "<<=", rS ">>=",
       eq "==", ne "!=", lt "<", gt ">", le "<=", ge ">=", ss "<=>", aa "&&", oo "||", cm ",",
       dt ".", pt "->", ds ".*", pm "->*", cl "()", ix "[]",
       sc "static_cast", dc "dynamic_cast", cc "const_cast", rc "reinterpret_cast";
    3: qu "?", nw "new", na "new[]";
};

pub fn find(code: &str) -> Option<&'static Operator> {
    OPERATORS.iter().find(|operator| operator.code == code)
}
