//! PTX's rules in lane code, for the two front ends that state them: PTX itself and `nvvm`.
