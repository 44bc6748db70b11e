//! Generators, plain and async. Result objects, `return` and `throw` are all plain code around a `Suspend`.

use oxc_ast::ast as js;

use super::{At, BindingId, Lowerer};
use crate::ast::*;

impl At {
    fn iterator_result(self, value: Expr, done: Expr) -> Expr {
        self.object(vec![("value".into(), value), ("done".into(), done)])
    }
}

impl<'a> Lowerer<'a> {
    pub fn is_async_generator(&self) -> bool {
        self.function.coroutine == Some(Coroutine::AsyncGenerator)
    }

    fn finish_frame(&mut self, at: At) -> Expr {
        at.intrinsic(Intrinsic::FinishFrame, [at.read(self.saved_frame())])
    }

    /// What a plain generator returns when it is done.
    pub fn last_result(&mut self, value: Expr, at: At) -> Expr {
        at.iterator_result(value, self.finish_frame(at))
    }

    pub fn finish_async_generator(&mut self, value: Expr, has_thrown: bool, at: At) -> Expr {
        at.intrinsic(Intrinsic::FinishAsyncGenerator, [at.read(self.outlet()), value, at.boolean(has_thrown)])
    }

    /// The call itself makes the generator and suspends at once. However `body` ends, the generator is then done.
    pub fn generator_body(&mut self, at: At, lower: impl FnOnce(&mut Self) -> Vec<Stmt>) -> Vec<Stmt> {
        let (start, end, exception) = (at.start(), at.end(), self.temporary(".failure"));
        let create = start.intrinsic(Intrinsic::NewGenerator, [start.read(self.saved_frame())]);
        if self.is_async_generator() {
            // Its body is begun only by `next`.
            let generator = start.write(self.outlet(), create);
            let mut body = vec![self.suspend(generator, start)];
            body.extend(lower(self));
            let failure = self.finish_async_generator(end.read(exception), true, end);
            return vec![at.try_catch(at.block(body), exception, end.stmt(StmtKind::Return(failure)))];
        }
        let [mode, sent] = [FrameSlot::State, FrameSlot::Sent].map(|slot| self.frame_slot(slot));
        let mut body = vec![self.suspend(create, start), self.obey(mode, sent, start)];
        body.extend(lower(self));
        vec![at.on_throw(at.block(body), exception, self.finish_frame(end).into())]
    }

    /// Returns or throws what was sent, if the resumer has asked for that.
    fn obey(&mut self, mode: BindingId, sent: BindingId, at: At) -> Stmt {
        let throw = at.stmt(StmtKind::Throw { value: at.read(sent), is_rethrow: false });
        let abrupt =
            at.either(at.is_mode(mode, ResumeMode::Throw), throw, self.return_value(at.read(sent), at));
        at.unless(at.is_mode(mode, ResumeMode::Next), abrupt)
    }

    /// Gives the resumer what it asked for: a result object, or from an async generator the value for one. Then
    /// `mode` and `sent` say how to go on.
    fn hand_out(&mut self, value: Expr, mode: BindingId, sent: BindingId, at: At) -> Vec<Stmt> {
        let [state, saved] = [FrameSlot::State, FrameSlot::Sent].map(|slot| self.frame_slot(slot));
        let take = [at.assign(mode, at.read(state)), at.assign(sent, at.read(saved))];
        if !self.is_async_generator() {
            return std::iter::once(self.suspend(value, at)).chain(take).collect();
        }
        let is_asked_again = at.intrinsic(Intrinsic::AsyncYield, [at.read(self.outlet()), value]);
        let mut body = vec![at.unless(is_asked_again, self.suspend(at.undefined(), at))];
        body.extend(take);
        // The argument of `return` is awaited, and if it is rejected that is thrown instead.
        let settle = at.assign(sent, self.awaited(at.read(sent), at));
        let settle = at.try_catch(settle, sent, at.assign(mode, at.number(ResumeMode::Throw as u32)));
        body.push(at.when(at.is_mode(mode, ResumeMode::Return), settle));
        body
    }

    pub fn yield_expression(&mut self, expression: &'a js::YieldExpression<'a>) -> Expr {
        let at = At::of(expression);
        let value =
            expression.argument.as_ref().map_or_else(|| at.undefined(), |value| self.expression(value));
        if expression.delegate {
            return self.delegation(value, at);
        }
        let value = match self.is_async_generator() {
            true => self.awaited(value, at),
            false => at.iterator_result(value, at.boolean(false)),
        };
        let [mode, sent] = [".mode", ".received"].map(|name| self.temporary(name));
        let mut body = self.hand_out(value, mode, sent, at);
        body.push(self.obey(mode, sent, at));
        at.after(body, at.read(sent))
    }

    pub fn awaited_in_async_generator(&mut self, value: Expr, at: At) -> Expr {
        if self.is_async_generator() { self.awaited(value, at) } else { value }
    }

    /// `yield*` passes each resumption on to an inner iterator, and that iterator's results back out.
    fn delegation(&mut self, iterable: Expr, at: At) -> Expr {
        let (is_async, label) = (self.is_async_generator(), self.new_label());
        let [iterator, next, method, sent, mode, result] =
            [".iterator", ".next", ".method", ".received", ".mode", ".result"]
                .map(|name| self.temporary(name));
        let is_mode = |wanted: ResumeMode| at.is_mode(mode, wanted);
        let if_missing = |name: &str, then: Stmt| {
            at.when(at.is(TypeTest::Nullish, at.write(method, at.get(at.read(iterator), name))), then)
        };

        let close = match is_async {
            true => self.close_async_iterator(iterator, false, at),
            false => at.intrinsic(Intrinsic::CloseIterator, [at.read(iterator), at.boolean(false)]).into(),
        };
        let cannot_throw =
            at.block(vec![close, at.type_error("The iterator does not provide a 'throw' method").into()]);
        let returned = self.awaited_in_async_generator(at.read(sent), at);
        let cannot_return = self.return_value(returned, at);
        let abrupt = at.either(
            is_mode(ResumeMode::Throw),
            if_missing("throw", cannot_throw),
            if_missing("return", cannot_return),
        );
        let request = at.call(at.read(iterator), at.read(method), vec![at.read(sent)]);
        let mut round = vec![
            at.either(is_mode(ResumeMode::Next), at.assign(method, at.read(next)), abrupt),
            at.assign(result, self.awaited_in_async_generator(request, at)),
            at.check_iterator_result(result),
            at.when(at.is_done(result), at.leave(label)),
        ];
        let passed_on = if is_async { at.get(at.read(result), "value") } else { at.read(result) };
        round.extend(self.hand_out(passed_on, mode, sent, at));

        let open = if is_async { Intrinsic::GetAsyncIterator } else { Intrinsic::GetIterator };
        let body = vec![
            at.assign(iterator, iterable.at().intrinsic(open, [iterable])),
            at.assign(next, at.get(at.read(iterator), "next")),
            at.assign(sent, at.undefined()),
            at.assign(mode, at.undefined()),
            at.repeat(label, None, at.block(round), Vec::new()),
            at.assign(sent, at.get(at.read(result), "value")),
            at.when(is_mode(ResumeMode::Return), self.return_value(at.read(sent), at)),
        ];
        at.after(body, at.read(sent))
    }
}
