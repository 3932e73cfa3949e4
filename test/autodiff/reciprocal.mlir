// The adjoint multiplies by a reciprocal, even of a divisor whose own would overflow or be subnormal.
// The divisors are 2^-130 and 2^127, and so are the cotangents.
// RUN: tensor-run %s --entry f --grad 0 --input '[[0, 0], [0, 0]]' \
// RUN:   --input '[7.346839692639297e-40, 1.7014118346046923e38]' \
// RUN:   --input '[[7.346839692639297e-40, 1.7014118346046923e38], [0, 0]]' | FileCheck %s
// CHECK: [1{{(\.0*)?}}, 1{{(\.0*)?}}]

!m = tensor<2x2xf32>

func.func @f(%x: !m, %y: tensor<2xf32>, %c: !m) -> tensor<f32> {
  %q = ct.div %x, %y : (!m, tensor<2xf32>) -> !m
  %p = ct.mul %q, %c : !m
  %s = ct.sum %p : (!m) -> tensor<f32>
  return %s : tensor<f32>
}
