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
