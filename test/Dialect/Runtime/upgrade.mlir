// Release 0.1's spelling, for what test/Compatibility/0.1/lowered lacks.

// RUN: graph-opt %s | graph-opt | FileCheck %s

// CHECK: graph_rt.call foreign<name = "Log", attrs = "{}", infer = true> ins
// CHECK: graph_rt.call attention_forward<> ins
// CHECK: graph_rt.call cudnnBatchNormalizationBackward<format = NCHW> ins
// CHECK: graph_rt.call mark<label = 3>
!b = memref<4x4xf32>
func.func @main(%x: !b) {
  graph_rt.call "foreign" {attrs = "x7B7D", infer = 1, name = "x4C6F67"} ins(%x : !b) outs(%x : !b)
  graph_rt.call "attention_forward" {causal = 0, scale = "auto"} ins(%x, %x, %x : !b, !b, !b) outs(%x, %x : !b, !b)
  graph_rt.call "cudnnBatchNormalizationBackward" {format = "NCHW"}
      ins(%x, %x, %x, %x, %x : !b, !b, !b, !b, !b) outs(%x, %x, %x : !b, !b, !b)
  graph_rt.call "mark" {label = 3}
  return
}
