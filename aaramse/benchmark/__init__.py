"""`aaramse benchmark`: each row beside its baseline, on a real service with a database of its own.

Rows drive the service from outside, by its commands and over HTTP. docs/performance.md has the method.
"""
