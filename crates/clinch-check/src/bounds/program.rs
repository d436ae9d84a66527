//! Conditions as straight code on 64-bit registers, with each common part worked out once.
//!
//! It answers only "all is well". Whatever overflows, or fails a test, is looked at again exactly.

use std::collections::HashMap;

use clinch_syntax::{BinaryOp, Formula, FormulaKind, Scalar, Term, arithmetic};

use super::values::{Source, Words};
use crate::Grid;

type Register = u16;

/// The first registers hold the offsets, the global sizes and the local sizes, and then zero.
const OFFSET: Register = 0;
const GLOBAL: Register = 3;
const LOCAL: Register = 6;
const ZERO: Register = 9;

/// `a - b >= least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    a: Register,
    b: Register,
    least: i64,
}

impl Test {
    /// One that never passes.
    pub const FAILS: Self = Self { a: ZERO, b: ZERO, least: 1 };

    #[inline(always)]
    pub fn passes(&self, registers: &[i64]) -> bool {
        registers[usize::from(self.a)].saturating_sub(registers[usize::from(self.b)]) >= self.least
    }

    /// The fewest tests that pass only if all these do.
    pub fn strongest(tests: impl Iterator<Item = Self>) -> Box<[Self]> {
        let mut tests: Vec<_> = tests.collect();
        tests.sort_by_key(|test| (test.a, test.b, std::cmp::Reverse(test.least)));
        tests.dedup_by_key(|test| (test.a, test.b));
        tests.into()
    }
}

/// Takes a field of bits out of a word.
#[derive(Clone, Copy, Debug)]
struct Load {
    to: Register,
    word: u16,
    left: u8,
    right: u8,
    is_signed: bool,
}

#[derive(Clone, Copy, Debug)]
enum Code {
    Add,
    Sub,
    Mul,
    Min,
    Max,
    Div,
    Shr,
    /// `a * b + c`.
    MulAdd,
    WrapInt,
    Select,
    Wrap(Scalar),
    Other(BinaryOp),
}

#[derive(Clone, Copy, Debug)]
struct Instruction {
    code: Code,
    to: Register,
    operands: [Register; 3],
}

/// Code that fills registers.
#[derive(Debug, Default)]
pub(super) struct Program {
    loads: Vec<Load>,
    instructions: Vec<Instruction>,
}

impl Program {
    /// Writes a launch's sizes into their registers. With no local size, groups have one work-item.
    #[inline(always)]
    pub fn start(grid: &Grid, registers: &mut [i64]) {
        let ([a, b, c], [d, e, f], [g, h, i]) =
            (grid.offset, grid.global, grid.local.unwrap_or([1; 3]));
        registers[..9].copy_from_slice(&[a, b, c, d, e, f, g, h, i].map(|size| size as i64));
    }

    /// The bits that are set in any value that it loads; `None` if something overflowed.
    #[inline(always)]
    pub fn run(&self, words: &[u64], registers: &mut [i64]) -> Option<u64> {
        let (mut has_overflowed, mut loaded) = (false, 0);
        for load in &self.loads {
            let bits = words[usize::from(load.word)] << load.left;
            let value = if load.is_signed {
                bits as i64 >> load.right
            } else {
                (bits >> load.right) as i64
            };
            has_overflowed |= !load.is_signed & (value < 0);
            loaded |= value as u64;
            registers[usize::from(load.to)] = value;
        }
        for &Instruction { code, to, operands: [a, b, c] } in &self.instructions {
            let (a, b) = (registers[usize::from(a)], registers[usize::from(b)]);
            let (value, overflows) = match code {
                Code::Add => a.overflowing_add(b),
                Code::Sub => a.overflowing_sub(b),
                Code::Mul => a.overflowing_mul(b),
                Code::Min => (a.min(b), false),
                Code::Max => (a.max(b), false),
                // What divides by zero is not asked for, or is undecided and so allowed.
                Code::Div => (a.checked_div(b).unwrap_or(0), a == i64::MIN),
                Code::Shr => (a >> b.clamp(0, 63), false),
                Code::MulAdd => {
                    let (product, overflows) = a.overflowing_mul(b);
                    let sum = product.overflowing_add(registers[usize::from(c)]);
                    (sum.0, overflows | sum.1)
                }
                Code::WrapInt => ((a as i32).into(), false),
                Code::Select => (if a != 0 { b } else { registers[usize::from(c)] }, false),
                rare => rare.apply(a, b),
            };
            has_overflowed |= overflows;
            registers[usize::from(to)] = value;
        }
        (!has_overflowed).then_some(loaded)
    }
}

impl Code {
    #[inline(never)]
    fn apply(self, a: i64, b: i64) -> (i64, bool) {
        let exact = match self {
            Self::Wrap(scalar) => Some(arithmetic::wrap(a.into(), scalar)),
            Self::Other(BinaryOp::Shl) => (0..63).contains(&b).then(|| i128::from(a) << b),
            Self::Other(op) => {
                arithmetic::on_integers(op, a.into(), b.into(), Scalar::Long).or(Some(0))
            }
            _ => None,
        };
        exact.and_then(|exact| i64::try_from(exact).ok()).map_or((0, true), |value| (value, false))
    }
}

pub(super) struct Compiler<'a> {
    words: &'a Words,
    program: Program,
    /// What the registers hold before any code has run.
    pub registers: Vec<i64>,
    known: HashMap<Formula, Register>,
}

impl<'a> Compiler<'a> {
    pub fn new(words: &'a Words) -> Self {
        let known = HashMap::from([(0_i128.into(), ZERO)]);
        Self {
            words,
            program: Program::default(),
            registers: vec![0; usize::from(ZERO) + 1],
            known,
        }
    }

    /// Loads the terms of a formula, whether or not any code uses them.
    pub fn load_terms(&mut self, formula: &Formula) {
        formula.visit(&mut |part| {
            if matches!(part.kind(), FormulaKind::Term(term, _) if self.words.source(*term).is_some()) {
                self.value(part);
            }
        });
    }

    /// The code so far. Later code may use its results.
    pub fn take(&mut self) -> Program {
        std::mem::take(&mut self.program)
    }

    /// Appends tests that pass only if `condition` is true or cannot be decided.
    pub fn tests(&mut self, condition: &Formula, tests: &mut Vec<Test>) {
        match condition.kind() {
            FormulaKind::Binary(BinaryOp::And, a, b) => {
                [a, b].into_iter().for_each(|part| self.tests(part, tests))
            }
            FormulaKind::Binary(BinaryOp::Eq, a, b) => {
                for op in [BinaryOp::Le, BinaryOp::Ge] {
                    self.tests(&a.binary(op, b.clone()), tests);
                }
            }
            _ => tests.push(self.test(condition).unwrap_or(Test::FAILS)),
        }
    }

    /// A test that passes only if `condition` is true. `None` if it has too large a constant.
    pub fn test(&mut self, condition: &Formula) -> Option<Test> {
        const ROOM: i128 = 1 << 62;
        let Some(([a, b], least)) = condition.as_difference() else {
            return Some(Test { a: self.value(&condition.truth())?, b: ZERO, least: 1 });
        };
        let [a, b] = [a, b].map(|side| side.map_or(Some(ZERO), |side| self.value(side)));
        (least <= ROOM).then_some(Test { a: a?, b: b?, least: least.max(-ROOM) as i64 })
    }

    fn register(&mut self, value: i64) -> Option<Register> {
        let register = Register::try_from(self.registers.len()).ok()?;
        self.registers.push(value);
        Some(register)
    }

    fn emit(&mut self, code: Code, operands: &[&Formula]) -> Option<Register> {
        let mut registers = [ZERO; 3];
        for (register, operand) in registers.iter_mut().zip(operands) {
            *register = self.value(operand)?;
        }
        self.instruction(code, registers)
    }

    fn instruction(&mut self, code: Code, operands: [Register; 3]) -> Option<Register> {
        let to = self.register(0)?;
        self.program.instructions.push(Instruction { code, to, operands });
        Some(to)
    }

    fn value(&mut self, formula: &Formula) -> Option<Register> {
        if let Some(&register) = self.known.get(formula) {
            return Some(register);
        }
        let register = match formula.kind() {
            FormulaKind::Constant(value) => self.register(i64::try_from(*value).ok()?),
            FormulaKind::Term(term, _) => self.term(*term),
            FormulaKind::Binary(op, a, b) => self.binary(*op, a, b),
            FormulaKind::Min(a, b) => self.emit(Code::Min, &[a, b]),
            FormulaKind::Max(a, b) => self.emit(Code::Max, &[a, b]),
            FormulaKind::Select(test, yes, no) => self.emit(Code::Select, &[test, yes, no]),
            FormulaKind::Wrap(Scalar::Int, value) => self.emit(Code::WrapInt, &[value]),
            FormulaKind::Wrap(scalar, value) => self.emit(Code::Wrap(*scalar), &[value]),
            // Only contracts have these, and one that cannot be decided lets the launch through.
            FormulaKind::Provided { value, .. } => self.value(value),
            _ => None,
        }?;
        self.known.insert(formula.clone(), register);
        Some(register)
    }

    fn binary(&mut self, op: BinaryOp, a: &Formula, b: &Formula) -> Option<Register> {
        let code = match op {
            BinaryOp::Add => {
                for (product, rest) in [(a, b), (b, a)] {
                    if let FormulaKind::Binary(BinaryOp::Mul, x, y) = product.kind() {
                        return self.emit(Code::MulAdd, &[x, y, rest]);
                    }
                }
                Code::Add
            }
            BinaryOp::Sub => Code::Sub,
            BinaryOp::Mul => Code::Mul,
            BinaryOp::Div => Code::Div,
            BinaryOp::Shr => Code::Shr,
            other => Code::Other(other),
        };
        self.emit(code, &[a, b])
    }

    fn term(&mut self, term: Term) -> Option<Register> {
        let side = |first: Register, dimension: u8| Some(first + Register::from(dimension));
        match term {
            Term::GlobalOffset(dimension) => side(OFFSET, dimension),
            Term::GlobalSize(Some(dimension)) => side(GLOBAL, dimension),
            Term::LocalSize(Some(dimension)) => side(LOCAL, dimension),
            Term::GlobalSize(None) | Term::LocalSize(None) => {
                let first = if term == Term::GlobalSize(None) { GLOBAL } else { LOCAL };
                let plane = self.instruction(Code::Mul, [first, first + 1, ZERO])?;
                self.instruction(Code::Mul, [plane, first + 2, ZERO])
            }
            Term::NumGroups(dimension) => {
                let sizes = [Term::GlobalSize(dimension), Term::LocalSize(dimension)]
                    .map(Formula::launch_term);
                self.emit(Code::Div, &sizes.each_ref())
            }
            _ => match self.words.source(term)? {
                Source::Count { word, size } if size.is_power_of_two() => {
                    self.load(word, 0, size.ilog2(), false)
                }
                Source::Count { word, size } => {
                    let operands = [self.load(word, 0, 0, false)?, self.value(&size.into())?, ZERO];
                    self.instruction(Code::Div, operands)
                }
                Source::Bits { word, shift, scalar } => {
                    let unused = 64 - 8 * scalar.size() as u32;
                    self.load(word, unused.checked_sub(shift)?, unused, scalar.is_signed())
                }
            },
        }
    }

    fn load(&mut self, word: usize, left: u32, right: u32, is_signed: bool) -> Option<Register> {
        let (to, word) = (self.register(0)?, u16::try_from(word).ok()?);
        self.program.loads.push(Load { to, word, left: left as u8, right: right as u8, is_signed });
        Some(to)
    }
}
