//! Findings, baselines and the files that CI shows.

mod ci_files;
