//! Says what the words in a simulated machine's registers and stack mean.
//!
//! A word carries no type, so this is inference, as in a debugger: a word whose lower half is zero is taken
//! for a Smi, and one that points at the start of an object for that object. No text holds an address.

use runtime::layout::{WORD, frame};
use runtime::{Code, Gc, Pointee, ROOTS, Runtime, StubCode, Value, describe_shape, describe_value};
use x64::simulator::{Cpu, Flags};
use x64::{RSP, Reg, Xmm};

use super::code::slot_name;

/// What an instruction belongs to.
#[derive(Clone, Copy)]
pub enum Owner {
    Function(Gc<Code>),
    Stub(StubCode),
}

impl Owner {
    pub fn at(rt: &Runtime, address: u64) -> Option<Owner> {
        rt.code_at(address).map(Owner::Function).or_else(|| rt.stub_at(address).map(Owner::Stub))
    }

    pub fn start(self) -> u64 {
        match self {
            Owner::Function(code) => code.start,
            Owner::Stub(code) => code.start,
        }
    }

    pub fn name(self) -> String {
        match self {
            Owner::Function(code) => code.function.display_name().into(),
            Owner::Stub(code) => code.stub.to_string(),
        }
    }

    fn frame_name(self) -> String {
        match self {
            Owner::Function(code) if code.optimized().is_some() => self.name() + " (optimized)",
            Owner::Function(_) => self.name() + " (baseline)",
            Owner::Stub(_) => self.name(),
        }
    }
}

/// The machine at one moment.
pub struct Machine<'a> {
    pub rt: &'a Runtime,
    pub cpu: &'a Cpu,
    /// The stack from rsp upwards.
    pub stack: &'a [u64],
    /// The address above the word that has index 0.
    pub base: u64,
}

impl Machine<'_> {
    pub fn depth(&self) -> usize {
        (self.base.saturating_sub(self.cpu[RSP]) / WORD as u64) as usize
    }

    pub fn word_at(&self, address: u64) -> Option<u64> {
        self.stack.get((address.checked_sub(self.cpu[RSP])? / WORD as u64) as usize).copied()
    }

    /// Each register's name and meaning, `flags` last.
    pub fn registers(&self) -> Vec<(String, String)> {
        let general = Reg::ALL.map(|register| (register.to_string(), self.describe(self.cpu[register])));
        let doubles = Xmm::ALL.map(|register| (register.to_string(), double(self.cpu[register])));
        // Parity is only ever tested for a NaN, which sets the other two as well. Otherwise it is noise.
        let Flags { parity, zero, carry, .. } = self.cpu.flags;
        let flags = Flags { parity: parity && zero && carry, ..self.cpu.flags };
        general.into_iter().chain(doubles).chain([("flags".into(), flags.to_string())]).collect()
    }

    pub fn describe(&self, word: u64) -> String {
        /// No address is higher on any host.
        const ADDRESS_LIMIT: u64 = 1 << 48;
        let from_base = self.base.wrapping_sub(word) as i64 / i64::from(WORD);
        match (self.rt.pointee(word), Owner::at(self.rt, word)) {
            (Some(Pointee::Object(value)), _) => object(value),
            (Some(Pointee::Unfinished(Some(shape))), _) => format!("new {}", describe_shape(shape)),
            (Some(Pointee::Unfinished(None)), _) => "new cell".into(),
            (Some(Pointee::FreeCell), _) => "free cell".into(),
            (_, Some(owner)) => format!("{}, pc {}", owner.name(), word - owner.start()),
            _ if word == 0 => "0".into(),
            _ if word as u32 == 0 => format!("Smi {}", (word >> 32) as i32),
            // Writing 32 bits clears the upper half, so a negative int32 looks like a large number.
            _ if word >> 32 == 0 => (word as i32).to_string(),
            _ if i32::try_from(word as i64).is_ok() => (word as i64).to_string(),
            _ if word == self.cpu[ROOTS] => "the roots".into(),
            _ if (1..1 << 20).contains(&from_base) => format!("→ stack[{}]", from_base - 1),
            _ if word < ADDRESS_LIMIT => "an address".into(),
            _ => format!("{word:#x}"),
        }
    }

    /// The top `count` words of the stack as (frame, name, value), top first. `owner` built the frame at `rbp`.
    pub fn top_words(&self, count: usize, mut owner: Option<Owner>, mut rbp: u64) -> Vec<[String; 3]> {
        let mut words = Vec::new();
        for (&word, address) in
            self.stack.iter().zip((self.cpu[RSP]..self.base).step_by(WORD as usize)).take(count)
        {
            while owner.is_some() && address > self.frame_end(owner, rbp) {
                let caller = self.word_at(rbp + frame::RETURN_ADDRESS as u64);
                owner = caller.and_then(|address| Owner::at(self.rt, address));
                rbp = self.word_at(rbp).filter(|&saved| saved > rbp).unwrap_or(self.base);
            }
            let offset = address.wrapping_sub(rbp) as i32;
            let is_return_address = offset < 0 && Owner::at(self.rt, word).is_some();
            let name = match (owner, offset) {
                (None, _) => String::new(),
                (_, frame::SAVED_RBP) => "saved rbp".into(),
                (_, frame::RETURN_ADDRESS) => "return address".into(),
                _ if is_return_address => "return address".into(),
                (Some(Owner::Function(code)), _) => slot_name(&code, offset)
                    .unwrap_or_else(|| format!("argument {}", (offset - frame::argument(0)) / WORD)),
                (Some(Owner::Stub(_)), _) => "saved".into(),
            };
            // Only optimized code keeps raw doubles on the stack, and those of everyday size look like huge Smis.
            let may_be_double =
                name.starts_with("stack:") && (1e-9..1e12).contains(&f64::from_bits(word).abs());
            let value = if may_be_double { format!("double {}", double(word)) } else { self.describe(word) };
            words.push([owner.map_or(String::new(), Owner::frame_name), name, value]);
        }
        words
    }

    /// The address of a frame's last word: its last argument.
    fn frame_end(&self, owner: Option<Owner>, rbp: u64) -> u64 {
        let Some(Owner::Function(code)) = owner else { return rbp + frame::RETURN_ADDRESS as u64 };
        let passed =
            self.word_at(rbp.wrapping_add_signed(frame::ARGUMENT_COUNT.into())).map_or(0, |smi| smi >> 32);
        rbp + frame::RECEIVER as u64 + WORD as u64 * passed.max(code.function.parameter_count.into())
    }
}

fn object(value: Value) -> String {
    match value {
        _ if value.is_number() => format!("heap number {}", describe_value(value)),
        _ if value.as_native::<runtime::Shape>().is_some() => format!("shape {}", describe_value(value)),
        _ => describe_value(value),
    }
}

fn double(bits: u64) -> String {
    format!("{:?}", f64::from_bits(bits))
}
