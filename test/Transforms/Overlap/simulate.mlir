// DEFINE: %{machine} = compute-rate=2000 memory-bandwidth=1e30 link-latency=0.25 link-bandwidth=100
// RUN: graph-opt %s '--graph-simulate=trace=- %{machine}' -o /dev/null | %python -m json.tool --sort-keys | FileCheck %s

// RUN: printf '\357\273\277{"version": 1,\r\n "compute-rate": 2000, "memory-bandwidth": 1e30, "link-latency": 9, "link-bandwidth": 100}' > %t.json
// RUN: graph-opt %s '--graph-simulate=trace=- machine=%t.json link-latency=0.25' -o /dev/null | %python -m json.tool --sort-keys | FileCheck %s

// A product takes 1 s. The gather takes 0.5 + 3 s and the blocking sum 1 + 6 s,
// which holds the gather up by 6 s. So the rank computes for 1 s, sums until 8 s,
// waits until 9.5 s, and then runs three products in a loop.
// CHECK:      "communication": {
// CHECK-NEXT:   "gradients": 7,
// CHECK-NEXT:   "other": 0,
// CHECK-NEXT:   "weights": 3.5
// CHECK:      "compute": 4,
// CHECK-NEXT: "devices": 4,
// CHECK-NEXT: "exposed": {
// CHECK-NEXT:   "gradients": 7,
// CHECK-NEXT:   "other": 0,
// CHECK-NEXT:   "weights": 1.5
// CHECK:      "simulated": true,
// CHECK-NEXT: "step": 12.5
// CHECK:      "location": "a \"name\" </script>"
// CHECK:      "cat": "transfer",
// CHECK-NEXT: "dur": 9500000,
// CHECK-COUNT-3: "name": "@square"
!t = tensor<10x10xf32>
module attributes {graph.devices = 4} {
  graph.func private @square(%x: !t) -> !t attributes {no_inline} {
    %y = graph.matmul %x, %x : (!t, !t) -> !t
    graph.return %y : !t
  }

  graph.func @main(%x: !t, %shard: tensor<25xf32>) -> (!t, !t) {
    %flight = graph.all_gather start %shard groups [[0, 1, 2, 3]] : (tensor<25xf32>) -> tensor<100xf32> loc("a \"name\" </script>")
    %dw = graph.matmul %x, %x : (!t, !t) -> !t
    %sum = graph.all_reduce %dw groups [[0, 1, 2, 3]] : (!t) -> !t
    %flat = graph.wait %flight : tensor<100xf32>
    %sizes = graph.constant dense<10> : tensor<2xi64>
    %w = graph.reshape %flat, %sizes : (tensor<100xf32>, tensor<2xi64>) -> !t
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %three = arith.constant 3 : index
    %y = scf.for %i = %zero to %three step %one iter_args(%h = %w) -> !t {
      %next = graph.call @square(%h) : (!t) -> !t
      scf.yield %next : !t
    }
    graph.return %y, %sum : !t, !t
  }
}

// RUN: not graph-opt %s --overlap-collectives=link-bandwidth=0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: link-bandwidth is 0; it must be from 1 to
// RUN: echo '{"version": 1, "link_bandwidth": 5}' > %t.typo.json
// RUN: not graph-opt %s --graph-optimize=machine=%t.typo.json 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: typo.json': unknown key "link_bandwidth"
// RUN: not graph-opt %s '--graph-simulate=trace=- entry=step' 2>&1 | FileCheck %s --check-prefix=ENTRY
// ENTRY: error: cannot simulate @step
// RUN: not graph-opt %s --graph-optimize=skip=overlap 2>&1 | FileCheck %s --check-prefix=SKIP
// SKIP: graph-optimize has no pass 'overlap' to skip
