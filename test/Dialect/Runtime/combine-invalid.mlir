// RUN: graph-opt %s --split-input-file --verify-diagnostics

func.func @outside(%x: f32) -> f32 {
  // expected-error @+1 {{must stand directly in the body of a linalg.generic}}
  %sum = graph_rt.combine addf %x : f32
  return %sum : f32
}

// -----

#sum = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
func.func @kind(%x: memref<4xf32>, %y: memref<f32>) {
  linalg.generic #sum ins(%x : memref<4xf32>) outs(%y : memref<f32>) {
  ^bb0(%in: f32, %out: f32):
    // expected-error @+1 {{cannot combine 'f32' by addi; expected addf, maximumf or minimumf}}
    %sum = graph_rt.combine addi %in : f32
    linalg.yield %sum : f32
  }
  return
}

// -----

#sum = {indexing_maps = [affine_map<(p, i) -> (i)>, affine_map<(p, i) -> (p)>], iterator_types = ["parallel", "reduction"]}
func.func @parts(%x: memref<4xf32>, %y: memref<2xf32>) {
  linalg.generic #sum ins(%x : memref<4xf32>) outs(%y : memref<2xf32>) {
  ^bb0(%in: f32, %out: f32):
    %part = linalg.index 0 : index
    %sum = graph_rt.combine addf %in part %part of 2 : f32
    // expected-error @+1 {{must take the same part as the kernel's other combines}}
    %top = graph_rt.combine maximumf %in : f32
    linalg.yield %sum : f32
  }
  return
}
