//! Holds the integer built-ins against models that work bit by bit, folded and at run time.

use std::sync::LazyLock;

use glslrun::{Compiler, Engine, Function, Inputs, Outcome, Source, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn bit(word: u32, index: i32) -> bool {
    word >> index & 1 == 1
}

fn word(bit: impl Fn(i32) -> bool) -> u32 {
    (0..32).filter(|&index| bit(index)).map(|index| 1 << index).sum()
}

fn inserted(base: u32, insert: u32, offset: i32, bits: i32) -> u32 {
    word(|at| {
        if (offset..offset + bits).contains(&at) { bit(insert, at - offset) } else { bit(base, at) }
    })
}

fn extracted(value: u32, offset: i32, bits: i32, is_signed: bool) -> u32 {
    word(|at| bits > 0 && (at < bits || is_signed) && bit(value, offset + at.min(bits - 1)))
}

fn function(returns: &str, params: &str, body: &str) -> Function {
    let source = Source::new("f.glsl", format!("#version 400\n{returns} f({params}) {{ {body} }}"));
    let shader = Compiler::new().compile(&source).unwrap().value;
    shader.function("f", &Inputs::new().engine(Engine::Batch)).unwrap()
}

#[test]
fn every_field_is_exact_or_undefined() {
    const BASE: u32 = 0xC3A5_96F1;
    const INSERT: u32 = 0x3C5A_690E;
    type Model = fn(i32, i32) -> u32;
    let forms: [(&str, Model); 6] = [
        ("bitfieldInsert(BASE, INSERT, offset, bits)", |o, b| inserted(BASE, INSERT, o, b)),
        ("bitfieldInsert(int(INSERT), int(BASE), offset, bits)", |o, b| {
            inserted(INSERT, BASE, o, b)
        }),
        ("bitfieldInsert(uvec3(0, 1, BASE), uvec3(2, 3, INSERT), offset, bits).z", |o, b| {
            inserted(BASE, INSERT, o, b)
        }),
        ("bitfieldExtract(BASE, offset, bits)", |o, b| extracted(BASE, o, b, false)),
        ("bitfieldExtract(int(BASE), offset, bits)", |o, b| extracted(BASE, o, b, true)),
        ("bitfieldExtract(ivec2(0, INSERT), offset, bits).y", |o, b| extracted(INSERT, o, b, true)),
    ];
    for (call, model) in forms {
        let call =
            call.replace("BASE", &format!("{BASE}u")).replace("INSERT", &format!("{INSERT}u"));
        let at_run_time =
            function("uint", "int offset, int bits", &format!("return uint({call});"));
        for (offset, bits) in (-1..=33).flat_map(|offset| (-1..=33).map(move |bits| (offset, bits)))
        {
            let snippet = format!(
                "const int offset = {offset}, bits = {bits}; const uint r = uint({call}); r"
            );
            let seen = |outcome: Outcome<Value>| {
                (outcome.value.get::<u32>().unwrap(), outcome.is_undefined())
            };
            let folded = seen(glslrun::eval(&snippet).unwrap());
            assert_eq!(
                folded,
                seen(at_run_time.call(&[offset.into(), bits.into()]).unwrap()),
                "{snippet}"
            );
            if offset < 0 || bits < 0 || offset + bits > 32 {
                assert!(folded.1, "{snippet}");
            } else {
                assert_eq!(folded, (model(offset, bits), false), "{snippet}");
            }
        }
    }
}

fn highest(bit: impl Fn(i32) -> bool) -> u32 {
    (0..32).rfind(|&index| bit(index)).unwrap_or(-1) as u32
}

fn lowest(x: u32) -> u32 {
    (0..32).find(|&index| bit(x, index)).unwrap_or(-1) as u32
}

fn count(x: u32) -> u32 {
    (0..32).filter(|&index| bit(x, index)).count() as u32
}

fn halves(wide: i128) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}

/// Statements that set `a` and `b` from `x` and `y`, with what they must be. `U` and `I` are types.
type Case = (&'static str, fn(u32, u32) -> [u32; 2]);

const CASES: [Case; 8] = [
    ("a = U(bitCount(x)); b = U(bitCount(I(y)));", |x, y| [count(x), count(y)]),
    ("a = U(findLSB(x)); b = U(findLSB(I(y)));", |x, y| [lowest(x), lowest(y)]),
    ("a = U(findMSB(x)); b = U(findMSB(I(y)));", |x, y| {
        [highest(|at| bit(x, at)), highest(|at| bit(y, at) != bit(y, 31))]
    }),
    ("a = bitfieldReverse(x); b = U(bitfieldReverse(I(y)));", |x, y| {
        [x, y].map(|value| word(|at| bit(value, 31 - at)))
    }),
    ("a = uaddCarry(x, y, b);", |x, y| halves(i128::from(x) + i128::from(y))),
    ("a = usubBorrow(x, y, b);", |x, y| {
        [halves(i128::from(x) - i128::from(y))[0], u32::from(x < y)]
    }),
    ("umulExtended(x, y, b, a);", |x, y| halves(i128::from(x) * i128::from(y))),
    ("I high, low; imulExtended(I(x), I(y), high, low); a = U(low); b = U(high);", |x, y| {
        halves(i128::from(x as i32) * i128::from(y as i32))
    }),
];

/// Each case for scalars, and for the last component of vectors.
fn bodies() -> impl Iterator<Item = (String, Case)> {
    CASES.into_iter().flat_map(|case| {
        [
            format!(
                "uint x = p, y = q, a, b; {} uvec2 r = uvec2(a, b);",
                case.0.replace('U', "uint").replace('I', "int")
            ),
            format!(
                "uvec3 x = uvec3(q, 1, p), y = uvec3(p, 2, q), a, b; {} uvec2 r = uvec2(a.z, b.z);",
                case.0.replace('U', "uvec3").replace('I', "ivec3")
            ),
        ]
        .map(|body| (body, case))
    })
}

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    bodies()
        .map(|(body, _)| function("uvec2", "uint p, uint q", &format!("{body} return r;")))
        .collect()
});

fn operand() -> impl Strategy<Value = u32> {
    let near_a_power =
        (0..32u32, -1..=1, any::<bool>()).prop_map(|(power, step, inverts): (u32, i32, _)| {
            (1u32 << power).wrapping_add_signed(step) ^ if inverts { !0 } else { 0 }
        });
    prop_oneof![any::<u32>(), near_a_power, Just(0), Just(u32::MAX)]
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_other_functions_match_their_models(x in operand(), y in operand()) {
        for ((body, (_, model)), function) in bodies().zip(&*FUNCTIONS) {
            let folded = glslrun::eval(&format!("const uint p = {x}u, q = {y}u; {body} r"));
            for outcome in [folded, function.call(&[x.into(), y.into()])].map(Result::unwrap) {
                prop_assert!(!outcome.is_undefined());
                prop_assert_eq!(outcome.value.get::<[u32; 2]>().unwrap(), model(x, y), "{}", body);
            }
        }
    }
}
