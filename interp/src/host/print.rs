//! What the host prints, in the formats of `mlir-runner`'s libraries.

use super::Host;
use crate::code::{IntStyle, Piece, Ty, View};
use crate::machine::Machine;
use crate::printf::general;
use crate::world::{Site, Step};
use crate::{Contents, PrintKind, Printed};

impl Host<'_, '_, '_> {
    pub(super) fn print_pieces(
        &mut self,
        machine: &Machine<'_>,
        pieces: &[Piece],
        site: Site,
    ) -> Step {
        let (mut text, mut contents, mut spans) = (Vec::new(), None, Vec::new());
        for piece in pieces {
            match *piece {
                Piece::Text(ref fixed) => text.extend(fixed.bytes()),
                Piece::String(pointer) => {
                    let start = self.number(machine, pointer, "an address", site)?;
                    text.extend(self.read_string(start, site)?);
                }
                Piece::Value { value: reg, unsigned } => {
                    let value = machine.get(reg);
                    self.observe_output(value, site)?;
                    let start = text.len();
                    text.extend(show(reg.ty(), value.bits, unsigned).bytes());
                    spans.push(start..text.len());
                    let blank =
                        || Contents::new("the printed value".to_owned(), reg.ty(), Vec::new());
                    self.append(contents.get_or_insert_with(blank), value, None);
                }
            }
        }
        if let Some(contents) = contents.as_mut().filter(|contents| contents.bits.len() > 1) {
            contents.shape = vec![contents.bits.len() as u64];
        }
        self.print(text, PrintKind::Host { values: contents.map(Box::new), spans }, site)
    }

    fn read_string(&mut self, start: u64, site: Site) -> Step<Vec<u8>> {
        let mut text = Vec::new();
        loop {
            let byte = View::whole(start.wrapping_add(text.len() as u64), Ty::Int(8), &[]);
            match self.read(String::new(), &byte, true, site)?.bits[..] {
                [byte @ 1..=255] => text.push(byte as u8),
                _ => return Ok(text),
            }
        }
    }

    pub(super) fn print_memref(
        &mut self,
        view: &View<u64>,
        style: IntStyle,
        is_ranked: bool,
        site: Site,
    ) -> Step {
        let name = self
            .world
            .memory
            .describe(view.base)
            .map_or("the memref", |it| &it.label.name)
            .to_owned();
        let contents = self.read(name, view, true, site)?;
        let list = |numbers: &[u64]| {
            numbers.iter().map(|&n| (n as i64).to_string()).collect::<Vec<_>>().join(", ")
        };
        let (rank, sizes, strides) = (view.sizes.len(), list(&view.sizes), list(&view.strides));
        let mut text = format!(
            "{}Memref base@ = {:#x} rank = {rank} offset = {} sizes = [{sizes}] strides = [{strides}] data = \n",
            if is_ranked { "" } else { "Unranked " }, view.base, view.offset as i64
        )
        .into_bytes();

        // An empty view still shows the brackets of its outer dimensions.
        let outer = view.sizes.iter().take_while(|&&size| size != 0);
        self.world.spend(outer.fold(1, |count: u64, &size| count.saturating_mul(size)), site)?;
        let mut elements = contents.bits.iter().map(|&bits| match style {
            IntStyle::Character => vec![bits as u8],
            _ => show(view.element, bits, style == IntStyle::Unsigned).into_bytes(),
        });
        nest(&mut text, if rank == 0 { &[1] } else { &view.sizes }, 1, &mut elements);
        text.push(b'\n');
        self.print(text, PrintKind::MemRef(Box::new(contents)), site)
    }

    fn print(&mut self, text: Vec<u8>, kind: PrintKind, site: Site) -> Step {
        let place = self.world.settings.place(site);
        self.world.print(Printed { text, place, kind }, site)
    }
}

/// Writes the elements of shape `sizes` inside `depth - 1` other brackets.
fn nest(
    text: &mut Vec<u8>,
    sizes: &[u64],
    depth: usize,
    elements: &mut impl Iterator<Item = Vec<u8>>,
) {
    let Some((&size, inner)) = sizes.split_first() else {
        return text.extend(elements.next().unwrap_or_default());
    };
    text.push(b'[');
    for at in 0..size {
        if at != 0 {
            text.extend(if inner.is_empty() { ", " } else { ", \n" }.bytes());
            text.extend(std::iter::repeat_n(b' ', depth));
        }
        nest(text, inner, depth + 1, elements);
    }
    text.push(b']');
}

fn show(ty: Ty, bits: u64, unsigned: bool) -> String {
    match ty {
        Ty::Int(_) if unsigned || ty == Ty::BOOL => bits.to_string(),
        Ty::Int(_) => ty.sign_extend(bits).to_string(),
        _ if ty.is_nan(bits) => if bits & ty.sign_bit() == 0 { "nan" } else { "-nan" }.to_owned(),
        _ => general(ty.to_f64(bits)),
    }
}
