pub fn mutate(_module: &warpdiff_ir::Module, _seed: u64) -> Option<String> {
    None
}
