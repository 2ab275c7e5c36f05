"""What running an imported graph needs of MindSpore."""
