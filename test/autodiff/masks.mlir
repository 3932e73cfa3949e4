// A branch not taken adds exactly zero, though the root's derivative at 0 is infinite.
// DEFINE: %{grad} = tensor-run %s --grad 0 --input '[0, 4]' --entry
// DEFINE: %{expect} = FileCheck %s --check-prefix

!v = tensor<2xf64>
!s = tensor<f64>

// sum(where(x > 0, y, 0))
func.func private @chosen(%x: !v, %y: !v) -> !s {
  %zero = ct.constant {value = 0.0} : !s
  %c = ct.greater %x, %zero : (!v, !s) -> tensor<2xi1>
  %w = ct.where %c, %y, %zero : (tensor<2xi1>, !v, !s) -> !v
  %s = ct.sum %w : (!v) -> !s
  return %s : !s
}

// ONCE: [0{{(\.0*)?}}, 0.25]
// TWICE: [0{{(\.0*)?}}, 0.5]

// RUN: %{grad} fan_in | %{expect} TWICE
func.func @fan_in(%x: !v) -> !s {
  %r = ct.sqrt %x : !v
  %a = func.call @chosen(%x, %r) : (!v, !v) -> !s
  %one = ct.constant {value = 1.0} : !s
  %m = ct.maximum %r, %one : (!v, !s) -> !v
  %b = ct.sum %m : (!v) -> !s
  %s = ct.add %a, %b : !s
  return %s : !s
}

// RUN: %{grad} views | %{expect} ONCE
func.func @views(%x: !v) -> !s {
  %r = ct.sqrt %x : !v
  %twice = ct.concat %r, %r {axis = 0} : (!v, !v) -> tensor<4xf64>
  %rolled = ct.roll %twice {axis = 0, shift = 1} : tensor<4xf64>
  %y = ct.slice %rolled {starts = [1]} : (tensor<4xf64>) -> !v
  %s = func.call @chosen(%x, %y) : (!v, !v) -> !s
  return %s : !s
}

// One use reads only the second element, with no branch.
// RUN: %{grad} beside_a_slice | %{expect} TWICE
func.func @beside_a_slice(%x: !v) -> !s {
  %r = ct.sqrt %x : !v
  %flipped = ct.flip %r : !v
  %part = ct.slice %flipped {starts = [0]} : (!v) -> tensor<1xf64>
  %a = ct.sum %part : (tensor<1xf64>) -> !s
  %b = func.call @chosen(%x, %r) : (!v, !v) -> !s
  %s = ct.add %a, %b : !s
  return %s : !s
}

// RUN: %{grad} broadcast | %{expect} TWICE
func.func @broadcast(%x: !v) -> !s {
  %r = ct.sqrt %x : !v
  %zeros = ct.constant {value = 0.0} : tensor<2x2xf64>
  %counts = ct.iota {axis = 0} : tensor<2x2xf64>
  %c = ct.less %counts, %x : (tensor<2x2xf64>, !v) -> tensor<2x2xi1>
  %w = ct.where %c, %r, %zeros : (tensor<2x2xi1>, !v, tensor<2x2xf64>) -> tensor<2x2xf64>
  %s = ct.sum %w : (tensor<2x2xf64>) -> !s
  return %s : !s
}

// The root does not vary, so it moves out of the loop, and the mask must follow it.
// RUN: %{grad} hoisted | %{expect} TWICE
func.func @hoisted(%x: !v) -> !s {
  %steps = ct.iota : !v
  %terms = ct.scan %steps (%step: !s) {
    %r = ct.sqrt %x : !v
    %shifted = ct.sub %x, %step : (!v, !s) -> !v
    %t = func.call @chosen(%shifted, %r) : (!v, !v) -> !s
    ct.yield %t : !s
  } : !v
  %s = ct.sum %terms : (!v) -> !s
  return %s : !s
}

// RUN: %{grad} no_steps | %{expect} NEVER
// NEVER: [0{{(\.0*)?}}, 0{{(\.0*)?}}]
func.func @no_steps(%x: !v) -> !s {
  %ones = ct.constant {value = 1.0} : !v
  %last = ct.scan %ones (%c: !v) {
    %r = ct.sqrt %x : !v
    %next = ct.mul %c, %r : !v
    ct.yield %next : !v
  } {length = 0} : !v
  %s = ct.sum %last : (!v) -> !s
  return %s : !s
}

// RUN: %{grad} second_order | %{expect} SECOND
// SECOND: [0{{(\.0*)?}}, -0.0625]
func.func @second_order(%x: !v) -> !s {
  %g = ct.grad %x {callee = @hoisted} : !v
  %s = ct.sum %g : (!v) -> !s
  return %s : !s
}

// With no branch, the derivative that is undefined stays so.
// RUN: %{grad} undefined | %{expect} UNDEFINED
// UNDEFINED: [{{-?}}nan, 1{{(\.0*)?}}]
func.func @undefined(%x: !v) -> !s {
  %r = ct.sqrt %x : !v
  %q = ct.square %r : !v
  %s = ct.sum %q : (!v) -> !s
  return %s : !s
}
