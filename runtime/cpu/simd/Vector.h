// Sixteen floats, which are a cache line. This folder is compiled once for each
// instruction set, and its products again for bf16, into a namespace of that
// name.

#ifndef GRAPH_RUNTIME_CPU_SIMD_VECTOR_H
#define GRAPH_RUNTIME_CPU_SIMD_VECTOR_H

#ifdef GRAPH_FOR_BF16
#include "cpu/simd/Bf16.h"
#else
#include "cpu/simd/Floats.h"
#endif

#endif // GRAPH_RUNTIME_CPU_SIMD_VECTOR_H
