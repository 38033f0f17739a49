impl super::Builder<'_> {
    pub fn affine(&mut self, _: crate::Feature) -> Option<()> {
        None
    }
}
