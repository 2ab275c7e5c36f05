"""What one step asks of the GPU, by PyTorch's profiler."""

from collections import Counter
from collections.abc import Callable

import torch
from torch.profiler import ProfilerActivity


class Profile:
    def __init__(self, step: Callable[[], object]) -> None:
        activities = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
        with torch.profiler.profile(activities=activities) as recording:
            step()
            torch.cuda.synchronize()
        events = list(recording.events() or ())
        self.is_replayed = any("GraphLaunch" in event.name for event in events)
        # The device's events also hold ranges, which span kernels.
        self.kernels = [
            (event.name, event.device_time)
            for event in events
            if event.device_type.name == "CUDA" and not event.is_user_annotation
        ]
        self.is_from_inductor = any(n.startswith("triton") for n, _ in self.kernels)

    def show(self, title: str, rows: int = 25) -> None:
        counts = Counter(name for name, _ in self.kernels)
        totals = dict.fromkeys(counts, 0.0)
        for name, microseconds in self.kernels:
            totals[name] += microseconds
        busy = sum(totals.values()) / 1e3
        print(f"  {title}: {busy:.2f} ms in {counts.total()} launches")
        for name in sorted(totals, key=totals.__getitem__, reverse=True)[:rows]:
            print(f"    {totals[name]:8.0f} us {counts[name]:4}x {name[:90]}")
