// What a loop's adjoint stores, and what it computes again.
// RUN: tensor-opt %s --ct-autodiff | FileCheck %s

!v = tensor<4xf32>
!w = tensor<4x4xf32>
!s = tensor<f32>

func.func private @pointwise(%x: !v, %k: !v) -> !v {
  %r = ct.scan %x (%c: !v) {
    %p = ct.mul %c, %k : !v
    %h = ct.tanh %p : !v
    ct.yield %h : !v
  } {length = 9} : !v
  return %r : !v
}

// Only the carry is stacked. The cotangent of %k is a second carry.
// CHECK-LABEL: @recomputes
// CHECK: %[[FORWARD:.*]]:2 = ct.scan %arg0 (%[[C:.*]]: tensor<4xf32>)
// CHECK: ct.yield %{{.*}}, %[[C]] :
// CHECK: ct.scan %arg2, %{{.*}}, %[[FORWARD]]#1 (
// CHECK: ct.tanh
// CHECK: } {length = 9 : i64, reverse} : {{.*}} -> (tensor<4xf32>, tensor<4xf32>)
func.func @recomputes(%x: !v, %k: !v, %c: !v) -> (!v, !v) {
  %r:3 = ct.vjp %x, %k, %c {callee = @pointwise} : (!v, !v, !v) -> (!v, !v, !v)
  return %r#1, %r#2 : !v, !v
}

// Forward mode stacks nothing.
// CHECK-LABEL: @one_loop
// CHECK: ct.scan %arg0, %arg2 (
// CHECK: } {length = 9 : i64} : {{.*}} -> (tensor<4xf32>, tensor<4xf32>)
// CHECK-NEXT: return
func.func @one_loop(%x: !v, %k: !v, %t: !v) -> !v {
  %r:2 = ct.jvp %x, %k, %t {callee = @pointwise, wrt = [0]} : (!v, !v, !v) -> (!v, !v)
  return %r#1 : !v
}

func.func private @recurrent(%x: !v, %w: !w) -> !v {
  %r = ct.scan %x (%c: !v) {
    %p = ct.matmul %w, %c : (!w, !v) -> !v
    %h = ct.tanh %p : !v
    ct.yield %h : !v
  } {length = 9} : !v
  return %r : !v
}

// The product is stacked, and the carry, which nothing then reads, is not.
// CHECK-LABEL: @stores_products
// CHECK: %[[P:.*]] = ct.dot
// CHECK: ct.yield %{{[0-9]*}}, %[[P]] :
// CHECK: ct.scan
// CHECK-NOT: ct.dot
// CHECK: ct.tanh
// CHECK: ct.dot
// CHECK-NEXT: ct.yield
func.func @stores_products(%x: !v, %w: !w, %c: !v) -> !v {
  %r:2 = ct.vjp %x, %w, %c {callee = @recurrent, wrt = [0]} : (!v, !w, !v) -> (!v, !v)
  return %r#1 : !v
}

func.func private @lookups(%table: !v, %ids: tensor<9xi64>) -> !s {
  %zero = ct.constant {value = 0.0} : !s
  %r = ct.scan %zero, %ids (%sum: !s, %id: tensor<i64>) {
    %e = ct.gather %table, %id {axes = [0]} : (!v, tensor<i64>) -> !s
    %next = ct.add %sum, %e : !s
    ct.yield %next : !s
  } : (!s, tensor<9xi64>) -> !s
  return %r : !s
}

// A step that reads one element updates one element. A linear loop needs no forward sweep.
// CHECK-LABEL: @one_element_a_step
// CHECK: ct.scan {{.*}} (%[[SUM:.*]]: tensor<4xf32>, %[[ID:.*]]: tensor<i64>)
// CHECK-NEXT: %[[NEXT:.*]] = ct.scatter %[[SUM]], %{{.*}}, %[[ID]]
// CHECK-NEXT: ct.yield %[[NEXT]]
// CHECK-NEXT: reverse
// CHECK-NEXT: return
func.func @one_element_a_step(%table: !v, %ids: tensor<9xi64>) -> !v {
  %g = ct.grad %table, %ids {callee = @lookups, wrt = [0]} : (!v, tensor<9xi64>) -> !v
  return %g : !v
}
