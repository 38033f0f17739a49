//! The functions of C's `math.h` and their relatives in the vendors' libraries, in lane code.
