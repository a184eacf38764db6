//! Bitcode in, machine code out: the only code that knows libLLVM.
