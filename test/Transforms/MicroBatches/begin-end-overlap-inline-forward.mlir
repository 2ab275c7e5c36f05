// RUN: graph-opt %s --begin-end-overlap-inline=require-backward=false -o %t
// RUN: FileCheck %s < %t
// RUN: graph-opt %t --begin-end-overlap-inline=require-backward=false --inline | FileCheck %s
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(begin-end-overlap-inline{require-backward=false})' | diff %t -

func.func private @cell(%x: f32) -> f32 attributes {no_inline} {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

// CHECK-LABEL: @plain
// CHECK-NEXT: arith.mulf %arg0
// CHECK-NEXT: call @cell({{.*}}) {graph.keep_closed}
// CHECK-NEXT: call @cell({{.*}}) {graph.keep_closed}
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: return
func.func @plain(%x: f32) -> f32 {
  %0 = call @cell(%x) : (f32) -> f32
  %1 = call @cell(%0) : (f32) -> f32
  %2 = call @cell(%1) : (f32) -> f32
  %3 = call @cell(%2) : (f32) -> f32
  return %3 : f32
}
