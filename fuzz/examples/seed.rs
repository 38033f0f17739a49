//! Fills `fuzz/corpus` with texts to start from. `WARPDIFF_LLVM` names the code generator.

use std::path::Path;
use std::{fs, io};

use warpdiff_codegen::Worker;
use warpdiff_fuzz::seeds;

fn main() -> io::Result<()> {
    let mlir = [seeds::mlir(), seeds::lowered()].concat();
    let ptx = seeds::ptx().into_iter().chain(seeds::compiled(Worker::new())).collect();
    for (target, texts) in
        [("parser", &mlir), ("round_trip", &mlir), ("oracle", &mlir), ("ptx", &ptx)]
    {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
        fs::create_dir_all(&folder)?;
        for (number, text) in texts.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), text)?;
        }
        println!("{target}: {} seeds", texts.len());
    }
    Ok(())
}
