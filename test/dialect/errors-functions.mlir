// What only a whole function shows, when a pass reads it.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics --ct-infer-shapes

func.func @f() {
  // expected-error @+1 {{arith.constant: a ct function holds only ct ops and func.call}}
  %r = arith.constant 1.0 : f32
  return
}

// -----

// expected-error @+1 {{an argument needs a rank, and tensor<*xf32> has none}}
func.func @f(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @+1 {{the body must be one block that ends with func.return}}
func.func @f() {
  cf.br ^next
^next:
  return
}

// -----

// expected-error @+1 {{llvm.func: a ct module holds only func.func}}
llvm.func @f()

// -----

func.func @f() {
  // expected-error @+1 {{@f calls itself, which cannot be compiled; use ct.scan}}
  func.call @f() : () -> ()
  return
}

// -----

func.func private @g()
func.func @f() {
  // expected-error @+1 {{@g has no body}}
  func.call @g() : () -> ()
  return
}

// -----

func.func @f(%x: tensor<i64>) {
  // expected-error @+1 {{an extent in 'shape' must be a tensor<i64> computed from constants and ct.dim}}
  %r = ct.iota %x : (tensor<i64>) -> tensor<?xi32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>, %y: tensor<3xf32>, %z: tensor<4xf32>) {
  %a = ct.add %x, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  // expected-error @+1 {{ct.mul: cannot broadcast tensor<3xf32> with tensor<4xf32>}}
  %b = ct.mul %x, %z : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xf32>
  return
}
