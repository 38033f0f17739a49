impl super::Builder<'_> {
    pub fn matrices(&mut self) -> Option<()> {
        None
    }
}
