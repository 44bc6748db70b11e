//! The core AST, which both compilers walk. It is immutable once built.
//!
//! Classes, destructuring, `for-of`, `finally`, compound assignment and the rest of the language are
//! rewritten into these few kinds, with temporaries and [`Intrinsic`]s. Scopes are gone too: a context
//! is an ordinary value in a local, so neither compiler has a "current context" to keep track of.

mod coroutine;
mod describe;
mod expression;
mod function;
mod ids;
mod intrinsic;
mod module;
mod natives;
mod operator;
mod statement;
mod text;
mod walk;

pub use coroutine::*;
pub use expression::*;
pub use function::*;
pub use ids::*;
pub use intrinsic::*;
pub use module::*;
pub use natives::*;
pub use operator::*;
pub use statement::*;
pub use text::*;
pub use walk::*;
