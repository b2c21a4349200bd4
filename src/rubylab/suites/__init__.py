"""`rubylab tests`: which of a project's own tests to measure, and what the measurements say.

`screen` ranks the tests on rough figures, `course` has the gem measure those that it picks, `causes` reads where
their time went, and `answer` puts a result's parts together. Only the rounds give a verdict.
"""
