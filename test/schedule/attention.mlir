// RUN: tensor-opt %s --ct-autodiff --ct-simplify --ct-to-linalg --ct-fuse="threads=2 target=avx512" \
// RUN:   --ct-plan-memory | FileCheck %s

!rows = tensor<8x512x64xf32>
!scores = tensor<8x512x512xf32>

func.func private @loss(%q: !rows, %k: !rows, %v: !rows) -> tensor<f32> {
  %s = ct.matmul %q, %k {transpose_b = true} : (!rows, !rows) -> !scores
  %j = ct.iota : () -> tensor<512xi32>
  %i = ct.broadcast %j {axes = [1]} : (tensor<512xi32>) -> tensor<512x512xi32>
  %seen = ct.greater_equal %i, %j : (tensor<512x512xi32>, tensor<512xi32>) -> tensor<512x512xi1>
  %fill = ct.constant {value = dense<-1.0e30> : tensor<f32>} : () -> tensor<f32>
  %masked = ct.where %seen, %s, %fill : (tensor<512x512xi1>, !scores, tensor<f32>) -> !scores
  %p = ct.softmax %masked {axes = [2]} : !scores
  %o = ct.matmul %p, %v : (!scores, !rows) -> !rows
  %t = ct.tanh %o : !rows
  %sum = ct.sum %t : (!rows) -> tensor<f32>
  return %sum : tensor<f32>
}

// One group keeps a tile of each matrix of scores, and skips what the mask rules out. Its tasks
// take whole heads, so the gradients of k and v are summed in place.
// CHECK-LABEL: @gradient
// CHECK-NOT: {{ct.slot |ct.group = 1}}
// CHECK: ct.skips = 2 {{.*}} ct.split = 1 {{.*}} ct.tile = [1, 48]
// CHECK-NOT: {{ct.slot |ct.group = 1}}
// CHECK: ct.mask = 0
// CHECK-NOT: {{ct.slot |ct.group = 1}}
func.func @gradient(%q: !rows, %k: !rows, %v: !rows) -> (!rows, !rows, !rows) {
  %g:3 = ct.grad %q, %k, %v {callee = @loss, wrt = [0, 1, 2]}
      : (!rows, !rows, !rows) -> (!rows, !rows, !rows)
  return %g#0, %g#1, %g#2 : !rows, !rows, !rows
}
