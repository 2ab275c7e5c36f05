// The sequence of graph.next_seed, kept and advanced on the GPU.

#include "cuda/DeviceSeeds.h"

#include "core/Error.h"

using namespace graph::runtime;

/// `next_seed` is GraphDevice::drawSeed. A restart is a kernel too, since CUDA
/// may make the host wait for a copy from pageable memory.
static constexpr char seedKernels[] = R"(.version 6.3
.target sm_75
.address_size 64

.visible .entry restart_seeds(
	.param .u64 .ptr .align 1 restart_seeds_param_0,
	.param .u64 restart_seeds_param_1,
	.param .u64 restart_seeds_param_2
)
{
	.reg .pred %p<2>;
	.reg .b32 %r<2>;
	.reg .b64 %rd<4>;
	mov.u32 %r1, %tid.x;
	setp.ne.b32 %p1, %r1, 0;
	@%p1 bra $L__restarted;
	ld.param.b64 %rd1, [restart_seeds_param_0];
	ld.param.b64 %rd2, [restart_seeds_param_1];
	cvta.to.global.u64 %rd3, %rd1;
	st.global.b64 [%rd3], %rd2;
$L__restarted:
	ret;
}

.visible .entry next_seed(
	.param .u64 .ptr .align 1 next_seed_param_0,
	.param .u64 .ptr .align 1 next_seed_param_1,
	.param .u64 next_seed_param_2
)
{
	.reg .pred %p<2>;
	.reg .b32 %r<2>;
	.reg .b64 %rd<7>;
	mov.u32 %r1, %tid.x;
	setp.ne.b32 %p1, %r1, 0;
	@%p1 bra $L__drawn;
	ld.param.b64 %rd1, [next_seed_param_0];
	ld.param.b64 %rd2, [next_seed_param_1];
	cvta.to.global.u64 %rd3, %rd1;
	cvta.to.global.u64 %rd4, %rd2;
	ld.global.b64 %rd5, [%rd3];
	add.s64 %rd5, %rd5, -7046029254386353131;
	st.global.b64 [%rd3], %rd5;
	shr.u64 %rd6, %rd5, 30;
	xor.b64 %rd5, %rd5, %rd6;
	mul.lo.s64 %rd5, %rd5, -4658895280553007687;
	shr.u64 %rd6, %rd5, 27;
	xor.b64 %rd5, %rd5, %rd6;
	mul.lo.s64 %rd5, %rd5, -7723592293110705685;
	shr.u64 %rd6, %rd5, 31;
	xor.b64 %rd5, %rd5, %rd6;
	st.global.b64 [%rd4], %rd5;
$L__drawn:
	ret;
}
)";

void DeviceSeeds::flush() {
  if (!state || !pending)
    return;
  if (device.isCaptured())
    fail("cannot capture a new seed, as every launch would repeat its numbers; "
         "run the program or wait for it between seeding and capturing");
  void *buffers[] = {state};
  int64_t parameters[] = {static_cast<int64_t>(*pending)};
  device.launchPtx(seedKernels, "restart_seeds", buffers, parameters, 1);
  pending.reset();
}

void DeviceSeeds::draw(void *result) {
  if (!state) {
    state = device.allocate(sizeof(uint64_t));
    if (!state)
      fail("out of memory: cannot allocate the seed");
  }
  flush();
  void *buffers[] = {state, result};
  device.launchPtx(seedKernels, "next_seed", buffers, {}, 1);
}

uint64_t DeviceSeeds::read() {
  if (pending)
    return *pending;
  uint64_t seed = 0;
  device.copy(&seed, state, sizeof seed);
  device.wait();
  return seed;
}
