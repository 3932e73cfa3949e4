// RUN: tensor-opt %s --ct-simplify | FileCheck %s

!m = tensor<4x6xf32>

// CHECK-LABEL: @inverses
// CHECK-NEXT: return %arg0
func.func @inverses(%x: !m) -> !m {
  %a = ct.transpose %x : (!m) -> tensor<6x4xf32>
  %b = ct.transpose %a : (tensor<6x4xf32>) -> !m
  %c = ct.reshape %b : (!m) -> tensor<24xf32>
  %d = ct.reshape %c : (tensor<24xf32>) -> !m
  %e = ct.flip %d {axes = [1]} : !m
  %f = ct.flip %e {axes = [-1]} : !m
  %g = ct.roll %f {axis = 0, shift = 1} : !m
  %h = ct.roll %g {axis = 0, shift = 3} : !m
  %i = ct.expand_dims %h {axis = 1} : (!m) -> tensor<4x1x6xf32>
  %j = ct.sum %i {axes = [1]} : (tensor<4x1x6xf32>) -> !m
  %k = ct.slice %j {starts = [0, 0]} : !m
  %l = ct.concat %k {axis = 0} : !m
  return %l : !m
}

// CHECK-LABEL: @slices
// CHECK-NEXT: ct.slice %arg0 {starts = [7], steps = [-2]} : (tensor<9xf32>) -> tensor<2xf32>
// CHECK-NEXT: return
func.func @slices(%x: tensor<9xf32>) -> tensor<2xf32> {
  %a = ct.slice %x {starts = [1], steps = [2]} : (tensor<9xf32>) -> tensor<4xf32>
  %b = ct.slice %a {starts = [3], steps = [-1]} : (tensor<4xf32>) -> tensor<2xf32>
  return %b : tensor<2xf32>
}

// An axis kept only to broadcast along leaves no trace.
// CHECK-LABEL: @kept_axis
// CHECK-NEXT: %[[ROOT:.*]] = ct.sqrt %arg1 : tensor<4xf32>
// CHECK-NEXT: %[[WIDE:.*]] = ct.broadcast %[[ROOT]] {axes = [1]}
// CHECK-NEXT: ct.div %arg0, %[[WIDE]]
func.func @kept_axis(%x: !m, %v: tensor<4xf32>) -> !m {
  %column = ct.reshape %v : (tensor<4xf32>) -> tensor<4x1xf32>
  %root = ct.sqrt %column : tensor<4x1xf32>
  %r = ct.div %x, %root : (!m, tensor<4x1xf32>) -> !m
  return %r : !m
}

// CHECK-LABEL: @into_dot
// CHECK-NEXT: ct.dot %arg0, %arg0 {lhs = [0, 2], result = [0, 1], rhs = [1, 2]}
func.func @into_dot(%x: !m) -> tensor<4x4xf32> {
  %t = ct.transpose %x : (!m) -> tensor<6x4xf32>
  %r = ct.matmul %x, %t : (!m, tensor<6x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: @split_and_joined
// CHECK-NEXT: return %arg0
func.func @split_and_joined(%x: !m, %none: tensor<4x0xf32>) -> !m {
  %a = ct.slice %x {starts = [0, 0]} : (!m) -> tensor<4x2xf32>
  %b = ct.slice %x {starts = [0, 2]} : (!m) -> tensor<4x4xf32>
  %r = ct.concat %a, %none, %b {axis = 1}
      : (tensor<4x2xf32>, tensor<4x0xf32>, tensor<4x4xf32>) -> !m
  return %r : !m
}

// The second slice has elements of both parts.
// CHECK-LABEL: @joined_and_split
// CHECK-DAG: ct.slice %arg1 {starts = [0, 3], steps = [1, -1]}
// CHECK-DAG: %[[BOTH:.*]] = ct.concat
// CHECK-DAG: ct.slice %[[BOTH]]
func.func @joined_and_split(%x: !m, %y: !m) -> (tensor<4x4xf32>, tensor<4x5xf32>) {
  %both = ct.concat %x, %y {axis = 1} : (!m, !m) -> tensor<4x12xf32>
  %a = ct.slice %both {starts = [0, 9], steps = [1, -1]} : (tensor<4x12xf32>) -> tensor<4x4xf32>
  %b = ct.slice %both {starts = [0, 9], steps = [1, -1]} : (tensor<4x12xf32>) -> tensor<4x5xf32>
  return %a, %b : tensor<4x4xf32>, tensor<4x5xf32>
}

// CHECK-LABEL: @pads
// CHECK-NEXT: %[[P:.*]] = ct.pad %arg0, %arg1 {after = [0, 3], before = [2, 1]}
// CHECK-NEXT: return %[[P]], %arg0
func.func @pads(%x: !m, %fill: tensor<f32>) -> (tensor<6x10xf32>, !m) {
  %a = ct.pad %x, %fill {before = [1, 0], after = [0, 1]} : (!m, tensor<f32>) -> tensor<5x7xf32>
  %b = ct.pad %a, %fill {before = [1, 1], after = [0, 2]}
      : (tensor<5x7xf32>, tensor<f32>) -> tensor<6x10xf32>
  %inside = ct.slice %b {starts = [2, 1]} : (tensor<6x10xf32>) -> !m
  return %b, %inside : tensor<6x10xf32>, !m
}

// CHECK-LABEL: @before_broadcasting
// CHECK-NEXT: %[[PART:.*]] = ct.slice %arg0 {starts = [4], steps = [-2]}
// CHECK-NEXT: ct.broadcast %[[PART]] {axes = [1]}
// CHECK-NEXT: return
func.func @before_broadcasting(%v: tensor<6xf32>) -> tensor<2x3xf32> {
  %flipped = ct.flip %v : tensor<6xf32>
  %wide = ct.broadcast_to %flipped : (tensor<6xf32>) -> !m
  %t = ct.transpose %wide : (!m) -> tensor<6x4xf32>
  %r = ct.slice %t {starts = [1, 0], steps = [2, 1]} : (tensor<6x4xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
