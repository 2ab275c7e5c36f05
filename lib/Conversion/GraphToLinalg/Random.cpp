// Lowers the ops that draw random numbers. Stored programs rely on their bits,
// and runtime/cpu/attention/Dropout.h repeats those of random_at.

#include "Lowerings.h"
#include "graph/Dialect/DrawOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::graph;

static Scalar getBits(uint64_t bits, Scalar like, Emitter &emit) {
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  APInt number(like.getType().getIntOrFloatBitWidth(), bits);
  return {builder, arith::ConstantOp::create(
                       builder, IntegerAttr::get(like.getType(), number))};
}

static Scalar shiftRight(Scalar x, int count) {
  return x.apply<arith::ShRUIOp>(x.like(count));
}

static Scalar foldHighBits(Scalar x, int shift) {
  return x.apply<arith::XOrIOp>(shiftRight(x, shift));
}

/// SplitMix64: the output function, applied to evenly spaced counters.
static Scalar splitMix(Scalar seed, Scalar position, Emitter &emit) {
  auto mix = [&](Scalar z) {
    z = foldHighBits(z, 30) * getBits(0xBF58476D1CE4E5B9, z, emit);
    z = foldHighBits(z, 27) * getBits(0x94D049BB133111EB, z, emit);
    return foldHighBits(z, 31);
  };
  Scalar step = (position + 1) * getBits(0x9E3779B97F4A7C15, seed, emit);
  return mix(mix(seed) + step);
}

/// From the 24 highest bits.
static Scalar toFraction(Scalar bits, Emitter &emit) {
  int width = static_cast<int>(bits.getType().getIntOrFloatBitWidth());
  Scalar top = shiftRight(bits, width - 24).to(emit.getBuilder().getI32Type());
  return top.to(emit.getBuilder().getF32Type()) * 0x1p-24;
}

static Value lower(RandomUniformOp op, Emitter &emit) {
  Extents shape = emit.getShape(op);
  return emit.map(op, {Read(op.getSeed()), Read(op.getOffset())},
                  [&](ArrayRef<Scalar> in) {
                    Scalar flat = emit.index(0);
                    for (auto [index, size] :
                         llvm::zip_equal(emit.getPosition(shape.size()), shape))
                      flat = flat * emit.index(size) + index;
                    Scalar position = in[1] + flat.to(in[1].getType());
                    return toFraction(splitMix(in[0], position, emit), emit);
                  });
}

/// A row's 64 bits key a hash of the column in 32, which vectors have products
/// for.
static Value lower(RandomAtOp op, Emitter &emit) {
  SmallVector<Read> reads;
  for (Value operand : op->getOperands())
    reads.push_back(emit.broadcast(operand, emit.getShape(op)));
  return emit.map(op, reads, [&](ArrayRef<Scalar> in) {
    Type i32 = emit.getBuilder().getI32Type();
    Scalar row = splitMix(in[0], in[1], emit), x = in[2].to(i32);
    x = x * getBits(0x9E3779B9, x, emit);
    x = foldHighBits(x + row.to(i32), 16);
    x = x * getBits(0x7FEB352D, x, emit);
    x = foldHighBits(x.apply<arith::XOrIOp>(shiftRight(row, 32).to(i32)), 15);
    return toFraction(x * getBits(0x846CA68B, x, emit), emit);
  });
}

void graph::addRandomLowerings(MLIRContext &context) {
  addLowering<RandomUniformOp, RandomAtOp>(
      context, [](auto op, Emitter &emit) { return lower(op, emit); });
}
