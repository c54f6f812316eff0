"""The parts of the study file's [collect] table, and the wording file."""
