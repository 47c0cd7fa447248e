"""fastvec beside its peers, job by job. docs/grid.md gives the method."""
