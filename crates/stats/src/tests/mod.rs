mod enumeration;
mod exact;
mod large_samples;
mod references;
mod simulated_readers;
mod support;
mod thresholds;
