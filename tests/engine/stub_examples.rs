//! The listings that the runtime's source and its pages open with are those of the code that really runs.
//!
//! A listing is a `text` block whose first line names the code: `stub LoadIC`, `baseline sum`. Its instructions are
//! indented, `name:` is a label, `;` begins a comment, and `…` skips any number of instructions.

use std::collections::HashMap;
use std::path::Path;

use runtime::Runtime;
use runtime::heap::Roots;
use runtime::objects::describe_value;
use runtime::stubs::ROOTS;
use x64::disassembly::{Instruction, Names, disassemble};

use crate::support::{Lab, manually, view};

const PLACES: [&str; 4] =
    ["kernel/runtime/src/stubs", "kernel/runtime/src/execution", "docs/baseline.md", "docs/execution.md"];
const FAMILIES: [&str; 6] = ["stub", "handler", "intrinsic", "runtime", "baseline", "optimized"];

/// Needs every stub that has a listing.
const PROGRAM: &str = r#"
    function double(n) { return n + n; }
    function sum(a, b) { return a + double(b); }
    function area(box) { return box.width * box.height; }
    function others(point, list, i) {
        list.push(i);
        return [this, point.name + point.name, i < 3, list[0]];
    }
    for (let i = 0; i < 3; i++) {
        sum(1, 2);
        area({width: 2, height: 3});
        others({name: "a"}, [1, 2, 3], i);
    }
"#;

struct Namer<'a> {
    rt: &'a Runtime,
    objects: HashMap<u64, String>,
}

impl Names for Namer<'_> {
    fn address(&self, _: usize, address: u64) -> Option<String> {
        self.objects.get(&address).cloned().or_else(|| Some(self.rt.stub_at(address)?.stub.to_string()))
    }

    fn slot(&self, _: usize, base: x64::Reg, displacement: i32) -> Option<String> {
        Roots::name_at(displacement).filter(|_| base == ROOTS)
    }
}

/// All the code there is, by name. Handlers of several kinds may share one.
fn all_code(rt: &mut Runtime) -> Vec<(String, Vec<Instruction>)> {
    let mut found = Vec::new();
    for code in rt.generated_stubs() {
        let namer = Namer { rt, objects: HashMap::new() };
        found.push((code.stub.to_string(), disassemble(rt.stub_bytes(code), code.start, &namer)));
    }
    for shared in rt.shared_functions() {
        for (tier, code) in [("baseline", shared.baseline()), ("optimized", shared.optimized())] {
            let Some(code) = code else { continue };
            let name =
                |object: runtime::heap::Value| (object.bits(), format!("<{}>", describe_value(object)));
            let namer = Namer { rt, objects: code.embedded_objects().map(name).collect() };
            found.push((
                format!("{tier} {}", shared.display_name()),
                disassemble(&code.bytes(), code.start, &namer),
            ));
        }
    }
    found
}

/// An instruction as a listing has it: with a root's name for its offset, and without the target of a jump.
fn spelling(instruction: &Instruction) -> String {
    let text = &instruction.text;
    match (&instruction.remark, text.split_once("[r13")) {
        (Some(root), Some((before, rest))) => {
            format!("{before}[r13+<{root}>{}", &rest[rest.find(']').unwrap()..])
        }
        _ if instruction.target.is_some() => text.split(' ').next().unwrap().into(),
        _ => text.clone(),
    }
}

/// Whether the lines are those of `code` from its start, and each jump to a label that is shown does go there.
fn describes(lines: &[&str], code: &[Instruction]) -> bool {
    let is_label = |line: &&str| line.ends_with(':');
    let is_same = |line: &str, instruction: &Instruction| {
        spelling(instruction)
            == if instruction.target.is_some() { line.split(' ').next().unwrap() } else { line }
    };
    let (mut next, mut labels, mut jumps) = (0, HashMap::new(), Vec::new());
    for (number, run) in lines.split(|&line| line == "…").enumerate() {
        let fits_at = |&start: &usize| {
            let mut rest = code[start..].iter();
            run.iter()
                .filter(|line| !is_label(line))
                .all(|line| rest.next().is_some_and(|it| is_same(line, it)))
        };
        let last_start = if number == 0 { 0 } else { code.len() };
        let Some(start) = (next..=last_start).find(fits_at) else { return false };
        next = start;
        for line in run {
            if let Some(label) = line.strip_suffix(':') {
                labels.insert(label, code[next].pc);
            } else {
                jumps.extend(code[next].target.zip(line.split(' ').nth(1)));
                next += 1;
            }
        }
    }
    jumps.iter().all(|(target, label)| labels.get(label).is_none_or(|pc| pc == target))
}

/// The `text` blocks of a page, or of the comment at the top of a source file.
fn blocks(path: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap().replace("//! ", "");
    text.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

fn prepare(lab: &mut Lab) {
    lab.run(PROGRAM);
    lab.optimize("sum");
}

#[test]
fn every_listing_is_of_real_code() {
    manually(|lab| {
        prepare(lab);
        let code = all_code(lab.0.runtime());
        let (mut checked, mut wrong) = (0, String::new());
        let files = PLACES
            .iter()
            .flat_map(|place| walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(place)));
        for file in files.map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            for block in blocks(file.path()) {
                let lines: Vec<&str> =
                    block.lines().map(|line| line.split(';').next().unwrap().trim()).collect();
                let words: Vec<&str> = lines[0].split(' ').collect();
                if words.len() != 2 || !FAMILIES.contains(&words[0]) {
                    continue;
                }
                checked += 1;
                let named =
                    code.iter().filter(|(name, _)| name == lines[0]).map(|(_, instructions)| instructions);
                if !named.clone().any(|instructions| describes(&lines[1..], instructions)) {
                    wrong += &format!("\n{} in {} is really:\n", lines[0], file.path().display());
                    named.flatten().for_each(|it| wrong += &format!("{:5}  {}\n", it.pc, spelling(it)));
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong}");
        assert!(checked >= 16, "only {checked} listings were found");
    });
}

#[test]
fn the_deoptimizer_builds_the_frames_of_its_example() {
    manually(|lab| {
        prepare(lab);
        assert_eq!(lab.run("sum(1, 2e9)"), "4000000001");
        let source =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("kernel/runtime/src/execution/deoptimizer.rs");
        let picture = blocks(&source).pop().unwrap();
        let mut rows = picture.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let deopt = view!(lab, Deopts { function: None, reason: None }).deopts.remove(0);
        assert_eq!((deopt.reason.as_str(), deopt.frames.len()), ("overflow", 2));
        for frame in &deopt.frames {
            let heading = format!("frame of {}", frame.function);
            assert!(rows.any(|row| row.starts_with(&heading)), "{heading}");
            for slot in &frame.slots {
                let row = format!("{} {} {}", slot.name, slot.value, slot.from);
                assert!(rows.clone().any(|it| it.ends_with(&row)), "{row}");
            }
        }
    });
}
