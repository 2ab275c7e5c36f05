// RUN: graph-opt %s --merge-concat-slice -o %t
// RUN: FileCheck %s --implicit-check-not=graph.concat --implicit-check-not=graph.strided_slice < %t
// RUN: graph-opt %t --merge-concat-slice | diff %t -
// RUN: graph-opt %s --merge-concat-slice --remarks-filter=merge-concat-slice -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %python %S/../Inputs/check_entries.py %s merge-concat-slice

!half = tensor<4xf32>
!whole = tensor<8xf32>
!list = tensor<1xi64>

// REMARK-DAG: [Passed] Concat {{.*}}Function=aligned {{.*}}BytesSaved=32
// CHECK-LABEL: @aligned(
// CHECK: graph.return %arg1
graph.func @aligned(%a: !half, %b: !half) -> tensor<4xf32> {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<4> : !list
  %end = graph.constant dense<8> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<4xf32>
  graph.return %y : tensor<4xf32>
}

// REMARK-DAG: [Passed] Slice {{.*}}Function=unaligned {{.*}}reads 2 of 2 pieces
// CHECK-LABEL: @unaligned(
// CHECK: graph.strided_slice %arg0, {{.*}} -> tensor<3xf32>
// CHECK: graph.strided_slice %arg1, {{.*}} -> tensor<1xf32>
// CHECK: graph.concat
graph.func @unaligned(%a: !half, %b: !half) -> tensor<4xf32> {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<1> : !list
  %end = graph.constant dense<5> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<4xf32>
  graph.return %y : tensor<4xf32>
}

// CHECK-LABEL: @empty(
// CHECK: graph.strided_slice %arg0, {{.*}} -> tensor<0xf32>
graph.func @empty(%a: !half, %b: !half) -> tensor<0xf32> {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<5> : !list
  %end = graph.constant dense<5> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<0xf32>
  graph.return %y : tensor<0xf32>
}

// CHECK-LABEL: @negative(
// CHECK: graph.return %arg1
graph.func @negative(%a: !half, %b: !half) -> tensor<4xf32> {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<-4> : !list
  %end = graph.constant dense<100> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<4xf32>
  graph.return %y : tensor<4xf32>
}

// CHECK-LABEL: @strided(
// CHECK: graph.strided_slice %arg0, {{.*}} -> tensor<2xf32>
// CHECK: graph.strided_slice %arg1, {{.*}} -> tensor<2xf32>
// CHECK: graph.concat
graph.func @strided(%a: !half, %b: !half) -> tensor<4xf32> {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<0> : !list
  %end = graph.constant dense<8> : !list
  %step = graph.constant dense<2> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<4xf32>
  graph.return %y : tensor<4xf32>
}

// CHECK-LABEL: @reversed(
// CHECK: graph.strided_slice %arg1, {{.*}} -> tensor<4xf32>
// CHECK: graph.strided_slice %arg0, {{.*}} -> tensor<4xf32>
// CHECK: graph.concat
graph.func @reversed(%a: !half, %b: !half) -> tensor<8xf32> {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<-1> : !list
  %end = graph.constant dense<-100> : !list
  %step = graph.constant dense<-1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<8xf32>
  graph.return %y : tensor<8xf32>
}

// REMARK-DAG: [Missed] Slice {{.*}}Function=needed {{.*}}others need the concat
// CHECK-LABEL: @needed(
// CHECK: graph.concat %arg0, %arg1
// CHECK: graph.strided_slice
graph.func @needed(%a: !half, %b: !half) -> (tensor<4xf32>, !whole) {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %begin = graph.constant dense<1> : !list
  %end = graph.constant dense<5> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> tensor<4xf32>
  graph.return %y, %c : tensor<4xf32>, !whole
}

// CHECK-LABEL: @join(
// CHECK-NEXT: graph.return %arg0, %arg1
graph.func private @join(%a: !half, %b: !half) -> !whole attributes {no_inline} {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  graph.return %c : !whole
}

// The other reader gets a new concat.
// REMARK-DAG: [Passed] Call {{.*}}Function=split {{.*}}argument 0 is passed as 2 pieces
// CHECK-LABEL: @split(
// CHECK-NEXT: graph.concat %arg0, %arg1
// CHECK: return %arg1,
func.func private @split(%c: !whole) -> (!half, !whole) {
  %begin = graph.constant dense<4> : !list
  %end = graph.constant dense<8> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> !half
  %z = graph.relu %c : !whole
  return %y, %z : !half, !whole
}

// CHECK-LABEL: @across(
// CHECK-NEXT: %[[P:.*]]:2 = graph.call @join(%arg0, %arg1) {graph.micro = 0 : i64}
// CHECK-NEXT: call @split(%[[P]]#0, %[[P]]#1)
func.func @across(%a: !half, %b: !half) -> (!half, !whole) {
  %c = graph.call @join(%a, %b) {graph.micro = 0} : (!half, !half) -> !whole
  %y, %z = call @split(%c) : (!whole) -> (!half, !whole)
  return %y, %z : !half, !whole
}

// Every caller counts, not only the first.
// REMARK-DAG: [Missed] Call {{.*}}Function=shared {{.*}}its calls do not all join like pieces
// CHECK-LABEL: @shared(
// CHECK: graph.strided_slice %arg0
graph.func private @shared(%c: !whole) -> !half {
  %begin = graph.constant dense<0> : !list
  %end = graph.constant dense<4> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> !half
  graph.return %y : !half
}

// CHECK-LABEL: @two_callers(
// CHECK: graph.concat
graph.func @two_callers(%a: !half, %b: !half, %other: !whole) -> (!half, !half) {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  %y = graph.call @shared(%c) : (!whole) -> !half
  %z = graph.call @shared(%other) : (!whole) -> !half
  graph.return %y, %z : !half, !half
}

// CHECK-LABEL: @exported(
// CHECK: graph.concat
graph.func @exported(%a: !half, %b: !half) -> !whole {
  %c = graph.concat %a, %b axis 0 : (!half, !half) -> !whole
  graph.return %c : !whole
}

// REMARK-DAG: [Missed] Call {{.*}}Function=exported {{.*}}the function is public
// CHECK-LABEL: @of_public(
// CHECK: graph.strided_slice
graph.func @of_public(%a: !half, %b: !half) -> !half {
  %c = graph.call @exported(%a, %b) : (!half, !half) -> !whole
  %begin = graph.constant dense<0> : !list
  %end = graph.constant dense<4> : !list
  %step = graph.constant dense<1> : !list
  %y = graph.strided_slice %c, %begin, %end, %step : (!whole, !list, !list, !list) -> !half
  graph.return %y : !half
}

// Only the size along the axis has to be static.
// REMARK-DAG: [Missed] Slice {{.*}}Function=dynamic {{.*}}size along the axis is dynamic
// CHECK-LABEL: @dynamic(
// CHECK: graph.concat %arg0, %arg1 axis 1
// CHECK: graph.strided_slice
// CHECK: graph.return %arg1,
!rows = tensor<4x?xf32>
graph.func private @dynamic(%a: !rows, %b: !rows) -> (!rows, tensor<0x?xf32>) {
  %begin = graph.constant dense<4> : !list
  %end = graph.constant dense<8> : !list
  %step = graph.constant dense<1> : !list
  %c = graph.concat %a, %b axis 0 : (!rows, !rows) -> tensor<8x?xf32>
  %y = graph.strided_slice %c, %begin, %end, %step : (tensor<8x?xf32>, !list, !list, !list) -> !rows
  %d = graph.concat %a, %b axis 1 : (!rows, !rows) -> !rows
  %z = graph.strided_slice %d, %begin, %end, %step : (!rows, !list, !list, !list) -> tensor<0x?xf32>
  graph.return %y, %z : !rows, tensor<0x?xf32>
}
