//! A small geometry library, of which the demo uses only a part.

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub width: u64,
    pub height: u64,
}

/// The demo never sets this, which only a view of the whole program can tell.
static mut TRACING: bool = false;

/// # Safety
/// No other thread may be using this crate.
pub unsafe fn start_tracing() {
    unsafe { TRACING = true }
}

fn trace(step: &str) {
    // SAFETY: `start_tracing` runs alone.
    if unsafe { TRACING } {
        eprintln!("trace: {step}");
    }
}

// With their calls to `trace`, these are too large for rustc to offer to other crates.
impl Rectangle {
    pub fn area(self) -> u64 {
        trace("area");
        self.width * self.height
    }

    pub fn perimeter(self) -> u64 {
        trace("perimeter");
        2 * (self.width + self.height)
    }

    pub fn scaled(self, factor: u64) -> Self {
        trace("scaled");
        Self { width: self.width * factor, height: self.height * factor }
    }
}
