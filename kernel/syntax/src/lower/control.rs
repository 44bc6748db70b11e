//! `break`, `continue` and `return`, and the cleanups that they pass on their way.
//!
//! A jump out of a `finally`'s `try`, or out of an iteration that must be closed, stores a token and goes to the
//! cleanup instead. After the cleanup, the token picks the jump to make again, from further out.

use oxc_ast::ast as js;

use super::pattern::Pattern;
use super::{At, BindingId, BindingKind, Lowerer};
use crate::ast::*;

/// A statement that encloses the one being lowered.
pub enum Enclosing<'a> {
    Target(Target<'a>),
    Cleanup(Cleanup),
}

pub struct Target<'a> {
    label: Label,
    kind: TargetKind,
    names: Vec<&'a str>,
    has_break: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TargetKind {
    Loop,
    Switch,
    Labelled,
}

pub struct Cleanup {
    /// Breaking to this leads to the cleanup.
    pub label: Label,
    token: BindingId,
    /// The value being returned.
    value: BindingId,
    jumps: Vec<Jump>,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break(Label),
    Continue(Label),
    Return,
    Throw,
}

/// The token for falling off the end. The others count the cleanup's jumps from 1.
const NO_JUMP: u32 = 0;

impl Cleanup {
    pub fn has_jumps(&self) -> bool {
        !self.jumps.is_empty()
    }

    /// Goes before the guarded code.
    pub fn reset(&self, at: At) -> Option<Stmt> {
        self.has_jumps().then(|| at.assign(self.token, at.number(NO_JUMP)))
    }

    fn remember(&mut self, jump: Jump, at: At) -> Stmt {
        let index = self.jumps.iter().position(|&known| known == jump).unwrap_or_else(|| {
            self.jumps.push(jump);
            self.jumps.len() - 1
        });
        at.assign(self.token, at.number(index as u32 + 1))
    }
}

impl<'a> Lowerer<'a> {
    pub fn new_label(&mut self) -> Label {
        self.function.labels += 1;
        Label(self.function.labels - 1)
    }

    /// Lowers the inside of a statement that can be jumped out of. Also tells whether anything breaks to it.
    pub fn inside_target<T>(
        &mut self,
        label: Label,
        kind: TargetKind,
        names: Vec<&'a str>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, bool) {
        let loops = u32::from(kind == TargetKind::Loop);
        self.function.enclosing.push(Enclosing::Target(Target { label, kind, names, has_break: false }));
        self.function.loop_depth += loops;
        let inside = lower(self);
        self.function.loop_depth -= loops;
        let Some(Enclosing::Target(target)) = self.function.enclosing.pop() else {
            unreachable!("pushed above")
        };
        (inside, target.has_break)
    }

    /// Lowers code whose jumps must break to `label`, where a cleanup will stand.
    pub fn inside_cleanup<T>(&mut self, label: Label, lower: impl FnOnce(&mut Self) -> T) -> (T, Cleanup) {
        let (token, value) = (self.temporary(".token"), self.temporary(".pending"));
        self.function.enclosing.push(Enclosing::Cleanup(Cleanup { label, token, value, jumps: Vec::new() }));
        let inside = lower(self);
        let Some(Enclosing::Cleanup(cleanup)) = self.function.enclosing.pop() else {
            unreachable!("pushed above")
        };
        (inside, cleanup)
    }

    /// Goes after the cleanup: makes the jump that the token stands for.
    pub fn resume_jumps(&mut self, cleanup: Cleanup, at: At, out: &mut Vec<Stmt>) {
        for (token, &jump) in (1..).zip(&cleanup.jumps) {
            let resumed = match jump {
                Jump::Throw => at.rethrow(cleanup.value),
                Jump::Return => self.return_value(at.read(cleanup.value), at),
                Jump::Break(label) | Jump::Continue(label) => self.jump(jump, label, at),
            };
            out.push(at.when(at.holds(cleanup.token, token), resumed));
        }
    }

    fn jump(&mut self, jump: Jump, label: Label, at: At) -> Stmt {
        for enclosing in self.function.enclosing.iter_mut().rev() {
            match enclosing {
                Enclosing::Cleanup(cleanup) => {
                    return at.block(vec![cleanup.remember(jump, at), at.leave(cleanup.label)]);
                }
                Enclosing::Target(target) if target.label == label => {
                    target.has_break |= jump == Jump::Break(label);
                    break;
                }
                Enclosing::Target(_) => {}
            }
        }
        if jump == Jump::Break(label) { at.leave(label) } else { at.stmt(StmtKind::Continue(label)) }
    }

    pub fn break_or_continue(&mut self, is_break: bool, name: Option<&js::LabelIdentifier>, at: At) -> Stmt {
        let matches = |target: &Target| match name {
            Some(name) => target.names.contains(&name.name.as_str()),
            None => target.kind == TargetKind::Loop || is_break && target.kind == TargetKind::Switch,
        };
        let label = self.function.enclosing.iter().rev().find_map(|enclosing| match enclosing {
            Enclosing::Target(target) if matches(target) => Some(target.label),
            _ => None,
        });
        let label = label.expect("a jump without a target is an early error");
        self.jump(if is_break { Jump::Break(label) } else { Jump::Continue(label) }, label, at)
    }

    pub fn return_value(&mut self, value: Expr, at: At) -> Stmt {
        for enclosing in self.function.enclosing.iter_mut().rev() {
            if let Enclosing::Cleanup(cleanup) = enclosing {
                let keep = at.assign(cleanup.value, value);
                return at.block(vec![keep, cleanup.remember(Jump::Return, at), at.leave(cleanup.label)]);
            }
        }
        self.leave_function(value, at)
    }

    pub fn try_statement(&mut self, statement: &'a js::TryStatement<'a>, out: &mut Vec<Stmt>) {
        let Some(finalizer) = &statement.finalizer else { return out.push(self.try_catch(statement)) };
        let at = At::of(&**finalizer);
        let label = self.new_label();
        let (body, mut cleanup) = self.inside_cleanup(label, |this| this.try_catch(statement));
        let is_jumped_out_of = cleanup.has_jumps();
        let guarded = At::of(statement).try_catch(body, cleanup.value, cleanup.remember(Jump::Throw, at));
        out.extend(cleanup.reset(at));
        out.push(if is_jumped_out_of { At::of(statement).labelled(label, vec![guarded]) } else { guarded });
        self.finalizer(finalizer, out);
        self.resume_jumps(cleanup, at.end(), out);
    }

    fn try_catch(&mut self, statement: &'a js::TryStatement<'a>) -> Stmt {
        let body = self.block(&statement.block.body, At::of(&*statement.block));
        let Some(clause) = &statement.handler else { return body };
        let at = At::of(&**clause);
        let exception = self.temporary(".exception");
        self.enter_scope();
        let mut handler = Vec::from_iter(self.reset_completion(at));
        if let Some(parameter) = &clause.param {
            for name in parameter.pattern.get_binding_identifiers() {
                let id = self.declare(name.name.as_str(), BindingKind::Let);
                self.binding(id).is_parameter = parameter.pattern.is_binding_identifier();
            }
            let pattern = Pattern::of_binding(&parameter.pattern, true);
            handler.push(self.bind(&pattern, At::of(parameter).read(exception)));
        }
        handler.push(self.block(&clause.body.body, at));
        let handler = at.block(self.exit_scope(handler, at));
        At::of(statement).try_catch(body, exception, handler)
    }
}
