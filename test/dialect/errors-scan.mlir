// What a scan checks.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{ct.scan: needs a length, or a stack to scan}}
  %r = ct.scan %x (%c: tensor<f32>) {
    ct.yield %c : tensor<f32>
  } : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{ct.scan: the extent -1 is negative}}
  %r = ct.scan %x (%c: tensor<f32>) {
    ct.yield %c : tensor<f32>
  } {length = -1} : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{'length' must be an integer or "?"}}
  %r = ct.scan %x (%c: tensor<f32>) {
    ct.yield %c : tensor<f32>
  } {length = [1]} : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{'reverse' must be true or false}}
  %r = ct.scan %x (%c: tensor<f32>) {
    ct.yield %c : tensor<f32>
  } {length = 1, reverse = "yes"} : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.scan: takes 4 steps, but scans tensor<3xf32>}}
  %r = ct.scan %x (%e: tensor<f32>) {
    ct.yield %e : tensor<f32>
  } {length = 4} : tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{operand 1 is a carry, and must come before the stacks}}
  %r = ct.scan %x, %y (%e: tensor<f32>, %c: tensor<f32>) {
    ct.yield %c : tensor<f32>
  } : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{carry 0 starts as tensor<f32>, but a step makes it tensor<3xf32>}}
  %r = ct.scan %x (%c: tensor<f32>) {
    ct.yield %y : tensor<3xf32>
  } {length = 2} : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{a step must yield at least 1 value, and yields 0}}
  %r = ct.scan %x (%c: tensor<f32>) {
    ct.yield : () -> ()
  } {length = 2} : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{ct.scan: 0 parameters are declared, but there is 1}}
  %r = ct.scan %x () {
    ct.yield %x : tensor<f32>
  } {length = 2} : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{parameter 0 is tensor<3xf32>, but is declared as tensor<f32>}}
  %r = ct.scan %x (%e: tensor<f32>) {
    ct.yield %e : tensor<f32>
  } : tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{ct.scan: the body must be one block that ends with ct.yield}}
  %r = ct.scan %x (%c: tensor<f32>) {
    llvm.unreachable
  } {length = 2} : tensor<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ct.yield: ends the body of a loop, and has no results}}
  ct.yield : () -> ()
}
