!v = tensor<2xf32>

// The identity, but its cotangent is at most 1.
func.func private @clipped(%x: !v) -> !v attributes {ct.forward = @same, ct.backward = @clip} {
  return %x : !v
}
func.func private @same(%x: !v) -> !v {
  return %x : !v
}
func.func private @clip(%cotangent: !v) -> !v {
  %one = ct.constant {value = 1.0} : tensor<f32>
  %clipped = ct.minimum %cotangent, %one : (!v, tensor<f32>) -> !v
  return %clipped : !v
}

func.func @loss(%x: !v) -> tensor<f32> {
  %y = func.call @clipped(%x) : (!v) -> !v
  %squares = ct.mul %y, %y : !v
  %sum = ct.sum %squares : (!v) -> tensor<f32>
  return %sum : tensor<f32>
}
