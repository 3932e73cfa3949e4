// What moves out of loops.
// RUN: tensor-opt %s --ct-autodiff | FileCheck %s

!h = tensor<2x16xf32>
!w = tensor<32x16xf32>
!xs = tensor<9x2x16xf32>

func.func private @recurrent(%w: !w, %first: !h, %xs: !xs) -> !h {
  %last = ct.scan %first, %xs (%h: !h, %x: !h) {
    %both = ct.concat %x, %h {axis = 1} : (!h, !h) -> tensor<2x32xf32>
    %z = ct.matmul %both, %w : (tensor<2x32xf32>, !w) -> !h
    %next = ct.tanh %z : !h
    ct.yield %next : !h
  } : (!h, !xs) -> !h
  return %last : !h
}

// Each sweep keeps one contraction a step. The inputs' goes before, and the weights' go after.
// CHECK-LABEL: @contractions
// CHECK: ct.dot %arg2, {{.*}} -> tensor<9x2x16xf32>
// CHECK: ct.scan
// CHECK: ct.dot
// CHECK-NOT: ct.dot
// CHECK: ct.scan
// CHECK: ct.dot
// CHECK-NOT: ct.dot
// CHECK: reverse
// CHECK-COUNT-2: ct.dot {{.*}} : (tensor<9x2x16xf32>, tensor<9x2x16xf32>) -> tensor<16x16xf32>
// CHECK-NOT: ct.dot
// CHECK: return
func.func @contractions(%w: !w, %h: !h, %xs: !xs) -> !w {
  %r:2 = ct.vjp %w, %h, %xs, %h {callee = @recurrent, wrt = [0]} : (!w, !h, !xs, !h) -> (!h, !w)
  return %r#1 : !w
}

// A loop that is told to save memory stacks no factors.
// CHECK-LABEL: @frugal
// CHECK-NOT: ct.dot {{.*}}tensor<9x
// CHECK: return
func.func @frugal(%w: !w, %h: !h, %xs: !xs) -> !w attributes {ct.snapshots = 2} {
  %r:2 = ct.vjp %w, %h, %xs, %h {callee = @recurrent, wrt = [0]} : (!w, !h, !xs, !h) -> (!h, !w)
  return %r#1 : !w
}

// Nor does one whose stack would dwarf its own.
// CHECK-LABEL: @too_large
// CHECK: ct.scan
// CHECK-NEXT: ct.dot
func.func @too_large(%w: tensor<8x4096xf32>, %xs: tensor<99999x8xf32>) -> tensor<99999xf32> {
  %ys = ct.scan %xs (%x: tensor<8xf32>) {
    %z = ct.matmul %x, %w : (tensor<8xf32>, tensor<8x4096xf32>) -> tensor<4096xf32>
    %y = ct.max %z : (tensor<4096xf32>) -> tensor<f32>
    ct.yield %y : tensor<f32>
  } : (tensor<99999x8xf32>) -> tensor<99999xf32>
  return %ys : tensor<99999xf32>
}

// The value and the pullback share one forward sweep.
// CHECK-LABEL: @twins
// CHECK-COUNT-2: ct.scan
// CHECK-NOT: ct.scan
// CHECK: return
func.func @twins(%w: !w, %h: !h, %xs: !xs) -> !h {
  %y = func.call @recurrent(%w, %h, %xs) : (!w, !h, !xs) -> !h
  %r:2 = ct.vjp %w, %h, %xs, %y {callee = @recurrent, wrt = [1]} : (!w, !h, !xs, !h) -> (!h, !h)
  return %r#1 : !h
}

// A carry that never changes is read from outside, and work on it goes first.
// CHECK-LABEL: @invariant
// CHECK-NEXT: ct.exp %arg1
// CHECK-NEXT: ct.scan %arg0 (
func.func @invariant(%x: !h, %k: !h) -> !h {
  %r:2 = ct.scan %x, %k (%u: !h, %same: !h) {
    %e = ct.exp %same : !h
    %next = ct.mul %u, %e : !h
    ct.yield %next, %same : !h
  } {length = 9} : (!h, !h) -> (!h, !h)
  return %r#0 : !h
}
