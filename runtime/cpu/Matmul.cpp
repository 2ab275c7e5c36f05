// Matrix products on oneDNN.

#include "cpu/PrimitiveChain.h"
#include "cpu/Routines.h"
#include "cpu/simd/RoutineSet.h"

using namespace graph::runtime;
using dnnl::memory;

static memory::desc describeMatrices(memory::data_type type, int64_t batch,
                                     int64_t rows, int64_t columns,
                                     bool transposed) {
  using Tag = memory::format_tag;
  if (batch == 0)
    return {{rows, columns}, type, transposed ? Tag::ba : Tag::ab};
  return {{batch, rows, columns}, type, transposed ? Tag::acb : Tag::abc};
}

std::unique_ptr<Routine>
graph::runtime::prepareMatmul(const MatmulProblem &problem,
                              const dnnl::stream &stream) {
  if (const RoutineSet *own = findOwnRoutines(problem.element))
    if (std::unique_ptr<Routine> routine = own->tryMatmul(problem))
      return routine;
  auto describe = [&](memory::data_type type, memory::data_type result) {
    auto getBatch = [&](bool batched) -> int64_t {
      return problem.batch == 1 ? 0 : batched ? problem.batch : 1;
    };
    return std::array{
        describeMatrices(type, getBatch(problem.batchedA), problem.m, problem.k,
                         problem.transposeA),
        describeMatrices(type, getBatch(problem.batchedB), problem.k, problem.n,
                         problem.transposeB),
        describeMatrices(result, getBatch(true), problem.m, problem.n,
                         /*transposed=*/false),
        problem.hasBias ? describeMatrices(result, getBatch(false), 1,
                                           problem.n, /*transposed=*/false)
                        : memory::desc()};
  };
  auto create = [&](memory::data_type type, memory::data_type result) {
    auto [a, b, c, bias] = describe(type, result);
    return dnnl::matmul::primitive_desc(stream.get_engine(), a, b, bias, c,
                                        makeAttributes(problem.accumulate),
                                        /*allow_empty=*/true);
  };

  memory::data_type type = getDataType(problem.element),
                    result = getDataType(problem.resultElement);
  dnnl::matmul::primitive_desc primitive = create(type, result);
  if (rate(primitive) != Speed::Direct)
    primitive = create(memory::data_type::f32, memory::data_type::f32);

  auto [a, b, c, bias] = describe(type, result);
  std::vector<Operand> inputs{{DNNL_ARG_SRC, 0, a}, {DNNL_ARG_WEIGHTS, 1, b}};
  if (problem.hasBias)
    inputs.push_back({DNNL_ARG_BIAS, 2, bias});
  return std::make_unique<PrimitiveChain>(
      stream, primitive, inputs,
      Operand{DNNL_ARG_DST, problem.getResultBuffer(), c}, problem.accumulate);
}
