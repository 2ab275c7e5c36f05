// The inputs whose memory a caller may give to outputs.

#include "core/UpdatedInputs.h"

#include "core/Error.h"

#include <algorithm>

using namespace graph::runtime;

int64_t graph::runtime::countBytes(const GraphTensor &tensor) {
  const GraphTensorType &type = tensor.type;
  return TensorType::get(static_cast<GraphElementType>(type.elementType),
                         {type.shape, type.shape + type.rank})
      .bytes;
}

UpdatedInputs::UpdatedInputs(const Descriptor &signature) {
  if (!signature.has("updates"))
    return;
  inputOfOutput =
      signature.getIntegers("updates", signature.getOutputs().size());
  // The signature counts from 1, and has 0 for none.
  for (int64_t &input : inputOfOutput)
    if (--input >= std::ssize(signature.getInputs()))
      fail("an output updates input ", input, ", which the program lacks");
}

int64_t UpdatedInputs::get(int64_t output) const {
  return output >= 0 && output < std::ssize(inputOfOutput)
             ? inputOfOutput[output]
             : -1;
}

bool UpdatedInputs::areWritten(std::span<const GraphTensor> inputs,
                               std::span<const GraphTensor> outputs) const {
  std::vector<bool> isWritten;
  for (size_t output = 0; output < inputOfOutput.size(); ++output)
    if (int64_t input = inputOfOutput[output];
        input >= 0 && outputs[output].data == inputs[input].data) {
      isWritten.resize(inputs.size());
      isWritten[input] = true;
    }
  if (isWritten.empty())
    return false;

  struct Range {
    uintptr_t begin = 0, end = 0;
    size_t input = 0;
  };
  std::vector<Range> ranges;
  for (size_t input = 0; input < inputs.size(); ++input) {
    auto begin = reinterpret_cast<uintptr_t>(inputs[input].data);
    if (int64_t bytes = countBytes(inputs[input]))
      ranges.push_back({begin, begin + bytes, input});
  }
  std::ranges::sort(ranges, {}, &Range::begin);
  // A written range that overlaps nothing so far reaches the farthest.
  Range farthest;
  for (const Range &range : ranges) {
    if (range.begin < farthest.end &&
        (isWritten[range.input] || isWritten[farthest.input]))
      fail("inputs ", std::min(range.input, farthest.input), " and ",
           std::max(range.input, farthest.input),
           " share memory, so neither can be updated in place");
    if (range.end > farthest.end)
      farthest = range;
  }
  return true;
}
