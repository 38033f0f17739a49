#![no_main]

use std::cell::RefCell;

use warpdiff_codegen::Worker;
use warpdiff_difftest::Tools;

thread_local! {
    /// One `warpdiff-llvm` serves every input.
    static TOOLS: RefCell<Tools> = RefCell::new(Tools::without_drivers(Worker::new()));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TOOLS.with_borrow_mut(|tools| warpdiff_fuzz::codegen(bytes, tools));
});
