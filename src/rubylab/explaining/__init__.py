"""Says why: reads the evidence that the gem added to a result, and ranks what stands out.

It draws nothing. `rubylab.report` shows what is worked out here.
"""
