//! The targets that only read.

use warpdiff_ir::{
    Error, Form, Module, ParseOptions, Source, parse_chunks_with, parse_with, print,
};

const OPTIONS: ParseOptions =
    ParseOptions { allow_unregistered_dialects: true, ..ParseOptions::for_stack(1 << 20) };

/// Any bytes are read as MLIR, or refused with a place.
pub fn parser(bytes: &[u8]) {
    match Source::decode("fuzz.mlir", bytes) {
        Ok(source) => {
            let errors = parse_chunks_with(&source, &OPTIONS).into_iter().filter_map(Result::err);
            errors.for_each(|error| assert_names_its_place(&error));
        }
        Err(error) => assert_names_its_place(&error),
    }
}

/// What is read prints, in either form, as text that is read as the same module.
/// Says whether the bytes were a valid module.
pub fn round_trip(bytes: &[u8]) -> bool {
    let Some(module) = module_of(bytes) else { return false };
    let generic = print(&module, Form::Generic);
    // The generic form spells out levels that the custom one implies.
    let options = ParseOptions { max_nesting: 2 * OPTIONS.max_nesting, ..OPTIONS };
    for text in [&generic, &print(&module, Form::Custom)] {
        let again = parse_with(&Source::new("printed.mlir", text), &options)
            .unwrap_or_else(|error| panic!("{}", error.render(false)));
        assert_eq!(print(&again, Form::Generic), generic, "read back from:\n{text}");
    }
    true
}

/// Any bytes are loaded into the emulator as PTX, or refused with a place.
pub fn ptx(bytes: &[u8]) {
    let loaded = Source::decode("fuzz.ptx", bytes).and_then(|it| warpdiff_device::emu::load(&it));
    if let Err(error) = loaded {
        assert_names_its_place(&error);
    }
}

pub(crate) fn module_of(bytes: &[u8]) -> Option<Module> {
    parse_with(&Source::decode("fuzz.mlir", bytes).ok()?, &OPTIONS).ok()
}

fn assert_names_its_place(error: &Error) {
    assert!(error.render(false).contains(&error.place.to_string()), "{error}");
}
