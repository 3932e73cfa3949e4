// RUN: tensor-opt %s --ct-autodiff | FileCheck %s

!x = tensor<2x9x8xf32>
!w = tensor<3x8x16xf32>
!y = tensor<2x4x16xf32>

func.func private @strided(%x: !x, %w: !w) -> !y {
  %y = ct.conv %x, %w {strides = [2], channels_last} : (!x, !w) -> !y
  return %y : !y
}

// The input's cotangent is a contraction too: of 2 taps in each of 2 phases, with no zeros between
// the cotangent's elements.
// CHECK-LABEL: @input_cotangent
// CHECK: ct.window {{.*}} -> tensor<2x5x2x16xf32>
// CHECK-NEXT: ct.dot {{.*}} -> tensor<2x5x2x8xf32>
// CHECK-NOT: ct.overlap_add
// CHECK: return
func.func @input_cotangent(%x: !x, %w: !w, %dy: !y) -> !x {
  %y, %dx = ct.vjp %x, %w, %dy {callee = @strided, wrt = [0]} : (!x, !w, !y) -> (!y, !x)
  return %dx : !x
}

func.func private @pooled(%x: !x) -> tensor<2x4x8xf32> {
  %y = ct.sum_pool %x {sizes = [1, 2, 1], strides = [1, 2, 1]} : (!x) -> tensor<2x4x8xf32>
  return %y : tensor<2x4x8xf32>
}

// Windows that do not overlap need no scatter.
// CHECK-LABEL: @tiles
// CHECK-NOT: ct.overlap_add
// CHECK: ct.pad
func.func @tiles(%x: !x, %dy: tensor<2x4x8xf32>) -> !x {
  %y, %dx = ct.vjp %x, %dy {callee = @pooled} : (!x, tensor<2x4x8xf32>) -> (tensor<2x4x8xf32>, !x)
  return %dx : !x
}
