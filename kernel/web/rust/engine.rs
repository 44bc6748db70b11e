//! An instance as a worker.

use std::cell::RefCell;
use std::rc::Rc;

use engine::{Interrupter, Options};
use messages::{Notice, Question, Reply, Request};
use worker::{Link, Worker};

use crate::boundary::{export, host, report_panics};

export! {
    engine_start = start;
    engine_serve = serve;
    engine_interrupt = interrupt;
    engine_end = end;
}

/// An instance that holds more than this is left to the browser's collector.
const MAX_SPARE_BYTES: usize = 48 << 20;

thread_local! {
    static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) };
    /// Apart from the worker, since it is used in the middle of a request.
    static INTERRUPTER: RefCell<Option<Interrupter>> = const { RefCell::new(None) };
}

struct ThroughHost;

impl Link for ThroughHost {
    fn notify(&self, notice: Notice) {
        host("notify", &notice)
    }

    fn ask(&self, question: Question) -> Result<String, String> {
        host("ask", &question)
    }
}

/// Gives a message for the user, if it fails.
fn start((): ()) -> Option<String> {
    report_panics();
    let Ok(worker) = Worker::new(Options::default(), Rc::new(ThroughHost)) else {
        return Some(
            "the browser refused the engine its memory. Shut down other notebooks, and try again.".into(),
        );
    };
    INTERRUPTER.set(Some(worker.interrupter()));
    WORKER.set(Some(worker));
    None
}

fn serve(request: Request) -> Reply {
    WORKER.with_borrow_mut(|worker| {
        let worker = worker.as_mut().expect("the engine has started");
        // An interrupt that came too late for its own request must not hit this one.
        worker.interrupter().clear();
        worker.serve(request)
    })
}

fn interrupt((): ()) {
    INTERRUPTER.with_borrow(|interrupter| interrupter.as_ref().map(Interrupter::interrupt));
}

/// Drops the engine, and says whether the instance is worth keeping for the next.
fn end((): ()) -> bool {
    INTERRUPTER.take();
    WORKER.take();
    engine::memory_kept() <= MAX_SPARE_BYTES
}
