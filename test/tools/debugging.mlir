// Printing from a kernel, and finding the op that makes a NaN.

// DEFINE: %{steps} = tensor-run %s --entry cube --input 2 2>&1
// RUN: %{steps} | FileCheck %s --check-prefix=STEPS --match-full-lines
// RUN: %{steps} -O0 | FileCheck %s --check-prefix=STEPS --match-full-lines
// RUN: %{steps} --grad 0 | FileCheck %s --check-prefixes=STEPS,GRAD --match-full-lines
// STEPS: start
// STEPS-NEXT: y: 2
// STEPS-NEXT: y: 4
// STEPS-NEXT: 8
// GRAD-NEXT: 12
// STEPS-EMPTY:
func.func @cube(%x: tensor<f32>) -> tensor<f32> {
  ct.print {message = "start"} : () -> tensor<i1>
  %cube = ct.scan %x (%y: tensor<f32>) {
    ct.print %y {message = "y"} : (tensor<f32>) -> tensor<i1>
    %next = ct.mul %y, %x : tensor<f32>
    ct.yield %next : tensor<f32>
  } {length = 2} : tensor<f32>
  return %cube : tensor<f32>
}

// DEFINE: %{root} = tensor-run %s --entry root --debug-nans 2>&1 --input
// RUN: %{root} [4,9] | FileCheck %s --check-prefix=FINE --match-full-lines
// RUN: not %{root} [4,-1] | FileCheck %s --check-prefix=FORWARD
// RUN: not %{root} [4,0] --grad 0 | FileCheck %s --check-prefix=ADJOINT
// RUN: not %{root} [4,nan] | FileCheck %s --check-prefix=GIVEN
// FINE: 13
// FORWARD: debugging.mlir:[[#@LINE+4]]:8: error: ct.sqrt made a NaN{{$}}
// ADJOINT: debugging.mlir:[[#@LINE+3]]:8: error: ct.{{.*}} made a NaN, in the derivative of ct.sqrt
// GIVEN: error: argument 0 holds a NaN
func.func @root(%x: tensor<?xf32>) -> tensor<f32> {
  %r = ct.sqrt %x : tensor<?xf32>
  %y = ct.square %r : tensor<?xf32>
  %s = ct.sum %y : (tensor<?xf32>) -> tensor<f32>
  return %s : tensor<f32>
}

// RUN: not tensor-run --expr nan --debug-nans 2>&1 | FileCheck %s --check-prefix=CONSTANT
// CONSTANT: error: @expr: result 0 holds a NaN

// RUN: not tensor-run %s --entry call --input 1 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not tensor-opt %s --ct-grad="func=call wrt=0" --ct-autodiff 2>&1 | FileCheck %s --check-prefix=RULE
// MISSING: debugging.mlir:[[#@LINE+3]]:8: error: ct.host_call: the host supplies no function 'bessel'
// RULE: error: {{.*}}the host's function 'bessel' has no derivative; give it a custom rule
func.func @call(%x: tensor<f32>) -> tensor<f32> {
  %y = ct.host_call %x {name = "bessel"} : tensor<f32>
  return %y : tensor<f32>
}
