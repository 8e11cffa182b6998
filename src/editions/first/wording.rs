//! What edition 1's agent loop says.

use crate::editions::wording::*;

pub const WORDING: Wording = Wording {};
