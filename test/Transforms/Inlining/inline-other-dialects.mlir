// Calls stay where a plain copy of the callee's ops would be wrong.

// RUN: graph-opt %s --split-input-file --graph-inline | FileCheck %s

// An scf.for's counter is no affine symbol.
// CHECK: call @clear
func.func private @clear(%m: memref<?xf32>, %n: index) {
  %z = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.store %z, %m[%i] : memref<?xf32>
  }
  return
}
func.func @main(%m: memref<?xf32>, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %k step %c1 {
    func.call @clear(%m, %j) : (memref<?xf32>, index) -> ()
  }
  return
}

// -----

// The callee writes to a copy.
// CHECK: llvm.call @bump
llvm.func @bump(%p: !llvm.ptr {llvm.byval = i32}) attributes {sym_visibility = "private"} {
  %c = llvm.mlir.constant(7 : i32) : i32
  llvm.store %c, %p : i32, !llvm.ptr
  llvm.return
}
llvm.func @main(%p: !llvm.ptr) -> i32 {
  llvm.call @bump(%p) : (!llvm.ptr) -> ()
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----

// CHECK: call @todo
func.func private @todo(%x: tensor<4xf32>) -> tensor<4xf32> {
  ub.unreachable
}
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = call @todo(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
