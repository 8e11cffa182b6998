//! What a run of trials stores, whether `agent` or `experiment` made it.

pub mod attempts;
pub mod episodes;
pub mod evidence;
pub mod loading;
pub mod own_agent;
pub mod thumbnail;
pub mod trial;
