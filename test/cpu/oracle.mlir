// Without a schedule, --ct-to-cpu writes scalar loops that sum in f64 and call libm.
// RUN: tensor-opt --ct-to-cpu %s | FileCheck %s --implicit-check-not=vector

#row = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>

// CHECK-LABEL: llvm.func @f.run(%{{.*}}: !llvm.ptr) {
// CHECK: llvm.call @exp
// CHECK: llvm.fadd %{{.*}} : f64
// CHECK-LABEL: llvm.func @f.plan(%{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr) -> i64 {
// CHECK: llvm.call
// CHECK: constant @f.message{{.*}}("needs {} to be positive\00")
func.func @f(%argument: tensor<?xf32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %argument, %c0 : tensor<?xf32>
  %ok = arith.cmpi sgt, %n, %c0 : index
  ctl.require %ok, %n {message = "needs {} to be positive"} : (i1, index) -> ()
  %x = ctl.view %argument, %n {maps = [#row]} : (tensor<?xf32>, index) -> tensor<?xf32>
  %zero = arith.constant 0.0 : f32
  %start = tensor.splat %zero : tensor<f32>
  %sum = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["reduction"]}
      ins(%x : tensor<?xf32>) outs(%start : tensor<f32>) {
  ^bb0(%item: f32, %total: f32):
    %e = math.exp %item : f32
    %next = arith.addf %total, %e : f32
    linalg.yield %next : f32
  } -> tensor<f32>
  return %sum : tensor<f32>
}
