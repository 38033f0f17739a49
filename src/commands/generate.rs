//! `warpdiff gen`.

use warpdiff_difftest::{Problem, Report};
use warpdiff_smith::{Config, Feature, from_seed, probe};

use crate::files;
use crate::flags::GenFlags;

pub fn generate(flags: &GenFlags) -> Report {
    Report::of(|report| {
        let text = if flags.list_features { feature_list(flags) } else { program(flags)? };
        files::deliver(text.into_bytes(), None, report)
    })
}

fn feature_list(flags: &GenFlags) -> String {
    let line = |feature: Feature| format!("{feature:24}{}\n", feature.description());
    flags.profile.features().iter().map(line).collect()
}

fn program(flags: &GenFlags) -> Result<String, Problem> {
    let GenFlags { seed, profile, subgroup_size, feature, .. } = *flags;
    let config = Config { allowed: profile.features(), subgroup_size, ..Config::default() };
    let program = feature.map_or_else(|| from_seed(seed, &config), |it| probe(it, seed, &config));
    if let Some(feature) = feature.filter(|&it| !program.features.contains(it)) {
        return Err(Problem::invalid(format!(
            "no program of the profile `{profile}` with subgroups of {subgroup_size} has `{feature}`"
        )));
    }
    Ok(format!(
        "// Defined for subgroups of {subgroup_size}. Features: {}\n{}",
        program.features, program.text
    ))
}
