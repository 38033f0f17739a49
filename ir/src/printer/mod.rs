//! [`Module`] to text.

mod custom;
mod names;

use std::fmt::{Display, Write};

use crate::display::{Name, Quoted, Results};
use crate::{Module, Op, Region, Type, Value, dialect, verify};
use names::Names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Each op's own syntax, with the source's names for values.
    Custom,
    /// One syntax for all ops, with values numbered in order: modules of one structure print alike.
    Generic,
}

/// The generic form reads back exactly. The custom form may add or drop what only restates a
/// default. A module that does not verify is printed in the generic form, which can show any op.
pub fn print(module: &Module, form: Form) -> String {
    let form = if form == Form::Custom && verify(module).is_ok() { form } else { Form::Generic };
    let names = Names::new(module, form);
    let mut printer =
        Printer { module, form, names, text: String::new(), indent: 0, default_dialect: "builtin" };
    printer.op(&module.root);
    printer.text + "\n"
}

pub(crate) struct Printer<'a> {
    module: &'a Module,
    form: Form,
    names: Names,
    text: String,
    indent: usize,
    default_dialect: &'static str,
}

impl<'a> Printer<'a> {
    /// Writes `text`, after a space unless it begins a line or a bracket.
    pub fn word(&mut self, text: impl Display) {
        if !self.text.ends_with([' ', '\n', '(', '[', '<', '{']) && !self.text.is_empty() {
            self.text.push(' ');
        }
        self.glue(text);
    }

    pub fn glue(&mut self, text: impl Display) {
        let _ = write!(self.text, "{text}");
    }

    pub fn newline(&mut self, extra_indent: usize) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent + extra_indent));
    }

    pub fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        for (at, next) in items.into_iter().enumerate() {
            if at > 0 {
                self.glue(",");
            }
            item(self, next);
        }
    }

    /// Writes `open`, the items and the bracket that closes `open`, all without a space before.
    pub fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        item: impl FnMut(&mut Self, T),
    ) {
        self.glue(open);
        self.commas(items, item);
        self.glue(if open.ends_with('[') { "]" } else { ")" });
    }

    /// Adds to the list that has just been written.
    pub fn extend_list(&mut self, text: &str) {
        self.text.insert_str(self.text.len() - 1, text);
    }

    pub fn ty(&self, value: Value) -> &'a Type {
        self.module.ty(value)
    }

    /// Without its `%`.
    pub fn name(&self, value: Value) -> &str {
        self.names.get(value)
    }

    pub fn value(&mut self, value: Value) {
        self.word("%");
        self.text.push_str(self.names.get(value));
    }

    pub fn values(&mut self, values: &[Value]) {
        self.commas(values.iter().copied(), Self::value);
    }

    pub fn types(&mut self, values: &[Value]) {
        self.commas(values, |p, &value| p.word(p.ty(value)));
    }

    /// `%name = %value`
    pub fn assignment(&mut self, name: Value, value: Value) {
        self.value(name);
        self.word("=");
        self.value(value);
    }

    pub fn symbol_name(&mut self, name: &str) {
        self.word(format_args!("@{}", Name(name)));
    }

    /// `%name: type`
    pub fn argument(&mut self, value: Value) {
        self.value(value);
        self.glue(":");
        self.word(self.ty(value));
    }

    /// `(types) -> types`
    pub fn signature(&mut self, inputs: &[Value], results: &[Value]) {
        self.word("(");
        self.types(inputs);
        let results: Vec<Type> = results.iter().map(|&value| self.ty(value).clone()).collect();
        self.glue(format_args!(") -> {}", Results(&results)));
    }

    fn op(&mut self, op: &Op) {
        if !op.results.is_empty() {
            self.values(&op.results);
            self.word("=");
        }
        match dialect::lookup(&op.name) {
            Some(def)
                if self.form == Form::Custom
                    && !def.syntax.is_empty()
                    && (def.has_custom_form)(op) =>
            {
                let short = op.name.split_once('.').filter(|(d, _)| *d == self.default_dialect);
                self.word(short.map_or(&*op.name, |(_, name)| name));
                let outer = std::mem::replace(&mut self.default_dialect, def.default_dialect);
                self.pieces(def.syntax, op);
                self.default_dialect = outer;
            }
            _ => self.generic(op),
        }
        if let Some(location) = &op.debug_loc {
            self.word(location);
        }
    }

    fn generic(&mut self, op: &Op) {
        self.word(Quoted(op.name.as_bytes()));
        self.list("(", op.operands.iter().copied(), Self::value);
        if !op.successors.is_empty() {
            self.list("[", &op.successors, |p, block| p.word(format_args!("^bb{block}")));
        }
        if !op.properties.is_empty() {
            self.word(format_args!("<{}>", op.properties));
        }
        if !op.regions.is_empty() {
            self.list(" (", &op.regions, |p, region| p.blocks(region, Form::Generic, false, false));
        }
        if !op.attributes.is_empty() {
            self.word(&op.attributes);
        }
        self.word(":");
        self.signature(&op.operands, &op.results);
    }

    /// `bound`: the op has named the first block's arguments. `implicit`: leave out the last op.
    fn region(&mut self, region: &Region, bound: bool, implicit: bool) {
        self.blocks(region, self.form, bound, implicit);
    }

    /// `form` is that of the region's op, which may be generic among custom ones.
    fn blocks(&mut self, region: &Region, form: Form, bound: bool, implicit: bool) {
        self.word("{");
        for (position, block) in region.blocks.iter().enumerate() {
            // Without its label, an empty block would read back as no block.
            let would_vanish = block.ops.is_empty() && form == Form::Generic;
            if position > 0 || would_vanish || !(bound || block.args.is_empty()) {
                self.newline(0);
                self.glue(format_args!("^bb{position}"));
                if !block.args.is_empty() {
                    self.list("(", block.args.iter().copied(), Self::argument);
                }
                self.glue(":");
            }
            self.indent += 1;
            for op in &block.ops[..block.ops.len() - usize::from(implicit)] {
                self.newline(0);
                self.op(op);
            }
            self.indent -= 1;
        }
        if !region.blocks.is_empty() || self.form == Form::Generic {
            self.newline(0);
        }
        self.glue("}");
    }
}
