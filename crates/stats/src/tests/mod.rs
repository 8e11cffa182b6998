mod enumeration;
mod references;
mod simulated_readers;
mod support;
mod thresholds;
