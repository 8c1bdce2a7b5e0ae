"""An outcome as people and programs read it, a file per format."""
