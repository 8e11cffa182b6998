//! The kernels against their definitions in 64 bits, and a whole model with random weights.

mod definitions;
mod tiny;
mod whole;
