// RUN: tensor-opt %s --ct-to-linalg --ct-fuse="threads=2 target=avx512" | tensor-opt \
// RUN:   | FileCheck %s

!m = tensor<512x1024xf32>
!rows = tensor<512xf32>
!columns = tensor<1024xf32>

// CHECK-LABEL: @pointwise_ops_are_one_stage
// CHECK-NOT: ct.group
// CHECK: arith.mulf
// CHECK: ct.group = 0 : i64, ct.loops = [0, 1], ct.nest = 0 : i64, ct.tile = [2], ct.vector = 1
// CHECK: math.tanh
func.func @pointwise_ops_are_one_stage(%x: !m, %y: !m) -> !m {
  %f = ct.flip %x {axes = [0]} : !m
  %p = ct.mul %f, %y : !m
  %t = ct.tanh %p : !m
  return %t : !m
}

// CHECK-LABEL: @a_row_reduction_shares_the_tile
// CHECK: ct.group = 0 : i64, ct.loops = [0, 1], ct.nest = 0
// CHECK: arith.maximumf
// CHECK: ct.group = 0 : i64, ct.loops = [0, 1], ct.nest = 1
// CHECK: arith.subf
func.func @a_row_reduction_shares_the_tile(%x: !m) -> !m {
  %top = ct.max %x {axes = [1]} : (!m) -> !rows
  %wide = ct.broadcast %top {axes = [1]} : (!rows) -> !m
  %d = ct.sub %x, %wide : !m
  return %d : !m
}

// CHECK-LABEL: @a_reduction_across_tiles_ends_the_group
// CHECK: ct.group = 0
// CHECK: arith.addf
// CHECK: ct.group = 1
// CHECK: arith.subf
func.func @a_reduction_across_tiles_ends_the_group(%x: !m) -> !m {
  %total = ct.sum %x {axes = [0]} : (!m) -> !columns
  %d = ct.sub %x, %total : (!m, !columns) -> !m
  return %d : !m
}

// CHECK-LABEL: @a_value_that_one_nest_reads_is_not_stored
// CHECK-NOT: ct.group
// CHECK: math.exp
// CHECK-COUNT-2: ct.group = 0 : i64, ct.loops = [0, 1], ct.nest = 0
func.func @a_value_that_one_nest_reads_is_not_stored(%x: !m) -> (!rows, !columns) {
  %e = ct.exp %x : !m
  %r = ct.sum %e {axes = [1]} : (!m) -> !rows
  %c = ct.sum %e {axes = [0]} : (!m) -> !columns
  return %r, %c : !rows, !columns
}

// CHECK-LABEL: @a_short_last_axis_is_unrolled
// CHECK: ct.loops = [0], {{.*}} ct.vector = 0
func.func @a_short_last_axis_is_unrolled(%x: tensor<4096x3xf32>) -> tensor<4096x3xf32> {
  %e = ct.exp %x : tensor<4096x3xf32>
  return %e : tensor<4096x3xf32>
}

// CHECK-LABEL: @a_roll_splits_the_vector_loop
// CHECK: ct.breaks = [5]
func.func @a_roll_splits_the_vector_loop(%x: !m) -> !m {
  %r = ct.roll %x {shift = 5, axis = 1} : !m
  return %r : !m
}

// CHECK-LABEL: @a_transpose_is_read_one_way_and_written_the_other
// CHECK: ct.turn = 1 : i64, ct.vector = 0
func.func @a_transpose_is_read_one_way_and_written_the_other(%x: !m) -> tensor<1024x512xf32> {
  %t = ct.transpose %x : (!m) -> tensor<1024x512xf32>
  return %t : tensor<1024x512xf32>
}

// CHECK-LABEL: @a_contraction_reads_a_transpose_in_place
// CHECK-NOT: ctl.view {{.*}}ct.group
// CHECK: ct.group = 0 : i64, ct.loops = [0, 1, 2], {{.*}} ct.vector = 2
// CHECK: ct.group = 0
// CHECK: math.tanh
func.func @a_contraction_reads_a_transpose_in_place(%x: !m, %y: !m) -> tensor<512x512xf32> {
  %t = ct.transpose %y : (!m) -> tensor<1024x512xf32>
  %p = ct.matmul %x, %t : (!m, tensor<1024x512xf32>) -> tensor<512x512xf32>
  %h = ct.tanh %p : tensor<512x512xf32>
  return %h : tensor<512x512xf32>
}

// CHECK-LABEL: @small_work_is_not_tiled
// CHECK-NOT: ct.tile
// CHECK: return
func.func @small_work_is_not_tiled(%x: tensor<8x64xf32>) -> tensor<8x64xf32> {
  %e = ct.exp %x : tensor<8x64xf32>
  return %e : tensor<8x64xf32>
}

// CHECK-LABEL: @dynamic_extents_fuse_too
// CHECK: ct.group = 0
// CHECK: arith.addf
// CHECK: ct.group = 0
// CHECK: math.log
func.func @dynamic_extents_fuse_too(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %s = ct.sum %x {axes = [1]} : (tensor<?x?xf32>) -> tensor<?xf32>
  %l = ct.log %s : tensor<?xf32>
  return %l : tensor<?xf32>
}

!points = tensor<2048xf32>
!pairs = tensor<2048x2048xf32>

// CHECK-LABEL: @a_table_of_pairs_is_made_again_after_its_sum
// CHECK-NOT: ct.group
// CHECK: math.exp
// CHECK: ct.group = 0
// CHECK: ct.group = 1
func.func @a_table_of_pairs_is_made_again_after_its_sum(%x: !points) -> !points {
  %down = ct.broadcast %x {axes = [1]} : (!points) -> !pairs
  %d = ct.sub %down, %x : (!pairs, !points) -> !pairs
  %e = ct.exp %d : !pairs
  %all = ct.sum %e : (!pairs) -> tensor<f32>
  %share = ct.div %e, %all : (!pairs, tensor<f32>) -> !pairs
  %rows = ct.sum %share {axes = [1]} : (!pairs) -> !points
  return %rows : !points
}

// CHECK-LABEL: @rows_beside_a_contraction_are_tiled_again
// CHECK: ct.tile = [256]
// CHECK-COUNT-2: ct.band = 1 {{.*}} ct.inner_tile = [2]
func.func @rows_beside_a_contraction_are_tiled_again(%x: !m, %w: tensor<1024x1024xf32>) -> !m {
  %p = ct.matmul %x, %w : (!m, tensor<1024x1024xf32>) -> !m
  %top = ct.max %p {axes = [1]} : (!m) -> !rows
  %wide = ct.broadcast %top {axes = [1]} : (!rows) -> !m
  %d = ct.sub %p, %wide : !m
  return %d : !m
}
