"""Updates that need no sampling: closed forms, quadrature and enumeration."""
