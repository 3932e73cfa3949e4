// RUN: tensor-opt %s --ct-fuse="threads=2" --ct-plan-memory | tensor-opt | FileCheck %s

!v = tensor<4096xf32>
!e = tensor<f32>
#same = affine_map<(i) -> (i)>
#flip = affine_map<(i) -> (4095 - i)>
#at = affine_map<()[k] -> (k)>
#pointwise = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}

// CHECK-LABEL: @an_argument_is_copied_before_it_is_updated
// CHECK: %[[COPY:.*]] = ctl.view %arg0
// CHECK: ctl.scatter %[[COPY]]
func.func @an_argument_is_copied_before_it_is_updated(%x: !v, %u: !e) -> !v {
  %k = arith.constant 7 : index
  %r = ctl.scatter %x, %u, %k {map = #at} : (!v, !e, index) -> !v
  return %r : !v
}

// CHECK-LABEL: @a_result_given_twice_is_copied_once
// CHECK: %[[FIRST:.*]] = ctl.view %arg0
// CHECK: %[[SECOND:.*]] = ctl.view %[[FIRST]]
// CHECK: return %[[FIRST]], %[[SECOND]]
func.func @a_result_given_twice_is_copied_once(%x: !v) -> (!v, !v) {
  %r = ctl.view %x {maps = [#flip]} : !v
  return %r, %r : !v, !v
}

// CHECK-LABEL: @reading_then_updating_a_carry_copies_nothing
// CHECK: scf.for {{.*}} iter_args(%[[CARRY:[^ ]*]] =
// CHECK-NEXT: ctl.view %[[CARRY]]{{.*}}ct.group
// CHECK-NEXT: ctl.scatter %[[CARRY]]
// CHECK: ct.spares = [-1]
func.func @reading_then_updating_a_carry_copies_nothing(%x: !v) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 4096 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%v = %x) -> !v {
    %first = ctl.view %v, %c0 {maps = [#at]} : (!v, index) -> !e
    %next = ctl.scatter %v, %first, %i {map = #at, combine = "arith.addf"} : (!v, !e, index) -> !v
    scf.yield %next : !v
  }
  return %r : !v
}

// CHECK-LABEL: @only_a_carry_that_is_read_elsewhere_has_a_spare
// CHECK: ct.spares = [-1, 0]
func.func @only_a_carry_that_is_read_elsewhere_has_a_spare(%x: !v) -> (!v, !v) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 9 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (!v, !v) {
    %empty = tensor.empty() : !v
    %negated = linalg.generic #pointwise ins(%a : !v) outs(%empty : !v) {
    ^bb0(%item: f32, %unused: f32):
      %y = arith.negf %item : f32
      linalg.yield %y : f32
    } -> !v
    %flipped = ctl.view %b {maps = [#flip]} : !v
    scf.yield %negated, %flipped : !v, !v
  }
  return %r#0, %r#1 : !v, !v
}

// CHECK-LABEL: @a_dead_tensor_gives_up_its_slot
// CHECK-SAME: ct.slots = 2
// CHECK: ct.slot = 0
// CHECK: ct.slot = 1
// CHECK: ct.slot = 0
func.func @a_dead_tensor_gives_up_its_slot(%x: !v) -> !v {
  %zero = arith.constant 0.0 : f32
  %a = ctl.cumulative %x, %zero {axis = 0, combine = "arith.addf"} : (!v, f32) -> !v
  %b = ctl.cumulative %a, %zero {axis = 0, combine = "arith.addf"} : (!v, f32) -> !v
  %c = ctl.cumulative %b, %zero {axis = 0, combine = "arith.addf"} : (!v, f32) -> !v
  %d = ctl.cumulative %c, %zero {axis = 0, combine = "arith.addf"} : (!v, f32) -> !v
  return %d : !v
}

!m = tensor<512x512xf32>

// CHECK-LABEL: @a_tile_is_enough_within_a_group
// CHECK-SAME: ct.slots = 0
// CHECK: ct.scratch = 0
func.func @a_tile_is_enough_within_a_group(%x: !m) -> !m {
  %zero = arith.constant 0.0 : f32
  %a = ctl.cumulative %x, %zero {axis = 1, combine = "arith.addf"} : (!m, f32) -> !m
  %b = ctl.cumulative %a, %zero {axis = 1, combine = "arith.addf"} : (!m, f32) -> !m
  return %b : !m
}
