//! The engine's own assembler and relocation codec, for checks to compare a student's bytes with.

use reloc::Mode;
use serde::{Deserialize, Serialize};
use x64::{Alu, Assembler, Mem, Operand, Reg, Shift, Size, Xmm};

use crate::command::number;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pc: u32,
    mode: String,
    #[serde(default)]
    data: i32,
}

pub fn encode(records: &[Record]) -> Result<Vec<u8>, String> {
    let typed = |record: &Record| {
        let mode =
            Mode::from_name(&record.mode).ok_or(format!("There is no mode named `{}`.", record.mode))?;
        Ok(reloc::Record { pc: record.pc as usize, mode, data: record.data.into() })
    };
    let records: Vec<_> = records.iter().map(typed).collect::<Result<_, String>>()?;
    refusing(|| Ok(reloc::encode(&records)))
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Record>, String> {
    let plain = |record: reloc::Record| Record {
        pc: record.pc as u32,
        mode: record.mode.name().into(),
        data: record.data as i32,
    };
    Ok(reloc::decode(bytes).map_err(|error| error.to_string())?.into_iter().map(plain).collect())
}

/// The bytes of instructions in Intel's syntax, apart by `;` or on lines of their own.
pub fn assemble(text: &str) -> Result<Vec<u8>, String> {
    refusing(|| {
        let mut assembler = Assembler::new(0);
        for instruction in
            text.to_lowercase().split([';', '\n']).map(str::trim).filter(|line| !line.is_empty())
        {
            emit(&mut assembler, instruction)
                .ok_or(format!("The assembler does not know `{instruction}`."))?;
        }
        Ok(assembler.finish().bytes)
    })
}

/// The assembler and the writer assert what the compilers guarantee. A check guarantees nothing.
fn refusing<T>(work: impl FnOnce() -> Result<T, String> + std::panic::UnwindSafe) -> Result<T, String> {
    std::panic::catch_unwind(work).unwrap_or_else(|panic| {
        let reason =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("That cannot be encoded: {}.", reason.unwrap_or("it is out of range")))
    })
}

fn emit(assembler: &mut Assembler, instruction: &str) -> Option<()> {
    let (mnemonic, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
    let operands: Vec<Operand> = operands.split_terminator(',').map(operand).collect::<Option<_>>()?;
    let arithmetic = [
        ("add", Alu::Add),
        ("or", Alu::Or),
        ("and", Alu::And),
        ("sub", Alu::Sub),
        ("xor", Alu::Xor),
        ("cmp", Alu::Cmp),
    ];
    let shifts = [
        ("rol", Shift::Rol),
        ("ror", Shift::Ror),
        ("shl", Shift::Shl),
        ("shr", Shift::Shr),
        ("sar", Shift::Sar),
    ];
    match (mnemonic, &operands[..]) {
        ("ret", []) => assembler.ret(),
        ("push", &[source]) => assembler.push(source),
        ("pop", &[destination]) => assembler.pop(destination),
        ("neg", &[operand]) => assembler.neg(operand),
        ("not", &[operand]) => assembler.not(operand),
        ("mov", &[destination, source]) => assembler.mov(destination, source),
        ("test", &[first, second]) => assembler.test(first, second),
        ("lea", &[Operand::Reg(destination), Operand::Mem(address)]) => assembler.lea(destination, address),
        ("imul", &[Operand::Reg(destination), source]) => assembler.imul(destination, source),
        ("movsd", &[destination, source]) => assembler.movsd(destination, source),
        ("addsd", &[Operand::Xmm(destination), source]) => assembler.addsd(destination, source),
        ("subsd", &[Operand::Xmm(destination), source]) => assembler.subsd(destination, source),
        ("mulsd", &[Operand::Xmm(destination), source]) => assembler.mulsd(destination, source),
        ("divsd", &[Operand::Xmm(destination), source]) => assembler.divsd(destination, source),
        (_, &[destination, source]) => match arithmetic.iter().find(|(name, _)| *name == mnemonic) {
            Some(&(_, operation)) => assembler.alu(operation, destination, source),
            None => {
                assembler.shift(shifts.iter().find(|(name, _)| *name == mnemonic)?.1, destination, source)
            }
        },
        _ => return None,
    }
    Some(())
}

fn operand(text: &str) -> Option<Operand> {
    let text: String = text.replace(" ptr", "").split_whitespace().collect();
    if let Some((size, address)) = text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        return memory(size, address).map(Operand::Mem);
    }
    let xmm = Xmm::ALL.into_iter().find(|xmm| xmm.name() == text).map(Operand::Xmm);
    register(&text).map(Operand::Reg).or(xmm).or_else(|| number(&text).ok().map(Operand::Imm))
}

fn register(name: &str) -> Option<Reg> {
    let all_sizes = Reg::ALL.into_iter().flat_map(|register| Size::ALL.map(|size| register.sized(size)));
    all_sizes.into_iter().find(|register| register.name() == name)
}

fn memory(size: &str, address: &str) -> Option<Mem> {
    let size = match size {
        "" => None,
        size => Some(Size::ALL[["byte", "word", "dword", "qword"].iter().position(|name| *name == size)?]),
    };
    let mut memory = Mem { base: None, index: None, displacement: 0, size };
    for term in address.replace('-', "+-").split('+').filter(|term| !term.is_empty()) {
        let (name, scale) = term.split_once('*').map_or((term, None), |(name, scale)| (name, Some(scale)));
        match (register(name), scale) {
            (Some(base), None) if memory.base.is_none() => memory.base = Some(base),
            (Some(index), _) if memory.index.is_none() => {
                memory.index = Some((index, scale.unwrap_or("1").parse().ok()?))
            }
            _ => memory.displacement = memory.displacement.checked_add(number(term).ok()?)?,
        }
    }
    Some(memory)
}

#[cfg(test)]
mod tests {
    use super::assemble;

    #[test]
    fn text_becomes_the_assemblers_bytes() {
        assert_eq!(assemble("add rax, r9; ret"), Ok(vec![0x49, 0x03, 0xc1, 0xc3]));
        assert_eq!(
            assemble("mov ecx, dword ptr [rbx + r12*8 - 0x10]"),
            Ok(vec![0x42, 0x8b, 0x4c, 0xe3, 0xf0])
        );
        assert!(assemble("jmp rax").unwrap_err().contains("does not know `jmp rax`"));
        assert!(assemble("mov [rax], [rbx]").unwrap_err().contains("cannot be encoded"));
    }
}
