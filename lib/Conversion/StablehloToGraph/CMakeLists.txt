graph_layer(StablehloToGraph
  USES PassSupport
  SOURCES
    ControlFlow.cpp
    Convolution.cpp
    Elementwise.cpp
    Importer.cpp
    ImportStablehlo.cpp
    Lookups.cpp
    Movement.cpp
    Products.cpp
    Reductions.cpp
    Shardings.cpp
    Site.cpp
    StandIns.cpp
    Tensors.cpp
    Windows.cpp)
