impl super::Builder<'_> {
    pub fn vector(&mut self, _: crate::Feature) -> Option<()> {
        None
    }
}
