use super::*;

const SLOW: Duration = Duration::from_secs(9);

fn cell(code: &str) -> Request {
    Request::Evaluate { name: String::new(), code: code.into(), stop_at: None, files: Vec::new() }
}

/// A run that began the statements at these offsets at once.
fn run(ending: Ending, statements: &[u32]) -> Run {
    let mut progress = Progress::default();
    statements.iter().for_each(|&offset| progress.reach(offset, Duration::ZERO));
    Run { ending, took: Duration::ZERO, progress }
}

fn stops(journal: &Journal) -> Vec<Option<u32>> {
    let stop = |entry: &Entry| match entry.request {
        Request::Evaluate { stop_at, .. } => stop_at,
        _ => unreachable!(),
    };
    journal.cells().map(stop).collect()
}

#[test]
fn a_full_journal_gives_up_calls_before_definitions() {
    let mut journal = Journal::default();
    let calls = std::iter::repeat_n("for (let i = 0; i < 9; i++) f(i)", MAX_ENTRIES + 20);
    for (index, code) in ["function f() {}", "x = 1"].into_iter().chain(calls).enumerate() {
        journal.record(&format!("In[{index}]"), cell(code), run(Ending::Finished, &[0]));
    }
    let labels: Vec<&str> = journal.cells().map(|entry| entry.label.as_str()).collect();
    assert_eq!((labels.len(), &labels[..3]), (MAX_ENTRIES, &["In[0]", "In[1]", "In[24]"][..]));
    assert!(journal.omissions().unwrap().ends_with("In[23] (too long ago), and 12 before those."));
}

#[test]
fn an_entry_that_cannot_fit_costs_no_other() {
    let mut journal = Journal::default();
    for (label, code) in [("small", "var x".into()), ("huge", format!("//{}", "x".repeat(MAX_BYTES)))] {
        journal.record(label, cell(&code), run(Ending::Finished, &[0]));
    }
    assert_eq!(journal.cells().count(), 1);
    assert_eq!(journal.omissions().unwrap(), "Left out: huge (too large).");
}

#[test]
fn a_stopped_cell_keeps_what_it_had_done() {
    let mut journal = Journal::default();
    journal.record("A", cell("spin()"), run(Ending::Interrupted, &[0]));
    journal.record("B", cell("spin()\nfunction f() {}"), run(Ending::Crashed, &[0]));
    journal.record("C", cell("\né = 1; spin()"), run(Ending::FilledHeap, &[1, 9]));
    let bench = Request::View(report::Request::Bench { expression: "spin()".into() });
    journal.record("%bench spin()", bench, run(Ending::Interrupted, &[]));
    journal.record("%pipeline", Request::View(report::Request::Pipeline), run(Ending::Killed, &[]));

    assert_eq!(stops(&journal), [Some(0), Some(9)]);
    let cells = "Left out: A (interrupted), B from line 1 (fatal), C from line 2, column 8 (filled the heap)";
    assert_eq!(journal.omitted_cells().unwrap(), format!("{cells}."));
    assert_eq!(journal.omissions().unwrap(), format!("{cells}, %bench spin() (interrupted)."));
}

#[test]
fn what_fails_only_in_a_replay_is_listed_once() {
    let mut journal = Journal::default();
    journal.record("A", cell("a;\nb;\nc"), run(Ending::Finished, &[0, 3, 6]));
    journal.record("B", cell("a;\nb;\nc"), run(Ending::Failed, &[0, 3]));
    for _ in 0..2 {
        let mut replay = Replay::new(&mut journal);
        while replay.request().is_some() {
            assert_eq!(replay.ran(run(Ending::Failed, &[0, 3]), false), Next::GoOn);
        }
    }
    assert_eq!(stops(&journal), [Some(4), Some(4)]);
    assert_eq!(journal.omissions().unwrap(), "Left out: A from line 2 (failed when it was run again).");
}

#[test]
fn an_interrupted_replay_keeps_the_quick_start_of_a_slow_cell() {
    let mut journal = Journal::default();
    let mut slow = Run { took: SLOW, ..run(Ending::Finished, &[0, 7]) };
    slow.progress.reach(14, SLOW);
    journal.record("A", cell("a = 1;\nslow()\nb = 2"), slow);
    journal.record("B", cell("slow()"), Run { took: SLOW, ..run(Ending::Finished, &[0]) });

    let mut replay = Replay::new(&mut journal);
    assert_eq!(replay.ran(run(Ending::Interrupted, &[0, 7]), true), Next::StartOver);
    assert!(replay.request().is_some());
    assert_eq!(replay.ran(run(Ending::Finished, &[0]), false), Next::GoOn);
    assert!(replay.request().is_none());
    assert_eq!(stops(&journal), [Some(7)]);
}

#[test]
fn a_replay_that_keeps_crashing_gives_up_more_of_the_cell_each_time() {
    let mut journal = Journal::default();
    journal.record("A", cell("a;\nb;\nc"), run(Ending::Finished, &[0, 3, 6]));
    let mut replay = Replay::new(&mut journal);
    for statements in [&[0, 3, 6][..], &[0, 3], &[0]] {
        assert!(replay.request().is_some());
        assert_eq!(replay.ran(run(Ending::Crashed, statements), false), Next::StartOver);
    }
    assert!(replay.request().is_none());
}
