"""Finds the revisions at which a benchmark changed, by choosing what the gem measures next.

Every choice depends only on the runs so far. A search that is started again therefore asks for the same runs, and
takes them from its journal, which is how it resumes and how shards are put together.
"""
