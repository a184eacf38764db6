//! Whole-program analysis, optimization and partitioning. It knows no object format.
