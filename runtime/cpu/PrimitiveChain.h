// A routine made of one oneDNN primitive and the reorders around it.

#ifndef GRAPH_RUNTIME_CPU_PRIMITIVECHAIN_H
#define GRAPH_RUNTIME_CPU_PRIMITIVECHAIN_H

#include "core/Device.h"

#include <oneapi/dnnl/dnnl.hpp>

namespace graph::runtime {

dnnl::memory::data_type getDataType(GraphElementType element);

/// Attributes for a primitive of a chain. With `sum` it adds to its result.
dnnl::primitive_attr makeAttributes(bool sum);

/// How good the implementation behind a primitive is, from worst to best.
enum class Speed { Unimplemented, Reference, Gemm, Direct };
Speed rate(const dnnl::primitive_desc_base &primitive);

/// One of a call's buffers as an argument of a primitive.
struct Operand {
  /// Such as DNNL_ARG_SRC.
  int argument;
  int buffer;
  dnnl::memory::desc layout;
};

/// Operands that the primitive wants in another layout or type pass through
/// scratch space. So does a result that must be added to its buffer, unless the
/// primitive has a sum post-op.
class PrimitiveChain final : public Routine {
public:
  PrimitiveChain(const dnnl::stream &stream,
                 const dnnl::primitive_desc_base &primitive,
                 const std::vector<Operand> &inputs, const Operand &result,
                 bool accumulate);

  void run(void **buffers, std::byte *scratch) override;

private:
  /// A memory object, and where its data lies in each call.
  struct Binding {
    dnnl::memory memory;
    bool inScratch;
    int64_t bufferOrOffset;
  };
  struct Step {
    dnnl::primitive primitive;
    std::vector<dnnl_exec_arg_t> arguments;
  };

  dnnl::memory bindBuffer(const Operand &operand);
  dnnl::memory bindScratch(const dnnl::memory::desc &layout);
  void addStep(const dnnl::primitive_desc_base &primitive,
               std::vector<dnnl_exec_arg_t> arguments);
  void addReorder(const dnnl::memory &from, const dnnl::memory &to, bool sum);

  dnnl::stream stream;
  std::vector<Binding> bindings;
  std::vector<Step> steps;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CPU_PRIMITIVECHAIN_H
