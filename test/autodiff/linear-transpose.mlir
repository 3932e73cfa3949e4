// RUN: tensor-opt %s --ct-autodiff | FileCheck %s

!v = tensor<3xf64>

func.func private @scale(%x: !v, %k: !v) -> (tensor<i64>, !v) {
  %count = ct.constant {value = 3 : i64} : tensor<i64>
  %y = ct.mul %x, %k : !v
  return %count, %y : tensor<i64>, !v
}

// The linear argument is not read, and an integer result takes no cotangent.
// CHECK-LABEL: func.func @transposed(
// CHECK-NEXT: %[[R:.*]] = ct.mul %arg2, %arg1
// CHECK-NEXT: return %[[R]]
func.func @transposed(%x: !v, %k: !v, %g: !v) -> !v {
  %r = ct.linear_transpose %x, %k, %g {callee = @scale, wrt = [0]} : !v
  return %r : !v
}
