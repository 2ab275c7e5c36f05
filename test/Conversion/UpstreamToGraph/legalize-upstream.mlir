// RUN: graph-opt %s --graph-legalize-upstream | FileCheck %s --implicit-check-not=linalg.softmax

// CHECK: graph_rt.check %arg1, "holds"
// CHECK: graph.strided_slice
// CHECK: math.exp
!t = tensor<4xf32>
func.func @main(%x: tensor<8xf32>, %holds: i1) -> !t {
  cf.assert %holds, "holds"
  %part = tensor.extract_slice %x[2] [4] [1] : tensor<8xf32> to !t
  %empty = tensor.empty() : !t
  %y = linalg.softmax dimension(0) ins(%part : !t) outs(%empty : !t) -> !t
  return %y : !t
}
