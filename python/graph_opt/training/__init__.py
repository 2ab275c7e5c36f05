"""The whole training step of a PyTorch model, with its optimizer."""
