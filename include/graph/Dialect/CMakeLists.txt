graph_tablegen(GraphBase.td GraphDialect.h.inc -gen-dialect-decls -dialect=graph)
graph_tablegen(GraphBase.td GraphDialect.cpp.inc -gen-dialect-defs -dialect=graph)
graph_tablegen(GraphBase.td GraphTypes.h.inc -gen-typedef-decls -typedefs-dialect=graph)
graph_tablegen(GraphBase.td GraphTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=graph)
graph_tablegen(GraphInterfaces.td GraphInterfaces.h.inc -gen-op-interface-decls)
graph_tablegen(GraphInterfaces.td GraphInterfaces.cpp.inc -gen-op-interface-defs)

foreach(family Structure Elementwise Shape Indexing Reduction Linear Window Volume Normalization Random
    Expert Math Recurrent Sorting)
  graph_tablegen(${family}Ops.td ${family}Ops.h.inc -gen-op-decls)
  graph_tablegen(${family}Ops.td ${family}Ops.cpp.inc -gen-op-defs)
endforeach()

graph_tablegen(ConvolutionInterface.td ConvolutionInterface.h.inc -gen-op-interface-decls)
graph_tablegen(ConvolutionInterface.td ConvolutionInterface.cpp.inc -gen-op-interface-defs)

graph_tablegen(DrawOps.td DrawOps.h.inc -gen-op-decls)
graph_tablegen(DrawOps.td DrawOps.cpp.inc -gen-op-defs)

graph_tablegen(PhaseOps.td PhaseOps.h.inc -gen-op-decls)
graph_tablegen(PhaseOps.td PhaseOps.cpp.inc -gen-op-defs)

graph_tablegen(CollectiveInterfaces.td CollectiveInterfaces.h.inc -gen-op-interface-decls)
graph_tablegen(CollectiveInterfaces.td CollectiveInterfaces.cpp.inc -gen-op-interface-defs)
graph_tablegen(CollectiveOps.td CollectiveOps.h.inc -gen-op-decls)
graph_tablegen(CollectiveOps.td CollectiveOps.cpp.inc -gen-op-defs)

add_subdirectory(Composites)
add_subdirectory(Runtime)
