//! Seeded random programs.
