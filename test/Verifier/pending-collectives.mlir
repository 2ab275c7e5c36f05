// RUN: graph-opt %s --graph-verify-schedule --verify-diagnostics

!t = tensor<4xf32>
!b = memref<4xf32>
!frame = memref<64xi8>

graph.func @in_order(%x: !t) -> (!t, !t) {
  %f = graph.all_reduce start %x groups [[0, 1]] : (!t) -> !t
  %r = graph.relu %x : !t
  %y = graph.wait %f : !t
  graph.return %y, %r : !t, !t
}

graph.func @no_wait(%x: !t) {
  // expected-error @+1 {{'graph.all_reduce' op is started, but has no 'graph.wait'}}
  %f = graph.all_reduce start %x groups [[0, 1]] : (!t) -> !t
  graph.return
}

graph.func @early_reader(%x: !t) -> !t {
  // expected-note @+1 {{'graph.all_reduce' starts here}}
  %f = graph.all_reduce start %x groups [[0, 1]] : (!t) -> !t
  // expected-error @+1 {{'graph.relu' op reads the result of a collective that is in flight}}
  %r = graph.relu %f : !t
  %y = graph.wait %f : !t
  graph.return %r : !t
}

graph.func @two_waits(%x: !t) {
  // expected-note @+1 {{starts here}}
  %f = graph.broadcast start %x groups [[0, 1]] : (!t) -> !t
  // expected-error @+1 {{is one of several waits for one collective}}
  %y = graph.wait %f : !t
  %z = graph.wait %f : !t
  graph.return
}

graph.func @wait_in_branch(%x: !t, %c: i1) {
  // expected-note @+1 {{starts here}}
  %f = graph.all_reduce start %x groups [[0, 1]] : (!t) -> !t
  scf.if %c {
    // expected-error @+1 {{is in another block than its collective}}
    %y = graph.wait %f : !t
  }
  graph.return
}

graph.func @not_started(%x: !t) {
  // expected-note @+1 {{its operand is made here}}
  %f = graph.all_reduce %x groups [[0, 1]] : (!t) -> !t
  // expected-error @+1 {{does not read a started collective}}
  %y = graph.wait %f : !t
  graph.return
}

module attributes {graph_rt.target = "cpu"} {

func.func @reads_operand(%x: !b, %y: !b {graph_rt.result}, %z: !b {graph_rt.result}) {
  graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%y : !b)
  memref.copy %x, %z : !b to !b
  graph_rt.call wait<op = 0> ins(%x : !b) outs(%y : !b)
  graph_rt.call dnnl_matmul<beta = 1> ins(%y, %y : !b, !b) outs(%x : !b)
  return
}

func.func @reads_result(%x: !b, %y: !b {graph_rt.result}, %z: !b {graph_rt.result}) {
  // expected-note @+1 {{all_reduce starts here}}
  graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%y : !b)
  // expected-error @+1 {{'memref.copy' op uses the result of a collective that is in flight}}
  memref.copy %y, %z : !b to !b
  graph_rt.call wait<op = 0> ins(%x : !b) outs(%y : !b)
  return
}

func.func @accumulates_into_operand(%x: !b, %y: !b {graph_rt.result}, %z: !b, %c: i1) {
  // expected-note @+1 {{all_reduce starts here}}
  graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%y : !b)
  scf.if %c {
    // expected-error @+1 {{changes the operand of a collective that is in flight}}
    graph_rt.call dnnl_matmul<beta = 1> ins(%z, %z : !b, !b) outs(%x : !b)
  }
  graph_rt.call wait<op = 0> ins(%x : !b) outs(%y : !b)
  return
}

func.func @reuses_bytes(%x: !b, %y: !b {graph_rt.result}, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %c12 = arith.constant 12 : index
  %a = memref.view %f[%c0][] : !frame to !b
  %b = memref.view %f[%c12][] : !frame to !b
  memref.copy %x, %a : !b to !b
  // expected-note @+1 {{all_reduce starts here}}
  graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%a : !b) outs(%y : !b)
  // expected-error @+1 {{'memref.copy' op writes over the operand of a collective that is in flight}}
  memref.copy %x, %b : !b to !b
  graph_rt.call wait<op = 0> ins(%a : !b) outs(%y : !b)
  return
}

func.func @frees_frame(%x: !b) {
  %c0 = arith.constant 0 : index
  %f = memref.alloc() : !frame
  %a = memref.view %f[%c0][] : !frame to !b
  // expected-note @+1 {{all_reduce starts here}}
  graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%a : !b)
  // expected-error @+1 {{frees the result of a collective that is in flight}}
  memref.dealloc %f : !frame
  graph_rt.call wait<op = 0> ins(%x : !b) outs(%a : !b)
  return
}

func.func @no_wait(%x: !b, %y: !b {graph_rt.result}) {
  // expected-error @+1 {{starts a collective that has no wait}}
  graph_rt.call all_reduce<op = 0, start = true, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%y : !b)
  return
}

func.func @no_start(%x: !b, %y: !b {graph_rt.result}) {
  graph_rt.call all_reduce<op = 0, groups = [0, 1], group_count = 1, group_size = 2, reduction = sum, agreed = "sum", identity = 0, line = 0, column = 0> ins(%x : !b) outs(%y : !b)
  // expected-error @+1 {{waits for a collective that is not in flight}}
  graph_rt.call wait<op = 0> ins(%x : !b) outs(%y : !b)
  return
}

}
