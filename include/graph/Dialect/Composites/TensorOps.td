// Composites that rearrange, reduce or broadcast.

#ifndef GRAPH_DIALECT_COMPOSITES_TENSOROPS_TD
#define GRAPH_DIALECT_COMPOSITES_TENSOROPS_TD

include "graph/Dialect/Composites/Composite.td"

// It does no arithmetic, so it takes any element type as it is.
class Graph_MovingOp<string mnemonic, string text, list<string> spellings,
                     dag attributes = (ins)>
    : Graph_CompositeOp<mnemonic, text, spellings> {
  let arguments = !con((ins Graph_Tensor:$x), attributes);
  let results = (outs Graph_Tensor:$result);
  let precision = "AsGiven";
}

def Graph_IdentityOp : Graph_MovingOp<"identity", "x", ["IdentityMath", "Identity"]> {
  let expansion = [{ return {x}; }];
}

def Graph_OnesLikeOp : Graph_MovingOp<"ones_like", "Ones of x's type", ["OnesLike"]> {
  let expansion = [{ return {broadcast(x.constant(1), x.getSizes())}; }];
}

def Graph_ZerosLikeOp : Graph_MovingOp<"zeros_like", "Zeros of x's type", ["ZerosLike"]> {
  let expansion = [{ return {broadcast(x.constant(0), x.getSizes())}; }];
}

def Graph_ExpandDimsOp : Graph_MovingOp<"expand_dims", "Adds an axis of size 1",
    ["ExpandDims"], (ins I64Attr:$axis)> {
  let expansion = [{ return {insertAxis(x, axis)}; }];
}

def Graph_SqueezeOp : Graph_MovingOp<"squeeze",
    "Removes the listed axes of size 1; with none listed, all of static size 1",
    ["Squeeze"], (ins DenseI64ArrayAttr:$axis)> {
  let adapt = [{
    if (!prim.attributes.get("axis"))
      prim.attributes.set("axis", prim.builder.getDenseI64ArrayAttr({}));
  }];
  let expansion = [{
    Axes listed;
    for (int64_t given : axis)
      listed.push_back(e.checkAxis(given, x.getRank()));
    Sizes kept;
    for (auto [i, size] : llvm::enumerate(x.getSizes())) {
      if (listed.empty() ? size.known != 1 : !llvm::is_contained(listed, int64_t(i)))
        kept.push_back(size);
      else
        e.require(areCompatible(size.known, 1), "axis " + Twine(i) + " has size " +
                  Twine(size.known) + ", but must have size 1");
    }
    return {reshape(x, kept)};
  }];
}

def Graph_TileOp : Graph_MovingOp<"tile",
    "Repeats x; its shape and the multiples are aligned at their ends", ["Tile"],
    (ins DenseI64ArrayAttr:$multiples)> {
  let adapt = [{ prim.rename("dims", "multiples"); }];
  let expansion = [{
    Sizes sizes = x.getSizes(), spread, repeated, joined;
    size_t rank = std::max(sizes.size(), multiples.size());
    sizes.insert(sizes.begin(), rank - sizes.size(), 1);
    SmallVector<int64_t> counts(rank - multiples.size(), 1);
    llvm::append_range(counts, multiples);
    for (auto [size, count] : llvm::zip_equal(sizes, counts)) {
      if (!e.require(count >= 0, "multiple " + Twine(count) + " is negative"))
        return {};
      if (count != 1) {
        spread.push_back(1);
        repeated.push_back(count);
      }
      spread.push_back(size);
      repeated.push_back(size);
      joined.push_back(e.multiply(size, count));
    }
    return {reshape(broadcast(reshape(x, spread), repeated), joined)};
  }];
}

def Graph_SliceOp : Graph_MovingOp<"slice",
    "The block of a size at a position; a size of -1 reaches the end", ["Slice"],
    (ins DenseI64ArrayAttr:$begin, DenseI64ArrayAttr:$size)> {
  let expansion = [{
    if (!e.require(std::ssize(begin) == x.getRank() && size.size() == begin.size(),
                   "begin and size must have " + Twine(x.getRank()) + " elements"))
      return {};
    SmallVector<int64_t> end;
    for (auto [i, extent, first, count] : llvm::enumerate(x.getShape(), begin, size)) {
      int64_t limit = ShapedType::isDynamic(extent) ? INT64_MAX : extent;
      if (!e.require(first >= 0 && first <= limit && count >= -1 && count <= limit - first,
                     "dimension " + Twine(i) + " has no " + Twine(count) +
                     " elements from " + Twine(first) + " on"))
        return {};
      end.push_back(count == -1 ? limit : first + count);
    }
    return {slice(x, begin, end)};
  }];
}

def Graph_EqualCountOp : Graph_CompositeOp<"equal_count",
    "How many elements are equal, as one element of their type", ["EqualCount"]> {
  let arguments = (ins Graph_NumberTensor:$x, Graph_NumberTensor:$y);
  let results = (outs Graph_NumberTensor:$result);
  let precision = "AsGiven";
  let expansion = [{
    e.requireShape("y", y, x);
    return {reshape(sumAll((x == y).to(e.getIndexType())), {1}).to(x.getElementType())};
  }];
}

def Graph_SquareSumAllOp : Graph_CompositeOp<"square_sum_all",
    "The sum of the squares of each of two tensors", ["SquareSumAll"]> {
  let arguments = (ins Graph_FloatTensor:$x, Graph_FloatTensor:$y);
  let results = (outs Graph_FloatTensor:$x_sum, Graph_FloatTensor:$y_sum);
  let precision = "Uniform";
  let expansion = [{ return {sumAll(x * x), sumAll(y * y)}; }];
}

class Graph_BiasOp<string mnemonic, string text, string spelling, dag operands>
    : Graph_CompositeOp<mnemonic, text, [spelling]> {
  let arguments = !con(operands, (ins Graph_Format:$format));
  let results = (outs Graph_NumberTensor:$result);
  let adapt = [{ prim.readFormat(); }];
}

def Graph_BiasAddOp : Graph_BiasOp<"bias_add",
    "Adds a number to each channel: axis 1 (NCHW) or the last (NHWC)", "BiasAdd",
    (ins Graph_NumberTensor:$x, Graph_NumberTensor:$bias)> {
  let precision = "AsGiven";
  let expansion = [{
    int64_t channel = e.checkAxis(format == "NCHW" ? 1 : -1, x.getRank());
    Sizes sizes = {x.getSize(channel)};
    e.requireShape("bias", bias, sizes);
    sizes.append(x.getAxesFrom(channel + 1).size(), 1);
    return {x + reshape(bias, sizes)};
  }];
}

def Graph_BiasAddGradOp : Graph_BiasOp<"bias_add_grad", "The sum of each channel",
    "BiasAddGrad", (ins Graph_NumberTensor:$dy)> {
  let precision = "Uniform";
  let expansion = [{
    Axes others = dy.getAxesFrom(0);
    llvm::erase(others, e.checkAxis(format == "NCHW" ? 1 : -1, dy.getRank()));
    return {sumAway(dy, others)};
  }];
}

class Graph_ExtremumGradOp<string name, string spelling, string comparison>
    : Graph_CompositeOp<name # "_grad",
        "The gradients of " # name # "(x, y); x takes all of a tie", [spelling]> {
  let arguments = (ins Graph_NumberTensor:$x, Graph_NumberTensor:$y,
                       Graph_NumberTensor:$dz);
  let results = (outs Graph_NumberTensor:$dx, Graph_NumberTensor:$dy);
  let precision = "Uniform";
  let primAttributes = ["grad_x", "grad_y"];
  let expansion = "Expr isX = x " # comparison # [{ y;
    e.requireShape("dz", dz, isX);
    return {sumTo(select(isX, dz, 0), x), sumTo(select(isX, 0, dz), y)};
  }];
}

def Graph_MaximumGradOp : Graph_ExtremumGradOp<"maximum", "MaximumGrad", ">=">;
def Graph_MinimumGradOp : Graph_ExtremumGradOp<"minimum", "MinimumGrad", "<=">;

def Graph_DropoutGradOp : Graph_CompositeOp<"dropout_grad",
    "dy * mask / keep_prob", ["DropoutGrad"]> {
  let arguments = (ins Graph_FloatTensor:$dy, Graph_Tensor:$mask,
                       Graph_RealAttr<"0.5">:$keep_prob);
  let results = (outs Graph_FloatTensor:$result);
  let expansion = [{
    e.require(keepProb > 0 && keepProb <= 1, "keep_prob must be above 0 and at most 1");
    e.requireShape("mask", mask, dy);
    return {roundLike(dy * mask.to(dy.getElementType()) / keepProb, dy)};
  }];
}

def Graph_DropoutOp : Graph_CompositeOp<"dropout",
    "x * mask / keep_prob, and the mask, which the prim DropoutGenMask draws",
    ["Dropout"], [MemoryEffects<[MemRead, MemWrite]>]> {
  let arguments = (ins Graph_FloatTensor:$x, Graph_RealAttr<"0.5">:$keep_prob,
                       DefaultValuedAttr<I64Attr, "0">:$seed0,
                       DefaultValuedAttr<I64Attr, "0">:$seed1);
  let results = (outs Graph_FloatTensor:$y, Graph_FloatTensor:$mask);
  let precision = "AsGiven";
  let adapt = [{
    prim.rename("Seed0", "seed0");
    prim.rename("Seed1", "seed1");
  }];
  let expansion = [{
    Expr mask = e.draw("DropoutGenMask", x, keepProb,
                       {e.attribute("Seed0", seed0), e.attribute("Seed1", seed1)});
    return {e.create<DropoutGradOp>({x, mask}, {e.real("keep_prob", keepProb)}), mask};
  }];
}

#endif // GRAPH_DIALECT_COMPOSITES_TENSOROPS_TD
