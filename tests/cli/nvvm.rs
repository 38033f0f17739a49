//! Programs that have been lowered to the `nvvm` dialect.
