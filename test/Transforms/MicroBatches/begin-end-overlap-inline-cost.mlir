// select=cost opens only the ends that hide communication.
// DEFINE: %{pass} = begin-end-overlap-inline{select=cost compute-rate=1e9 link-bandwidth=1e8 link-latency=0}
// RUN: graph-opt %s --pass-pipeline='builtin.module(%{pass})' -o %t
// RUN: FileCheck %s --implicit-check-not=graph.call --implicit-check-not=graph.apply --implicit-check-not=scf.for < %t
// RUN: graph-opt %t --pass-pipeline='builtin.module(%{pass})' | diff %t -
// RUN: mlir-opt %load_plugin %s --pass-pipeline='builtin.module(%{pass})' | diff %t -
// RUN: graph-opt %s --pass-pipeline='builtin.module(%{pass})' --remarks-filter='.*' -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK --implicit-check-not=overlap-collectives
// RUN: %python %S/../Inputs/check_entries.py %s '%{pass},overlap-collectives'
// In a public function the scheduler knows that all ranks take the same branch.
// RUN: sed 's/private @dynamic/@dynamic/' %t | graph-opt --overlap-collectives | FileCheck %s --check-prefix=HIDDEN

// RUN: not graph-opt %s --begin-end-overlap-inline=select=best 2>&1 | FileCheck %s --check-prefix=SELECT
// SELECT: select is 'best'; it must be 'ends' or 'cost'
// RUN: not graph-opt %s --begin-end-overlap-inline='select=cost link-bandwidth=0' 2>&1 | FileCheck %s --check-prefix=MACHINE
// MACHINE: link-bandwidth is 0

!t = tensor<32x32xf32>
!shard = tensor<16x32xf32>
!back = !graph.closure<(!t) -> (!t, !t)>

module attributes {graph.devices = 2} {

graph.func private @grad(%x: !t, %h: !t, %v: !t, %dy: !t) -> (!t, !t) {
  %dv = graph.matmul %h, %dy transpose_a : (!t, !t) -> !t
  %dh = graph.matmul %dy, %v transpose_b : (!t, !t) -> !t
  %du = graph.matmul %x, %dh transpose_a : (!t, !t) -> !t
  graph.return %du, %dv : !t, !t
}

graph.func private @cell(%x: !t, %u: !t, %v: !t) -> (!t, !back) attributes {no_inline} {
  %h = graph.matmul %x, %u : (!t, !t) -> !t
  %y = graph.matmul %h, %v : (!t, !t) -> !t
  %back = graph.partial @grad(%x, %h, %v) : (!t, !t, !t) -> !back
  graph.return %y, %back : !t, !back
}

// The second weight arrives under the first product, and the second gradient
// leaves under the last two.
// REMARK-DAG: [Passed] Open {{.*}}Function=both {{.*}}call of @cell belongs to the first forward pass, and opening that saves an estimated 20.5 us of a step of
// REMARK-DAG: [Missed] Open {{.*}}Function=both {{.*}}application of @grad belongs to the first backward pass, and opening that would save only 0.0 us
// REMARK-DAG: [Passed] Open {{.*}}Function=both {{.*}}call of @cell made the closure of an opened application
// REMARK-DAG: [Passed] Open {{.*}}Function=both {{.*}}application of @grad belongs to the last backward pass, and opening that saves an estimated 20.5 us
// CHECK-LABEL: @both
// CHECK-COUNT-2: graph.matmul
// CHECK-NEXT: graph.call @grad({{.*}}) {graph.keep_closed}
// CHECK-NEXT: graph.call @cell({{.*}}) {graph.keep_closed}
// CHECK-NEXT: graph.apply {{.*}} {graph.keep_closed}
// CHECK-COUNT-5: graph.matmul
graph.func @both(%x: !t, %u: !t, %part: !shard) -> (!t, !shard) {
  %v = graph.all_gather %part groups [[0, 1]] : (!shard) -> !t
  %y0, %b0 = graph.call @cell(%x, %u, %v) : (!t, !t, !t) -> (!t, !back)
  %du0, %dv0 = graph.apply %b0(%y0) : (!t) -> (!t, !t)
  %y1, %b1 = graph.call @cell(%du0, %u, %v) : (!t, !t, !t) -> (!t, !back)
  %du1, %dv1 = graph.apply %b1(%y1) : (!t) -> (!t, !t)
  %y2, %b2 = graph.call @cell(%du1, %u, %v) : (!t, !t, !t) -> (!t, !back)
  %du2, %dv2 = graph.apply %b2(%y2) : (!t) -> (!t, !t)
  %dv = graph.add_n %dv0, %dv1, %dv2 : !t
  %own = graph.reduce_scatter %dv groups [[0, 1]] : (!t) -> !shard
  graph.return %du2, %own : !t, !shard
}

// The first product needs this weight, and the last one makes this gradient.
// REMARK-DAG: [Missed] Open {{.*}}Function=nothing_to_hide {{.*}}stays closed: opening every end would save only 0.0 us
// CHECK-LABEL: @nothing_to_hide
// CHECK: graph.call @cell({{[^{]*$}}
// CHECK-NEXT: graph.apply {{[^{]*$}}
// CHECK-NEXT: graph.call @cell({{[^{]*$}}
// CHECK-NEXT: graph.apply {{[^{]*$}}
graph.func @nothing_to_hide(%x: !t, %part: !shard, %v: !t) -> !t {
  %u = graph.all_gather %part groups [[0, 1]] : (!shard) -> !t
  %y0, %b0 = graph.call @cell(%x, %u, %v) : (!t, !t, !t) -> (!t, !back)
  %du0, %dv0 = graph.apply %b0(%y0) : (!t) -> (!t, !t)
  %y1, %b1 = graph.call @cell(%du0, %u, %v) : (!t, !t, !t) -> (!t, !back)
  %du1, %dv1 = graph.apply %b1(%y1) : (!t) -> (!t, !t)
  %both = graph.add_n %dv0, %du1, %dv1 : !t
  %sum = graph.all_reduce %both groups [[0, 1]] : (!t) -> !t
  graph.return %sum : !t
}

// No weight is gathered, so only the last trip is peeled.
// REMARK-DAG: [Passed] Peel {{.*}}Function=only_gradients {{.*}}its last trip is peeled"
// CHECK-LABEL: @only_gradients
// CHECK-NOT: graph.matmul
// CHECK: scf.for
// CHECK-NEXT: graph.call {{.*}} {graph.keep_closed}
// CHECK-NEXT: graph.apply {{.*}} {graph.keep_closed}
// CHECK-COUNT-5: graph.matmul
graph.func @only_gradients(%x: !t, %u: !t, %v: !t) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %du, %dv = scf.for %i = %c0 to %c3 step %c1 iter_args(%su = %x, %sv = %x) -> (!t, !t) {
    %y, %back = graph.call @cell(%x, %u, %v) : (!t, !t, !t) -> (!t, !back)
    %gu, %gv = graph.apply %back(%sv) : (!t) -> (!t, !t)
    %nu = graph.add %su, %gu : !t
    %nv = graph.add %sv, %gv : !t
    scf.yield %nu, %nv : !t, !t
  }
  %sum = graph.all_reduce %dv groups [[0, 1]] : (!t) -> !t
  graph.return %du, %sum : !t, !t
}

// The gather joins the first trip behind the guard.
// REMARK-DAG: [Passed] Peel {{.*}}Function=dynamic {{.*}}its first trip is peeled whenever it runs twice
// HIDDEN-LABEL: @dynamic
// HIDDEN: scf.if
// HIDDEN-NEXT: graph.all_gather start
// HIDDEN: graph.matmul
// HIDDEN: graph.wait
// HIDDEN: } else {
// CHECK-LABEL: @dynamic
// CHECK: scf.if
// CHECK-NEXT: graph.all_gather
// CHECK-COUNT-2: graph.matmul
// CHECK-NEXT: graph.call @grad
// CHECK-NEXT: scf.for
// CHECK-NEXT: graph.call @cell
// CHECK-NEXT: graph.apply
// CHECK: } else {
// CHECK-NEXT: graph.all_gather
// CHECK-NEXT: scf.for
// CHECK-NEXT: graph.call @cell
// CHECK-NEXT: graph.apply
graph.func private @dynamic(%x: !t, %u: !t, %part: !shard, %count: tensor<i64>) -> !t {
  %v = graph.all_gather %part groups [[0, 1]] : (!shard) -> !t
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %end = tensor.extract %count[] : tensor<i64>
  %out = scf.for %i = %c0 to %end step %c1 iter_args(%h = %x) -> !t : i64 {
    %y, %back = graph.call @cell(%h, %u, %v) : (!t, !t, !t) -> (!t, !back)
    %gu, %gv = graph.apply %back(%y) : (!t) -> (!t, !t)
    scf.yield %gu : !t
  }
  graph.return %out : !t
}

}
