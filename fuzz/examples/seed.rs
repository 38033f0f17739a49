//! Adds the test files, and what compilers make of them, to the corpora. `fuzz/seed.sh` runs it.

use warpdiff_codegen::Worker;
use warpdiff_fuzz::seeds;

fn main() {
    for text in seeds::mlir().into_iter().chain(seeds::lowered(200)) {
        seeds::offer("a.mlir", text.as_bytes());
    }
    for text in seeds::ptx().into_iter().chain(seeds::compiled(Worker::new())) {
        seeds::offer("a.ptx", text.as_bytes());
    }
}
