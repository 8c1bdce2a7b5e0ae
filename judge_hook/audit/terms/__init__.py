"""The vocabulary in `kg/`: words and phrases by which reports group what the judges say."""
