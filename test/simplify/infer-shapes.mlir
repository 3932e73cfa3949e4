// RUN: tensor-opt %s --ct-infer-shapes | FileCheck %s
// RUN: tensor-opt %s --ct-infer-shapes --ct-infer-shapes | FileCheck %s

// Composites stay.
// CHECK-LABEL: @unranked({{.*}}) -> tensor<5x2x4xf64>
// CHECK: ct.matmul {{.*}} -> tensor<5x2x4xf64>
func.func @unranked(%x: tensor<5x2x3xf64>, %y: tensor<3x4xf64>) -> tensor<*xf64> {
  %r = ct.matmul %x, %y : (tensor<5x2x3xf64>, tensor<3x4xf64>) -> tensor<*xf64>
  return %r : tensor<*xf64>
}

// What a `?` is assumed to be is checked when the function is called.
// CHECK-LABEL: @learned(%arg0: tensor<?xf32>, %arg1: tensor<3xf32>) -> tensor<3xf32>
// CHECK: %[[N:.*]] = ct.dim %arg0
// CHECK: %[[OK:.*]] = ct.equal %[[N]]
// CHECK: ct.require %[[OK]], %[[N]] {message = "ct.add: cannot broadcast tensor<{}xf32> with tensor<3xf32>"}
// CHECK-NOT: ct.require
// CHECK: ct.exp %arg0 : (tensor<?xf32>) -> tensor<3xf32>
func.func @learned(%x: tensor<?xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %e = ct.exp %x : tensor<?xf32>
  %unused = ct.add %x, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %e : tensor<?xf32>
}

// CHECK-LABEL: @inferred_extent
// CHECK-NOT: ct.require
// CHECK: %[[N:.*]] = ct.dim %arg0
// CHECK: %[[ROWS:.*]] = ct.mul %[[N]]
// CHECK: ct.reshape %arg0, %[[ROWS]] : (tensor<?x6xf32>, tensor<i64>) -> tensor<?x2xf32>
func.func @inferred_extent(%x: tensor<?x6xf32>) -> tensor<?x2xf32> {
  %r = ct.reshape %x : (tensor<?x6xf32>) -> tensor<?x2xf32>
  return %r : tensor<?x2xf32>
}

// A private function serves any rank, and goes once it is inlined.
// CHECK-NOT: @any_rank
func.func private @any_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %r = ct.transpose %x : tensor<*xf32>
  return %r : tensor<*xf32>
}

// CHECK-LABEL: @inlined({{.*}}) -> tensor<3x2xf32>
// CHECK: ct.transpose %{{.*}} {axes = [1, 0]}
func.func @inlined(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %y = ct.exp %x : (tensor<2x3xf32>) -> tensor<*xf32>
  %r = func.call @any_rank(%y) : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// A derivative op keeps its callee.
// CHECK-LABEL: func.func private @total
func.func private @total(%x: tensor<?xf32>) -> tensor<f32> {
  %s = ct.sum %x : (tensor<?xf32>) -> tensor<f32>
  return %s : tensor<f32>
}

// CHECK-LABEL: @derivative({{.*}}) -> tensor<3xf32>
// CHECK: ct.grad %arg0 {callee = @total, wrt = [0]} : tensor<3xf32>
func.func @derivative(%x: tensor<3xf32>) -> tensor<?xf32> {
  %g = ct.grad %x {callee = @total} : (tensor<3xf32>) -> tensor<?xf32>
  return %g : tensor<?xf32>
}
