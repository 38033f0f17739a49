#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| warpdiff_fuzz::generated(bytes));
