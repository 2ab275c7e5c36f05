"""What running a compiled program needs of PyTorch, which is none of its tracing."""
