graph_layer(Losses
  USES DynamicShapes
  SOURCES
    ChunkCrossEntropy.cpp
    LoopOverChunks.cpp
    OutputLayer.cpp)
