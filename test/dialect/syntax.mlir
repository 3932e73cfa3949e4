// Ops print as they parse, as text and as bytecode, and upstream passes can work on them.
// RUN: tensor-opt %s | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --emit-bytecode | tensor-opt | FileCheck %s
// RUN: tensor-opt %s --cse | FileCheck %s --check-prefix=CSE

// CHECK-LABEL: @types
// CHECK-NEXT: ct.tanh %arg0 : tensor<?xf32>
// CHECK-NEXT: ct.sum %{{.*}} {axes = [-1], my.note = 1 : i64} : (tensor<?xf32>) -> tensor<f32>
func.func @types(%x: tensor<?xf32>) -> tensor<f32> {
  %h = ct.tanh %x : (tensor<?xf32>) -> tensor<?xf32>
  %s = ct.sum %h {axes = [-1], my.note = 1} : (tensor<?xf32>) -> tensor<f32>
  return %s : tensor<f32>
}

// CHECK-LABEL: @loop
// CHECK-NEXT: ct.scan %arg0, %arg1 (%[[C:.*]]: tensor<f32>) {
// CHECK-NEXT: ct.yield %[[C]] : tensor<f32>
// CHECK-NEXT: } {length = "?", reverse} : (tensor<f32>, tensor<i64>) -> tensor<f32>
func.func @loop(%x: tensor<f32>, %n: tensor<i64>) -> tensor<f32> {
  %r = ct.scan %x, %n (%c: tensor<f32>) {
    ct.yield %c : tensor<f32>
  } {length = "?", reverse} : (tensor<f32>, tensor<i64>) -> tensor<f32>
  return %r : tensor<f32>
}

// CSE-LABEL: @effects
// CSE-NEXT: ct.require
// CSE-NEXT: %[[E:.*]] = ct.exp
// CSE-NEXT: return %[[E]], %[[E]]
func.func @effects(%x: tensor<f32>, %ok: tensor<i1>) -> (tensor<f32>, tensor<f32>) {
  ct.require %ok {message = "no"} : tensor<i1>
  %a = ct.exp %x : tensor<f32>
  %b = ct.exp %x : tensor<f32>
  return %a, %b : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @dynamic_carry
func.func @dynamic_carry(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = ct.scan %x (%c: tensor<?xf32>) {
    ct.yield %c : tensor<?xf32>
  } {length = 2} : tensor<?xf32>
  return %r : tensor<?xf32>
}
