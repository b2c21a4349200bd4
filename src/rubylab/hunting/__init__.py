"""Searches JSON documents for the kinds on which one variant is slower. docs/hunting.md has the method.

`search` leads. It draws `shapes`, which `documents` turns into text, and has the gem time them on a `screen`. A lead is
reduced to its `causes` by `narrowing`, and only fresh rounds make it a finding. The `log` keeps all that was measured.
"""
