impl super::Builder<'_> {
    pub fn raw_buffer(&mut self, _: crate::Feature) -> Option<()> {
        None
    }
}
