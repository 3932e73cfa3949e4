// What each op's shape function checks.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{ct.constant: the value, 1.500000e+00 : f64, does not fit tensor<i32>}}
  %r = ct.constant {value = 1.5} : () -> tensor<i32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{the value, 4294967296 : i64, does not fit tensor<i32>}}
  %r = ct.constant {value = 4294967296} : () -> tensor<i32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{the value, tensor<2xf32>, does not fit tensor<3xf32>}}
  %r = ct.constant {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ct.iota: is not defined on bool}}
  %r = ct.iota : () -> tensor<3xi1>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xi1>) {
  // expected-error @+1 {{of its message: 1, not 0}}
  %r = ct.check %x, %y {message = "bad {} here"} : (tensor<3xf32>, tensor<3xi1>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xi1>) {
  // expected-error @+1 {{ct.require: operand 0 must be a scalar computed from constants and ct.dim}}
  ct.require %x {message = ""} : (tensor<3xi1>) -> ()
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.broadcast: 'axes' must list the axes that tensor<3xf32> lacks for rank 2}}
  %r = ct.broadcast %x {axes = []} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.broadcast: cannot change an extent of tensor<3xf32> to 2}}
  %r = ct.broadcast %x {axes = [1]} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.broadcast_to: cannot broadcast tensor<2x3xf32> to rank 1}}
  %r = ct.broadcast_to %x : (tensor<2x3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{cannot stretch axis 0 of tensor<3xf32> to 6}}
  %r = ct.broadcast_to %x : (tensor<3xf32>) -> tensor<2x6xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.squeeze: axis 0 of tensor<2x3xf32> must have extent 1}}
  %r = ct.squeeze %x {axis = 0} : (tensor<2x3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.expand_dims: axis 2 is out of range for rank 2}}
  %r = ct.expand_dims %x {axis = 2} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot reshape tensor<2x3xf32> to tensor<5xf32>: they hold different numbers}}
  %r = ct.reshape %x : (tensor<2x3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.reshape: can infer one extent; give a trailing operand for each ?}}
  %r = ct.reshape %x : (tensor<2x3xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%x: tensor<0xf32>) {
  // expected-error @+1 {{cannot infer an extent for tensor<0xf32> when the others multiply to 0}}
  %r = ct.reshape %x : (tensor<0xf32>) -> tensor<?x0xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.transpose: 'axes' must list each axis of tensor<2x3xf32> once}}
  %r = ct.transpose %x {axes = [0]} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{ct.transpose: axis 0 is repeated}}
  %r = ct.transpose %x {axes = [0, 0]} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs a start, a step and an extent for each axis of tensor<2x3xf32>}}
  %r = ct.slice %x {starts = [0]} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.slice: 2 elements from 1 by 2 do not fit axis 0 of tensor<3xf32>}}
  %r = ct.slice %x {starts = [1], steps = [2]} : (tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{2 elements from 0 by -1 do not fit axis 0 of tensor<3xf32>}}
  %r = ct.scatter_slice %x, %y {starts = [0], steps = [-1]}
      : (tensor<3xf32>, tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.slice_axis: a step must be between 1 and 2^31 in size, and is 0}}
  %r = ct.slice_axis %x {axis = 0, start = 0, stop = 3, step = 0}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.pad: the fill must be a scalar, and is tensor<3xf32>}}
  %r = ct.pad %x, %y {before = [0], after = [0]} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{needs a width before and after each axis of tensor<2x3xf32>}}
  %r = ct.pad %x, %y {before = [0], after = [0]}
      : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{ct.pad: the widths -1 and 1 must be between 0 and 2^59}}
  %r = ct.pad %x, %y {before = [-1], after = [1]} : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.concat: ranks differ: tensor<2x3xf32> and tensor<3xf32>}}
  %r = ct.concat %x, %y {axis = 0} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{tensor<2x3xf32> and tensor<2x4xf32> may differ only along axis 0}}
  %r = ct.concat %x, %y {axis = 0} : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.roll: the shift must be above -2^63}}
  %r = ct.roll %x {axis = 0, shift = -9223372036854775808} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<4xi32>) {
  // expected-error @+1 {{needs a tensor of indices for each of its axes: 2, not 1}}
  %r = ct.gather %x, %y {axes = [0, 1]} : (tensor<2x3xf32>, tensor<4xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<4xi32>, %z: tensor<5xi32>) {
  // expected-error @+1 {{tensor<4xi32> and tensor<5xi32> must have one shape}}
  %r = ct.gather %x, %y, %z {axes = [0, 1]}
      : (tensor<2x3xf32>, tensor<4xi32>, tensor<5xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{ct.gather: 'follows' needs an item for each axis that is not indexed: 1, not 2}}
  %r = ct.gather %x, %y {axes = [1], follows = [0, 0]}
      : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<4xi32>) {
  // expected-error @+1 {{axis 0 of tensor<2x3xf32> does not match the indices, tensor<4xi32>}}
  %r = ct.gather %x, %y {axes = [1]} : (tensor<2x3xf32>, tensor<4xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<0xf32>, %y: tensor<4xi32>) {
  // expected-error @+1 {{ct.gather: cannot index an empty axis of tensor<0xf32>}}
  %r = ct.gather %x, %y {axes = [0]} : (tensor<0xf32>, tensor<4xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>, %z: tensor<4xi32>) {
  // expected-error @+1 {{ct.scatter: tensor<3xf32> and tensor<4xi32> must have one shape}}
  %r = ct.scatter %x, %y, %z {axes = [0]}
      : (tensor<3xf32>, tensor<3xf32>, tensor<4xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{the indices, tensor<2xi32>, must have the rank of tensor<2x3xf32>}}
  %r = ct.take_along_axis %x, %y {axis = 0} : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x0xf32>) {
  // expected-error @+1 {{ct.max: axis 1 of tensor<2x0xf32> is empty}}
  %r = ct.max %x : (tensor<2x0xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.dot: 'lhs' needs a label for each axis of tensor<2x3xf32>}}
  %r = ct.dot %x, %y {lhs = [0], rhs = [0], result = []}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.dot: label 0 is repeated in 'lhs'}}
  %r = ct.dot %x, %y {lhs = [0, 0], rhs = [0], result = []}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.dot: label 0 is only in 'lhs'; it must be in two lists at least}}
  %r = ct.dot %x, %y {lhs = [0, 1], rhs = [1], result = []}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<3xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{ct.dot: batch extents differ: 3 in tensor<3xf32>, 4 in tensor<4xf32>}}
  %r = ct.dot %x, %y {lhs = [0], rhs = [0], result = [0]}
      : (tensor<3xf32>, tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<8x3xf32>, %y: tensor<4x2xf32>) {
  // expected-error @+1 {{ct.matmul: contracted extents differ: 3 in tensor<8x3xf32>, 4 in tensor<4x2xf32>}}
  %r = ct.matmul %x, %y : (tensor<8x3xf32>, tensor<4x2xf32>) -> tensor<8x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x1x1xf32>, %y: tensor<3x1x1xf32>) {
  // expected-error @+1 {{ct.matmul: cannot broadcast tensor<2x1x1xf32> with tensor<3x1x1xf32>}}
  %r = ct.matmul %x, %y : (tensor<2x1x1xf32>, tensor<3x1x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<f32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{cannot multiply tensor<f32> by tensor<3xf32>: a scalar has no axis to contract}}
  %r = ct.matmul %x, %y : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<576460752303423488xf32>) {
  // expected-error @+1 {{ct.concat: an extent may be at most 2^59}}
  %r = ct.concat %x, %x {axis = 0} : tensor<576460752303423488xf32>
  return
}
