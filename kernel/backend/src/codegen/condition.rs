//! Tests. Each is written once, as jumps to a yes and a no; a branch, a guard and a boolean differ only in
//! where those lead.

use hir::{Comparison, DeoptReason, Representation, Types};
use runtime::heap::{InstanceType, Root};
use runtime::objects::{Shape, layout};
use runtime::stubs::field;
use smallvec::SmallVec;
use x64::{Cond, Label, Operand, R10, Reg, XMM15};

use super::CodeWriter;
use super::operands::Place;
use crate::lir::{Test, Word};

#[derive(Clone, Copy)]
pub(super) struct Targets {
    pub yes: Label,
    pub no: Label,
    /// The label that the code after the test has, and that needs no jump.
    pub next: Option<Label>,
}

impl Targets {
    pub fn swapped_if(self, is_negated: bool) -> Targets {
        if is_negated { Targets { yes: self.no, no: self.yes, ..self } } else { self }
    }

    fn of(self, answer: bool) -> Label {
        if answer { self.yes } else { self.no }
    }
}

/// The kinds that are just one or two objects.
const ODDBALLS: [(Types, Root); 5] = [
    (Types::BOOLEAN, Root::True),
    (Types::BOOLEAN, Root::False),
    (Types::UNDEFINED, Root::Undefined),
    (Types::NULL, Root::Null),
    (Types::HOLE, Root::Hole),
];

/// The kind of each run of instance types, by its first.
const KINDS: [(u8, Types); 13] = [
    (0, Types::STRING),
    (InstanceType::Symbol as u8, Types::SYMBOL),
    (InstanceType::BigInt as u8, Types::BIGINT),
    (InstanceType::HeapNumber as u8, Types::HEAP_NUMBER),
    (InstanceType::Boolean as u8, Types::BOOLEAN),
    (InstanceType::Undefined as u8, Types::UNDEFINED),
    (InstanceType::Null as u8, Types::NULL),
    (InstanceType::Marker as u8, Types::HOLE),
    (InstanceType::FixedArray as u8, Types::INTERNAL),
    (InstanceType::Object as u8, Types::OTHER_OBJECT),
    (InstanceType::Array as u8, Types::ARRAY),
    (InstanceType::Function as u8, Types::FUNCTION),
    (InstanceType::Function as u8 + 1, Types::OTHER_OBJECT),
];

fn root(root: Root) -> Place {
    Place::Constant(Word::Root(root))
}

impl CodeWriter<'_> {
    pub fn materialize(&mut self, test: Test, is_negated: bool) {
        let [yes, no, done] = [(); 3].map(|()| self.masm.label());
        self.test(test, Targets { yes, no, next: Some(yes) }.swapped_if(is_negated));
        self.masm.bind(yes);
        self.copy(self.output().into(), root(Root::True));
        self.masm.jmp_short(done);
        self.masm.bind(no);
        self.copy(self.output().into(), root(Root::False));
        self.masm.bind(done);
    }

    pub fn guard(&mut self, mut test: Test, reason: DeoptReason) {
        let (passed, failed) = (self.masm.label(), self.exit(reason));
        // A Smi fails for a reason of its own, so it needs an exit of its own.
        if let Test::Shape { shapes, may_be_smi: true } = test {
            self.test_tag(self.register(0));
            self.deoptimize_if(Cond::ZERO, DeoptReason::Smi);
            test = Test::Shape { shapes, may_be_smi: false };
        }
        self.test(test, Targets { yes: passed, no: failed, next: Some(passed) });
        self.masm.bind(passed);
    }

    /// The last jump of a test: to yes if `condition` holds, else to no.
    fn decide(&mut self, condition: Cond, targets: Targets) {
        if targets.next == Some(targets.yes) {
            return self.masm.jcc(condition.negate(), targets.no);
        }
        self.masm.jcc(condition, targets.yes);
        self.answer(false, targets);
    }

    fn answer(&mut self, answer: bool, targets: Targets) {
        if targets.next != Some(targets.of(answer)) {
            self.masm.jmp(targets.of(answer));
        }
    }

    pub fn compare_words(&mut self, first: Operand, second: Place) {
        match (first, self.beside(first, second)) {
            (Operand::Reg(_), Operand::Imm(0)) => self.masm.test(first, first),
            (_, second) => self.masm.cmp(first.qword(), second),
        }
    }

    /// Into the scratch register.
    pub fn load_instance_type(&mut self, object: Reg) {
        self.masm.mov(R10, field(object, layout::SHAPE));
        self.masm.movzx(R10.dword(), field(R10, layout::SHAPE_INSTANCE_TYPE).byte());
    }

    /// The first input, which is then known to be a heap object.
    fn unless_smi(&mut self, smi: Label) -> Reg {
        let value = self.register(0);
        self.test_tag(value);
        self.masm.jcc(Cond::ZERO, smi);
        value
    }

    /// Two int32 inputs that `cmp` or `test` can take.
    fn int32_pair(&mut self) -> (Operand, Operand) {
        match (self.int32(0), self.int32(1)) {
            (first @ Operand::Imm(_), second) | (first @ Operand::Mem(_), second @ Operand::Mem(_)) => {
                self.masm.mov(R10.dword(), first);
                (R10.dword().into(), second)
            }
            pair => pair,
        }
    }

    pub fn test(&mut self, test: Test, targets: Targets) {
        let condition = match test {
            Test::Int32(comparison) => {
                match self.int32_pair() {
                    (first @ Operand::Reg(_), Operand::Imm(0)) => self.masm.test(first, first),
                    (first, second) => self.masm.cmp(first, second),
                }
                match comparison {
                    Comparison::Equal => Cond::Equal,
                    Comparison::Less => Cond::Less,
                    Comparison::LessOrEqual => Cond::LessEqual,
                    Comparison::Greater => Cond::Greater,
                    Comparison::GreaterOrEqual => Cond::GreaterEqual,
                }
            }
            Test::Bits => {
                let (first, second) = self.int32_pair();
                self.masm.test(first, second);
                Cond::NOT_ZERO
            }
            // Taken as unsigned, a negative index is larger than any length.
            Test::InBounds => match (self.int32(0), self.int32(1)) {
                (index @ Operand::Imm(_), length @ (Operand::Reg(_) | Operand::Mem(_))) => {
                    self.masm.cmp(length, index);
                    Cond::Above
                }
                _ => {
                    let (index, length) = self.int32_pair();
                    self.masm.cmp(index, length);
                    Cond::Below
                }
            },
            Test::Double(comparison) => self.compare_doubles(comparison, targets),
            Test::Same => {
                let Place::Operand(first) = self.place(0) else { unreachable!("a constant goes second") };
                self.compare_words(first, self.place(1));
                Cond::Equal
            }
            Test::Shape { shapes, may_be_smi } => {
                let object = if may_be_smi { self.unless_smi(targets.no) } else { self.register(0) };
                if shapes.is_empty() {
                    return self.answer(false, targets);
                }
                for (index, &shape) in shapes.iter().enumerate() {
                    if index > 0 {
                        self.masm.jcc(Cond::Equal, targets.yes);
                    }
                    let shape = Place::Constant(Word::Object(self.table.shapes[shape.index()].value()));
                    self.compare_words(field(object, layout::SHAPE).into(), shape);
                }
                Cond::Equal
            }
            Test::Is(types) => return self.test_types(types, targets),
            Test::Internalized => {
                let object = self.unless_smi(targets.no);
                self.masm.compare_instance_type(object, InstanceType::LAST_INTERNALIZED);
                Cond::BelowEqual
            }
            Test::PlainArray => {
                let object = self.unless_smi(targets.no);
                self.masm.mov(R10, field(object, layout::SHAPE));
                self.masm.test(field(R10, layout::SHAPE_FLAGS).byte(), Shape::PLAIN_ARRAY);
                Cond::NOT_ZERO
            }
            Test::ClosureOf(function) => {
                let object = self.unless_smi(targets.no);
                self.masm.compare_instance_type(object, InstanceType::Function);
                self.masm.jcc(Cond::NotEqual, targets.no);
                let shared = Place::Constant(Word::Object(self.table.functions[function.index()].value()));
                self.compare_words(field(object, layout::FUNCTION_SHARED).into(), shared);
                Cond::Equal
            }
            Test::InPrototypeChain => {
                // A primitive's shape has no prototype, so the walk ends at once.
                let (object, prototype) = (self.unless_smi(targets.no), self.register(1));
                self.masm.mov(R10, object);
                let again = self.masm.here();
                self.masm.mov(R10, field(R10, layout::SHAPE));
                self.masm.mov(R10, field(R10, layout::SHAPE_PROTOTYPE));
                self.masm.cmp(R10, prototype);
                self.masm.jcc(Cond::Equal, targets.yes);
                self.compare_words(R10.into(), root(Root::Null));
                self.masm.jcc(Cond::NotEqual, again);
                return self.answer(false, targets);
            }
            Test::MeetsProxy => {
                let object = self.unless_smi(targets.no);
                self.masm.mov(R10, object);
                let again = self.masm.here();
                self.masm.mov(R10, field(R10, layout::SHAPE));
                self.masm.test(field(R10, layout::SHAPE_FLAGS).byte(), Shape::PROXY);
                self.masm.jcc(Cond::NOT_ZERO, targets.yes);
                self.masm.mov(R10, field(R10, layout::SHAPE_PROTOTYPE));
                self.compare_words(R10.into(), root(Root::Null));
                self.masm.jcc(Cond::NotEqual, again);
                return self.answer(false, targets);
            }
            Test::Truthy(Representation::Tagged, seen) => return self.test_truth(seen, targets),
            Test::Truthy(Representation::Double, _) => {
                // NaN sets the zero flag too.
                let number = self.double_register(0);
                self.masm.xorpd(XMM15, XMM15);
                self.masm.ucomisd(XMM15, number);
                Cond::NotEqual
            }
            Test::Truthy(..) => {
                let integer = self.int32(0);
                self.masm.test(integer, integer);
                Cond::NOT_ZERO
            }
        };
        self.decide(condition, targets);
    }

    fn compare_doubles(&mut self, comparison: Comparison, targets: Targets) -> Cond {
        match (self.place(0), self.place(1)) {
            (Place::Operand(Operand::Xmm(first)), _) => {
                let second = self.float64(1);
                self.masm.ucomisd(first, second);
            }
            (first, _) => {
                let second = self.double_register(1);
                self.copy(XMM15.into(), first);
                self.masm.ucomisd(XMM15, second);
            }
        }
        match comparison {
            Comparison::Greater => Cond::Above,
            Comparison::GreaterOrEqual => Cond::AboveEqual,
            _ => {
                self.masm.jcc(Cond::Parity, targets.no);
                Cond::Equal
            }
        }
    }

    fn test_types(&mut self, types: Types, targets: Targets) {
        let value = self.register(0);
        let oddballs = Types::BOOLEAN | Types::NULLISH | Types::HOLE;
        for (few, targets) in [(types, targets), (Types::ANY - types, targets.swapped_if(true))] {
            if few.is_empty() {
                return self.answer(false, targets);
            } else if few == Types::SMI {
                self.test_tag(value);
                return self.decide(Cond::ZERO, targets);
            } else if oddballs.contains(few) {
                for (index, (_, oddball)) in
                    ODDBALLS.into_iter().filter(|(kind, _)| few.contains(*kind)).enumerate()
                {
                    if index > 0 {
                        self.masm.jcc(Cond::Equal, targets.yes);
                    }
                    self.compare_words(value.into(), root(oddball));
                }
                return self.decide(Cond::Equal, targets);
            }
        }

        self.unless_smi(targets.of(types.contains(Types::SMI)));
        let mut runs: SmallVec<[(u8, bool); KINDS.len()]> =
            KINDS.iter().map(|&(first, kind)| (first, types.contains(kind))).collect();
        runs.dedup_by_key(|(_, answer)| *answer);
        self.masm.mov(R10, field(value, layout::SHAPE));
        let instance_type = field(R10, layout::SHAPE_INSTANCE_TYPE).byte();
        if let [_, (only, answer), (after, _)] = runs[..]
            && after == only + 1
        {
            self.masm.cmp(instance_type, only);
            return self.decide(Cond::Equal, targets.swapped_if(!answer));
        }
        for (index, pair) in runs.windows(2).enumerate() {
            let ((_, answer), (limit, _)) = (pair[0], pair[1]);
            self.masm.cmp(instance_type, limit);
            if index + 2 == runs.len() {
                self.decide(Cond::Below, targets.swapped_if(!answer));
            } else {
                self.masm.jcc(Cond::Below, targets.of(answer));
            }
        }
    }

    /// Handles just the kinds of value that feedback has seen, cheapest first.
    fn test_truth(&mut self, seen: Types, targets: Targets) {
        let value = self.register(0);
        let unexpected =
            if seen == Types::ANY { targets.yes } else { self.exit(DeoptReason::UnexpectedObject) };
        for (_, oddball) in ODDBALLS.into_iter().filter(|(kind, _)| (seen - Types::HOLE).contains(*kind)) {
            self.compare_words(value.into(), root(oddball));
            if oddball == Root::False && seen == Types::BOOLEAN {
                self.masm.jcc(Cond::NotEqual, unexpected);
                return self.answer(false, targets);
            }
            self.masm.jcc(Cond::Equal, targets.of(oddball == Root::True));
        }
        if seen.contains(Types::SMI) {
            self.masm.test(value, value);
            self.masm.jcc(Cond::ZERO, targets.no);
        }
        self.unless_smi(if seen.contains(Types::SMI) { targets.yes } else { unexpected });

        self.load_instance_type(value);
        let instance_type = R10.dword();
        if seen.intersects(Types::OBJECT) {
            self.masm.cmp(instance_type, InstanceType::FIRST_OBJECT as u8);
            if !seen.intersects(Types::STRING | Types::HEAP_NUMBER | Types::SYMBOL | Types::BIGINT) {
                self.masm.jcc(Cond::Below, unexpected);
                return self.answer(true, targets);
            }
            self.masm.jcc(Cond::AboveEqual, targets.yes);
        }
        let within = Targets { next: None, ..targets };
        if seen.contains(Types::STRING) {
            let other = self.masm.label();
            self.masm.cmp(instance_type, InstanceType::LAST_STRING as u8);
            self.masm.jcc_short(Cond::Above, other);
            self.masm.cmp(field(value, layout::STRING_LENGTH).dword(), 0);
            self.decide(Cond::NotEqual, within);
            self.masm.bind(other);
        }
        if seen.contains(Types::SYMBOL) && seen != Types::ANY {
            self.masm.cmp(instance_type, InstanceType::Symbol as u8);
            self.masm.jcc(Cond::Equal, targets.yes);
        }
        // A BigInt is tested as a heap number is, and its type is the one before.
        let (lowest, is_other) = match (seen.contains(Types::BIGINT), seen.contains(Types::HEAP_NUMBER)) {
            (false, false) => return self.masm.jmp(unexpected),
            (false, true) => (InstanceType::HeapNumber, Cond::NotEqual),
            (true, false) => (InstanceType::BigInt, Cond::NotEqual),
            (true, true) => (InstanceType::BigInt, Cond::Above),
        };
        if is_other == Cond::Above {
            self.masm.sub(instance_type, lowest as u8);
            self.masm.cmp(instance_type, InstanceType::HeapNumber as u8 - lowest as u8);
        } else {
            self.masm.cmp(instance_type, lowest as u8);
        }
        self.masm.jcc(is_other, unexpected);
        self.masm.xorpd(XMM15, XMM15);
        self.masm.ucomisd(XMM15, field(value, layout::NUMBER_VALUE));
        self.decide(Cond::NotEqual, targets);
    }
}
