//! Edits of whole words and lines. Most edits of single bytes end in the lexer; these often give a
//! program that still verifies, and so reach what lies behind the parser.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use warpdiff_ir::{Form, print, verify};

use crate::damage;
use crate::text::module_of;

const STRAYS: [&str; 10] = ["é", "\"", "-", "\0", "#", "@", "%", "?", "[]", "<>"];
const NUMBERS: &str = "0 1 -1 2 3 5 7 8 31 32 33 63 64 65 127 128 129 255 256 1024 65536 \
    2147483647 2147483648 -2147483648 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615";
const TYPES: &str = "i0 i1 i4 i7 i8 i16 i24 i32 i64 i65 i128 si32 ui8 index f16 bf16 f32 f64 f80 \
    f8E5M2 f4E2M1FN vector<1xi1> vector<2xf16> vector<3xi8> vector<4xi32> vector<2x2xf32> vector<f32>";

/// Words that can often stand in for each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class<'a> {
    Number,
    Type,
    /// Names with one sigil: values, blocks or symbols.
    Local(char),
    /// What starts like `arith.` or `ld.`.
    Dotted(&'a str),
    Other,
}

/// Holds the words of the texts that it was made from.
pub struct Mutator<'a>(BTreeMap<Class<'a>, Vec<&'a str>>);

impl<'a> Mutator<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let words: BTreeSet<_> = texts.into_iter().flat_map(tokens).collect();
        let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for word in words {
            classes.entry(class(word)).or_default().push(word);
        }
        classes.insert(Class::Number, NUMBERS.split(' ').collect());
        classes.insert(Class::Type, TYPES.split(' ').collect());
        Self(classes)
    }

    /// One edit of `text`, which the seed alone chooses.
    pub fn mutate(&self, text: &str, seed: u64) -> String {
        let rng = &mut Rng::with_seed(seed);
        let damaged = if rng.u8(..4) == 0 { damaged_yet_valid(text, rng) } else { None };
        damaged.unwrap_or_else(|| self.edit_text(text, rng))
    }

    fn edit_text(&self, text: &str, rng: &mut Rng) -> String {
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let code = (0..lines.len()).filter(|&at| !lines[at].trim_start().starts_with("//"));
        let Some(at) = rng.choice(code.collect::<Vec<_>>()) else { return text.to_owned() };
        let (mut words, other) = (tokens(lines[at]), rng.usize(..lines.len()));
        let candidates = (0..words.len()).filter(|&it| words[it].starts_with(is_in_word));
        let (any, word) = (rng.usize(..words.len()), rng.choice(candidates.collect::<Vec<_>>()));
        let word = word.unwrap_or(any);
        let (old, new) = (words[word], self.stand_in(words[word], text, rng));
        let replace = |it| if it == old { new } else { it };
        match rng.u8(..16) {
            0 => lines.swap(at, other),
            1 => lines.insert(at, lines[other]),
            2 => words.clear(),
            3 => words.insert(any, STRAYS[rng.usize(..STRAYS.len())]),
            4 => drop(words.drain(any..words.len().min(any + rng.usize(1..8)))),
            5 => {
                let again = words[any..words.len().min(any + rng.usize(1..8))].to_vec();
                words.splice(any..any, again);
            }
            // A type or a size has to change in all its places for the program to stay valid.
            6..=8 => return tokens(text).into_iter().map(replace).collect(),
            9..=10 => words = words.into_iter().map(replace).collect(),
            _ => words[word] = new,
        }
        let edited = words.concat();
        if lines.concat() == text {
            lines[at] = &edited;
        }
        lines.concat()
    }

    fn stand_in<'b>(&'b self, word: &'b str, text: &'b str, rng: &mut Rng) -> &'b str {
        let wanted = class(word);
        let known = self.0.get(&wanted).filter(|_| !matches!(wanted, Class::Local(_)));
        let choice = match known {
            Some(known) if rng.u8(..3) > 0 => rng.choice(known).copied(),
            _ => {
                let mut own = tokens(text);
                own.retain(|it| it.starts_with(is_in_word) && class(it) == wanted);
                rng.choice(own)
            }
        };
        choice.unwrap_or(word)
    }
}

/// Has libFuzzer mix a [`Mutator`]'s edits with its own. The words come from the target's seeds.
#[macro_export]
macro_rules! mutate_as_text {
    () => {
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            use std::sync::LazyLock;
            static TEXTS: LazyLock<Vec<String>> =
                LazyLock::new(|| $crate::seeds::in_corpus(env!("CARGO_BIN_NAME")));
            static MUTATOR: LazyLock<$crate::Mutator> =
                LazyLock::new(|| $crate::Mutator::new(TEXTS.iter().map(String::as_str)));
            let text = str::from_utf8(&data[..size]).ok().filter(|_| !seed.is_multiple_of(8));
            match text.map(|text| MUTATOR.mutate(text, seed.into())) {
                Some(text) if text.len() <= most => {
                    data[..text.len()].copy_from_slice(text.as_bytes());
                    text.len()
                }
                _ => libfuzzer_sys::fuzzer_mutate(data, size, most),
            }
        });
    };
}

fn damaged_yet_valid(text: &str, rng: &mut Rng) -> Option<String> {
    let original = module_of(text.as_bytes())?;
    (0..8).find_map(|_| {
        let mut module = original.clone();
        damage(&mut module, rng.u64(..));
        verify(&module).is_ok().then(|| print(&module, Form::Generic))
    })
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.%^@!#$".contains(c)
}

/// Words and single other characters, which add up to the text. A shape is split at each `x`.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut follows_size = false;
    while let Some(first) = text.chars().next() {
        let is_size = first.is_ascii_digit() && !text.starts_with("0x");
        let end = if !is_in_word(first) || (follows_size && first == 'x') {
            first.len_utf8()
        } else {
            text.find(|c| !is_in_word(c) || (is_size && c == 'x')).unwrap_or(text.len())
        };
        follows_size = is_size || first == '?';
        found.push(&text[..end]);
        text = &text[end..];
    }
    found
}

fn class(word: &str) -> Class<'_> {
    match word.chars().next() {
        Some('0'..='9') => Class::Number,
        Some(sigil @ ('%' | '^' | '@' | '$')) => Class::Local(sigil),
        _ if TYPES.split(' ').any(|ty| ty == word) => Class::Type,
        _ => word.split_once('.').map_or(Class::Other, |(prefix, _)| Class::Dotted(prefix)),
    }
}
