//! A gateway that takes readings as JSON, and passes them on in a compact form.
#![no_std]
#![no_main]

use core::hint::black_box;
use cortex_m as _;
use cortex_m_semihosting::{debug, hprintln};
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, Serialize)]
struct Reading {
    sensor: heapless::String<16>,
    celsius: f32,
    samples: heapless::Vec<i32, 8>,
    alarm: Option<bool>,
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let text = black_box(r#"{"sensor":"boiler","celsius":71.5,"samples":[3,-1,4],"alarm":true}"#);
    let (reading, _): (Reading, _) = serde_json_core::from_str(text).unwrap();
    let mut buffer = [0; 128];
    let packet = postcard::to_slice_cobs(&reading, &mut buffer).unwrap();
    let copy: Reading = postcard::from_bytes_cobs(black_box(packet)).unwrap();
    hprintln!("{:?} {}", copy, serde_json_core::to_string::<_, 128>(&copy).unwrap());
    exit(debug::EXIT_SUCCESS)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    hprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}
