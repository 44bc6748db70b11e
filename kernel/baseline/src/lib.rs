//! The core AST to x86-64 with inline caches.
