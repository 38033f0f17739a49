//! The types of values, and how a statement chooses one.

use std::fmt;

use super::Builder;
use crate::Feature;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    Index,
    F16,
    Bf16,
    F32,
    F64,
}

/// A scalar, or a vector of one or two dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub scalar: Scalar,
    rank: usize,
    sizes: [u32; 2],
}

pub const BOOL: Ty = Ty::int(1);
pub const I32: Ty = Ty::int(32);
pub const INDEX: Ty = Ty::of(Scalar::Index);

/// Each scalar type that needs a feature.
const OPTIONAL: &[(Feature, Scalar)] = &[
    (Feature::I8, Scalar::Int(8)),
    (Feature::I16, Scalar::Int(16)),
    (Feature::I64, Scalar::Int(64)),
    (Feature::OddIntegers, Scalar::Int(7)),
    (Feature::OddIntegers, Scalar::Int(24)),
    (Feature::WideIndex, Scalar::Index),
    (Feature::F32, Scalar::F32),
    (Feature::F16, Scalar::F16),
    (Feature::Bf16, Scalar::Bf16),
    (Feature::F64, Scalar::F64),
];

impl Ty {
    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, rank: 0, sizes: [1; 2] }
    }

    pub const fn int(width: u32) -> Self {
        Self::of(Scalar::Int(width))
    }

    pub fn shape(&self) -> &[u32] {
        &self.sizes[..self.rank]
    }

    pub fn shaped(self, shape: &[u32]) -> Self {
        let mut sizes = [1; 2];
        sizes[..shape.len()].copy_from_slice(shape);
        Self { rank: shape.len(), sizes, ..self }
    }

    /// This shape with the elements of `other`.
    pub fn holding(self, other: Self) -> Self {
        Self { scalar: other.scalar, ..self }
    }

    pub fn element(self) -> Self {
        Self::of(self.scalar)
    }

    pub fn count(self) -> u32 {
        self.sizes.iter().product()
    }

    pub fn width(self) -> u32 {
        match self.scalar {
            Scalar::Int(width) => width,
            Scalar::F16 | Scalar::Bf16 => 16,
            Scalar::F32 => 32,
            Scalar::Index | Scalar::F64 => 64,
        }
    }

    pub fn is_vector(self) -> bool {
        self.rank > 0
    }

    pub fn is_float(self) -> bool {
        !self.is_integral()
    }

    /// An integer or `index`.
    pub fn is_integral(self) -> bool {
        matches!(self.scalar, Scalar::Int(_) | Scalar::Index)
    }

    pub fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    /// Whether its elements are whole bytes that every target lays out alike.
    pub fn is_storable(self) -> bool {
        self.scalar != Scalar::Index && matches!(self.width(), 8 | 16 | 32 | 64)
    }

    pub fn is_storable_int(self) -> bool {
        self.is_storable() && self.is_int()
    }

    /// The features that a value of this type shows. Every program has small values of `index`.
    pub fn features(self) -> impl Iterator<Item = Feature> {
        let optional = OPTIONAL.iter().find(|it| it.1 == self.scalar && it.1 != Scalar::Index);
        let shape = [
            (self.is_vector(), Feature::Vectors),
            (self.rank == 2, Feature::MatrixVectors),
            (self.shape().iter().any(|&size| size % 2 == 1), Feature::OddVectors),
            (self.shape().iter().any(|&size| size > 5), Feature::LongVectors),
        ];
        optional
            .map(|it| it.0)
            .into_iter()
            .chain(shape.into_iter().filter(|it| it.0).map(|it| it.1))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.shape(), self.scalar) {
            ([rows, columns], _) => write!(f, "vector<{rows}x{columns}x{}>", self.element()),
            ([length], _) => write!(f, "vector<{length}x{}>", self.element()),
            (_, Scalar::Int(width)) => write!(f, "i{width}"),
            (_, Scalar::Index) => f.write_str("index"),
            (_, Scalar::F16) => f.write_str("f16"),
            (_, Scalar::Bf16) => f.write_str("bf16"),
            (_, Scalar::F32) => f.write_str("f32"),
            (_, Scalar::F64) => f.write_str("f64"),
        }
    }
}

impl Builder<'_> {
    pub fn allows_type(&self, ty: Ty) -> bool {
        ty.features().all(|feature| self.allows(feature))
    }

    /// An allowed scalar type other than `i1`; often that of a value which waits for a use.
    pub fn scalar_type(&mut self, suits: impl Fn(Ty) -> bool) -> Option<Ty> {
        let optional = OPTIONAL.iter().filter(|it| self.allows(it.0) && suits(Ty::of(it.1)));
        let mut types: Vec<_> = optional.map(|it| (Some(it.0), Ty::of(it.1))).collect();
        if suits(I32) && !types.iter().any(|it| it.0 == self.focus) {
            types.insert(0, (None, I32));
        }
        let waiting = self.waiting_type(|ty| types.iter().any(|it| it.1 == ty));
        let ty = match waiting {
            Some(ty) if self.choose.coin() => ty,
            _ => self.choose.among(types)?.1,
        };
        if ty == INDEX {
            self.present.insert(Feature::WideIndex);
        }
        Some(ty)
    }

    /// Like [`Self::scalar_type`], where `i32` suits.
    pub fn scalar_or_i32(&mut self, suits: impl Fn(Ty) -> bool) -> Ty {
        self.scalar_type(suits).unwrap_or(I32)
    }

    /// A scalar type or, for an elementwise op, perhaps a vector of it.
    pub fn value_type(&mut self, suits: impl Fn(Ty) -> bool) -> Option<Ty> {
        if self.wants(Feature::Vectors)
            && let Some(vector) = self.vector_type(None, &suits)
        {
            return Some(vector);
        }
        self.scalar_type(suits)
    }

    pub fn any_type(&mut self) -> Ty {
        self.value_type(|_| true).unwrap_or(I32)
    }

    /// A vector of `rank` dimensions, or of any.
    pub fn vector_type(&mut self, rank: Option<usize>, suits: impl Fn(Ty) -> bool) -> Option<Ty> {
        let suits = |ty: Ty| ty.is_storable() && suits(ty.element());
        let has_rank = |ty: Ty| ty.is_vector() && rank.is_none_or(|rank| ty.rank == rank);
        if let Some(ty) = self.waiting_type(|ty| has_rank(ty) && suits(ty))
            && self.choose.coin()
        {
            return Some(ty);
        }
        let element = self.scalar_type(suits)?;
        let rank = rank.unwrap_or_else(|| 1 + usize::from(self.wants(Feature::MatrixVectors)));
        let shape = [self.vector_length().min(4), self.vector_length()];
        Some(element.shaped(&shape[2 - rank..]))
    }

    pub fn vector_length(&mut self) -> u32 {
        if self.wants(Feature::OddVectors) {
            self.choose.pick(&[3, 3, 1, 5])
        } else if self.wants(Feature::LongVectors) {
            8
        } else {
            self.choose.pick(&[2, 4])
        }
    }
}
