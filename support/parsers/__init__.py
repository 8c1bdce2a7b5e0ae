"""What must hold of each parser, and inputs to start from. The fuzzer and the tests share these."""
