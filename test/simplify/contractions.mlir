// RUN: tensor-opt %s --ct-simplify | FileCheck %s

!a = tensor<4x6xf32>
!b = tensor<6x5xf32>

// CHECK-LABEL: @transposed_result
// CHECK-NEXT: ct.dot %arg0, %arg1 {lhs = [1, 2], result = [0, 1], rhs = [2, 0]}
// CHECK-NEXT: return
func.func @transposed_result(%a: !a, %b: !b) -> tensor<5x4xf32> {
  %p = ct.matmul %a, %b : (!a, !b) -> tensor<4x5xf32>
  %r = ct.transpose %p : (tensor<4x5xf32>) -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

// CHECK-LABEL: @never_twice
// CHECK-NEXT: ct.dot
// CHECK-NEXT: ct.transpose
// CHECK-NEXT: return
func.func @never_twice(%a: !a, %b: !b) -> (tensor<4x5xf32>, tensor<5x4xf32>) {
  %p = ct.matmul %a, %b : (!a, !b) -> tensor<4x5xf32>
  %r = ct.transpose %p : (tensor<4x5xf32>) -> tensor<5x4xf32>
  return %p, %r : tensor<4x5xf32>, tensor<5x4xf32>
}

// CHECK-LABEL: @equal_rows
// CHECK-NEXT: %[[ROW:.*]] = ct.dot %arg0, %arg1 {{.*}} -> tensor<5xf32>
// CHECK-NEXT: ct.broadcast %[[ROW]] {axes = [0]}
func.func @equal_rows(%v: tensor<6xf32>, %b: !b) -> tensor<4x5xf32> {
  %a = ct.broadcast_to %v : (tensor<6xf32>) -> !a
  %r = ct.matmul %a, %b : (!a, !b) -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}

// inf * 1 + inf * -2 is NaN, and inf * (1 - 2) is not.
// CHECK-LABEL: @equal_terms
// CHECK-NEXT: ct.reshape
// CHECK-NEXT: ct.broadcast
// CHECK-NEXT: ct.dot
func.func @equal_terms(%v: tensor<4x1xf32>, %b: !b) -> tensor<4x5xf32> {
  %a = ct.broadcast_to %v : (tensor<4x1xf32>) -> !a
  %r = ct.matmul %a, %b : (!a, !b) -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}
