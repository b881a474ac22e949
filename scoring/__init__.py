"""Rubrics, the integer core and its checks. Frames in, frames out, no I/O."""
