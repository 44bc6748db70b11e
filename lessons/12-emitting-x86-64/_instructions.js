const { hex } = use("_checks.js");

exports.REGISTERS = "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split(" ");

exports.expectBytes = function (actual, text, advice) {
  const expected = cutaway.assemble(text);
  expect(same(actual, expected), () => `${text}: expected ${hex(expected)}, got ${hex(actual)}. ${advice}`);
};
