graph_tablegen(Composite.td CompositeInterface.h.inc -gen-op-interface-decls)
graph_tablegen(Composite.td CompositeInterface.cpp.inc -gen-op-interface-defs)

foreach(family Activation Attention Loss Optimizer Softmax Tensor Transformer Update)
  graph_tablegen(${family}Ops.td ${family}Ops.h.inc -gen-op-decls)
  graph_tablegen(${family}Ops.td ${family}Ops.cpp.inc -gen-op-defs)
endforeach()

graph_tablegen(AttentionOps.td AttentionInterface.h.inc -gen-op-interface-decls)
graph_tablegen(AttentionOps.td AttentionInterface.cpp.inc -gen-op-interface-defs)
