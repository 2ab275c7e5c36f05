// Follows the cutting of a tensor into chunks through ops, and repeats them.

#ifndef GRAPH_LIB_TRANSFORMS_COLLECTIVES_CHUNKEDCHAIN_H
#define GRAPH_LIB_TRANSFORMS_COLLECTIVES_CHUNKEDCHAIN_H

#include "mlir/IR/Operation.h"

namespace mlir::graph {

/// A dimension seen as [outer, chunks, rest]. `outer` is above 1 where ranks'
/// blocks have been joined, and each block is cut.
struct ChunkCut {
  unsigned dim;
  int64_t outer;
};

/// An op of one result that can run chunk by chunk.
struct ChainLink {
  Operation *op;
  /// Nothing for an operand that each chunk takes whole.
  SmallVector<std::optional<ChunkCut>> operands;
  ChunkCut result;
};

/// The most ops that are cut together.
constexpr size_t maxLinks = 16;

/// How the op is cut if one of its tensors is: an operand, or after those the
/// result. Nothing if the chunks would depend on each other.
std::optional<ChainLink> followCut(Operation *op, unsigned tensor, ChunkCut cut,
                                   int64_t chunks);

/// Replaces the ops, each the only reader of the one before, by their chunks.
void writeChunks(ArrayRef<ChainLink> chain, int64_t chunks);

/// Whether the collective lies between slices of a tensor and their concat.
bool isChunk(Operation *collective);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_COLLECTIVES_CHUNKEDCHAIN_H
