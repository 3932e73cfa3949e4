// What branches, while loops, batching and calls check.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics

!s = tensor<f32>
func.func @f(%x: !s, %p: tensor<i1>) {
  // expected-error @+1 {{ct.if: needs two bodies, and has 1}}
  %r = ct.if %p () {
    ct.yield %x : !s
  } : (tensor<i1>) -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{ct.if: takes 1 operand, not 0}}
  %r = ct.if () {
    ct.yield %x : !s
  } () {
    ct.yield %x : !s
  } : () -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{the condition must be a bool scalar, and is tensor<f32>}}
  %r = ct.if %x () {
    ct.yield %x : !s
  } () {
    ct.yield %x : !s
  } : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s, %p: tensor<i1>) {
  // expected-error @+1 {{branch 0 yields 1 value, but branch 1 yields 2}}
  %r = ct.if %p () {
    ct.yield %x : !s
  } () {
    ct.yield %x, %x : !s
  } : (tensor<i1>) -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s, %p: tensor<i1>, %v: tensor<2xf32>) {
  // expected-error @+1 {{result 0 is tensor<f32> in branch 0, but tensor<2xf32> in branch 1}}
  %r = ct.if %p () {
    ct.yield %x : !s
  } () {
    ct.yield %v : tensor<2xf32>
  } : (tensor<i1>) -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{the index must be an integer scalar, and is tensor<f32>}}
  %r = ct.switch %x () {
    ct.yield %x : !s
  } : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{ct.checkpoint: needs a body, and has 2}}
  %r = ct.checkpoint () {
    ct.yield %x : !s
  } () {
    ct.yield %x : !s
  } : () -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s, %p: tensor<i1>) {
  // expected-error @+1 {{the condition must yield 1 value, and yields 2}}
  %r = ct.while %x (%c: !s) {
    ct.yield %p, %p : tensor<i1>
  } (%c: !s) {
    ct.yield %c : !s
  } : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s, %p: tensor<i1>) {
  // expected-error @+1 {{a step must yield 1 value, and yields 2}}
  %r = ct.while %x (%c: !s) {
    ct.yield %p : tensor<i1>
  } (%c: !s) {
    ct.yield %c, %c : !s
  } : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s, %p: tensor<i1>) {
  // expected-error @+1 {{'snapshots' must be between 0 and 2^31, and is -1}}
  %r = ct.while %x (%c: !s) {
    ct.yield %p : tensor<i1>
  } (%c: !s) {
    ct.yield %c : !s
  } {snapshots = -1} : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{its count must be a tensor<i64>, and is tensor<f32>}}
  %r = ct.scan %x, %x (%c: !s) {
    ct.yield %c : !s
  } {counted} : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{needs an operand for its count}}
  %r = ct.scan () {
    ct.yield %x : !s
  } {counted} : () -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s) {
  // expected-error @+1 {{a while loop has no stacks, and its first carry is a tensor<i1>}}
  %r = ct.scan %x (%c: !s) {
    ct.yield %c : !s
  } {while} : !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%x: !s, %i: tensor<i64>) {
  // expected-error @+1 {{needs a tensor with an axis and a scalar index, not tensor<f32> and tensor<i64>}}
  %r = ct.stack_get %x, %i : (!s, tensor<i64>) -> !s
  return
}

// -----

!s = tensor<f32>
func.func @f(%v: tensor<2xf32>, %i: tensor<i64>) {
  // expected-error @+1 {{tensor<2xf32> is not a slice of tensor<2xf32>}}
  %r = ct.stack_set %v, %v, %i : (tensor<2xf32>, tensor<2xf32>, tensor<i64>) -> tensor<2xf32>
  return
}

// -----

!s = tensor<f32>
func.func private @g(%x: !s) -> !s {
  return %x : !s
}
func.func @f(%x: !s) {
  // expected-error @+1 {{argument 0 is a scalar, and has no axis to map over}}
  %r = ct.vmap %x {callee = @g} : !s
  return
}

// -----

!s = tensor<f32>
func.func private @g(%x: !s, %y: !s) -> !s {
  return %x : !s
}
func.func @f(%v: tensor<2xf32>, %w: tensor<3xf32>) {
  // expected-error @+1 {{the mapped axes of tensor<2xf32> and tensor<3xf32> differ}}
  %r = ct.vmap %v, %w {callee = @g} : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

!s = tensor<f32>
func.func private @g(%x: !s) -> !s {
  return %x : !s
}
func.func @f(%x: !s) {
  // expected-error @+1 {{'levels' must count leading axes of every operand}}
  %r = ct.call %x {callee = @g, levels = 1} : !s
  return
}

// -----

!s = tensor<f32>
func.func private @g(%x: !s) -> !s {
  return %x : !s
}
func.func @f(%x: !s) {
  // expected-error @+1 {{has too few operands for its residuals and results}}
  %r = ct.pullback %x {callee = @g, residuals = 1, results = 1} : !s
  return
}
