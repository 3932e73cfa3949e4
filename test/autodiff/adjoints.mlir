// The form of an adjoint decides its speed.
// RUN: tensor-opt %s --ct-autodiff | FileCheck %s

!m = tensor<4x6xf32>
!v = tensor<4xf32>
!s = tensor<f32>

func.func private @views(%x: !m) -> !m {
  %a = ct.roll %x {axis = 1, shift = 2} : !m
  %b = ct.flip %a {axes = [0]} : !m
  return %b : !m
}

// CHECK-LABEL: @one_view_each
// CHECK-NEXT: %[[F:.*]] = ct.flip %arg1 {axes = [0]}
// CHECK-NEXT: %[[R:.*]] = ct.roll %[[F]] {axis = 1 : i64, shift = -2 : i64}
// CHECK-NEXT: return %[[R]]
func.func @one_view_each(%x: !m, %c: !m) -> !m {
  %r:2 = ct.vjp %x, %c {callee = @views} : (!m, !m) -> (!m, !m)
  return %r#1 : !m
}

func.func private @parts(%x: !v, %i: tensor<2xi64>) -> (!v, tensor<2xf32>, tensor<2xf32>) {
  %e = ct.exp %x : !v
  %a = ct.slice %x {starts = [1]} : (!v) -> tensor<2xf32>
  %b = ct.gather %x, %i {axes = [0]} : (!v, tensor<2xi64>) -> tensor<2xf32>
  return %e, %a, %b : !v, tensor<2xf32>, tensor<2xf32>
}

// Updates wait for the dense part, so no tensor of zeros is made.
// CHECK-LABEL: @updates_last
// CHECK-NEXT: ct.exp
// CHECK-NEXT: %[[DENSE:.*]] = ct.mul
// CHECK-NEXT: %[[A:.*]] = ct.scatter %[[DENSE]], %arg3, %arg1
// CHECK-NEXT: %[[B:.*]] = ct.scatter_slice %[[A]], %arg3 {starts = [1]
// CHECK-NEXT: return %[[B]]
func.func @updates_last(%x: !v, %i: tensor<2xi64>, %c: !v, %d: tensor<2xf32>) -> !v {
  %r:4 = ct.vjp %x, %i, %c, %d, %d {callee = @parts, wrt = [0]}
      : (!v, tensor<2xi64>, !v, tensor<2xf32>, tensor<2xf32>) -> (!v, tensor<2xf32>, tensor<2xf32>, !v)
  return %r#3 : !v
}

func.func private @rows(%x: !m, %y: tensor<6xf32>) -> !m {
  %r = ct.div %x, %y : (!m, tensor<6xf32>) -> !m
  return %r : !m
}

// CHECK-LABEL: @one_reciprocal
// CHECK-NOT: ct.div
// CHECK: ct.div {{.*}} -> tensor<6xf32>
// CHECK-NOT: ct.div
// CHECK: return
func.func @one_reciprocal(%x: !m, %y: tensor<6xf32>, %c: !m) -> !m {
  %r:2 = ct.vjp %x, %y, %c {callee = @rows, wrt = [0]} : (!m, tensor<6xf32>, !m) -> (!m, !m)
  return %r#1 : !m
}

func.func private @product(%x: !v, %y: !v, %unused: !v) -> !s {
  %p = ct.mul %x, %y : !v
  %s = ct.sum %p : (!v) -> !s
  return %s : !s
}

// The seed of 1 folds away, and an argument that is not used gets zeros.
// CHECK-LABEL: @symbolic
// CHECK-NEXT: %[[ZERO:.*]] = ct.constant {value = 0.0
// CHECK-NEXT: %[[ZEROS:.*]] = ct.broadcast %[[ZERO]]
// CHECK-NEXT: return %arg1, %[[ZEROS]]
func.func @symbolic(%x: !v, %y: !v) -> (!v, !v) {
  %r:2 = ct.grad %x, %y, %x {callee = @product, wrt = [0, 2]} : (!v, !v, !v) -> (!v, !v)
  return %r#0, %r#1 : !v, !v
}

func.func private @total(%x: tensor<?xf32>) -> !s {
  %e = ct.concat %x, %x {axis = 0} : tensor<?xf32>
  %s = ct.sum %e : (tensor<?xf32>) -> !s
  return %s : !s
}

// A transpose needs extents, and keeps no tensor for its shape.
// CHECK-LABEL: @extents_only
// CHECK: %[[N:.*]] = ct.dim %arg0
// CHECK-NOT: ct.concat
// CHECK: ct.broadcast %{{.*}}, %[[N]]
func.func @extents_only(%x: tensor<?xf32>) -> tensor<?xf32> {
  %g = ct.grad %x {callee = @total} : tensor<?xf32>
  return %g : tensor<?xf32>
}
