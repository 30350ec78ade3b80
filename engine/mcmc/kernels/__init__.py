"""The compiled kernels. Only `records` may be imported outside the process that compiles them."""
