//! `warpdiff compile`.

use std::io::IsTerminal;

use warpdiff_codegen::{Emit, OptLevel, Target};
use warpdiff_difftest::{Packaging, Problem, Report};

use crate::files;
use crate::flags::CompileFlags;

pub fn compile(flags: &CompileFlags) -> Report {
    Report::of(|report| {
        let output = flags.output.as_deref();
        if flags.emit == Emit::Binary && output.is_none() && std::io::stdout().is_terminal() {
            return Err(Problem::invalid("a binary is not for a terminal; name a file with `-o`"));
        }
        let module = flags.read.module(&flags.file, &mut report.notes)?;
        let mut worker = super::subject::tools(&flags.read).worker;
        files::deliver(packaging(flags)?.emit(module, flags.emit, &mut worker)?, output, report)
    })
}

fn packaging(flags: &CompileFlags) -> Result<Packaging, Problem> {
    let mut target = Target::new(flags.target, flags.level.unwrap_or(OptLevel::O3));
    (target.toolkit, target.libraries) = (flags.toolkit.clone(), flags.link.clone());
    for text in &flags.tool_options {
        let unclosed = || Problem::invalid(format!("`--tool-options` has an open quote: {text}"));
        target.tool_options.extend(shlex::split(text).ok_or_else(unclosed)?);
    }
    Ok(Packaging { target, overrides_level: flags.level.is_some(), format: flags.object_format })
}
