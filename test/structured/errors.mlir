// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.view: needs tensors to read, and one tensor as its result}}
  %r = ctl.view %x : tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.view: needs an affine map for operand 0}}
  %r = ctl.view %x {maps = [1]} : tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.view: operand 0 does not fit its map or the element type}}
  %r = ctl.view %x {maps = [affine_map<(i) -> (i, i)>]} : tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.view: a map may only add and multiply}}
  %r = ctl.view %x {maps = [affine_map<(i) -> (i mod 2)>]} : tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.reshape: takes 2 operands, not 1}}
  %r = ctl.reshape %x : (tensor<8xf32>) -> tensor<?x2xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.view: operand 1 must be an index, or an i64 tensor for a symbol}}
  %r = ctl.view %x, %x {maps = [affine_map<(i)[k] -> (k)>]} : tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>, %u: tensor<2xf32>) {
  // expected-error @below {{ctl.scatter: the result must have the destination's type}}
  %r = ctl.scatter %x, %u {map = affine_map<(i) -> (i)>} : (tensor<8xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>, %zero: f32) {
  // expected-error @below {{ctl.cumulative: needs a tensor, its combine op's identity, and one of its axes}}
  %r = ctl.cumulative %x, %zero {axis = 1, combine = "arith.addf"} : (tensor<8xf32>, f32) -> tensor<8xf32>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.sort: takes rows of i32 or i64 keys, and gives rows of i64}}
  %r = ctl.sort %x : (tensor<8xf32>) -> tensor<8xi64>
  return
}

// -----
func.func @f(%x: tensor<8xf32>) {
  // expected-error @below {{ctl.call: needs a callee, tensors, and an index for each `?` of its results}}
  %r = ctl.call %x {callee = "g"} : (tensor<8xf32>) -> tensor<?xf32>
  return
}

// -----
func.func @f(%ok: i1) {
  // expected-error @below {{ctl.require: needs an i1 condition, a message, and an integer for each}}
  ctl.require %ok {message = "got {}"} : i1
  return
}
