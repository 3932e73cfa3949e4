// --ct-transpose on functions written by hand.
// RUN: tensor-opt %s --split-input-file --verify-diagnostics --ct-transpose="func=f" | FileCheck %s

!v = tensor<4xf32>

// CHECK-LABEL: @f_transpose(%arg0: tensor<4xf32>, %arg1: tensor<4xf32> {ct.linear})
// CHECK-NEXT: ct.roll %arg1 {axis = 0 : i64, shift = -1 : i64}
// CHECK-NEXT: ct.mul %{{.*}}, %arg0
func.func @f(%k: !v, %x: !v {ct.linear}) -> !v {
  %p = ct.mul %x, %k : !v
  %r = ct.roll %p {axis = 0, shift = 1} : !v
  return %r : !v
}

// -----

func.func @f(%x: tensor<f32> {ct.linear}) -> tensor<f32> {
  // expected-error @+1 {{cannot transpose ct.mul, which is not linear in the tangents that it reads}}
  %r = ct.mul %x, %x : tensor<f32>
  return %r : tensor<f32>
}

// -----

func.func @f(%k: tensor<f32>, %x: tensor<f32> {ct.linear}) -> tensor<f32> {
  // expected-error @+1 {{cannot transpose ct.div}}
  %r = ct.div %k, %x : tensor<f32>
  return %r : tensor<f32>
}

// -----

// expected-error @+1 {{argument 0 is marked ct.linear, and holds no floats}}
func.func @f(%x: tensor<i32> {ct.linear}) -> tensor<i32> {
  return %x : tensor<i32>
}
