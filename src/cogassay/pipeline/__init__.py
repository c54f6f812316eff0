"""Running a study file, drafting one, and the example studies."""
