// RUN: tensor-opt %s --ct-simplify | FileCheck %s

!s = tensor<f32>
!v = tensor<5xf32>

// The second carry is needed through the first. The third, the stack and the output are not.
// CHECK-LABEL: @pruned
// CHECK-NEXT: ct.scan %arg0, %arg0 (%[[A:.*]]: tensor<f32>, %[[B:.*]]: tensor<f32>) {
// CHECK-NEXT: %[[E:.*]] = ct.exp %[[A]]
// CHECK-NEXT: ct.yield %[[B]], %[[E]] :
// CHECK-NEXT: } {length = 5 : i64}
func.func @pruned(%x: !s, %xs: !v) -> !s {
  %r:4 = ct.scan %x, %x, %x, %xs (%a: !s, %b: !s, %c: !s, %e: !s) {
    %next = ct.exp %a : !s
    %sum = ct.add %c, %e : !s
    ct.yield %b, %next, %sum, %sum : !s
  } : (!s, !s, !s, !v) -> (!s, !s, !s, !v)
  return %r#0 : !s
}

// Work that does not vary leaves the loop. A check stays, as the loop may take no step.
// CHECK-LABEL: @hoisted
// CHECK: ct.exp
// CHECK-NEXT: ct.scan
// CHECK-NEXT: ct.check
func.func @hoisted(%x: !s, %ok: tensor<i1>, %xs: tensor<?xf32>) -> !s {
  %r = ct.scan %x, %xs (%c: !s, %e: !s) {
    %k = ct.exp %x : !s
    %checked = ct.check %k, %ok {message = "no"} : (!s, tensor<i1>) -> !s
    %next = ct.mul %c, %checked : !s
    ct.yield %next : !s
  } : (!s, tensor<?xf32>) -> !s
  return %r : !s
}
