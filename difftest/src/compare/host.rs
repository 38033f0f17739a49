//! What the host prints: one stream of text and values, however the calls divide it.

use std::collections::VecDeque;

use warpdiff_interp::{Contents, PrintKind, Printed};

use super::draws::Draws;
use super::{Tally, wrong_text};
use crate::report::Finding;

#[derive(Clone, Copy)]
enum Token<'a> {
    Text,
    /// One of these, by position.
    Value(&'a Contents, usize),
    MemRef(&'a Contents),
}

#[derive(Clone, Copy)]
struct Piece<'a> {
    token: Token<'a>,
    text: &'a [u8],
    whole: &'a Printed,
}

fn pieces(whole: &Printed) -> Vec<Piece<'_>> {
    let piece = |token, text| Piece { token, text, whole };
    let (mut pieces, mut end) = (Vec::new(), 0);
    match &whole.kind {
        PrintKind::MemRef(contents) => return vec![piece(Token::MemRef(contents), &whole.text)],
        PrintKind::Host { values, spans } => {
            for (at, span) in spans.iter().enumerate() {
                pieces.push(piece(Token::Text, &whole.text[end..span.start]));
                pieces.extend(
                    values.iter().map(|it| piece(Token::Value(it, at), &whole.text[span.clone()])),
                );
                end = span.end;
            }
            pieces.push(piece(Token::Text, &whole.text[end..]));
        }
        _ => {}
    }
    pieces.retain(|piece| !piece.text.is_empty());
    pieces
}

/// What the compiled program printed, and has not been matched yet.
struct Rest<'a>(VecDeque<Piece<'a>>);

impl<'a> Rest<'a> {
    /// Takes this text off the front, unless other text is there.
    fn take_text(&mut self, mut text: &[u8]) -> Option<()> {
        while !text.is_empty() {
            let front = self.0.front_mut()?;
            let common = front.text.len().min(text.len());
            (front.text[..common] == text[..common]).then_some(())?;
            (front.text, front.token, text) = (&front.text[common..], Token::Text, &text[common..]);
            self.0.pop_front_if(|front| front.text.is_empty());
        }
        Some(())
    }

    /// Adds the next value to `theirs`, in the type of `ours`: lowered code prints wider ones.
    fn take_value(&mut self, ours: Piece<'_>, theirs: &mut Contents) -> Option<()> {
        let (Token::Value(own, at), &front) = (ours.token, self.0.front()?) else { return None };
        let (ty, is_exact) = (own.ty, !own.classes.contains_key(&at));
        let Token::Value(other, position) = front.token else {
            theirs.bits.push(own.bits[at]);
            return self.take_text(ours.text);
        };
        let (bits, class) = (other.bits[position], other.classes.get(&position));
        let bits = match (ty.is_float(), other.ty.is_float()) {
            _ if ty == other.ty => bits,
            (true, true) => ty.nearest(other.ty.to_f64(bits)),
            (false, false) => bits & ty.mask(),
            _ => return None,
        };
        // Equal bits may yet be printed as another number, if they are extended the wrong way.
        let is_same = is_exact && class.is_none() && bits == own.bits[at] && !ty.is_nan(bits);
        (!is_same || front.text == ours.text).then_some(())?;
        theirs.bits.push(bits);
        theirs.classes.extend(class.map(|class| (at, class.clone())));
        self.0.pop_front().map(drop)
    }

    /// Up to the end of the line.
    fn line(&self) -> Option<Vec<u8>> {
        let count = self.0.iter().position(|piece| piece.text.contains(&b'\n'));
        let pieces = self.0.iter().take(count.map_or(usize::MAX, |count| count + 1));
        self.0.front().map(|_| pieces.flat_map(|piece| piece.text).copied().collect())
    }
}

impl Tally {
    /// Gives `false` if another legal run could print other things altogether.
    pub(super) fn host_output(
        &mut self,
        expected: &[Printed],
        actual: &[Printed],
        draws: &mut Draws<'_>,
    ) -> Result<bool, Box<Finding>> {
        let mut rest = Rest(actual.iter().flat_map(pieces).collect());
        for printed in expected {
            let ours = match &printed.kind {
                PrintKind::UnknownRest => {
                    self.skipped += 1;
                    return Ok(false);
                }
                PrintKind::MemRef(contents) => Some(contents),
                PrintKind::Host { values, .. } => values.as_ref(),
                _ => continue,
            };
            let (mut theirs, mut matched) =
                (ours.map(|it| Contents::new(String::new(), it.ty, it.shape.clone())), Vec::new());
            for piece in pieces(printed) {
                let front = rest.0.front().copied();
                let taken = match (piece.token, front.map(|it| it.token), &mut theirs) {
                    (Token::MemRef(ours), Some(Token::MemRef(other)), _) if ours.ty == other.ty => {
                        theirs = Some(other.clone());
                        rest.0.pop_front().map(drop)
                    }
                    (Token::Value(..), _, Some(theirs)) => rest.take_value(piece, theirs),
                    (Token::Text, ..) => rest.take_text(piece.text),
                    _ => None,
                };
                if taken.is_none() {
                    let line = rest.line().map(|line| [matched, line].concat());
                    return Err(wrong_text(Some(printed), line.as_deref(), None));
                }
                let is_text = matches!(piece.token, Token::Text);
                matched.extend(front.filter(|_| !is_text).unwrap_or(piece).text);
            }
            match ours.zip(theirs) {
                Some((ours, theirs)) => {
                    self.contents(ours, &theirs, None, Some(&printed.place), draws)?
                }
                None => self.count(true),
            }
        }
        let extra = rest.0.front().map(|piece| &piece.whole.place);
        extra.map_or(Ok(true), |place| Err(wrong_text(None, rest.line().as_deref(), Some(place))))
    }
}
