//! `write_programs PROFILE SUBGROUP_SIZE FIRST COUNT` prints programs for `--split-input-file`.

use warpdiff_smith::{Config, Profile, from_seed};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let [profile, subgroup_size, first, count] = &args[..] else {
        return Err("expected PROFILE SUBGROUP_SIZE FIRST COUNT".into());
    };
    let allowed = profile.parse::<Profile>()?.features();
    let config = Config { allowed, subgroup_size: subgroup_size.parse()?, ..Config::default() };
    for seed in (first.parse()?..).take(count.parse()?) {
        let program = from_seed(seed, &config);
        println!("// seed {seed}: {}\n{}// -----", program.features, program.text);
    }
    Ok(())
}
