#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| warpdiff_fuzz::oracle(bytes));
warpdiff_fuzz::mutate_as_text!();
