//! What a pipeline or a module says about its target.

use warpdiff_ir::{Attr, Module};

/// The wave size that `text` asks for, else that of the first chip that it names.
pub(crate) fn subgroup_size_in(text: &str) -> Option<u32> {
    if let Some((_, rest)) = text.split_once("wave64=") {
        return Some(if rest.starts_with(['0', 'f', 'F']) { 32 } else { 64 });
    }
    subgroup_size_of_chip_in(text)
}

/// The same, whatever wave size the text asks for.
pub(crate) fn subgroup_size_of_chip_in(text: &str) -> Option<u32> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.find_map(|word| match word.strip_prefix("gfx") {
        // What the passes take for no chip at all.
        Some("000") => None,
        // From gfx1010 on, a wave has 32 lanes unless told.
        Some(model) if model.starts_with(|c: char| c.is_ascii_digit()) => {
            Some(if model.len() < 4 { 64 } else { 32 })
        }
        _ => word.starts_with("sm_").then_some(32),
    })
}

/// Whether one of these passes, which have all their options spelled out, gives `index` 32 bits.
/// SPIR-V's conversions do unless they are told otherwise.
pub(crate) fn asks_for_narrow_index(passes: &str) -> bool {
    let is_to_spirv = passes.contains("-to-spirv") && !passes.contains("use-64bit-index=true");
    is_to_spirv || passes.contains("index-bitwidth=32") || passes.contains("use-64bit-index=false")
}

/// The subgroup size of the first target that the module names.
pub(crate) fn subgroup_size_of(module: &Module) -> Option<u32> {
    let mut found = None;
    module.root.walk(&mut |op| {
        let mut targets = op.array("targets").iter().chain(op.attr("spirv.target_env"));
        found = found.or_else(|| targets.find_map(of_target));
    });
    found
}

fn of_target(target: &Attr) -> Option<u32> {
    let Some(record) = target.as_record() else {
        let after = target
            .as_keyword()?
            .split(['<', ','])
            .find_map(|field| field.trim().strip_prefix("subgroup_size"))?;
        return after
            .trim_start_matches([' ', '='])
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok();
    };
    match record.fields.get("flags") {
        Some(Attr::Dictionary(flags)) if flags.get("wave64").is_some() => Some(64),
        _ => subgroup_size_in(record.fields.get("chip")?.as_str()?),
    }
}
