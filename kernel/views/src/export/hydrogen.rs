//! `hydrogen.cfg`: the graph after each pass, in the format of V8's `--trace-hydrogen`.

use std::collections::HashMap;

use petgraph::algo::dominators::simple_fast;
use report::{Block, Emit, Export, ExportedCompilation, GraphValue, LowInstruction, Passes, Position, Role};

use super::{V8Offsets, ascii, opt_id, plain_name};
use crate::ssa::blocks::Flow;
use crate::ssa::name;

/// Lines, indented by two spaces for each open `begin_`.
#[derive(Default)]
struct Lines {
    text: String,
    depth: usize,
}

impl Lines {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", self.depth).chain([line.trim_end(), "\n"]));
    }

    fn section(&mut self, name: &str, content: impl FnOnce(&mut Lines)) {
        self.line(&format!("begin_{name}"));
        self.depth += 1;
        content(self);
        self.depth -= 1;
        self.line(&format!("end_{name}"));
    }
}

/// Appends the file a pass at a time, unless `is_interrupted` says so between two.
pub fn write(export: &Export, is_interrupted: &dyn Fn() -> bool, append: &mut dyn FnMut(&str)) -> Option<()> {
    let mut out = Lines::default();
    for compilation in &export.compilations {
        let name = plain_name(&compilation.passes.code.function);
        out.section("compilation", |out| {
            out.line(&format!("name \"{name}\""));
            out.line(&format!("method \"{name}:{}\"", opt_id(export, compilation)));
            out.line("date 0");
        });
        let entries = Entries::new(&compilation.passes);
        let mut blocks = &compilation.passes.built;
        Phase::new(compilation, &entries, blocks).write(&mut out, "H_Graph building", false);
        for pass in &compilation.passes.passes {
            if is_interrupted() {
                return None;
            }
            append(&std::mem::take(&mut out.text));
            blocks = pass.blocks.as_ref().unwrap_or(blocks);
            Phase::new(compilation, &entries, blocks).write(
                &mut out,
                &format!("H_{}", plain_name(&pass.name)),
                false,
            );
        }
        Phase::new(compilation, &entries, blocks).write(&mut out, "Z_Code generation", true);
    }
    append(&out.text);
    Some(())
}

/// User text, in which nothing can be taken for a part of this format.
fn inert(text: &str) -> String {
    const KEYWORDS: [&str; 7] = ["<|@", "begin_", "end_", "pos:", "changes[", "[hir:", "[id="];
    KEYWORDS.iter().fold(ascii(text, 80), |text, keyword| {
        let (start, last) = keyword.split_at(keyword.len() - 1);
        text.replace(keyword, &format!("{start}\\x{:02x}", last.as_bytes()[0]))
    })
}

/// V8 starts each block with a `BlockEntry`. Our graph has no such instruction, but IRHydra needs one: an
/// instruction from a loop that the entry's position is not in is one that it marks as hoisted.
struct Entries {
    /// Above the id of every value in every phase.
    first_id: u32,
    /// By block: where its own code began, before any pass moved other code in.
    positions: HashMap<u32, Position>,
}

impl Entries {
    fn new(passes: &Passes) -> Entries {
        let later = passes.passes.iter().flat_map(|pass| pass.blocks.iter().flatten());
        let mut entries = Entries { first_id: 0, positions: HashMap::new() };
        for block in passes.built.iter().chain(later) {
            entries.first_id = block.values().map(|value| value.id + 1).fold(entries.first_id, u32::max);
            let mut code = block.values().filter(|value| matches!(value.role, Role::Plain | Role::Control));
            if let Some(position) = code.find_map(|value| value.position) {
                entries.positions.entry(block.id).or_insert(position);
            }
        }
        entries
    }
}

/// The graph at one point of a compilation.
struct Phase<'a> {
    offsets: V8Offsets,
    entries: &'a Entries,
    blocks: &'a [Block],
    /// Each value's name, such as `i7`, and its number of uses.
    values: HashMap<u32, (String, usize)>,
    /// Each block's low-level instructions, with their indices in the whole code.
    lowered: HashMap<u32, Vec<(usize, &'a LowInstruction)>>,
    /// Each guard's exit: the one that was taken, or else its first.
    exits: HashMap<u32, u32>,
}

impl<'a> Phase<'a> {
    fn new(compilation: &'a ExportedCompilation, entries: &'a Entries, blocks: &'a [Block]) -> Phase<'a> {
        let all = || blocks.iter().flat_map(Block::values);
        let mut values: HashMap<_, _> = all().map(|value| (value.id, (name(value), 0))).collect();
        let slots = all().flat_map(|value| &value.slots).map(|(_, id)| id);
        for operand in all().flat_map(|value| &value.operands).chain(slots) {
            values.entry(*operand).and_modify(|(_, uses)| *uses += 1);
        }
        let mut lowered: HashMap<u32, Vec<_>> = HashMap::new();
        for (index, instruction) in compilation.regalloc.instructions.iter().enumerate() {
            lowered.entry(instruction.block).or_default().push((index, instruction));
        }
        let Emit { exits, code, .. } = &compilation.emit;
        let taken = exits.iter().filter(|exit| Some(exit.id) == code.failed_exit);
        let exits = exits.iter().rev().chain(taken).filter_map(|exit| Some((exit.value?, exit.id))).collect();
        Phase { offsets: V8Offsets::new(&code.sources), entries, blocks, values, lowered, exits }
    }

    fn name(&self, id: u32) -> String {
        self.values.get(&id).map_or(format!("v{id}"), |(name, _)| name.clone())
    }

    fn operands(&self, value: &GraphValue) -> String {
        value.operands.iter().map(|&id| format!(" {}", self.name(id))).collect()
    }

    fn write(&self, out: &mut Lines, name: &str, lowered: bool) {
        let flow = Flow::new(self.blocks.iter());
        let Some(entry) = self.blocks.first() else { return };
        let dominators = simple_fast(&flow.graph, flow.node(entry));
        let list = |ids: &[u32]| ids.iter().map(|id| format!(" \"B{id}\"")).collect::<String>();
        out.section("cfg", |out| {
            out.line(&format!("name \"{name}\""));
            for block in self.blocks {
                out.section("block", |out| {
                    out.line(&format!("name \"B{}\"", block.id));
                    out.line("from_bci -1");
                    out.line("to_bci -1");
                    out.line(&format!("predecessors{}", list(&block.predecessors)));
                    out.line(&format!("successors{}", list(&block.successors)));
                    out.line("xhandlers");
                    out.line("flags");
                    if let Some(dominator) = dominators.immediate_dominator(flow.node(block)) {
                        out.line(&format!("dominator \"B{}\"", flow.graph[dominator]));
                    }
                    out.line(&format!("loop_depth {}", flow.loops.depth(flow.node(block))));
                    let mut ids = self.lowered(block).map(|(index, _)| 2 * index);
                    if let Some(first) = ids.next().filter(|_| lowered) {
                        out.line(&format!("first_lir_id {first}"));
                        out.line(&format!("last_lir_id {}", ids.last().unwrap_or(first)));
                    }
                    self.write_values(out, block);
                    if lowered {
                        out.section("LIR", |out| self.write_lowered(out, block));
                    }
                });
            }
        });
    }

    fn write_values(&self, out: &mut Lines, block: &Block) {
        let (phis, instructions): (Vec<&GraphValue>, _) =
            block.values().partition(|value| value.role == Role::Phi);
        out.section("states", |out| {
            out.section("locals", |out| {
                out.line(&format!("size {}", phis.len()));
                out.line("method \"None\"");
                for (slot, phi) in phis.iter().enumerate() {
                    let (name, uses) = &self.values[&phi.id];
                    out.line(&format!("{slot} {name} [{} uses{uses}v ]", self.operands(phi)));
                }
            });
        });
        out.section("HIR", |out| {
            let position = self.entries.positions.get(&block.id).copied().unwrap_or_default();
            let id = self.entries.first_id + block.id;
            out.line(&format!("0 0 v{id} BlockEntry {} <|@", self.position(position)));
            for value in instructions {
                out.line(&self.instruction(block, value));
            }
        });
    }

    fn instruction(&self, block: &Block, value: &GraphValue) -> String {
        let (name, uses) = &self.values[&value.id];
        let mut words = vec![format!("0 {uses} {name} {}{}", value.opcode, self.operands(value))];
        words.extend(value.slots.iter().map(|(slot, id)| format!("{}={}", inert(slot), self.name(*id))));
        // V8 marks an operation that can overflow with `!`.
        words.extend([value.checks.replace("overflow?", "!"), inert(&value.detail)]);
        let successors: Vec<String> = block.successors.iter().map(|id| format!("B{id}")).collect();
        match (value.role, &successors[..]) {
            (Role::Control, [only]) => words.push(only.clone()),
            (Role::Control, [_, _]) => words.push(format!("goto ({})", successors.join(", "))),
            _ if !value.writes.is_empty() => words.push(format!("changes[{}]", value.writes.join(","))),
            _ => {}
        }
        words.extend(value.position.map(|position| self.position(position)));
        words.retain(|word| !word.is_empty());
        words.join(" ") + " <|@"
    }

    fn position(&self, position: Position) -> String {
        match (position.inlining_id, self.offsets.of(position)) {
            (0, offset) => format!("pos:{offset}"),
            (inlining_id, offset) => format!("pos:{inlining_id}_{offset}"),
        }
    }

    fn lowered(&self, block: &Block) -> impl Iterator<Item = (usize, &LowInstruction)> {
        self.lowered.get(&block.id).into_iter().flatten().copied()
    }

    /// IRHydra follows a deopt's id to a line here, and from there to the value and its position.
    fn write_lowered(&self, out: &mut Lines, block: &Block) {
        for (index, instruction) in self.lowered(block) {
            let mut line = format!("{} {} ({})", 2 * index, instruction.mnemonic, inert(&instruction.text));
            if let Some(id) = instruction.value {
                line.extend(self.exits.get(&id).map(|exit| format!(" [id={id}|deopt_id={exit}|]")));
                line += &format!(" [hir:{}]", self.name(id));
            }
            out.line(&format!("{line} <|@"));
        }
    }
}
