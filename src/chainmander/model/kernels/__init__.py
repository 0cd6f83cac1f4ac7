"""The compiled code that measures a plan, and the arrays that all kernels share."""
