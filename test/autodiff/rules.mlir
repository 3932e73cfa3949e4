// Functions with derivative rules of their own.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics --ct-autodiff --ct-to-linalg
// RUN: tensor-run %root/docs/examples/rules.mlir --entry loss --grad 0 --input [3,0.25] | FileCheck %s
// CHECK: [1, 0.5]

!s = tensor<f32>
func.func private @rule(%x: !s, %t: !s) -> !s {
  return %t : !s
}
func.func private @f(%x: !s) -> !s attributes {ct.jvp = @rule} {
  return %x : !s
}
func.func @g(%x: !s) -> !s {
  // expected-error @+1 {{the rule @rule must return 2 values, and returns 1}}
  %g = ct.grad %x {callee = @f} : !s
  return %g : !s
}

// -----

!s = tensor<f32>
func.func private @forward(%x: !s) -> !s {
  return %x : !s
}
func.func private @backward(%g: !s) -> tensor<f64> {
  %wide = ct.cast %g : (!s) -> tensor<f64>
  return %wide : tensor<f64>
}
func.func private @f(%x: !s) -> !s attributes {ct.forward = @forward, ct.backward = @backward} {
  return %x : !s
}
func.func @g(%x: !s) -> !s {
  // expected-error @+1 {{a rule's result 0 must be tensor<f32>, and is tensor<f64>}}
  %g = ct.grad %x {callee = @f} : !s
  return %g : !s
}

// -----

!s = tensor<f32>
func.func private @same(%x: !s) -> !s {
  return %x : !s
}
func.func private @f(%x: !s) -> !s attributes {ct.forward = @same, ct.backward = @same} {
  return %x : !s
}
func.func @g(%x: !s) -> !s {
  // expected-error @+1 {{@same is a reverse rule, and serves no forward derivative}}
  %r:2 = ct.jvp %x, %x {callee = @f} : (!s, !s) -> (!s, !s)
  return %r#1 : !s
}

// -----

!s = tensor<f32>
func.func private @f(%x: !s) -> !s attributes {ct.expects_rule} {
  return %x : !s
}
func.func @g(%x: !s) -> !s {
  // expected-error @+1 {{@f lacks its derivative rule}}
  %g = ct.grad %x {callee = @f} : !s
  return %g : !s
}

// -----

// expected-error @+1 {{ct.snapshots must be between 0 and 2^31}}
func.func @f() attributes {ct.snapshots = -1} {
  return
}
