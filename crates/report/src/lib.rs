//! Renders findings for people. Nothing here computes a figure.

pub mod text;
