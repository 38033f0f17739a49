//! Programs that have been lowered to the `spirv` dialect.
