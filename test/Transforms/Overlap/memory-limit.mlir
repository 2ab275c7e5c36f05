// RUN: graph-opt %s --overlap-collectives | FileCheck %s --check-prefix=FREE
// RUN: graph-opt %s --overlap-collectives=memory-limit=3500000 | FileCheck %s --check-prefix=TIGHT
// RUN: graph-opt %s --overlap-collectives=memory-limit=0 --remarks-filter=overlap-collectives 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=graph.wait

// Each weight takes 1 MiB once it is gathered, and is used once.
!x = tensor<64x512xf32>
!shard = tensor<256x512xf32>
!w = tensor<512x512xf32>

// FREE-COUNT-4: graph.all_gather start
// FREE-NEXT:    graph.wait

// TIGHT-COUNT-3: graph.all_gather start
// TIGHT-NEXT:    graph.wait
// TIGHT-NEXT:    graph.matmul
// TIGHT-NEXT:    graph.all_gather start

// NONE: the program already holds 1310720 bytes
// NONE: no work in its block can hide a collective
graph.func @main(%x: !x, %a: !shard, %b: !shard, %c: !shard, %d: !shard) -> !x {
  %w0 = graph.all_gather %a groups [[0, 1]] : (!shard) -> !w
  %x0 = graph.matmul %x, %w0 : (!x, !w) -> !x
  %w1 = graph.all_gather %b groups [[0, 1]] : (!shard) -> !w
  %x1 = graph.matmul %x0, %w1 : (!x, !w) -> !x
  %w2 = graph.all_gather %c groups [[0, 1]] : (!shard) -> !w
  %x2 = graph.matmul %x1, %w2 : (!x, !w) -> !x
  %w3 = graph.all_gather %d groups [[0, 1]] : (!shard) -> !w
  %x3 = graph.matmul %x2, %w3 : (!x, !w) -> !x
  graph.return %x3 : !x
}
