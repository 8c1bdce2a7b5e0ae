"""Model judges: rubrics, prompts, replies and the protocol between rounds."""
