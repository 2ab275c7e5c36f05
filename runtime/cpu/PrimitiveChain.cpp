// Builds and runs chains of oneDNN primitives.

#include "cpu/PrimitiveChain.h"

#include "core/Error.h"

using namespace graph::runtime;
using dnnl::memory;

memory::data_type graph::runtime::getDataType(GraphElementType element) {
  switch (element) {
  case GraphF16:
    return memory::data_type::f16;
  case GraphBF16:
    return memory::data_type::bf16;
  case GraphF32:
    return memory::data_type::f32;
  default:
    fail("oneDNN does not compute in ", graphElementTypeName(element));
  }
}

dnnl::primitive_attr graph::runtime::makeAttributes(bool sum) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (sum) {
    dnnl::post_ops operations;
    operations.append_sum();
    attributes.set_post_ops(operations);
  }
  return attributes;
}

Speed graph::runtime::rate(const dnnl::primitive_desc_base &primitive) {
  if (!primitive)
    return Speed::Unimplemented;
  // Names look like "ref:any", "x64:gemm:jit" and "brgconv:avx512_core".
  std::string name = std::string(":") + primitive.impl_info_str();
  auto has = [&](const char *part) { return name.find(part) != name.npos; };
  if (has("ref"))
    return Speed::Reference;
  return has(":gemm") ? Speed::Gemm : Speed::Direct;
}

PrimitiveChain::PrimitiveChain(const dnnl::stream &stream,
                               const dnnl::primitive_desc_base &primitive,
                               const std::vector<Operand> &inputs,
                               const Operand &result, bool accumulate)
    : stream(stream) {
  if (!primitive)
    fail("oneDNN has no implementation");
  std::vector<dnnl_exec_arg_t> arguments;
  auto pass = [&](const Operand &operand, const memory &given, bool direct) {
    memory::desc wanted =
        primitive.query_md(dnnl::query::exec_arg_md, operand.argument);
    memory used =
        direct && wanted == operand.layout ? given : bindScratch(wanted);
    arguments.push_back({operand.argument, used.get()});
    return used;
  };

  for (const Operand &input : inputs) {
    memory given = bindBuffer(input);
    if (memory used = pass(input, given, /*direct=*/true); used != given)
      addReorder(given, used, /*sum=*/false);
  }

  bool sums = primitive.get_primitive_attr().get_post_ops().len() > 0;
  memory given = bindBuffer(result);
  memory used = pass(result, given, /*direct=*/sums || !accumulate);
  if (sums && used != given)
    addReorder(given, used, /*sum=*/false);
  addStep(primitive, std::move(arguments));
  if (used != given)
    addReorder(used, given, /*sum=*/accumulate && !sums);
}

memory PrimitiveChain::bindBuffer(const Operand &operand) {
  bindings.push_back({memory(operand.layout, stream.get_engine(), nullptr),
                      /*inScratch=*/false, operand.buffer});
  return bindings.back().memory;
}

memory PrimitiveChain::bindScratch(const memory::desc &layout) {
  bindings.push_back({memory(layout, stream.get_engine(), nullptr),
                      /*inScratch=*/true,
                      reserveScratch(static_cast<int64_t>(layout.get_size()))});
  return bindings.back().memory;
}

void PrimitiveChain::addStep(const dnnl::primitive_desc_base &primitive,
                             std::vector<dnnl_exec_arg_t> arguments) {
  if (memory::desc layout = primitive.scratchpad_desc(); layout.get_size())
    arguments.push_back({DNNL_ARG_SCRATCHPAD, bindScratch(layout).get()});
  steps.push_back({dnnl::primitive(primitive.get()), std::move(arguments)});
}

void PrimitiveChain::addReorder(const memory &from, const memory &to,
                                bool sum) {
  dnnl::reorder::primitive_desc reorder(from, to, makeAttributes(sum));
  addStep(reorder, {{DNNL_ARG_FROM, from.get()}, {DNNL_ARG_TO, to.get()}});
}

void PrimitiveChain::run(void **buffers, std::byte *scratch) {
  for (const Binding &binding : bindings)
    binding.memory.set_data_handle(binding.inScratch
                                       ? scratch + binding.bufferOrOffset
                                       : buffers[binding.bufferOrOffset]);
  for (const Step &step : steps)
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(step.primitive.get(), stream.get(),
                               static_cast<int>(step.arguments.size()),
                               step.arguments.data()),
        "oneDNN could not execute a primitive");
  stream.wait();
}
