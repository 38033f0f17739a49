//! Programs that have been lowered to the `rocdl` dialect.
