//! Values, heap, shapes, inline caches, frames and the deoptimizer.
