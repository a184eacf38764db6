// Values of many kinds, in scope at each call of `stop`.
#![allow(dead_code)]
unsafe extern "C" {
    safe fn stop();
    safe fn keep(pointer: *const u8);
    safe static one: i32;
}
enum Shape { Empty, Circle(f64), Rectangle { width: u16, height: i32 } }
#[repr(i8)]
enum Sign { Minus = -1, Plus = 1 }
enum Niche { Flag(bool), First, Second }
static mut TOTAL: (u8, i64) = (1, -2);
fn hold<T>(value: &T) { keep(value as *const T as *const u8) }
#[inline(never)]
fn enums(n: i32) {
    let shapes = (Shape::Empty, Shape::Circle(n as f64 / 2.0), Shape::Rectangle { width: 3, height: -n });
    let niches = (Niche::Flag(n > 0), Niche::First, Niche::Second);
    let rest = (Sign::Minus, Some('x'), None::<char>, Ok::<u8, i64>(7), Some(n as u64), std::num::NonZeroU8::new(0));
    hold(&shapes);
    hold(&niches);
    hold(&rest);
    stop();
    hold(&n);
}
#[inline(never)]
fn arguments(text: &str, slice: &[u16], pair: (i32, f32)) -> usize {
    stop();
    keep(text.as_ptr());
    text.len() + slice[pair.0 as usize] as usize + pair.1 as usize
}
fn main() {
    let n = one;
    enums(n);
    let sum = arguments(&"some text"[n as usize..], &[1, 2, 3][n as usize..], (n, n as f32));
    let closure = move |more: usize| sum + more;
    hold(&closure);
    stop();
    hold(&closure(2));
    keep(&raw const TOTAL as *const u8);
}
