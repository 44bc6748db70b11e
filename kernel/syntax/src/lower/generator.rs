//! Generators. All that the compilers see of one is `Suspend`; result objects, `return` and `throw` are plain code.

use oxc_ast::ast as js;

use super::{At, BindingId, Lowerer};
use crate::ast::*;

impl At {
    fn iterator_result(self, value: Expr, done: Expr) -> Expr {
        self.object(vec![("value".into(), value), ("done".into(), done)])
    }

    fn suspend(self, generator: BindingId, value: Expr) -> Expr {
        self.expr(ExprKind::Suspend { generator: generator.local(), value: value.into() })
    }

    fn finish(self, generator: BindingId) -> Expr {
        self.intrinsic(Intrinsic::FinishGenerator, [self.read(generator)])
    }

    /// What a generator returns when it is done.
    pub fn last_result(self, generator: BindingId, value: Expr) -> Expr {
        self.iterator_result(value, self.finish(generator))
    }
}

impl<'a> Lowerer<'a> {
    fn generator(&self) -> BindingId {
        self.function.generator.expect("`yield` outside a generator is an early error")
    }

    /// The call itself makes the generator and suspends at once. However `body` ends, the generator is then done.
    pub fn generator_body(&mut self, at: At, lower: impl FnOnce(&mut Self) -> Vec<Stmt>) -> Vec<Stmt> {
        let (generator, start) = (self.generator(), at.start());
        let create = start.intrinsic(Intrinsic::NewGenerator, [start.expr(ExprKind::ThisFunction)]);
        let mut body = vec![self.suspension(start.read(generator), start).into()];
        body.extend(lower(self));
        let exception = self.temporary(".exception");
        vec![
            start.assign(generator, create),
            at.on_throw(at.block(body), exception, at.end().finish(generator).into()),
        ]
    }

    /// Hands out `value`; then returns, throws or gives what was sent, as the resumer asks.
    fn suspension(&mut self, value: Expr, at: At) -> Expr {
        let generator = self.generator();
        let [sent, mode] = [".sent", ".mode"].map(|name| self.temporary(name));
        let throw = at.stmt(StmtKind::Throw { value: at.read(sent), is_rethrow: false });
        let abrupt =
            at.either(at.holds(mode, ResumeMode::Throw as u32), throw, self.return_value(at.read(sent), at));
        let body = vec![
            at.assign(sent, at.suspend(generator, value)),
            at.assign(mode, at.intrinsic(Intrinsic::ResumeMode, [at.read(generator)])),
            at.unless(at.holds(mode, ResumeMode::Next as u32), abrupt),
        ];
        at.after(body, at.read(sent))
    }

    pub fn yield_expression(&mut self, expression: &'a js::YieldExpression<'a>) -> Expr {
        let at = At::of(expression);
        let value =
            expression.argument.as_ref().map_or_else(|| at.undefined(), |value| self.expression(value));
        if expression.delegate {
            return self.delegation(value, at);
        }
        self.suspension(at.iterator_result(value, at.boolean(false)), at)
    }

    /// `yield*` passes each resumption on to an inner iterator, and that iterator's results back out.
    fn delegation(&mut self, iterable: Expr, at: At) -> Expr {
        let (generator, label) = (self.generator(), self.new_label());
        let [iterator, next, method, sent, mode, result] =
            [".iterator", ".next", ".method", ".sent", ".mode", ".result"].map(|name| self.temporary(name));
        let is_mode = |wanted: ResumeMode| at.holds(mode, wanted as u32);
        let if_missing = |name: &str, then: Stmt| {
            at.when(at.is(TypeTest::Nullish, at.write(method, at.get(at.read(iterator), name))), then)
        };
        let cannot_throw = at.block(vec![
            at.intrinsic(Intrinsic::CloseIterator, [at.read(iterator), at.boolean(false)]).into(),
            at.type_error("The iterator does not provide a 'throw' method").into(),
        ]);
        let cannot_return = self.return_value(at.read(sent), at);
        let abrupt = at.either(
            is_mode(ResumeMode::Throw),
            if_missing("throw", cannot_throw),
            if_missing("return", cannot_return),
        );
        let round = vec![
            at.either(is_mode(ResumeMode::Next), at.assign(method, at.read(next)), abrupt),
            at.assign(result, at.call(at.read(iterator), at.read(method), vec![at.read(sent)])),
            at.check_iterator_result(result),
            at.when(at.is_done(result), at.leave(label)),
            at.assign(sent, at.suspend(generator, at.read(result))),
            at.assign(mode, at.intrinsic(Intrinsic::ResumeMode, [at.read(generator)])),
        ];
        let body = vec![
            at.assign(iterator, iterable.at().intrinsic(Intrinsic::GetIterator, [iterable])),
            at.assign(next, at.get(at.read(iterator), "next")),
            at.assign(sent, at.undefined()),
            at.assign(mode, at.number(ResumeMode::Next as u32)),
            at.repeat(label, None, at.block(round), Vec::new()),
            at.assign(sent, at.get(at.read(result), "value")),
            at.when(is_mode(ResumeMode::Return), self.return_value(at.read(sent), at)),
        ];
        at.after(body, at.read(sent))
    }
}
