//! Finished code is edited, and compared with the same code assembled that way from the start.

use x64::editing::{Edit, Registers, apply, decode};
use x64::{Assembled, Assembler, Cond, RAX, Target, assemble_text};

/// A loop with a call and an embedded object, and this many `cdq`s in the middle.
fn code(filling: usize) -> Assembled {
    let mut asm = Assembler::new(0x1000);
    asm.mov(RAX, 1);
    asm.align(16);
    let top = asm.here();
    (0..filling).for_each(|_| asm.cdq());
    asm.mov_embedded(RAX, 0x1234_5678_9abc, reloc::Mode::EmbeddedObject);
    // It is inside the code as that stands at its provisional origin, and yet it is somewhere else.
    asm.call_address(0x1010, Target::Code);
    asm.jcc(Cond::Less, top);
    asm.jmp(top);
    asm.finish()
}

#[test]
fn jumps_calls_records_and_padding_follow_an_edit() {
    let old = code(1);
    let instructions = decode(&old);
    let top = instructions.iter().position(|instruction| instruction.is_target).unwrap();
    // With 200, the short jumps no longer reach.
    for filling in [0, 1, 7, 200] {
        let mut edits = vec![Edit::default(); instructions.len()];
        let before = assemble_text("cdq").unwrap().repeat(filling);
        edits[top] = Edit { before, is_removed: true, alignment: Some(16), ..Edit::default() };
        assert_eq!(apply(&old, &instructions, &edits).0, code(filling), "{filling}");
    }
}

#[test]
fn an_instruction_reads_and_writes_what_the_manual_says() {
    let names = |set: Registers| set.members().map(|(_, name)| name).collect::<Vec<_>>().join(" ");
    for (text, reads, writes, overwrites) in [
        ("mov eax, [rbx+rcx*8]", "rcx rbx", "rax", "rax"),
        ("mov al, bl", "rax rbx", "rax", ""),
        ("mov [rax], rbx", "rax rbx", "", ""),
        ("xor esi, esi", "", "rsi flags", "rsi flags"),
        ("imul eax, ebx, 8", "rbx", "rax flags", "rax flags"),
        ("imul eax, ebx", "rax rbx", "rax flags", "flags"),
        ("idiv esi", "rax rdx rsi", "rax rdx flags", "flags"),
        ("cdq", "rax", "rdx", "rdx"),
        ("inc eax", "rax", "rax flags", ""),
        ("shl eax, cl", "rax rcx", "rax flags", ""),
        ("cmovs eax, ebx", "rax rbx flags", "rax", ""),
        ("ucomisd xmm0, xmm9", "xmm0 xmm9", "flags", "flags"),
        ("cvttsd2si eax, xmm1", "xmm1", "rax", "rax"),
        ("push rbx", "rbx rsp", "rsp", ""),
    ] {
        let code = Assembled { bytes: assemble_text(text).unwrap(), reloc: Vec::new(), origin: 0 };
        let effects = decode(&code)[0].effects;
        assert_eq!(
            [effects.reads, effects.writes, effects.overwrites].map(names),
            [reads, writes, overwrites],
            "{text}"
        );
    }
}
