// What every op checks: its operands, attributes and results.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.add: takes 2 operands, not 1}}
  %r = ct.add %x : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ct.concat: takes at least 1 operand, not 0}}
  %r = ct.concat {axis = 0} : () -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>, %z: tensor<3xf32>) {
  // expected-error @+1 {{ct.where: operand 0 must hold bools, and is tensor<3xf32>}}
  %r = ct.where %x, %y, %z : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{operand 1 must hold integers, and is tensor<3xf32>}}
  %r = ct.take_along_axis %x, %y {axis = 0} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xi1>, %y: tensor<3xi1>) {
  // expected-error @+1 {{ct.sub: is not defined on bool}}
  %r = ct.sub %x, %y : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.shift_left: is not defined on f32}}
  %r = ct.shift_left %x, %y : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf80>) {
  // expected-error @+1 {{ct.exp: tensor<3xf80> is not a tensor of i1, i8 to i64, ui8 to ui64, f16, bf16, f32 or f64}}
  %r = ct.exp %x : (tensor<3xf80>) -> tensor<3xf80>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{ct.exp: f32 is not a tensor of}}
  %r = ct.exp %x : f32
  return
}

// -----

!deep = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
func.func @f(%x: !deep) {
  // expected-error @+1 {{of rank 32 at most}}
  %r = ct.exp %x : !deep
  return
}

// -----

func.func @f(%x: tensor<4294967296x4294967296xf32>) {
  // expected-error @+1 {{ct.exp: a tensor may hold at most 2^59 elements}}
  %r = ct.exp %x : (tensor<4294967296x4294967296xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{ct.add: cannot broadcast tensor<2x3xf32> with tensor<4xf32>}}
  %r = ct.add %x, %y : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.exp: result 0 is tensor<3xf32>, but is declared as tensor<4xf32>}}
  %r = ct.exp %x : (tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf64>) {
  // expected-error @+1 {{ct.add: result 0 is tensor<3xf64>, but is declared as tensor<3xf32>}}
  %r = ct.add %x, %y : (tensor<3xf32>, tensor<3xf64>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.sum: result 0 is tensor<f32>, but is declared as tensor<1x1xf32>}}
  %r = ct.sum %x : (tensor<2x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.exp: 2 results are declared, but there is 1}}
  %r:2 = ct.exp %x : (tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>)
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.sum: has no attribute 'axis'; it takes axes}}
  %r = ct.sum %x {axis = 0} : (tensor<3xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.exp: has no attribute 'base'; it takes none}}
  %r = ct.exp %x {base = 2} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.roll: needs the attribute 'shift'}}
  %r = ct.roll %x {axis = 0} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.roll: 'shift' must be an integer, and is 1.500000e+00 : f64}}
  %r = ct.roll %x {axis = 0, shift = 1.5} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{'axes' must be a list of integers, such as [0, 1], and is 0 : i64}}
  %r = ct.sum %x {axes = 0} : (tensor<3xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{'starts' must be a list of integers and "?"}}
  %r = ct.slice %x {starts = ["n"]} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xi1>) {
  // expected-error @+1 {{'message' must be a string}}
  %r = ct.check %x, %y {message = 1} : (tensor<3xf32>, tensor<3xi1>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{'callee' must be a function, such as @loss}}
  %r = ct.grad %x {callee = "f"} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{'value' must be a number or dense<...>}}
  %r = ct.constant {value = "1"} : () -> tensor<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ct.scan: needs one body}}
  ct.scan : () -> ()
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{ct.exp: takes no body}}
  %r = ct.exp %x () { llvm.unreachable } : tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.sum: axis -3 is out of range for rank 2}}
  %r = ct.sum %x {axes = [-3]} : (tensor<2x3xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.sum: axis 1 is repeated}}
  %r = ct.sum %x {axes = [1, -1]} : (tensor<2x3xf32>) -> tensor<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ct.iota: reads its result's type, so it needs one, with a rank}}
  %r = ct.iota : () -> tensor<*xi32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ct.iota: needs a trailing operand for each ? in its shape}}
  %r = ct.iota : () -> tensor<?xi32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{an extent in 'shape' must be a tensor<i64> computed from constants and ct.dim}}
  %r = ct.iota %x : (tensor<f32>) -> tensor<?xi32>
  return
}
