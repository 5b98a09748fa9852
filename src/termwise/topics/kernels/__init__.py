"""The topic model's compiled loops. Only these know of SIMD and its padding."""
