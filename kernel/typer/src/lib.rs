//! The typing pass.
