// RUN: graph-opt %s --recover-composites | FileCheck %s --implicit-check-not=rsqrt
// RUN: graph-opt %s --recover-composites --remarks-filter=recover-composites 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK
// RUN: graph-run %s --entry=norm --check=recover-composites
// RUN: graph-run %s --entry=attention --check=recover-composites
// RUN: graph-run %s --entry=read_outside --check=recover-composites

!x = tensor<4x8xf32>
!row = tensor<4x1xf32>
!s = tensor<f32>

// CHECK-LABEL: @norm
// CHECK: %[[Y:[^,]*]], {{.*}} = graph.layer_norm %arg0, %arg1, {{.*}}epsilon 2.5
// CHECK: return %[[Y]]
func.func @norm(%x: !x, %gain: tensor<8xf32>) -> !x {
  %eighth = graph.constant dense<0.125> : !s
  %epsilon = graph.constant dense<0.25> : !s
  %sum = graph.reduce_sum %x axes [1] keep_dims : (!x) -> !row
  %mean = graph.mul %sum, %eighth : (!row, !s) -> !row
  %centred = graph.sub %x, %mean : (!x, !row) -> !x
  %products = graph.mul %centred, %x : !x
  %total = graph.reduce_sum %products axes [1] keep_dims : (!x) -> !row
  %variance = graph.mul %total, %eighth : (!row, !s) -> !row
  %safe = graph.add %variance, %epsilon : (!row, !s) -> !row
  %factor = graph.rsqrt %safe : !row
  %normal = graph.mul %centred, %factor : (!x, !row) -> !x
  %y = graph.mul %normal, %gain : (!x, tensor<8xf32>) -> !x
  return %y : !x
}

// CHECK-LABEL: @attention
// CHECK-NOT: graph.matmul
// CHECK: graph.attention %arg0, %arg1, %arg2 scale 1.0
// CHECK-NOT: graph.matmul
!scores = tensor<4x4xf32>
func.func @attention(%q: !x, %k: !x, %v: !x) -> !x {
  %scores = graph.matmul %q, %k transpose_b : (!x, !x) -> !scores
  %raw = graph.exp %scores : !scores
  %sum = graph.reduce_sum %raw axes [1] keep_dims : (!scores) -> !row
  %weights = graph.div %raw, %sum : (!scores, !row) -> !scores
  %y = graph.matmul %weights, %v : (!scores, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @read_outside
// CHECK-NOT: graph.softmax
// REMARK: reads one of its pieces
func.func @read_outside(%x: !x) -> (!x, !row) {
  %raw = graph.exp %x : !x
  %sum = graph.reduce_sum %raw axes [1] keep_dims : (!x) -> !row
  %y = graph.div %raw, %sum : (!x, !row) -> !x
  return %y, %sum : !x, !row
}

// CHECK-LABEL: @read_in_another_block
// CHECK: %[[Y:.*]] = graph.softmax
// CHECK: return %[[Y]]
func.func @read_in_another_block(%x: !x) -> !x {
  %raw = graph.exp %x : !x
  %sum = graph.reduce_sum %raw axes [1] keep_dims : (!x) -> !row
  %y = graph.div %raw, %sum : (!x, !row) -> !x
  cf.br ^end
^end:
  return %y : !x
}
