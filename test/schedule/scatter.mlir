// RUN: tensor-opt %s --ct-expand --ct-to-linalg --ct-fuse="threads=2 target=avx512" | FileCheck %s

// CHECK-LABEL: @many_into_few_is_shared_out
// CHECK: ctl.scatter {{.*}} ct.tile = [{{[0-9]+}}], ct.vector = 0
func.func @many_into_few_is_shared_out(%x: tensor<100000xf32>, %ids: tensor<100000xi32>) -> tensor<10xf32> {
  %r = ct.segment_sum %x, %ids {count = 10} : (tensor<100000xf32>, tensor<100000xi32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

// CHECK-LABEL: @few_into_many_stays_in_place
// CHECK: ctl.scatter {{.*}} ct.nest = 0 : i64, ct.vector = 0
func.func @few_into_many_stays_in_place(%x: tensor<100000xf32>, %ids: tensor<100000xi32>) -> tensor<50000xf32> {
  %r = ct.segment_sum %x, %ids {count = 50000} : (tensor<100000xf32>, tensor<100000xi32>) -> tensor<50000xf32>
  return %r : tensor<50000xf32>
}

// CHECK-LABEL: @lanes_run_along_overlapping_windows
// CHECK: ctl.scatter {{.*}} ct.vector = 1
func.func @lanes_run_along_overlapping_windows(%y: tensor<64x31x3xf32>) -> tensor<64x64xf32> {
  %r = ct.overlap_add %y {axes = [1], strides = [2]} : (tensor<64x31x3xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
