// RUN: tensor-opt %s --cse | tensor-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @equal_views_merge
// CHECK-NEXT: %0 = ctl.view %arg0 {maps = [affine_map<(d0) -> (-d0 + 7)>]} : tensor<8xf32>
// CHECK-NEXT: return %0, %0
func.func @equal_views_merge(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %a = ctl.view %x {maps = [affine_map<(i) -> (7 - i)>]} : tensor<8xf32>
  %b = ctl.view %x {maps = [affine_map<(i) -> (7 - i)>]} : (tensor<8xf32>) -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @an_effect_stays
// CHECK-NEXT: ctl.require %arg0 {message = "no"} : i1
func.func @an_effect_stays(%ok: i1) {
  ctl.require %ok {message = "no"} : i1
  return
}
