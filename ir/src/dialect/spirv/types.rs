//! The types of the `spirv` dialect that compute kernels use. Images and matrices stay text.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::enumerations::{MATRIX_USE, SCOPE, STORAGE_CLASS};
use crate::definition::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SpirvType {
    Pointer {
        pointee: Type,
        class: Arc<str>,
    },
    /// Without a length, it is a runtime array.
    Array {
        length: Option<u32>,
        element: Type,
        stride: Option<u32>,
    },
    Struct {
        name: Option<Arc<str>>,
        members: Vec<SpirvMember>,
        decorations: Vec<String>,
    },
    CooperativeMatrix {
        shape: [u32; 2],
        element: Type,
        scope: Arc<str>,
        role: Arc<str>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SpirvMember {
    pub ty: Type,
    pub offset: Option<u32>,
    pub decorations: Vec<String>,
}

pub(crate) const TYPES: &[TypeDef] = &[
    ("spirv.ptr", |p| {
        p.between("<>", |p| {
            let pointee = p.ty()?;
            Ok(SpirvType::Pointer { pointee, class: next_keyword(p, &STORAGE_CLASS)? }.into())
        })
    }),
    ("spirv.array", |p| {
        p.between("<>", |p| {
            let [length] = sizes(p)?;
            parse_array(p, Some(length))
        })
    }),
    ("spirv.rtarray", |p| p.between("<>", |p| parse_array(p, None))),
    ("spirv.struct", |p| p.between("<>", parse_struct)),
    ("spirv.coopmatrix", |p| {
        p.between("<>", |p| {
            let (shape, loc, element) = (sizes(p)?, p.loc(), p.ty()?);
            if !is_scalar(&element) {
                return p.invalid(loc, format!("a cooperative matrix cannot hold `{element}`"));
            }
            let (scope, role) = (next_keyword(p, &SCOPE)?, next_keyword(p, &MATRIX_USE)?);
            Ok(SpirvType::CooperativeMatrix { shape, element, scope, role }.into())
        })
    }),
];

impl From<SpirvType> for Type {
    fn from(ty: SpirvType) -> Self {
        Self::Spirv(ty.into())
    }
}

impl Type {
    pub fn as_spirv(&self) -> Option<&SpirvType> {
        match self {
            Self::Spirv(ty) => Some(ty),
            _ => None,
        }
    }

    /// What a `!spirv.ptr` points to, and its storage class.
    pub fn as_spirv_pointer(&self) -> Option<(&Type, &str)> {
        match self.as_spirv()? {
            SpirvType::Pointer { pointee, class } => Some((pointee, class)),
            _ => None,
        }
    }

    /// The rows and columns of a `!spirv.coopmatrix`.
    pub fn cooperative_shape(&self) -> Option<[u32; 2]> {
        match self.as_spirv()? {
            SpirvType::CooperativeMatrix { shape, .. } => Some(*shape),
            _ => None,
        }
    }

    /// The type of a part of what SPIR-V calls a composite. Only a struct checks the `index`.
    pub fn spirv_part(&self, index: u64) -> Option<&Type> {
        match self {
            Self::Vector { shape, element } if shape.len() == 1 => Some(element),
            _ => match self.as_spirv()? {
                SpirvType::Array { element, .. } | SpirvType::CooperativeMatrix { element, .. } => {
                    Some(element)
                }
                SpirvType::Struct { members, .. } => Some(&members.get(index as usize)?.ty),
                SpirvType::Pointer { .. } => None,
            },
        }
    }

    /// How many parts a composite has, if its type says.
    pub fn spirv_part_count(&self) -> Option<u64> {
        match (self.vector_shape(), self.as_spirv()) {
            (&[length], _) => Some(length as u64),
            (_, Some(SpirvType::Array { length, .. })) => length.map(u64::from),
            (_, Some(SpirvType::Struct { members, .. })) => Some(members.len() as u64),
            _ => None,
        }
    }
}

pub(super) fn is_bool(ty: &Type) -> bool {
    *ty == Type::int(1)
}

pub(super) fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Int { width: 8 | 16 | 32 | 64, .. })
}

pub(super) fn is_float(ty: &Type) -> bool {
    ty.is_float() && matches!(ty.bit_width(), Some(16 | 32 | 64))
}

pub(super) fn is_scalar(ty: &Type) -> bool {
    is_bool(ty) || is_integer(ty) || is_float(ty)
}

/// The element of a vector that SPIR-V has; any other type is its own.
pub(super) fn component(ty: &Type) -> &Type {
    if matches!(ty.vector_shape(), [2 | 3 | 4 | 8 | 16]) { ty.element() } else { ty }
}

/// The same, also of a cooperative matrix.
pub(super) fn cell(ty: &Type) -> &Type {
    ty.cooperative_shape().and_then(|_| ty.spirv_part(0)).unwrap_or(component(ty))
}

/// Whether both are scalars, or vectors or matrices of one shape.
pub(super) fn have_one_shape(a: &Type, b: &Type) -> bool {
    a.vector_shape() == b.vector_shape() && a.cooperative_shape() == b.cooperative_shape()
}

/// What a pointer points to. Any other type stands for itself, until its own rule refuses it.
pub(super) fn pointee(ty: &Type) -> Type {
    ty.as_spirv_pointer().map_or(ty, |(pointee, _)| pointee).clone()
}

fn next_keyword(p: &mut Parser, cases: &Enum) -> Result<Arc<str>> {
    p.expect(",")?;
    let (loc, word) = (p.loc(), p.word("a keyword")?);
    p.enum_case(cases, word, loc).map(|_| word.into())
}

fn sizes<const N: usize>(p: &mut Parser) -> Result<[u32; N]> {
    let loc = p.loc();
    let size = |size: Option<i64>| u32::try_from(size?).ok().filter(|&size| size > 0);
    let sizes: Option<Vec<_>> = p.shape()?.into_iter().map(size).collect();
    match sizes.and_then(|sizes| sizes.try_into().ok()) {
        Some(sizes) => Ok(sizes),
        None => p.invalid(loc, format!("expected a fixed shape of rank {N}, with no size of 0")),
    }
}

fn parse_array(p: &mut Parser, length: Option<u32>) -> Result<Type> {
    let (element, mut stride) = (p.ty()?, None);
    if p.eat(",") {
        p.expect("stride")?;
        p.expect("=")?;
        stride = Some(p.count()?);
    }
    Ok(SpirvType::Array { length, element, stride }.into())
}

fn parse_struct(p: &mut Parser) -> Result<Type> {
    let name = if p.peek("(") { None } else { Some(p.word("a name or `(`")?.into()) };
    if name.is_some() && !p.eat(",") {
        return p.unsupported(p.loc(), "recursive structs are not supported");
    }
    let members = p.list("()", |p| {
        let mut member = SpirvMember { ty: p.ty()?, offset: None, decorations: Vec::new() };
        if p.peek("[") {
            p.list("[]", |p| {
                match p.peek_digit() {
                    true => member.offset = Some(p.count()?),
                    false => member.decorations.push(parse_decoration(p)?),
                }
                Ok(())
            })?;
        }
        Ok(member)
    })?;
    let decorations = if p.eat(",") { p.commas(parse_decoration)? } else { Vec::new() };
    Ok(SpirvType::Struct { name, members, decorations }.into())
}

fn parse_decoration(p: &mut Parser) -> Result<String> {
    let name = p.word("a decoration")?;
    if !p.eat("=") {
        return Ok(name.to_owned());
    }
    Ok(match p.attribute()? {
        Attr::Int { value, .. } => format!("{name}={value}"),
        value => format!("{name}={value}"),
    })
}

/// Without `!spirv.`.
impl Display for SpirvType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pointer { pointee, class } => write!(f, "ptr<{pointee}, {class}")?,
            Self::Array { length, element, stride } => {
                match length {
                    Some(length) => write!(f, "array<{length} x {element}")?,
                    None => write!(f, "rtarray<{element}")?,
                }
                stride.iter().try_for_each(|stride| write!(f, ", stride={stride}"))?;
            }
            Self::Struct { name, members, decorations } => {
                f.write_str("struct<")?;
                name.iter().try_for_each(|name| write!(f, "{name}, "))?;
                write!(f, "({})", List(members))?;
                decorations.iter().try_for_each(|decoration| write!(f, ", {decoration}"))?;
            }
            Self::CooperativeMatrix { shape: [rows, columns], element, scope, role } => {
                write!(f, "coopmatrix<{rows}x{columns}x{element}, {scope}, {role}")?;
            }
        }
        f.write_str(">")
    }
}

impl Display for SpirvMember {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let offset = self.offset.map(|offset| offset.to_string());
        match offset.is_none() && self.decorations.is_empty() {
            true => self.ty.fmt(f),
            false => write!(f, "{} [{}]", self.ty, List(offset.iter().chain(&self.decorations))),
        }
    }
}
