//! Runs the worked examples at the top of `scan.rs` and `reloads.rs`.

use x64::{R10, RAX, RBX, XMM15};

use super::{
    Access, Allocation, Block, Class, Constraint, InstructionIndex, Machine, Move, Operand, Piece, Point,
    Program, Register, Unplaced, allocate, check,
};

/// `c = add a b` as its output, and then its other words.
fn parts(line: &str) -> (Option<&str>, Vec<&str>) {
    let (output, rest) = line.split_once(" = ").map_or((None, line), |(output, rest)| (Some(output), rest));
    (output, rest.split_whitespace().collect())
}

/// One block, with a label before the lines and a jump after them.
fn program_of(lines: &[&str]) -> Program {
    let (mut program, mut values) = (Program::default(), std::collections::HashMap::new());
    program.end_instruction(false);
    for (output, words) in lines.iter().map(|line| parts(line)) {
        let mut operands: Vec<_> = words[1..].iter().map(|name| (values[name], Access::Read)).collect();
        if let Some(name) = output {
            values.insert(name, program.add_virtual(Class::General, None));
            operands.push((values[name], Access::Write));
        }
        let in_register = |(value, access)| Operand { value, access, constraint: Constraint::Register };
        program.operands.extend(operands.into_iter().map(in_register));
        program.end_instruction(words[0] == "call");
    }
    program.end_instruction(false);
    program
        .blocks
        .push(Block { span: InstructionIndex::new(0)..program.instructions.len_idx(), ..Block::new(1.0) });
    program
}

fn allocated(lines: &[&str], allocate: fn(&Program, &Machine) -> Allocation) -> Vec<String> {
    let machine = Machine {
        allocatable: vec![Register::general(RAX), Register::general(RBX)],
        scratch: Register::general(R10),
        double_scratch: Register::double(XMM15),
    };
    let program = program_of(lines);
    let allocation = allocate(&program, &machine);
    check(&program, &machine, &allocation).unwrap();
    let line = |(line, index): (&&str, InstructionIndex)| {
        let (output, words) = parts(line);
        let locations = &allocation.locations[program.instructions[index].operands.clone()];
        let mut places: Vec<String> = locations.iter().map(ToString::to_string).collect();
        let output = output.and_then(|_| places.pop()).map_or(String::new(), |place| format!("{place} = "));
        places.insert(0, output + words[0]);
        let describe = |(_, copy): &(Point, Move)| format!("{} <- {}", copy.to, copy.from);
        let [before, after] = allocation.moves_around(index).map(|moves| moves.iter().map(describe));
        before.chain([places.join(" ")]).chain(after).collect::<Vec<_>>().join("; ")
    };
    lines.iter().zip(program.instructions.indices().skip(1)).map(line).collect()
}

/// Each example's two columns.
fn examples(file: &str) -> Vec<(Vec<&str>, Vec<&str>)> {
    let rows =
        |example| str::lines(example).skip(1).map_while(|row| row.strip_prefix("//! ")?.split_once(" | "));
    file.split("```text")
        .skip(1)
        .map(|example| rows(example).map(|(left, right)| (left.trim(), right)).unzip())
        .collect()
}

#[test]
fn the_sweep_does_what_its_examples_show() {
    let examples = examples(include_str!("scan.rs"));
    assert_eq!(examples.len(), 3);
    for (given, shown) in examples {
        assert!(!given.is_empty());
        assert_eq!(allocated(&given, allocate), shown);
    }
}

#[test]
fn a_register_is_borrowed_as_the_example_shows() {
    let (given, shown) = examples(include_str!("reloads.rs")).remove(0);
    let as_placed = |program: &Program, machine: &Machine| {
        let places = [Some(RAX), None, Some(RBX)]
            .map(|it| vec![Piece { start: Point(0), register: it.map(Register::general) }]);
        Unplaced::new(program, machine).place(&places.into_iter().collect()).unwrap()
    };
    assert_eq!(allocated(&given, as_placed), shown);
}
