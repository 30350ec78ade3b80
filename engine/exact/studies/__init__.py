"""Random-effects meta-analysis by quadrature."""
