//! Renders findings for people. Nothing here computes a figure.

pub mod hotspot_log;
pub mod text;
