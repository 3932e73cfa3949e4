// What the derivative ops check.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.grad: the module has no function @g}}
  %r = ct.grad %x {callee = @g} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func private @g(tensor<3xf32>) -> tensor<f32>
func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.grad: @g has no body}}
  %r = ct.grad %x {callee = @g} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f() {
  // expected-error @+1 {{ct.grad: @g takes 1 argument, not 0}}
  %r = ct.grad {callee = @g} : () -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.grad: @g takes 1 argument, not 2}}
  %r = ct.grad %x, %y {callee = @g} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.grad: @g has no argument 1; it has 1}}
  %r = ct.grad %x {callee = @g, wrt = [1]} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.grad: argument 0 is repeated in 'wrt'}}
  %r = ct.grad %x {callee = @g, wrt = [0, 0]} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.grad: 'wrt' names no argument}}
  %r = ct.grad %x {callee = @g, wrt = []} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{@g's argument 0 is tensor<4xf32>, but is declared as tensor<3xf32>}}
  %r = ct.grad %x {callee = @g} : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<i32>) -> tensor<i32> {
  return %x : tensor<i32>
}
func.func @f(%x: tensor<i32>) {
  // expected-error @+1 {{cannot differentiate by argument 0 of @g, tensor<i32>: it holds no floats}}
  %r = ct.grad %x {callee = @g} : (tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}
func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{the first result of @g must be a float scalar, and is tensor<3xf32>}}
  %r = ct.grad %x {callee = @g} : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{ct.jvp: takes 1 tangent after the arguments of @g, not 0}}
  %r:2 = ct.jvp %x {callee = @g} : (tensor<3xf32>) -> (tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @g(%x: tensor<3xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<3xf32>) -> tensor<f32>
  return %s : tensor<f32>
}
func.func @f(%x: tensor<3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{ct.vjp: cotangent 0 must be tensor<f32>, and is tensor<3xf32>}}
  %r:2 = ct.vjp %x, %y {callee = @g}
      : (tensor<3xf32>, tensor<3xf32>) -> (tensor<f32>, tensor<3xf32>)
  return
}
