// RUN: graph-opt %s --graph-verify-schedule --verify-diagnostics

!b = memref<4xf32>
!frame = memref<64xi8>
#id = affine_map<(i) -> (i)>

module attributes {graph_rt.target = "cpu"} {

func.func @reuse_after_last_read(%x: !b, %y: !b {graph_rt.result}, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %a = memref.view %f[%c0][] : !frame to !b
  %b = memref.view %f[%c0][] : !frame to !b
  memref.copy %x, %a : !b to !b
  memref.copy %a, %y : !b to !b
  graph_rt.call dnnl_matmul<beta = 0> ins(%x, %x : !b, !b) outs(%b : !b)
  graph_rt.call dnnl_matmul<beta = 1> ins(%b, %b : !b, !b) outs(%y : !b)
  return
}

func.func @read_after_reuse(%x: !b, %y: !b {graph_rt.result}, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %c12 = arith.constant 12 : index
  %a = memref.view %f[%c0][] : !frame to !b
  %b = memref.view %f[%c12][] : !frame to !b
  %alias = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [1] : !b to !b
  memref.copy %x, %a : !b to !b
  // expected-note @+1 {{overwritten by 'graph_rt.call' of dnnl_matmul}}
  graph_rt.call dnnl_matmul<beta = 0> ins(%x, %x : !b, !b) outs(%b : !b)
  // expected-error @+1 {{'memref.copy' op reads a buffer of type 'memref<4xf32>' whose bytes were reused}}
  memref.copy %alias, %y : !b to !b
  return
}

func.func @output_over_input(%x: !b, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %a = memref.view %f[%c0][] : !frame to !b
  %b = memref.view %f[%c0][] : !frame to !b
  memref.copy %x, %a : !b to !b
  // expected-error @+2 {{uses a buffer of type 'memref<4xf32>' whose bytes were reused}}
  // expected-note @+1 {{overwritten by}}
  graph_rt.call dnnl_matmul<beta = 0> ins(%a, %a : !b, !b) outs(%b : !b)
  return
}

func.func @frame_of_a_callee(%x: !b, %y: !b {graph_rt.result}, %f: memref<128xi8> {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %a = memref.view %f[%c0][] : memref<128xi8> to !b
  %inner = memref.view %f[%c0][] : memref<128xi8> to !frame
  memref.copy %x, %a : !b to !b
  // expected-note @+1 {{overwritten by 'func.call'}}
  call @reuse_after_last_read(%x, %y, %inner) : (!b, !b, !frame) -> ()
  // expected-error @+1 {{whose bytes were reused}}
  memref.copy %a, %y : !b to !b
  return
}

// expected-note @+1 {{the frame is here}}
func.func @past_the_frame(%f: !frame {graph_rt.frame}) {
  %c52 = arith.constant 52 : index
  // expected-error @+1 {{places 16 bytes at offset 52 of a frame of 64}}
  %a = memref.view %f[%c52][] : !frame to !b
  return
}

func.func @load_after_free(%x: !b, %y: !b {graph_rt.result}) {
  %a = memref.alloc() : !b
  memref.copy %x, %a : !b to !b
  // expected-note @+1 {{freed by 'memref.dealloc'}}
  memref.dealloc %a : !b
  // expected-error @+1 {{'linalg.generic' op reads a buffer of type 'memref<4xf32>' that was freed}}
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%y : !b) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %new = memref.load %a[%i] : !b
    linalg.yield %new : f32
  }
  return
}

// expected-note @+1 {{it comes from the caller}}
func.func @no_cover(%x: !b, %y: !b {graph_rt.result}) {
  // expected-error @+1 {{accumulates into a buffer of type 'memref<4xf32>' that was never covered}}
  graph_rt.call dnnl_matmul<beta = 1> ins(%x, %x : !b, !b) outs(%y : !b)
  return
}

func.func @half_a_cover(%x: memref<2xf32>) {
  // expected-note @+1 {{it comes from 'memref.alloc'}}
  %a = memref.alloc() : !b
  %half = memref.subview %a[0] [2] [1] : !b to memref<2xf32, strided<[1]>>
  memref.copy %x, %half : memref<2xf32> to memref<2xf32, strided<[1]>>
  // expected-error @+1 {{never covered}}
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%a : !b) {
  ^bb0(%old: f32):
    %new = arith.addf %old, %old : f32
    linalg.yield %new : f32
  }
  return
}

func.func @cover_in_one_branch(%x: !b, %c: i1) {
  // expected-note @+1 {{it comes from}}
  %a = memref.alloc() : !b
  scf.if %c {
    memref.copy %x, %a : !b to !b
  }
  // expected-error @+1 {{never covered}}
  graph_rt.call dnnl_matmul<beta = 1> ins(%x, %x : !b, !b) outs(%a : !b)
  return
}

func.func @reuse_in_one_branch(%x: !b, %c: i1, %y: !b {graph_rt.result}, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %a = memref.view %f[%c0][] : !frame to !b
  memref.copy %x, %a : !b to !b
  scf.if %c {
    %b = memref.view %f[%c0][] : !frame to !b
    // expected-note @+1 {{overwritten by}}
    memref.copy %x, %b : !b to !b
  } else {
    memref.copy %a, %y : !b to !b
  }
  // expected-error @+1 {{whose bytes were reused}}
  memref.copy %a, %y : !b to !b
  return
}

func.func @reuse_before_the_next_trip(%x: !b, %n: index, %y: !b {graph_rt.result}, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.view %f[%c0][] : !frame to !b
  memref.copy %x, %a : !b to !b
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      // expected-error @+1 {{uses, on the loop's next trip, a buffer}}
      memref.copy %a, %y : !b to !b
    }
    %b = memref.view %f[%c0][] : !frame to !b
    // expected-note @+1 {{overwritten by}}
    memref.copy %x, %b : !b to !b
  }
  return
}

func.func @written_anew_on_each_trip(%x: !b, %n: index, %y: !b {graph_rt.result}, %f: !frame {graph_rt.frame}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.view %f[%c0][] : !frame to !b
  scf.for %i = %c0 to %n step %c1 {
    memref.copy %x, %a : !b to !b
    memref.copy %a, %y : !b to !b
    %b = memref.view %f[%c0][] : !frame to !b
    memref.copy %x, %b : !b to !b
  }
  return
}

}
