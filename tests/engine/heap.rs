//! The collector frees what is dead, and a script that asks for too much is stopped without harm.

use std::time::Duration;

use engine::{Options, Tiering};

use crate::support::{Lab, manually, with_options, with_tiering};

fn with_heap_of(max_heap_mib: usize, test: impl FnOnce(&mut Lab) + Send + 'static) {
    with_options(Options { max_heap_mib, ..Options::default() }, test);
}

fn live_bytes(lab: &mut Lab) -> usize {
    lab.0.runtime().collect_garbage();
    lab.0.runtime().heap.live_bytes()
}

fn failure(lab: &mut Lab, cell: &str) -> String {
    lab.0.run_cell("cell", cell).expect_err(cell).to_string()
}

#[test]
fn garbage_of_many_times_the_heap_limit_is_no_trouble() {
    with_heap_of(4, |lab| {
        let cell = "let last;
            for (let i = 0; i < 500; i++) last = new ArrayBuffer(100_000);
            for (let i = 0; i < 500_000; i++) last = { i, pair: [i, i + 0.5] };
            last";
        assert_eq!(lab.run(cell), "{ i: 499999, pair: [ 499999, 499999.5 ] }");
        assert!(lab.0.runtime().heap.collections() > 10);
    });
}

#[test]
fn dead_functions_take_their_code_shapes_and_feedback_with_them() {
    with_tiering(Tiering::Off, |lab| {
        lab.run(
            "function make(i) { return Function(`function Shape() { this.field${i} = 1; } return new Shape().field${i}`); }
             function makeAll() { return Array.from({ length: 200 }, (_, i) => make(i)).filter(made => made()); }
             var kept = makeAll().length;",
        );
        let (before, functions) = (live_bytes(lab), lab.0.runtime().shared_functions().len());
        lab.run("kept = makeAll(); 0");
        let cost = live_bytes(lab) - before;
        assert!(lab.0.runtime().shared_functions().len() >= functions + 390);
        lab.run("kept = null");
        // The stack is scanned conservatively, so a stale word may keep a few alive.
        assert!(live_bytes(lab).saturating_sub(before) < cost / 4);
        assert!(lab.0.runtime().shared_functions().len() < functions + 50);
    });
}

#[test]
fn a_weak_map_keeps_a_value_only_while_its_key_lives() {
    manually(|lab| {
        lab.run("var weak = new WeakMap(), keys = Array.from({ length: 100 }, () => ({}));");
        let before = live_bytes(lab);
        lab.run("keys.forEach(key => weak.set(key, { key, bytes: new ArrayBuffer(10_000) }))");
        assert!(live_bytes(lab) > before + 900_000);
        lab.run("keys.length = 1");
        assert!(live_bytes(lab) < before + 200_000);
        assert_eq!(lab.run("weak.get(keys[0]).bytes.byteLength"), "10000");
    });
}

#[test]
fn exhausting_the_heap_stops_the_cell_and_the_next_one_runs() {
    with_heap_of(2, |lab| {
        for greedy in [
            "for (let list; ; ) list = { list };",
            "for (const list = []; ; ) list.push(0.5);",
            "for (let list = [1]; ; ) list = list.concat(list);",
            "for (let map = new Map(), i = 0; ; i++) map.set(i, i);",
            "new Array(4e9).fill(0);",
            "Array.from({ length: 1e9 });",
            "'x'.repeat(1e8);",
            "new Array(1e8).join();",
            "let tree = []; for (let i = 0; i < 40; i++) tree = [tree, tree]; JSON.stringify(tree, null, 9);",
        ] {
            let message = failure(lab, &format!("(() => {{ try {{ {greedy} }} catch {{}} }})()"));
            assert!(message.contains("out of memory"), "{greedy}: {message}");
            assert_eq!(lab.run("[1, 2].map(x => x * 2)"), "[ 2, 4 ]");
        }
    });
}

#[test]
fn endless_loops_inside_builtins_can_be_interrupted() {
    manually(|lab| {
        lab.run("var huge = { length: 2 ** 50 };");
        for endless in [
            "[].indexOf.call(huge, 1)",
            "[].join.call(huge, '')",
            "[].shift.call(huge)",
            "[].forEach.call(huge, Object)",
        ] {
            let interrupter = lab.0.interrupter();
            let timer = std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(100));
                interrupter.interrupt();
            });
            let message = failure(lab, endless);
            assert!(message.to_lowercase().contains("interrupt"), "{endless}: {message}");
            timer.join().unwrap();
        }
    });
}

#[test]
fn deeply_nested_data_overflows_the_stack_catchably() {
    manually(|lab| {
        lab.run("var nested = []; for (let i = 0; i < 100_000; i++) nested = [nested]; 0");
        for deep in
            ["JSON.stringify(nested)", "JSON.parse('['.repeat(1e6))", "nested.flat(Infinity)", "`${nested}`"]
        {
            assert_eq!(
                lab.run(&format!("try {{ {deep} }} catch (error) {{ error.name }}")),
                "'RangeError'",
                "{deep}"
            );
        }
        assert_eq!(lab.run("nested"), "[ [ [ [Array] ] ] ]");
    });
}

#[test]
fn a_huge_array_stays_flat_when_it_is_shortened() {
    manually(|lab| {
        lab.run("var huge = new Array(2 ** 25); huge.push(1, 2); huge.length -= 1");
        let rt = lab.0.runtime();
        let name = rt.name("huge");
        let huge = rt.peek_global(name).unwrap().as_object().unwrap();
        assert_eq!((huge.array_length(), huge.elements_kind().name()), ((1 << 25) + 1, "holey Smi"));
    });
}

#[test]
fn listing_more_keys_than_fit_stops_the_cell() {
    with_heap_of(16, |lab| {
        for cell in ["for (const key in new Uint8Array(4e6)) break;", "({ ...'x'.repeat(4e6) })"] {
            assert!(failure(lab, cell).contains("out of memory"), "{cell}");
        }
    });
}

#[test]
fn the_engines_own_objects_have_names_for_views() {
    manually(|lab| {
        lab.run("var sparse = []; sparse[1e6] = 1; var given = (function () { return arguments; })()");
        let rt = lab.0.runtime();
        let [sparse, given] = ["sparse", "given"].map(|text| {
            let name = rt.name(text);
            rt.peek_global(name).unwrap().as_object().unwrap()
        });
        let elements = sparse.word_at(runtime::objects::layout::OBJECT_ELEMENTS.offset()).unwrap();
        assert_eq!(runtime::objects::describe_value(elements), "sparse table of 1");
        assert_eq!(runtime::objects::describe_shape(given.shape().tree_root()), "Arguments");
    });
}

#[test]
fn an_objects_memory_is_out_of_reach_beyond_its_own_words() {
    use runtime::objects::layout;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    manually(|lab| {
        lab.run("var list = [1, 2], bytes = new Uint8Array(new ArrayBuffer(8), 2, 3), date = new Date(7)");
        let rt = lab.0.runtime();
        let [list, bytes, date] = ["list", "bytes", "date"].map(|text| {
            let name = rt.name(text);
            rt.peek_global(name).unwrap().as_object().unwrap()
        });
        assert_eq!(list.word_at(layout::ARRAY_LENGTH.offset()), Some(2.into()));
        for offset in [-layout::WORD, layout::ARRAY_LENGTH.offset() + 1, layout::ARRAY_SIZE as i32] {
            assert_eq!(list.word_at(offset), None, "{offset}");
        }
        assert_eq!(bytes.word_at(layout::TYPED_ARRAY_DATA.offset()), None);
        assert_eq!((bytes.typed_bytes().len(), list.typed_bytes().len()), (3, 0));
        assert!(catch_unwind(AssertUnwindSafe(|| list.buffer_bytes().len())).is_err());
        assert!(list.tagged_elements(0..list.capacity() + 1).is_none());

        assert_eq!(date.internal(0), 7.into());
        for (object, slot) in [(date, 1), (list, 0), (bytes, 0)] {
            let store = AssertUnwindSafe(|| object.set_internal(slot, 1000.into()));
            assert!(catch_unwind(store).is_err(), "slot {slot} of {:?}", object.value());
        }
        assert_eq!(lab.run("list.length * 10 + bytes.length"), "23");
    });
}
