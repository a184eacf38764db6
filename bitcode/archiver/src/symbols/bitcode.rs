//! The letters of bitcode, which has no sections or addresses yet.

use super::table::{Family, Symbol, Symbols, cased};
use ingot_bitcode::symtab::{Listed, Listing, State};

pub fn is_for_darwin(listing: &Listing<'_>) -> bool {
    listing.data_layout.contains("m:o")
}

pub fn symbols(listing: Listing<'_>) -> Symbols<'_> {
    let darwin = is_for_darwin(&listing);
    let list = listing.symbols.into_iter().map(|Listed { symbol, local, code, constant }| Symbol {
        letter: match symbol.state {
            State::Undefined if symbol.weak => b'w',
            State::Undefined => b'U',
            _ if symbol.weak => b'W',
            State::Common => b'C',
            State::Defined if code => cased(b't', !local),
            State::Defined => cased(if darwin && constant { b's' } else { b'd' }, !local),
        },
        defined: symbol.state != State::Undefined,
        global: !local,
        weak: symbol.weak,
        name: symbol.name,
        ..Symbol::default()
    });
    Symbols { family: Family::Bitcode, is_64_bit: !listing.data_layout.contains("-p:32"), list: list.collect() }
}
