//! The language of formulas and templates: Jinja, with what a rule about lanes needs.
//!
//! Nothing here comes from the oracle, so a formula is a second statement of its rule.

use minijinja::{Environment, Error, ErrorKind, State, UndefinedBehavior, Value};

/// Far more than any case needs, and ends a loop that a user's case has made endless.
const FUEL: u64 = 1_000_000;

pub(crate) fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_keep_trailing_newline(true);
    environment.set_fuel(Some(FUEL));
    environment.add_function("xor", |a: i64, b: i64| a ^ b);
    environment.add_function("over", over);
    environment.add_function("dot", dot);
    environment
}

fn inputs(state: &State, positions: &Value) -> Result<Vec<i64>, Error> {
    let all = state.lookup("x").unwrap_or_default();
    positions.try_iter()?.map(|at| all.get_item(&at)?.try_into()).collect()
}

/// Combines the inputs at these positions in the type `T`, by a reduction's or an atomic's kind.
fn over(state: &State, kind: &str, positions: Value) -> Result<Option<i64>, Error> {
    let ty = state.lookup("T").unwrap_or_default().to_string();
    let spare = 64
        - ty.strip_prefix('i').and_then(|bits| bits.parse::<u32>().ok()).unwrap_or(64).clamp(1, 64);
    let combine: fn(i64, i64) -> i64 = match kind {
        "add" | "addi" | "addf" => i64::wrapping_add,
        "mul" | "muli" | "mulf" => i64::wrapping_mul,
        "minsi" | "mins" | "minnumf" | "minimumf" => i64::min,
        "maxsi" | "maxs" | "maxnumf" | "maximumf" => i64::max,
        // Extending the sign keeps the unsigned order.
        "minui" | "minu" => |a, b| (a as u64).min(b as u64) as i64,
        "maxui" | "maxu" => |a, b| (a as u64).max(b as u64) as i64,
        "and" | "andi" => |a, b| a & b,
        "or" | "ori" => |a, b| a | b,
        "xor" | "xori" => |a, b| a ^ b,
        _ => {
            return Err(Error::new(
                ErrorKind::InvalidOperation,
                format!("`{kind}` combines nothing"),
            ));
        }
    };
    Ok(inputs(state, &positions)?.into_iter().reduce(|a, b| combine(a, b) << spare >> spare))
}

/// The sum of the products of the inputs at two lists of positions.
fn dot(state: &State, left: Value, right: Value) -> Result<i64, Error> {
    let pairs = inputs(state, &left)?.into_iter().zip(inputs(state, &right)?);
    Ok(pairs.fold(0, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(b))))
}
