"""Checking the backprop of any Python program, by watching it take its first training steps.

`launch.py` is nngui's end. It starts `tracer` in a process of its own, under any interpreter.
"""
