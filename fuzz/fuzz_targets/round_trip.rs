#![no_main]

use libfuzzer_sys::Corpus;

// Texts that reach new errors of the parser would soon crowd out the valid ones.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    if warpdiff_fuzz::round_trip(bytes) { Corpus::Keep } else { Corpus::Reject }
});
warpdiff_fuzz::mutate_as_text!();
