// Names of axes, of positions and of values.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{ct.name_axes: rank 1 needs as many names, not 2; _ leaves an axis unnamed}}
  %r = ct.name_axes %x {names = "a, b"} : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{two axes are named 'a'}}
  %r = ct.name_axes %x {names = "a, a"} : tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{axis 0 has 3 labels, so it needs a name and that static extent}}
  %r = ct.name_axes %x {names = "a[p, q, r]"} : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{'p' is repeated}}
  %r = ct.name_axes %x {names = "a[p, p]"} : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{"a[p, q" is not a list of axes}}
  %r = ct.name_axes %x {names = "a[p, q"} : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32, "a">, %y: tensor<2xf32, "b">) {
  // expected-error @+1 {{ct.add: axis 'a' meets axis 'b' of tensor<2xf32, "b">}}
  %r = ct.add %x, %y : (tensor<2xf32, "a">, tensor<2xf32, "b">) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32, "a[p, q]">, %y: tensor<2xf32, "a[q, p]">) {
  // expected-error @+1 {{ct.add: the operands label axis 'a' differently}}
  %r = ct.add %x, %y : (tensor<2xf32, "a[p, q]">, tensor<2xf32, "a[q, p]">) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32, "a">) {
  // expected-error @+1 {{ct.exp: the result is tensor<2xf32, "a">, but is declared as tensor<2xf32, "b">}}
  %r = ct.exp %x : (tensor<2xf32, "a">) -> tensor<2xf32, "b">
  return
}

// -----

func.func @f(%x: tensor<2xf32, "a">) {
  // expected-error @+1 {{tensor<2xf32, "a"> has no axis named 'b'}}
  %r = ct.index_axis %x {axis = "b", index = 0} : (tensor<2xf32, "a">) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{tensor<2xf32> has no axis named 'b'}}
  %r = ct.index_axis %x {axis = "b", index = 0} : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2xf32, "a[p, q]">) {
  // expected-error @+1 {{axis 0 of tensor<2xf32, "a[p, q]"> has no label 'r'}}
  %r = ct.index_axis %x {axis = "a", index = "r"} : (tensor<2xf32, "a[p, q]">) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{ct.index_axis: index -3 is out of range for axis 0 of tensor<2xf32>}}
  %r = ct.index_axis %x {axis = 0, index = -3} : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32, "a, b">) {
  // expected-error @+1 {{ct.tensordot: the result would have two axes named 'b'}}
  %r = ct.tensordot %x, %x {lhs_axes = ["a"], rhs_axes = ["a"]}
      : (tensor<2x2xf32, "a, b">, tensor<2x2xf32, "a, b">) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2x2xf32, "a, b">) {
  // expected-error @+1 {{ct.tensordot: tensor<2x2xf32, "a, b"> has no axis named 'c'}}
  %r = ct.tensordot %x, %x {lhs_axes = ["a"], rhs_axes = ["c"]}
      : (tensor<2x2xf32, "a, b">, tensor<2x2xf32, "a, b">) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{ct.named: a name must not be empty or hold a brace}}
  %r = ct.named %x {name = ""} : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{ct.expr: has 2 variables for 1 operand}}
  %r = ct.expr %x {text = "a", variables = "a, b"} : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{ct.expr: "a[0]" is not a list of names}}
  %r = ct.expr %x {text = "a", variables = "a[0]"} : tensor<2xf32>
  return
}
