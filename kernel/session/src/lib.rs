//! Cells, commands, exercises and worker supervision.
