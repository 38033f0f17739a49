//! The things that a program may have or lack.

mod set;
mod table;

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

pub use set::Features;
pub use table::{Feature, Theme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The frame around the device code.
    Form,
    /// Something that a body can do next.
    Statement,
    /// Another way to do what other features do.
    Variant,
}

struct Entry {
    identifier: &'static str,
    description: &'static str,
    theme: Theme,
    role: Role,
    needs: &'static [&'static [Feature]],
}

impl Feature {
    /// Such as `shuffle-up`.
    pub fn name(self) -> &'static str {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| table::ENTRIES.iter().map(|it| hyphenated(it.identifier)).collect());
        &NAMES[self as usize]
    }

    /// One sentence.
    pub fn description(self) -> &'static str {
        self.entry().description.trim_start()
    }

    /// Each program has exactly one form.
    pub fn is_form(self) -> bool {
        self.role() == Role::Form
    }

    /// Whether a program of that form can have this feature.
    pub fn fits(self, form: Feature) -> bool {
        use {Feature::*, Theme::*};
        if self.is_form() {
            return self == form;
        }
        let suits = match form {
            ParallelLoops | AffineLoops => {
                let themes =
                    [Shapes, Ids, Collectives, Sharing, Matrices, RawBuffers, Host, Printing];
                let on_device = [PrivateAttribution, EarlyReturn, WarpExecute, ConstantGlobal];
                !themes.contains(&self.theme()) && !on_device.contains(&self)
            }
            // There `index` has 32 bits, and memory spaces are numbers.
            SpirvShader | SpirvKernel => {
                let spaced = [WorkgroupAttribution, WorkgroupGlobal, DynamicSharedMemory];
                let foreign = [WideIndex, PrivateAttribution, Clusters, LdsBarrier, SmallFloats];
                self.theme() != RawBuffers && !spaced.contains(&self) && !foreign.contains(&self)
            }
            _ => true,
        };
        suits && self.needs().iter().all(|any| any.iter().any(|need| need.fits(form)))
    }

    /// It occurs only together with one feature of each of these lists.
    pub fn needs(self) -> &'static [&'static [Feature]] {
        self.entry().needs
    }

    /// The kinds of memory that threads can share.
    pub(crate) fn storages() -> Features {
        table::SHARING.iter().copied().collect()
    }

    pub(crate) fn theme(self) -> Theme {
        self.entry().theme
    }

    pub(crate) fn role(self) -> Role {
        self.entry().role
    }

    fn entry(self) -> &'static Entry {
        &table::ENTRIES[self as usize]
    }
}

fn hyphenated(identifier: &str) -> String {
    let mut name = String::new();
    for letter in identifier.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Feature {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().copied().find(|feature| feature.name() == name);
        found.ok_or_else(|| format!("there is no feature `{name}`"))
    }
}
