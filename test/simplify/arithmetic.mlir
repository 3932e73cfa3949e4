// RUN: tensor-opt %s --ct-simplify | FileCheck %s

!v = tensor<3xf32>
!s = tensor<f32>

// CHECK-LABEL: @constants
// CHECK-NEXT: %[[C:.*]] = ct.constant {value = 6.000000e+00 : f32}
// CHECK-NEXT: %[[R:.*]] = ct.mul %arg0, %[[C]]
// CHECK-NEXT: return %[[R]]
func.func @constants(%x: !v) -> !v {
  %two = ct.constant {value = dense<2.0> : !v} : !v
  %four = ct.constant {value = 4} : tensor<i32>
  %six = ct.add %two, %four : (!v, tensor<i32>) -> !v
  %r = ct.mul %x, %six : !v
  return %r : !v
}

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: !v) -> !v {
  %one = ct.constant {value = 1.0} : !v
  %zero = ct.constant {value = 0.0} : !v
  %a = ct.mul %one, %x : !v
  %b = ct.div %a, %one : !v
  %c = ct.sub %b, %zero : !v
  %d = ct.negate %c : !v
  %e = ct.negate %d : !v
  %f = ct.cast %e : !v
  return %f : !v
}

// Each of these would change a NaN, an infinity or a negative zero.
// CHECK-LABEL: @not_identities
// CHECK: ct.add
// CHECK-NEXT: ct.mul
// CHECK-NEXT: ct.sub
// CHECK-NEXT: ct.equal
func.func @not_identities(%x: !v) -> (!v, !v, !v, tensor<3xi1>) {
  %zero = ct.constant {value = 0.0} : !v
  %a = ct.add %x, %zero : !v
  %b = ct.mul %x, %zero : !v
  %c = ct.sub %x, %x : !v
  %d = ct.equal %x, %x : (!v, !v) -> tensor<3xi1>
  return %a, %b, %c, %d : !v, !v, !v, tensor<3xi1>
}

// CHECK-LABEL: @signs
// CHECK-NEXT: %[[P:.*]] = ct.mul %arg0, %arg1
// CHECK-NEXT: ct.sub %arg1, %[[P]]
// CHECK-NEXT: return
func.func @signs(%x: !v, %y: !v) -> !v {
  %n = ct.negate %x : !v
  %p = ct.mul %n, %y : !v
  %r = ct.add %y, %p : !v
  return %r : !v
}

// CHECK-LABEL: @merged_and_dead
// CHECK-NEXT: %[[E:.*]] = ct.exp
// CHECK-NEXT: return %[[E]], %[[E]]
func.func @merged_and_dead(%x: !v, %ok: tensor<3xi1>) -> (!v, !v) {
  %a = ct.exp %x : !v
  %b = ct.exp %x : !v
  %unused = ct.check %a, %ok {message = "no"} : (!v, tensor<3xi1>) -> !v
  return %a, %b : !v, !v
}

// CHECK-LABEL: @before_broadcasting
// CHECK: %[[P:.*]] = ct.mul {{.*}} : tensor<3xf32>
// CHECK-NEXT: %[[E:.*]] = ct.exp %[[P]] : tensor<3xf32>
// CHECK-NEXT: ct.broadcast %[[E]] {axes = [0]}
func.func @before_broadcasting(%x: !v, %k: !s) -> tensor<9x3xf32> {
  %wide = ct.broadcast_to %x : (!v) -> tensor<9x3xf32>
  %p = ct.mul %wide, %k : (tensor<9x3xf32>, !s) -> tensor<9x3xf32>
  %e = ct.exp %p : tensor<9x3xf32>
  return %e : tensor<9x3xf32>
}

// CHECK-LABEL: @conditions
// CHECK-NEXT: %[[R:.*]] = ct.where %arg0, %arg2, %arg1
// CHECK-NEXT: return %[[R]]
func.func @conditions(%c: tensor<3xi1>, %x: !v, %y: !v) -> !v {
  %yes = ct.constant {value = true} : tensor<3xi1>
  %not = ct.logical_not %c : tensor<3xi1>
  %both = ct.logical_and %not, %yes : tensor<3xi1>
  %w = ct.where %both, %x, %y : (tensor<3xi1>, !v, !v) -> !v
  %r = ct.check %w, %yes {message = "no"} : (!v, tensor<3xi1>) -> !v
  return %r : !v
}
