"""The compiled code that measures a plan, and the arrays that all kernels share.

A kernel is a function that Numba compiles. It allocates nothing, and works in place on named tuples
of arrays. These arguments mean the same in every kernel, here and in `sampling.kernels`:

    graph: The dual graph, an `arrays.Graph`.
    plan: The present plan and the move being tried, an `arrays.Plan`.
    work: Scratch space, an `arrays.Work`.
    score: The terms and their present values, a `scoring.Score`.
    forest: A spanning tree on each district, an `arrays.Forest`.
    boundary: Each district's boundary edges, an `arrays.BoundaryEdges`.
    rng: The state of the random generator: one uint64, shaped (1,).
"""
