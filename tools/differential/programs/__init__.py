"""Random divergent programs, whose results the programming model defines."""
