//! Renders findings for people. Nothing here computes a figure.

pub mod ci;
pub mod hotspot_log;
pub mod html;
pub mod text;
