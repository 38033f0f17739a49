//! Which features one program may use.
//!
//! Most swarms are small, so that a common bug or refusal spoils few programs. Features that stand
//! alone would then rarely meet, so a swarm also draws from what goes well with its themes.

use crate::choices::Choices;
use crate::feature::{Role, Theme};
use crate::{Config, Feature, Features};

/// By how often a statement is drawn from it. One that is not listed has no statements.
const THEME_WEIGHTS: &[(Theme, usize)] = &[
    (Theme::Collectives, 8),
    (Theme::Integers, 5),
    (Theme::Sharing, 4),
    (Theme::Control, 4),
    (Theme::VectorOps, 4),
    (Theme::Math, 4),
    (Theme::Ids, 4),
    (Theme::Views, 3),
    (Theme::Atomics, 3),
    (Theme::Casts, 3),
    (Theme::Floats, 2),
    (Theme::Memory, 2),
    (Theme::Affine, 2),
    (Theme::Parallel, 1),
    (Theme::Indices, 1),
    (Theme::Printing, 1),
    (Theme::Matrices, 1),
    (Theme::RawBuffers, 1),
    (Theme::Bait, 1),
];

/// Statements that ordinary kernels are full of. Each joins one swarm in so many.
const COMMON: &[(Feature, u32)] = &[
    (Feature::If, 3),
    (Feature::IntAdd, 6),
    (Feature::For, 6),
    (Feature::LaunchArguments, 12),
    (Feature::SubgroupReduce, 24),
];

/// Features that passes treat in many more ways than their neighbours, and that count four times.
const FAVOURED: [Feature; 6] = [
    Feature::F32,
    Feature::Subview,
    Feature::ReinterpretCast,
    Feature::SharedHostAlloc,
    Feature::WorkgroupAttribution,
    Feature::For,
];

pub fn draw(choices: &mut Choices, &Config { allowed, wanted, .. }: &Config) -> Features {
    let wanted = wanted & allowed;
    let wanted = if wanted.is_empty() { None } else { choices.among(wanted) };
    let form = form(choices, allowed, wanted);
    let mut swarm = Swarm::new(form, allowed);
    let statements = swarm.allowed.in_role(Role::Statement);
    let of = |theme| statements.filter(|it| it.theme() == theme);
    let weighted = THEME_WEIGHTS.iter().map(|&(theme, weight)| (of(theme), weight));
    let themes: Vec<_> = weighted
        .filter(|(members, _)| !members.is_empty())
        .flat_map(|(members, weight)| std::iter::repeat_n(members, weight))
        .collect();

    // One from among all, so that a variant with many needs is not rarer than the others.
    if let Some(feature) =
        wanted.filter(|it| !it.is_form()).or_else(|| choices.among(swarm.allowed))
    {
        swarm.add_with_carriers(choices, feature);
    }
    let mut members = Features::NONE;
    let count = choices.pick(&[0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 5, 10, 24]);
    for _ in 0..count.max(u32::from(!swarm.chosen.intersects(statements))) {
        if members.is_empty() || !choices.one_in(3) {
            members = choices.among(&themes).copied().unwrap_or_default();
        }
        swarm.add_one_of(choices, members);
    }
    for (theme, partner) in [(Theme::Sharing, Theme::Views), (Theme::Views, Theme::Sharing)] {
        let count = if swarm.chosen.intersects(of(theme)) { choices.below(3) } else { 0 };
        (0..count).for_each(|_| swarm.add_one_of(choices, of(partner)));
    }
    for &(feature, odds) in COMMON {
        if choices.one_in(odds) {
            swarm.add(choices, feature);
        }
    }
    if swarm.chosen.contains(Feature::Clusters) && choices.coin() {
        swarm.add(choices, Feature::LaunchArguments);
    }
    // The table lists a variant after those that it needs.
    for variant in swarm.allowed.in_role(Role::Variant) {
        if swarm.carries(variant) && choices.one_in(odds(variant, swarm.chosen)) {
            swarm.chosen.insert(variant);
        }
    }
    swarm.chosen
}

/// `feature`, a form, and one of each list that they need.
pub fn least(choices: &mut Choices, feature: Feature, allowed: Features) -> Features {
    let form = form(choices, allowed, Some(feature));
    let mut swarm = Swarm::new(form, allowed.with(feature));
    swarm.add_with_carriers(choices, feature);
    swarm.chosen
}

/// One of the allowed forms, and if possible one that can have `feature`.
pub fn form(choices: &mut Choices, allowed: Features, feature: Option<Feature>) -> Feature {
    if let Some(form) = feature.filter(|it| it.is_form()) {
        return form;
    }
    // The two plain launches have the most features and passes.
    let weight = |form| match form {
        Feature::InlineLaunch | Feature::OutlinedKernel => 5,
        Feature::ParallelLoops | Feature::SpirvShader => 2,
        _ => 1,
    };
    let fitting = allowed.forms().filter(|form| feature.is_none_or(|it| it.fits(form)));
    let forms = if fitting.is_empty() { allowed.forms() } else { fitting };
    let weighted = forms.iter().flat_map(|form| std::iter::repeat_n(form, weight(form)));
    choices.among(weighted).unwrap_or(Feature::InlineLaunch)
}

/// A variant that has what it needs joins one swarm in this many.
fn odds(variant: Feature, swarm: Features) -> u32 {
    use Feature::*;
    match variant {
        // Passes leave barriers and loops alone as long as any two buffers may be the same.
        HostCopies | NoAliasArguments if swarm.intersects([Barrier, SeveralNests].into()) => 3,
        HostCopies | NoAliasArguments => 24,
        ValidFlag | Repeat | NonUniform | MmaCompute | ParallelReduction | EdgeConstants => 2,
        Vectors | OddIntegers | WideIndex | HostRegister | AsyncExecute | LaunchInLoop => 16,
        Clusters | ComputedLaunchSize | LdsBarrier | BoolMemory | IdleLanes => 8,
        HostConstants | HostArithmetic | AsyncFork | Memset | DivergentReduce | StridedReduce => 2,
        _ => match variant.theme() {
            Theme::Types | Theme::Host => 8,
            Theme::Shapes | Theme::VectorOps => 4,
            _ => 3,
        },
    }
}

struct Swarm {
    allowed: Features,
    chosen: Features,
}

impl Swarm {
    fn new(form: Feature, allowed: Features) -> Self {
        Self { allowed: usable(form, allowed), chosen: form.into() }
    }

    fn carries(&self, feature: Feature) -> bool {
        is_carried(feature, self.chosen)
    }

    /// Some variants need nothing in particular, but show only on certain statements.
    fn add_with_carriers(&mut self, choices: &mut Choices, feature: Feature) {
        let carriers: &[Feature] = match feature {
            Feature::Barrier => &[Feature::RedundantBarrier],
            Feature::Repeat => &[Feature::IntAdd, Feature::If],
            Feature::IdleLanes => &[Feature::NarrowWidth],
            Feature::EdgeConstants => &[Feature::IntAdd],
            _ => &[],
        };
        [feature].iter().chain(carriers).for_each(|&it| self.add(choices, it));
    }

    fn add_one_of(&mut self, choices: &mut Choices, features: Features) {
        let features = features & self.allowed;
        let favoured = features & FAVOURED.into();
        if let Some(feature) = choices.among([favoured; 3].into_iter().flatten().chain(features)) {
            self.add(choices, feature);
        }
    }

    fn add(&mut self, choices: &mut Choices, feature: Feature) {
        if !self.allowed.contains(feature) {
            return;
        }
        self.chosen.insert(feature);
        for any in feature.needs() {
            let any: Features = any.iter().copied().collect();
            if any.intersects(self.chosen) {
                continue;
            }
            self.add_one_of(choices, any);
        }
    }
}

/// `form`, and those of `allowed` that fit it and have all that they need.
pub fn usable(form: Feature, allowed: Features) -> Features {
    let mut usable = allowed.filter(|feature| feature.fits(form)).with(form);
    loop {
        let carried = usable.filter(|feature| is_carried(feature, usable));
        if carried == usable {
            return usable;
        }
        usable = carried;
    }
}

fn is_carried(feature: Feature, by: Features) -> bool {
    feature.needs().iter().all(|any| any.iter().any(|&need| by.contains(need)))
}
